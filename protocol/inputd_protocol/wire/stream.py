"""A reliable stream of bytes over datagrams. A connection has one each way."""

from inputd_protocol.wire.limits import (
    CHUNK_BYTES,
    FIRST_RESEND_NS,
    MAX_RESEND_NS,
    RESEND_CHUNKS,
    WINDOW_BYTES,
)
from inputd_protocol.wire.messages import LENGTH_BYTES

Piece = tuple[int, bytes]  # an offset in the stream, and the bytes from there

_REPLAY_WINDOW = 1024
_ALL_SEEN = (1 << _REPLAY_WINDOW) - 1


class Sender:
    """Keeps what was written until it is acknowledged, and says what to send when.

    On a fast link the waits between resends are 2, 4, 8 ... ms, or if it is eager 1, 1, 2, 4 ...
    """

    __slots__ = (
        *("_is_eager", "_resends", "backlog", "first_wait_ns", "in_flight", "offset", "resend_ns"),
    )

    def __init__(self, is_eager: bool = False) -> None:
        self.backlog = bytearray()
        self.offset = 0  # of the backlog's first byte
        self.in_flight = 0  # how much of the backlog has been sent
        self.resend_ns = 0  # counts only while something is in flight
        self._is_eager = is_eager
        self._resends = 0
        self.first_wait_ns = FIRST_RESEND_NS

    def follow(self, round_trip_ns: int) -> None:
        self.first_wait_ns = max(FIRST_RESEND_NS, round_trip_ns * 3 // 2)

    def acknowledge(self, now_ns: int, ack: int) -> bool:
        """Says whether that is news."""
        taken = ack - self.offset
        if 0 < taken <= self.in_flight:
            del self.backlog[:taken]
            self.offset = ack
            self.in_flight -= taken
            self._resends = 0
            self.resend_ns = now_ns + self.first_wait_ns
            return True
        return False

    def due(self, now_ns: int) -> list[Piece]:
        """What is to be sent again by now, and what has never been sent."""
        pieces = []
        if not self.in_flight:
            self.resend_ns = now_ns + self.first_wait_ns
        elif now_ns >= self.resend_ns:
            pieces = self._resend(now_ns)
        return pieces + self.unsent()

    def unsent(self) -> list[Piece]:
        pieces = []
        while self.in_flight < (sendable := min(len(self.backlog), WINDOW_BYTES)):
            self.in_flight = min(self.in_flight + CHUNK_BYTES, sendable)
            # Spare room repeats the bytes before, so that one lost datagram delays nothing.
            pieces.append(self._piece(max(0, self.in_flight - CHUNK_BYTES)))
        return pieces

    def oldest(self) -> Piece:
        """What a datagram that goes anyway should carry."""
        return self._piece(0)

    def _resend(self, now_ns: int) -> list[Piece]:
        longest_ns = max(MAX_RESEND_NS, self.first_wait_ns)
        wait_ns = self.first_wait_ns << (self._resends + (0 if self._is_eager else 1))
        if wait_ns < longest_ns:
            self._resends += 1
        self.resend_ns = now_ns + min(wait_ns, longest_ns)
        starts = range(0, self.in_flight, CHUNK_BYTES)[:RESEND_CHUNKS]
        return [self._piece(start) for start in starts]

    def _piece(self, start: int) -> Piece:
        end = min(start + CHUNK_BYTES, self.in_flight)
        return self.offset + start, bytes(self.backlog[start:end])


class Receiver:
    """Puts pieces together, in whatever order they come, and cuts the messages out."""

    def __init__(self, max_at_once_bytes: int = WINDOW_BYTES) -> None:
        self.ack = 0  # every byte before this offset has come
        self._max_at_once_bytes = max_at_once_bytes  # the rest waits, unacknowledged
        self._early = bytearray()  # from `ack` on, with holes
        self._filled = 0  # a bit for each byte of `_early`
        self._unread = bytearray()

    def receive(self, offset: int, data: bytes) -> list[bytes]:
        """The messages that a piece completes."""
        if not data:
            return []
        self._keep(offset - self.ack, data)
        whole = (self._filled ^ (self._filled + 1)).bit_length() - 1  # the low bits that are set
        whole = min(whole, self._max_at_once_bytes)
        self._unread += self._early[:whole]
        del self._early[:whole]
        self._filled >>= whole
        self.ack += whole
        return self._cut_messages()

    def _keep(self, start: int, data: bytes) -> None:
        end = start + len(data)
        if not 0 < end <= WINDOW_BYTES:
            return
        if start < 0:
            data, start = data[-start:], 0
        self._early += bytes(max(0, start - len(self._early)))
        self._early[start:end] = data
        self._filled |= (1 << end) - (1 << start)

    def _cut_messages(self) -> list[bytes]:
        messages = []
        unread = self._unread
        while len(unread) >= (end := LENGTH_BYTES + int.from_bytes(unread[:LENGTH_BYTES])):
            messages.append(bytes(unread[LENGTH_BYTES:end]))
            del unread[:end]
        return messages


class ReplayWindow:
    """Lets each packet counter through once. They count from 1."""

    def __init__(self) -> None:
        self.newest = 0
        self._admitted = 0
        self._seen = _ALL_SEEN  # bit n stands for the counter `newest - n`

    @property
    def loss(self) -> float:
        """The share of datagrams that never came."""
        return 1 - self._admitted / self.newest if self.newest else 0.0

    def admit(self, counter: int) -> bool:
        age = self.newest - counter
        if age == -1 and self._seen == _ALL_SEEN:  # as nearly always
            self.newest, self._admitted = counter, self._admitted + 1
            return True
        if age < 0:
            self._seen = self._seen << min(-age, _REPLAY_WINDOW) & _ALL_SEEN
            self.newest, age = counter, 0
        if age >= _REPLAY_WINDOW or self._seen >> age & 1:
            return False
        self._seen |= 1 << age
        self._admitted += 1
        return True
