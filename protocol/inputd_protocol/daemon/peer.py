"""What the daemon keeps for one client, and the datagrams that it sends there."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from inputd_protocol.address import Address, Batch
from inputd_protocol.daemon.events import ClientInfo
from inputd_protocol.daemon.timing import Timing
from inputd_protocol.legend import Legend
from inputd_protocol.wire import datagrams, limits
from inputd_protocol.wire.datagrams import NO_MAC, Down, Kind, Role
from inputd_protocol.wire.packing import BadDataError, pack_fast
from inputd_protocol.wire.parts import Joiner
from inputd_protocol.wire.stream import Piece, Receiver, ReplayWindow, Sender

LegendOf = Callable[[int], Legend]  # a player's, and the same object for as long as it holds


class Moment(Struct, frozen=True):
    """The fields of `Down` that tell the time."""

    stamp: int
    time_ns: int
    running: bool


class LegendReader:
    """What one client has been told of legends, and is yet to be."""

    def __init__(self, players: Iterable[int], legend_of: LegendOf) -> None:
        self.legend_of = legend_of
        self.told: dict[int, Legend] = {}
        self.stale = set(players)  # while there are any, their news has its place in the stream
        self.unsettled: deque[tuple[int, int]] = deque()  # a tick, and the bytes that it settles
        self.settled_bytes = 0
        self.has_settled_more = False


class Peer:
    """Its stream is, in order: the sender's backlog, what waits, and the held axes.

    The sender has a copy of about a window. What waits beyond that is shared by all who follow the
    same players, so that a backlog costs its memory once.
    """

    __slots__ = (
        *("_budget", "_budget_until_ns", "_counter", "_replays", "_start", "_waiting"),
        *("address", "connection", "echo", "heard_ns", "held_axes", "is_backed_up", "key"),
        *("missed_keepalives", "number", "player", "postscript", "progress_ns", "receiver", "role"),
        *("is_held", "joiner", "read_bytes", "sender", "step_tick", "timing", "unread"),
        *("waiting_bytes", "told_bytes", "overrun_ns", "reader", "shared_key"),
    )

    def __init__(
        self,
        number: int,
        connection: int,
        key: bytes | None,
        address: Address,
        role: Role,
        player: int | None,
        round_trip_ns: int,
    ) -> None:
        self.number = number
        self.connection = connection
        self.key = key
        self.shared_key: bytes | None = None  # from which that was derived
        self.address = address
        self.role = role
        self.player = player
        self.timing = Timing(round_trip_ns)
        self.sender = Sender(is_eager=True)
        self.sender.first_wait_ns = self.timing.first_wait_ns
        # Or the piece that fills a hole would let a whole window of requests past the rate.
        self.receiver = Receiver(max_at_once_bytes=2 * limits.CHUNK_BYTES)
        self.unread: deque[bytes] = deque()  # requests
        self.read_bytes = 0  # of its stream, up to those
        self.is_held = False  # whether they wait for the daemon to parse the one before
        self.joiner = Joiner()
        self.reader: LegendReader | None = None  # if it has asked for legends
        self.heard_ns = 0
        self.progress_ns = 0  # when it last acknowledged anything new
        self.echo = 0  # the newest stamp that the client has seen
        self.missed_keepalives = 0
        self.is_backed_up = False  # whether anything waits beyond the sender
        self.waiting_bytes = 0  # without what is written later, however large
        self.told_bytes = 0  # of answers and the like, since it was last not backed up
        self.overrun_ns: int | None = None  # since when its backlog is past the limit
        self.held_axes: dict[tuple[int, str], bytes] = {}
        self.postscript = b""  # follows the lines of the next tick, in the same datagram
        self.step_tick = -1
        self._waiting: deque[bytes | Iterator[bytes]] = deque()
        self._start = datagrams.start_of(Kind.DOWN, connection)
        self._counter = 0
        self._replays = ReplayWindow()
        self._budget = 0
        self._budget_until_ns = 0

    @property
    def backlog_bytes(self) -> int:
        return len(self.sender.backlog) + self.waiting_bytes

    def info(self) -> ClientInfo:
        return ClientInfo(
            self.number,
            self.address,
            self.role,
            self.player,
            self.timing.round_trip_ns,
            self._replays.loss,
            self.backlog_bytes,
            self.heard_ns,
        )

    def check(self, now_ns: int, datagram: bytes, address: Address) -> None:
        """Raise unless the datagram is this client's, and new."""
        if address != self.address:
            raise BadDataError("wrong address")
        if not datagrams.is_authentic(datagram, self.key):
            raise BadDataError("forged")
        counter = datagrams.counter_of(datagram)
        if counter > self._replays.newest + 1:
            self.timing.lossy_until_ns = now_ns + limits.LOSSY_NS
        if not self._replays.admit(counter):
            raise BadDataError("replayed")

    def spend(self, now_ns: int, cost: int) -> bool:
        """Count work done for the client. Returns whether it is still within its rate."""
        if now_ns >= self._budget_until_ns:
            self._budget = limits.RATE_BUDGET
            self._budget_until_ns = now_ns + limits.RATE_PERIOD_NS
        self._budget -= cost
        return self._budget >= 0

    def write_later(self, blocks: Iterator[bytes]) -> None:
        """As `write`, but each block is asked for only when the client has room for it."""
        self._waiting.append(blocks)
        self.is_backed_up = True

    def write(self, blocks: Iterable[bytes]) -> None:
        """Add to the stream, ahead of any axis value that is held back."""
        for block in blocks:
            self._waiting.append(block)
            self.waiting_bytes += len(block)
            self.is_backed_up = True

    def release_axes(self) -> None:
        if self.held_axes:
            self.write([b"".join(self.held_axes.values())])
            self.held_axes.clear()

    def refill(self) -> None:
        """Give the sender about one block more, if its window has room: then others have a turn."""
        sender, waiting = self.sender, self._waiting
        enough = min(sender.in_flight + limits.BLOCK_BYTES, limits.WINDOW_BYTES)
        while waiting and len(sender.backlog) < enough:
            if isinstance(first := waiting[0], bytes):
                self.waiting_bytes -= len(first)
                sender.backlog += first
            elif (block := next(first, None)) is not None:
                sender.backlog += block
                continue
            waiting.popleft()
        self.is_backed_up = bool(waiting)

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
        ack, trip_ns = self.receiver.ack, self.timing.round_trip_ns
        down = Down(offset, ack, trip_ns, moment.stamp, moment.time_ns, moment.running, data)
        content = self._start + self._counter.to_bytes(8) + pack_fast(down)
        return datagrams.seal(content, self.key) if self.key else content + NO_MAC, self.address
