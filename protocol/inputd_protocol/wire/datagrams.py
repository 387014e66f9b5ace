"""A datagram is an envelope, one msgpack map and a MAC."""

import hmac
import struct
from enum import IntEnum, StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from inputd_protocol.wire.limits import CHUNK_BYTES, MAX_DATAGRAM_BYTES
from inputd_protocol.wire.packing import BadDataError, pack_fast, quick_reader

MAGIC = b"ID"
VERSION = 1
START_BYTES = 12
MAC_BYTES = 16
NO_MAC = bytes(MAC_BYTES)

_ENVELOPE = struct.Struct(">2sBBQQ")

Count = Annotated[int, Meta(ge=0)]
Chunk = Annotated[bytes, Meta(max_length=CHUNK_BYTES)]
Cookie = Annotated[bytes, Meta(min_length=1, max_length=64)]


class Kind(IntEnum):
    """No kind goes both ways, so a datagram that is sent back to its sender means nothing."""

    HELLO = 1
    CHALLENGE = 2
    JOIN = 3
    REFUSAL = 4
    DOWN = 5
    UP = 6
    LEAVE = 7


class Role(StrEnum):
    OWN = "own"
    WATCH = "watch"
    TOOL = "tool"


class Hello(Struct, frozen=True):
    padding: bytes = b""


class Challenge(Struct, frozen=True):
    cookie: Cookie


class Join(Struct, frozen=True, omit_defaults=True):
    cookie: Cookie
    role: Role
    player: int | None = None  # None is any to own, and all to watch
    resume: Count | None = None  # a connection to go on with, if the daemon still has it
    features: tuple[str, ...] = ()  # those whose messages the client wants
    config: bool = False  # its first request brings one, and the welcome waits for that


class Refusal(Struct, frozen=True):
    reason: str


class Down(Struct, frozen=True):
    """From the daemon."""

    offset: Count
    ack: Count
    round_trip_ns: Count
    stamp: Count
    time_ns: Count
    running: bool
    data: Chunk


class Up(Struct, frozen=True):
    """To the daemon."""

    offset: Count
    ack: Count
    echo: Count
    data: Chunk


class Leave(Struct, frozen=True):
    pass


class Envelope(Struct, frozen=True):
    magic: bytes
    version: int
    kind: int
    connection: int
    counter: int


_read_up, _read_down = quick_reader(Up), quick_reader(Down)


def read_envelope(datagram: bytes) -> Envelope:
    if len(datagram) > MAX_DATAGRAM_BYTES:
        raise BadDataError("oversized")
    if len(datagram) <= _ENVELOPE.size + MAC_BYTES or not datagram.startswith(MAGIC):
        raise BadDataError("malformed")
    return Envelope(*_ENVELOPE.unpack_from(datagram))


def start_of(kind: Kind, connection: int) -> bytes:
    """What every datagram of that kind on that connection begins with."""
    return _ENVELOPE.pack(MAGIC, VERSION, kind, connection, 0)[:START_BYTES]


def connection_of(datagram: bytes) -> int:
    return int.from_bytes(datagram[START_BYTES - 8 : START_BYTES])


def counter_of(datagram: bytes) -> int:
    return int.from_bytes(datagram[START_BYTES : _ENVELOPE.size])


def read_up(datagram: bytes) -> Up:
    return _read_up(datagram[_ENVELOPE.size : -MAC_BYTES])


def read_down(datagram: bytes) -> Down:
    return _read_down(datagram[_ENVELOPE.size : -MAC_BYTES])


def body_of(datagram: bytes) -> bytes:
    return datagram[_ENVELOPE.size : -MAC_BYTES]


def write(kind: Kind, connection: int, counter: int, body: Struct, key: bytes | None) -> bytes:
    return seal(_ENVELOPE.pack(MAGIC, VERSION, kind, connection, counter) + pack_fast(body), key)


def seal(content: bytes, key: bytes | None) -> bytes:
    return content + (hmac.digest(key, content, "sha256")[:MAC_BYTES] if key else NO_MAC)


def is_authentic(datagram: bytes, key: bytes | None) -> bool:
    if not key:
        return datagram.endswith(NO_MAC)
    return hmac.compare_digest(datagram, seal(datagram[:-MAC_BYTES], key))


def derive_key(key: bytes | None, connection: int, cookie: bytes = b"") -> bytes | None:
    """The key of one connection: its id is the client's choice, and its cookie the daemon's."""
    return key and hmac.digest(key, b"inputd" + connection.to_bytes(8) + cookie, "sha256")
