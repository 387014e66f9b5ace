"""What the daemon does each time that it wakes. Nothing here waits, so nothing delays a tick."""

import logging
from collections.abc import Sequence

from inputd.core.clocks import Clock, RealClock, SteppedClock
from inputd.core.commands import checked
from inputd.core.config import Config
from inputd.core.events import GameLost, Order
from inputd.core.runner import Runner
from inputd.errors import quote
from inputd.io.sources.source import Source
from inputd.server.calls import Calls
from inputd.server.drops import DropLog
from inputd.server.feeds import MAX_WAITING_EVENTS, Feeds
from inputd.server.network import Network
from inputd.server.settings import Settings
from inputd_protocol.daemon import Called, Commanded, DaemonEnd, Joined, Left, PlayerLost
from inputd_protocol.daemon.events import ClientEvent, ClientInfo
from inputd_protocol.lines import Line, PadChange

log = logging.getLogger(__name__)

_MAX_UNSTEPPED = 10_000


class Server:
    def __init__(
        self, settings: Settings, runner: Runner, network: Network, source: Source | None
    ) -> None:
        self._wait_clients = settings.wait_clients
        self._runner = runner
        self._network = network
        self._source = source
        self._clock: Clock = SteppedClock(runner) if settings.stepped else RealClock(runner)
        self._end = DaemonEnd(settings.config.table, settings.key, settings.stepped)
        self._feeds = Feeds(runner, self._clock, self._end)
        feeds = self._feeds if settings.allow_feed else None
        self._calls = Calls(runner, self._clock, self._end, feeds)
        self._drops = DropLog(self._end.dropped)
        self._published_tick = -1
        self._closing = False

    @property
    def reads_pads(self) -> bool:
        """Not while their events would pile up: before tick 0, or while nobody steps."""
        clock = self._clock
        has_room = clock.is_running or (clock.started and self._runner.waiting < _MAX_UNSTEPPED)
        return self._source is not None and has_room and not self._closing

    @property
    def finished(self) -> bool:
        return self._end.finished

    def turn(self, now_ns: int) -> None:
        """Ticks come first, so that their edges wait for nothing else."""
        if not self._closing:
            self._run_ticks(now_ns)
        for datagram, address in self._network.receive(now_ns):
            self._end.receive(now_ns, datagram, address)
        self._handle_events(now_ns)
        self._network.send(self._end.flush(now_ns), now_ns)
        self._handle_events(now_ns)  # a flush finds the clients that have timed out
        self._feeds.unplug_silent(now_ns)
        self._drops.log_now_and_then(now_ns)
        self._let_ticks_run(now_ns)

    def tick_deadline_ns(self) -> int | None:
        """When the next tick on which something can happen is due."""
        return None if self._closing else self._clock.deadline_ns()

    def deadline_ns(self, for_tick_ns: int | None = None) -> int | None:
        """When the next turn is needed: for the tick at that time, or for something sooner."""
        deadlines = [for_tick_ns, self._end.next_deadline_ns(), self._network.deadline_ns()]
        if self._source is not None and self.reads_pads:
            deadlines.append(self._source.next_read_ns())
        return min([each for each in deadlines if each is not None], default=None)

    def reconfigure(self, now_ns: int, config: Config) -> None:
        if not self._closing:
            self._runner.reconfigure(self._clock.stamp_ns(now_ns), config)
            if self._source is not None:
                self._source.configure(config)

    def stop(self, now_ns: int) -> None:
        """Close every activation on one last tick, which does not wait for its time."""
        if not self._closing:
            tick = self._clock.tick(now_ns) + 1
            self._publish(now_ns, tick, self._runner.close(tick))

    def _run_ticks(self, now_ns: int) -> None:
        if self._source is not None and self.reads_pads:
            for event in self._source.read():
                self._clock.submit(event)
        lines = self._clock.advance(now_ns)
        if self._clock.is_running:
            self._end.set_clock(now_ns, self._clock.game_time_ns(now_ns))
        self._publish(now_ns, self._clock.tick(now_ns), lines)

    def _publish(self, now_ns: int, tick: int, lines: Sequence[Line]) -> None:
        if lines or tick > self._published_tick:
            self._published_tick = tick
            self._network.send(self._end.publish(now_ns, tick, lines), now_ns)
        for line in lines:
            if isinstance(line, PadChange):
                verb = "has" if line.plugged else "has lost"
                log.info("player %d %s the pad %s", line.player, verb, quote(line.name))
        if self._source is not None:
            self._source.want(self._runner.rebound_controls)
        if self._runner.closed:
            self._closing = True
            self._end.close(now_ns)

    def _let_ticks_run(self, now_ns: int) -> None:
        has_audience = self._end.audience >= self._wait_clients
        # A feeder that was promised tick 0 as its start gets to send its first events.
        if not self._clock.started and has_audience and not self._feeds.holds_start():
            self._clock.start(now_ns)
        if isinstance(self._clock, SteppedClock):
            asked_tick = self._feeds.hold_back(self._end.step_limit(now_ns))
            self._clock.allowed_tick = max(asked_tick, 0)

    def _handle_events(self, now_ns: int) -> None:
        for event in self._end.pop_events():
            try:
                if not self._closing:
                    self._handle_event(event, now_ns)
            except Exception as error:
                if not isinstance(event, Commanded | Called):
                    raise
                self._fail(event, error)

    def _fail(self, request: Commanded | Called, error: Exception) -> None:
        """Whatever one request raises fails that request alone."""
        cause = str(error)
        if not isinstance(error, ValueError):
            log.error("a request from %s failed", request.client.address, exc_info=error)
            cause = f"the daemon met an error of its own, which is in its log: {error!r}"
        if isinstance(request, Called):
            self._end.fail(request, cause)
        else:
            self._end.refuse(request, cause)

    def _handle_event(self, event: ClientEvent, now_ns: int) -> None:
        match event:
            case Commanded():
                self._handle_command(event, now_ns)
            case Called():
                self._calls.answer(event, now_ns)
            case PlayerLost():
                self._runner.add(GameLost(self._clock.stamp_ns(now_ns), event.player))
            case Joined():
                _log_client(event.client, "joined")
            case Left():
                _log_client(event.client, f"left: {event.reason}")
                self._feeds.close(event.client.number, now_ns)

    def _handle_command(self, commanded: Commanded, now_ns: int) -> None:
        player, command = commanded.client.player, commanded.command
        assert player is not None, "only an owner's commands get this far"
        if self._runner.waiting >= MAX_WAITING_EVENTS:
            raise ValueError(f"{MAX_WAITING_EVENTS:,} commands already wait for a tick")
        self._runner.add(Order(self._clock.stamp_ns(now_ns), player, checked(command)))


def _log_client(client: ClientInfo, what: str) -> None:
    # A health check comes and goes every few seconds.
    level = logging.DEBUG if client.role == "tool" else logging.INFO
    who = {"own": f"the game of player {client.player}", "watch": "a watcher", "tool": "a tool"}
    log.log(level, "%s at %s %s", who[client.role], client.address, what)
