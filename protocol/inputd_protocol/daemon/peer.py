"""What the daemon keeps for one client, and the datagrams that it sends there."""

from collections.abc import Iterable

from msgspec import Struct

from inputd_protocol.address import Address, Batch
from inputd_protocol.daemon.events import ClientInfo
from inputd_protocol.wire import datagrams, limits
from inputd_protocol.wire.datagrams import Down, Kind, Role, Up
from inputd_protocol.wire.packing import BadDataError
from inputd_protocol.wire.stream import Piece, Receiver, ReplayWindow, Sender


class Moment(Struct, frozen=True):
    """The fields of `Down` that tell the time."""

    stamp: int
    time_ns: int
    running: bool


class Peer:
    def __init__(
        self,
        number: int,
        connection: int,
        key: bytes | None,
        address: Address,
        role: Role,
        player: int | None,
    ) -> None:
        self.number = number
        self.connection = connection
        self.key = key
        self.address = address
        self.role = role
        self.player = player
        self.sender = Sender(is_eager=True)
        # Or the piece that fills a hole would let a whole window of requests past the rate.
        self.receiver = Receiver(max_at_once_bytes=2 * limits.CHUNK_BYTES)
        self.heard_ns = 0
        self.echo = 0  # the newest stamp that the client has seen
        self.round_trip_ns = 0
        self.missed_keepalives = 0
        self.snapshot_end = 0
        self.held_axes: dict[tuple[int, str], bytes] = {}
        self.step_tick = -1
        self._counter = 0
        self._replays = ReplayWindow()
        self._budget = 0
        self._budget_until_ns = 0

    @property
    def is_overrun(self) -> bool:
        """Whether the backlog is past its bound. A snapshot, however large, does not count."""
        snapshot_left = max(0, self.snapshot_end - self.sender.offset)
        return len(self.sender.backlog) - snapshot_left > limits.MAX_BACKLOG_BYTES

    def info(self) -> ClientInfo:
        return ClientInfo(
            self.number,
            self.address,
            self.role,
            self.player,
            self.round_trip_ns,
            self._replays.loss,
            len(self.sender.backlog),
            self.heard_ns,
        )

    def check(self, datagram: bytes, counter: int, address: Address) -> None:
        """Raise unless the datagram is this client's, and new."""
        if address != self.address:
            raise BadDataError("wrong address")
        if not datagrams.is_authentic(datagram, self.key):
            raise BadDataError("forged")
        if not self._replays.admit(counter):
            raise BadDataError("replayed")

    def spend(self, now_ns: int, cost: int) -> bool:
        """Count work done for the client. Returns whether it is still within its rate."""
        if now_ns >= self._budget_until_ns:
            self._budget = limits.RATE_BUDGET
            self._budget_until_ns = now_ns + limits.RATE_PERIOD_NS
        self._budget -= cost
        return self._budget >= 0

    def receive(self, now_ns: int, up: Up) -> list[bytes]:
        """Returns the requests that the datagram completes."""
        self.heard_ns = now_ns
        self.missed_keepalives = 0
        if self.echo < up.echo <= now_ns:
            self.echo = up.echo
            self.measure(now_ns - up.echo)
        self.sender.acknowledge(now_ns, up.ack)
        if len(self.sender.backlog) < limits.HOLD_AXES_FROM_BYTES:
            self.release_axes()
        return self.receiver.receive(up.offset, up.data)

    def measure(self, round_trip_ns: int) -> None:
        # A busy client makes a sample too long, and nothing makes one too short.
        change_ns = round_trip_ns - self.round_trip_ns
        self.round_trip_ns += change_ns // 8 if change_ns > 0 else change_ns // 2
        self.sender.follow(self.round_trip_ns)

    def write(self, frames: bytes) -> None:
        """Add to the stream, after every axis value that was held back."""
        self.release_axes()
        self.sender.backlog += frames

    def release_axes(self) -> None:
        if self.held_axes:
            self.sender.backlog += b"".join(self.held_axes.values())
            self.held_axes.clear()

    def send(self, moment: Moment, pieces: Iterable[Piece]) -> Batch:
        return [self._datagram(moment, offset, data) for offset, data in pieces]

    def send_at_once(self, moment: Moment, frames: bytes) -> tuple[bytes, Address]:
        """Write and send, for an empty backlog and frames that fit one datagram."""
        sender = self.sender
        sender.backlog += frames
        sender.in_flight = len(frames)
        sender.resend_ns = moment.stamp + sender.first_wait_ns
        return self._datagram(moment, sender.offset, frames)

    def _datagram(self, moment: Moment, offset: int, data: bytes) -> tuple[bytes, Address]:
        self._counter += 1
        down = Down(
            offset,
            self.receiver.ack,
            self.round_trip_ns,
            moment.stamp,
            moment.time_ns,
            moment.running,
            data,
        )
        return datagrams.write(
            Kind.DOWN, self.connection, self._counter, down, self.key
        ), self.address
