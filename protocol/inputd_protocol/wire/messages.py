"""What the two streams carry: msgpack maps with a `type`, each after two bytes of length."""

from collections.abc import Mapping
from typing import Any, get_args

from msgspec import Struct, msgpack, structs

from inputd_protocol import lines
from inputd_protocol.commands import Command
from inputd_protocol.table import Table
from inputd_protocol.wire.limits import MAX_INTEGER, MAX_ITEMS, MAX_MESSAGE_BYTES
from inputd_protocol.wire.packing import BadDataError, convert, fields_of, pack, pack_fast, unpack

FEATURES = ("sync",)
LENGTH_BYTES = 2
_MAX_PAD_NAME_CHARS = 256


class Welcome(Struct, frozen=True):
    """The first message of a connection. A snapshot follows, and then `Ready`."""

    epoch: int
    stepped: bool
    tick: int  # the last that has run; -1 if none has
    table: Table
    player: int | None = None
    features: tuple[str, ...] = ()  # what the daemon offers beyond the first release


class Ready(Struct, frozen=True):
    pass


class Stepped(Struct, frozen=True):
    """This tick has run, and all its lines came before this message."""

    tick: int


class Polled(Struct, frozen=True):
    """The ticks for the poll of this number have run, and their lines came before this message."""

    number: int
    tick: int
    leads: bool = False
    in_step: bool = False  # whether the client's polls and the ticks come together


class Reply(Struct, frozen=True):
    id: int
    result: dict[str, Any] | None = None
    error: str | None = None


class Refused(Struct, frozen=True):
    """A request had no effect. The text is for the game's log."""

    text: str


class Step(Struct, frozen=True):
    """The ticks up to this one may run."""

    tick: int


class Poll(Struct, frozen=True):
    """The game is at the start of a frame."""

    number: int  # counts from 1 on each connection
    clock_ns: int  # any monotonic clock of the client's


class Call(Struct, frozen=True):
    method: str
    params: dict[str, Any] = {}
    id: int | None = None  # None asks for no reply


Message = lines.Line | Welcome | Ready | Stepped | Polled | Reply | Refused
Request = Command | Step | Poll | Call

_MESSAGES: dict[str, type[Message]] = {
    "welcome": Welcome,
    "ready": Ready,
    "edge": lines.Edge,
    "axis": lines.AxisChange,
    "pad": lines.PadChange,
    "paused": lines.Paused,
    "rebound": lines.Rebound,
    "motion": lines.Moved,
    "listen_cancelled": lines.ListenCancelled,
    "device": lines.DeviceChange,
    "time_scale": lines.ScaleChange,
    "rumble": lines.RumbleChange,
    "warning": lines.Warned,
    "table": lines.TableChange,
    "goodbye": lines.Goodbye,
    "stepped": Stepped,
    "polled": Polled,
    "reply": Reply,
    "refused": Refused,
}
_REQUESTS: dict[str, type[Request]] = {
    **{command.__struct_config__.tag: command for command in get_args(Command)},
    "step": Step,
    "poll": Poll,
    "call": Call,
}
_TYPES = {record: name for name, record in (*_MESSAGES.items(), *_REQUESTS.items())}


class _WireEdge(
    lines.Edge,
    frozen=True,
    tag_field="type",
    tag="edge",
    omit_defaults=True,
    forbid_unknown_fields=True,
):
    pass


class _WireAxis(
    lines.AxisChange, frozen=True, tag_field="type", tag="axis", forbid_unknown_fields=True
):
    pass


# Nearly all that is sent, and what a game waits for, so these skip the map in between.
_WIRE_RECORDS: dict[type, type[Struct]] = {lines.Edge: _WireEdge, lines.AxisChange: _WireAxis}
_decode_wire_record = msgpack.Decoder(_WireEdge | _WireAxis).decode


def frame(message: Message | Request) -> bytes:
    """A message as it stands in a stream. Raises ValueError if it is too long for one."""
    if record := _WIRE_RECORDS.get(type(message)):
        packed = pack_fast(record(*structs.astuple(message)))
    else:
        fields = {"type": _TYPES[type(message)], **fields_of(message)}
        if isinstance(message, lines.PadChange):
            fields["name"] = message.name[:_MAX_PAD_NAME_CHARS]
        packed = pack(fields)
    if len(packed) > MAX_MESSAGE_BYTES:
        raise ValueError(f"{len(packed)} bytes is past a message's limit of {MAX_MESSAGE_BYTES}")
    return len(packed).to_bytes(LENGTH_BYTES) + packed


def read_message(packed: bytes) -> Message:
    if len(packed) < MAX_ITEMS:  # so that no array or map can be past that limit
        try:
            record = _decode_wire_record(packed)
        except ValueError:
            pass  # another type, an unknown field, or malformed
        else:
            line = lines.Edge if type(record) is _WireEdge else lines.AxisChange
            return line(*structs.astuple(record))
    fields = unpack(packed)
    message: Message = convert(fields, _record_for(fields, _MESSAGES))
    if isinstance(message, Welcome | lines.TableChange) and message.table.tick_hz < 1:
        raise BadDataError("malformed")
    return message


def read_request(packed: bytes) -> Request:
    fields = unpack(packed)
    request: Request = convert(fields, _record_for(fields, _REQUESTS))
    numbers = [value for value in fields_of(request).values() if isinstance(value, int)]
    if not all(0 <= number <= MAX_INTEGER for number in numbers):
        raise BadDataError("malformed")
    return request


def _record_for(fields: dict[str, Any], records: Mapping[str, type]) -> type[Any]:
    name = fields.get("type")
    if not isinstance(name, str) or name not in records:
        raise BadDataError("unknown type")
    return records[name]
