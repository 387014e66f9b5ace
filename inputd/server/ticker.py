"""Reads the pads, runs the ticks that are due, and sends their lines."""

import logging
from collections.abc import Callable, Sequence

from inputd.core.clocks import RealClock, SteppedClock
from inputd.core.config import Config
from inputd.core.log_events import log_event
from inputd.core.runner import Runner
from inputd.errors import quote
from inputd.io.sources.source import Source
from inputd.server.network import Network
from inputd.server.overload import TURN, Overload
from inputd.server.rumbles import Rumbles
from inputd.server.sync import FrameSync
from inputd_protocol.daemon import DaemonEnd
from inputd_protocol.lines import Line, PadChange, RumbleChange
from inputd_protocol.ticks import earliest, tick_taking

log = logging.getLogger(__name__)

_MAX_UNSTEPPED_EVENTS = 10_000


class Ticker:
    def __init__(
        self,
        runner: Runner,
        stepped: bool,
        end: DaemonEnd,
        network: Network,
        source: Source | None,
        now_ns: Callable[[], int],
    ) -> None:
        self.runner = runner
        self.clock = SteppedClock(runner) if stepped else RealClock(runner)
        self.overload = Overload(end)
        self.sync = (
            FrameSync(self.clock, runner, end) if isinstance(self.clock, RealClock) else None
        )
        self.has_stopped = False
        self.rumbles = Rumbles(runner, source)
        self._end = end
        self._tick = -1  # the last that was published
        self._network = network
        self._source = source
        self._now_ns = now_ns

    @property
    def reads_pads(self) -> bool:
        """Not while their events would pile up: before tick 0, or while nobody steps."""
        if self._source is None or self.has_stopped or not self.clock.started:
            return False
        return self.clock.is_running or self.runner.waiting < _MAX_UNSTEPPED_EVENTS

    @property
    def is_led(self) -> bool:
        """Whether a game's frames decide when ticks run."""
        return self.sync is not None and self.sync.is_led

    def tick_deadline_ns(self) -> int | None:
        """When the next tick on which something can happen is due."""
        waits = self.overload.waits_until_ns is not None and self._end.is_backed_up
        return None if waits or self.has_stopped else self.clock.deadline_ns()

    def other_deadline_ns(self) -> int | None:
        """When `run` is needed though no tick is due."""
        if self.has_stopped:
            return None
        deadline_ns = earliest(
            self.overload.waits_until_ns, self.sync.deadline_ns if self.sync else None
        )
        if self._source is not None and self.reads_pads:
            return earliest(deadline_ns, self._source.next_read_ns())
        return deadline_ns

    def run(self) -> bool:
        """Says whether that sent anything."""
        if self.has_stopped:
            return False
        if self._source is not None and self.reads_pads:
            for event in self._source.read():
                self.clock.submit(event)
        clock, sync, now_ns = self.clock, self.sync, self._now_ns()
        if not isinstance(clock, RealClock) or sync is None:
            lines = clock.advance(now_ns, TURN)
            return self._publish(clock.tick(now_ns), lines)
        sync.before_ticks(now_ns)
        lines = clock.advance(now_ns, self.overload.allowance(now_ns))
        sync.after_ticks(now_ns)
        game_ns = clock.game_time_ns(now_ns)
        self._end.set_clock(now_ns, game_ns if clock.started and not self.overload.behind else None)
        has_sent = self._publish(clock.last_tick, lines)
        sync.after_sending(sent_ns := self._now_ns())
        self.overload.note(now_ns, sent_ns, game_ns, clock.behind_ns)
        return has_sent

    def reconfigure(self, config: Config, now_ns: int) -> int:
        """Gives the tick that takes it."""
        time_ns = self.clock.stamp_ns(now_ns) if self.clock.started else 0
        self.runner.reconfigure(time_ns, config)
        if self._source is not None:
            self._source.configure(config)
        return tick_taking(time_ns, self.runner.tick_hz)

    def stop(self) -> None:
        """Close every activation on one last tick, which does not wait for its time."""
        self.run()
        if not self.has_stopped:
            tick = self.clock.tick(self.look_at_clock()) + 1
            self._publish(tick, self.runner.close(tick))

    def look_at_clock(self) -> int:
        """Gives the time, for which the clock's readings are then true. No tick runs."""
        self.clock.observe(now_ns := self._now_ns())
        return now_ns

    def _publish(self, tick: int, lines: Sequence[Line]) -> bool:
        kinds = set(map(type, lines))
        relabelled = self.runner.pop_relabelled() if tick != self._tick else ()
        self._tick, now_ns = tick, self._now_ns()
        batch = self._end.publish(now_ns, tick, lines, relabelled)
        self._network.send(batch, now_ns)
        if PadChange in kinds or RumbleChange in kinds:
            _log_pads(lines)
            self.rumbles.follow(lines)
        if lines and self._source is not None:
            self._source.want(self.runner.rebound_controls)
        if self.runner.closed:
            self.has_stopped = True
            self._end.close(now_ns)
        return bool(batch)


def _log_pads(lines: Sequence[Line]) -> None:
    for line in lines:
        if type(line) is PadChange:
            verb = "has" if line.plugged else "has lost"
            event = log_event("pad", player=line.player, name=line.name, plugged=line.plugged)
            log.info("player %d %s the pad %s", line.player, verb, quote(line.name), extra=event)
