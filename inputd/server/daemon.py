"""What the daemon does each time that it wakes. Nothing here waits, so nothing delays a tick."""

import logging
from collections.abc import Callable, Sequence

from inputd.core.clocks import RealClock, SteppedClock
from inputd.core.config import Config
from inputd.core.runner import Runner
from inputd.errors import quote
from inputd.io.sources.source import Source
from inputd.server.drops import DropLog
from inputd.server.network import Network
from inputd.server.overload import MAX_LINES_AT_ONCE, Overload
from inputd.server.requests import Requests
from inputd.server.settings import Settings
from inputd.server.sync import FrameSync
from inputd.server.udp import MAX_DRAINED
from inputd_protocol.daemon import DaemonEnd
from inputd_protocol.lines import Line, PadChange
from inputd_protocol.wire.messages import FEATURES

log = logging.getLogger(__name__)

_MAX_UNSTEPPED_EVENTS = 10_000


class Server:
    def __init__(
        self,
        settings: Settings,
        runner: Runner,
        network: Network,
        source: Source | None,
        now_ns: Callable[[], int],
    ) -> None:
        self.tick_deadline_ns: int | None = 0  # of the next tick on which something can happen
        self.expects_acks = False  # whether what comes next is likely to be, and so in no hurry
        self._wait_clients = settings.wait_clients
        self._runner = runner
        self._network = network
        self._source = source
        self._now_ns = now_ns
        self._clock = SteppedClock(runner) if settings.stepped else RealClock(runner)
        self._end = DaemonEnd(
            settings.config.table, settings.key, settings.stepped, features=FEATURES
        )
        self._overload = Overload(self._end)
        self._sync = (
            FrameSync(self._clock, runner.tick_hz, self._end)
            if isinstance(self._clock, RealClock)
            else None
        )
        self._requests = Requests(
            runner, self._clock, self._end, self._overload, self._sync, settings.allow_feed
        )
        self._drops = DropLog(self._end.dropped)
        self._closing = False

    @property
    def reads_pads(self) -> bool:
        """Not while their events would pile up: before tick 0, or while nobody steps."""
        if self._source is None or self._closing or not self._clock.started:
            return False
        return self._clock.is_running or self._runner.waiting < _MAX_UNSTEPPED_EVENTS

    @property
    def finished(self) -> bool:
        return self._end.finished

    def turn(self, unread_ns: int = 0) -> None:
        """Ticks come first, so that their edges wait for nothing else.

        `unread_ns` is for how long nobody has been watching the socket.
        """
        self.expects_acks = False
        now_ns, end = self.run_ticks(), self._end
        batch = self._network.receive(now_ns)
        for datagram, address in batch:
            end.receive(now_ns, datagram, address, unread_ns)
        if not self._closing and self._requests.handle_all(now_ns):
            self._plan(now_ns)
            now_ns = self.run_ticks()  # for a game that waits in `poll` or `step`
        self._network.send(end.flush(now_ns, has_unread=len(batch) >= MAX_DRAINED), now_ns)
        if not self._closing:
            self._requests.handle_all(now_ns)  # a flush finds the clients that have timed out
            self._plan(now_ns)
        self._drops.log_now_and_then(now_ns)
        may_wait = self._clock.is_running and end.awaits_acks and not end.is_backed_up
        self.expects_acks = may_wait and (self.expects_acks or 1 < len(batch) < MAX_DRAINED)

    def run_ticks(self) -> int:
        """Gives the time as of which they ran."""
        if self._source is not None and self.reads_pads:
            for event in self._source.read():
                self._clock.submit(event)
        now_ns = self._now_ns()
        if not self._closing:
            self._publish(now_ns, self._advance(now_ns))
        return now_ns

    def deadline_ns(self, for_tick_ns: int | None) -> int | None:
        """When the next turn is needed: for the tick at that time, or for something sooner."""
        deadlines = [for_tick_ns, self._end.next_deadline_ns(), self._network.deadline_ns()]
        if not self._closing:
            deadlines.append(self._overload.waits_until_ns)
            deadlines.append(self._sync.deadline_ns if self._sync else None)
        if self._source is not None and self.reads_pads:
            deadlines.append(self._source.next_read_ns())
        return min([each for each in deadlines if each is not None], default=None)

    def reconfigure(self, config: Config) -> None:
        if not self._closing:
            self._runner.reconfigure(self._clock.stamp_ns(self.run_ticks()), config)
            if self._source is not None:
                self._source.configure(config)

    def stop(self) -> None:
        """Close every activation on one last tick, which does not wait for its time."""
        now_ns = self.run_ticks()
        if not self._closing:
            tick = self._clock.tick(now_ns) + 1
            self._publish(now_ns, self._runner.close(tick), tick)

    def _advance(self, now_ns: int) -> list[Line]:
        clock, sync = self._clock, self._sync
        if not isinstance(clock, RealClock) or sync is None:
            return clock.advance(now_ns, MAX_LINES_AT_ONCE)
        sync.before_ticks(now_ns)
        lines = clock.advance(now_ns, self._overload.max_lines(now_ns))
        sync.after_ticks(now_ns)
        if clock.started:
            is_standing = self._overload.behind is not None
            self._end.set_clock(now_ns, None if is_standing else clock.game_time_ns(now_ns))
        return lines

    def _publish(self, start_ns: int, lines: Sequence[Line], tick: int | None = None) -> None:
        clock, now_ns = self._clock, self._now_ns()
        tick = clock.tick(start_ns) if tick is None else tick
        batch = self._end.publish(now_ns, tick, lines)
        self._network.send(batch, now_ns)
        self.expects_acks |= bool(batch)
        if isinstance(clock, RealClock):
            end_ns = self._now_ns() if clock.behind_ns else now_ns
            self._overload.note(start_ns, end_ns, clock.game_time_ns(start_ns), clock.behind_ns)
        if lines:
            _log_pads(lines)
            if self._source is not None:
                self._source.want(self._runner.rebound_controls)
        if self._runner.closed:
            self._closing, self.tick_deadline_ns = True, None
            self._end.close(now_ns)

    def _plan(self, now_ns: int) -> None:
        clock, feeds = self._clock, self._requests.feeds
        if feeds is not None:
            feeds.unplug_silent(now_ns)
        # A feeder that was promised tick 0 as its start gets to send its first events.
        if (
            not clock.started
            and self._end.audience >= self._wait_clients
            and not (feeds and feeds.holds_start())
        ):
            clock.start(now_ns)
        if isinstance(clock, SteppedClock):
            asked_tick = self._end.step_limit(now_ns)
            clock.allowed_tick = max(feeds.hold_back(asked_tick) if feeds else asked_tick, 0)
        waits = self._overload.waits_until_ns is not None and self._end.is_backed_up
        self.tick_deadline_ns = None if waits else clock.deadline_ns()


def _log_pads(lines: Sequence[Line]) -> None:
    for line in lines:
        if type(line) is PadChange:
            verb = "has" if line.plugged else "has lost"
            log.info("player %d %s the pad %s", line.player, verb, quote(line.name))
