"""One connection as its client sees it, from the hello on."""

from msgspec.structs import replace

from inputd_protocol.wire import datagrams, limits
from inputd_protocol.wire.datagrams import Challenge, Down, Hello, Join, Kind, Leave, Up
from inputd_protocol.wire.packing import BadDataError, convert, unpack
from inputd_protocol.wire.parts import Joiner
from inputd_protocol.wire.stream import Piece, Receiver, ReplayWindow, Sender

_LEAVE_COPIES = 3  # nothing acknowledges a leave
_HELLO = Hello(padding=bytes(limits.MIN_HELLO_BYTES))


class Link:
    """A connection that the daemon has accepted, or is about to."""

    def __init__(self, connection: int, key: bytes | None) -> None:
        self.connection = connection
        self.sender = Sender()
        self.joiner = Joiner()
        self.heard_ns = 0
        self.owes_ack = False
        self.wanted_bytes = 0  # of its stream, up to the last request that must arrive
        self._key = key
        self._receiver = Receiver()
        self._replays = ReplayWindow()
        self._counter = 0
        self._queued_bytes = 0
        self._echo = 0

    def receive(
        self, now_ns: int, counter: int, datagram: bytes
    ) -> tuple[Down | None, list[bytes]]:
        """Returns the datagram's fields if it is the newest, and the messages it completes."""
        if not datagrams.is_authentic(datagram, self._key):
            raise BadDataError("forged")
        down = datagrams.read_down(datagram)
        if not self._replays.admit(counter):
            raise BadDataError("replayed")
        self.heard_ns = now_ns
        self.owes_ack = True
        self._echo = max(self._echo, down.stamp)
        self.sender.follow(down.round_trip_ns)
        self.sender.acknowledge(now_ns, down.ack)
        messages = self._receiver.receive(down.offset, down.data)
        return down if counter == self._replays.newest else None, messages

    def queue(self, framed: bytes, *, is_wanted: bool = True) -> int:
        """Returns the length of the stream so far."""
        self.sender.backlog += framed
        self._queued_bytes += len(framed)
        if is_wanted:
            self.wanted_bytes = self._queued_bytes
        return self._queued_bytes

    def flush(self, now_ns: int, is_silent: bool) -> list[bytes]:
        pieces = [] if is_silent else self.sender.due(now_ns)
        if self.owes_ack and not pieces:
            pieces = [self.sender.oldest()]
        self.owes_ack = False
        return [self._up(piece) for piece in pieces]

    def leave(self) -> list[bytes]:
        return [self._write(Kind.LEAVE, Leave()) for _ in range(_LEAVE_COPIES)]

    def _up(self, piece: Piece) -> bytes:
        offset, data = piece
        return self._write(Kind.UP, Up(offset, self._receiver.ack, self._echo, data))

    def _write(self, kind: Kind, body: Up | Leave) -> bytes:
        self._counter += 1
        return datagrams.write(kind, self.connection, self._counter, body, self._key)


class Attempt:
    """A handshake: hellos until a challenge comes, then joins until data does."""

    def __init__(self, connection: int, key: bytes | None, send_ns: int) -> None:
        self.connection = connection
        self.send_ns = send_ns
        self.link: Link | None = None
        self._key = key
        self._cookie = b""

    def receive_challenge(self, now_ns: int, datagram: bytes) -> None:
        if self.link is not None:
            return
        if not datagrams.is_authentic(datagram, self._derived_key()):
            raise BadDataError("forged")
        self._cookie = convert(unpack(datagrams.body_of(datagram)), Challenge).cookie
        self.link = Link(self.connection, self._derived_key())
        self.send_ns = now_ns

    def flush(self, now_ns: int, join: Join) -> list[bytes]:
        """The join is sent with this attempt's cookie in place of its own."""
        if now_ns < self.send_ns:
            return []
        self.send_ns = now_ns + limits.HANDSHAKE_RESEND_NS
        if not self._cookie:
            return [datagrams.write(Kind.HELLO, self.connection, 0, _HELLO, self._derived_key())]
        join = replace(join, cookie=self._cookie)
        return [datagrams.write(Kind.JOIN, self.connection, 0, join, self._derived_key())]

    def _derived_key(self) -> bytes | None:
        return datagrams.derive_key(self._key, self.connection, self._cookie)
