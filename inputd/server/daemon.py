"""What the daemon does when it wakes: run ticks, serve the socket, or both. Nothing here waits."""

from collections.abc import Callable, Sequence

from inputd.core.clocks import SteppedClock
from inputd.core.config import Config
from inputd.core.runner import Runner
from inputd.io.sources.source import Source
from inputd.server.drops import DropLog
from inputd.server.lag import Lags
from inputd.server.network import ImpairedNetwork, Network
from inputd.server.requests import Requests
from inputd.server.settings import Settings
from inputd.server.ticker import Ticker
from inputd.server.udp import MAX_DRAINED
from inputd.server.vitals import Vitals
from inputd.server.worker import ParseWorker
from inputd_protocol.daemon import DaemonEnd
from inputd_protocol.ticks import MILLISECOND_NS, earliest
from inputd_protocol.wire.messages import FEATURES

_MAX_GATHER_NS = 3 * MILLISECOND_NS
_MAX_GATHER_WHILE_LED_NS = MILLISECOND_NS  # since a game may be waiting for its poll's answer


class Server:
    def __init__(
        self,
        settings: Settings,
        runner: Runner,
        network: Network,
        source: Source | None,
        now_ns: Callable[[], int],
        can_go_deaf: bool = False,
        vitals: Vitals | None = None,
    ) -> None:
        self.tick_deadline_ns: int | None = 0  # of the next tick on which something can happen
        self.worker = ParseWorker()  # whoever runs its jobs gives the server a turn after each
        self._wait_clients = settings.wait_clients
        self._network = network
        self._now_ns = now_ns
        impairment = settings.impairment
        lags = Lags(impairment, runner.tick_hz, settings.stepped) if impairment else None
        self._end = DaemonEnd(
            settings.config.table,
            settings.key,
            settings.stepped,
            features=FEATURES,
            legend_of=runner.legend,
            lag_of=lags.ticks if lags else None,
        )
        if lags and isinstance(network, ImpairedNetwork):
            network.tell_games_apart(self._end.player_of, lags.network_ns)
        if settings.keys:
            self._end.set_keys(settings.keys)
        vitals = vitals or Vitals(now_ns)
        self._tally = vitals.tally
        runner.on_lines = self._tally.uncounted.append
        self._ticker = Ticker(runner, settings.stepped, self._end, network, source, now_ns)
        self._requests = Requests(
            self._ticker, self._end, self.worker, settings.allow_feed, vitals, lags
        )
        self._drops = DropLog(self._end.dropped)
        self._other_deadline_ns: int | None = None
        self._can_go_deaf = can_go_deaf
        self._deaf_since_ns: int | None = None
        self._deaf_until_ns: int | None = None

    @property
    def reads_pads(self) -> bool:
        return self._ticker.reads_pads

    @property
    def finished(self) -> bool:
        return self._end.finished

    @property
    def is_awaited(self) -> bool:
        """Whether a game may be blocked until the next tick's edges come."""
        return self._end.has_owner and not self._ticker.is_led

    @property
    def is_deaf(self) -> bool:
        """Whether the socket is to go unwatched, so that acknowledgements gather."""
        return self._deaf_since_ns is not None

    def turn(self) -> None:
        """For a datagram. Ticks come first, so that their edges wait for nothing else."""
        self.tick()
        self._serve()

    def ring(self) -> None:
        """For the deadline."""
        if self.is_deaf:
            self._serve()  # first, as commands for the next tick may have gathered too
            due_ns = earliest(self.tick_deadline_ns, self._other_deadline_ns)
            if due_ns is not None and due_ns <= self._now_ns():
                self.tick()
        else:
            self.tick()
            if not self.is_deaf:  # else sleep at once: a game may need this very core
                self._serve()

    def tick(self) -> None:
        """Read the pads, and run the ticks that are due."""
        if self._ticker.run():
            self._gather_acks()
        if self._tally.uncounted:
            self._tally.catch_up()
        self._plan()

    def deadline_ns(self, for_tick_ns: int | None) -> int | None:
        """When the next turn is needed: for the tick at that time, or for something sooner."""
        network_ns = earliest(self._end.next_deadline_ns(), self._network.deadline_ns())
        own_ns = earliest(self._other_deadline_ns, self._deaf_until_ns)
        return earliest(for_tick_ns, earliest(own_ns, network_ns))

    def reconfigure(self, config: Config) -> None:
        if not self._ticker.has_stopped:
            self._requests.configs.reload(config, self._ticker.look_at_clock())
        self._plan()

    def set_keys(self, keys: Sequence[bytes]) -> None:
        self._end.set_keys(keys)
        self.turn()

    def stop(self) -> None:
        self._ticker.stop()
        self._plan()

    def _serve(self) -> None:
        """Read the socket, and send what is due."""
        end, now_ns = self._end, self._now_ns()
        unread_ns = 0 if self._deaf_since_ns is None else now_ns - self._deaf_since_ns
        self._deaf_since_ns = self._deaf_until_ns = None
        batch = self._network.receive(now_ns)
        for datagram, address in batch:
            end.receive(now_ns, datagram, address, unread_ns)
        if self._requests.are_waiting or not self._ticker.clock.is_running or end.is_backed_up:
            self._handle_requests()
        now_ns = self._now_ns()
        self._network.send(end.flush(now_ns, has_unread=len(batch) >= MAX_DRAINED), now_ns)
        if end.has_events:  # a flush finds the clients that have timed out
            self._handle_requests()
        self._drops.log_now_and_then(now_ns)
        if 1 < len(batch) < MAX_DRAINED:
            self._gather_acks()

    def _handle_requests(self) -> None:
        if self._ticker.has_stopped:
            self._requests.log_departures()
            return
        self._requests.handle_all(self._ticker.look_at_clock())
        self._plan()
        self.tick()  # for a game that waits in `poll` or `step`

    def _gather_acks(self) -> None:
        end, ticker = self._end, self._ticker
        may_wait = ticker.clock.is_running and end.awaits_acks and not end.is_backed_up
        if self._can_go_deaf and may_wait and not self.is_deaf:
            length_ns = _MAX_GATHER_WHILE_LED_NS if ticker.is_led else _MAX_GATHER_NS
            self._deaf_since_ns = self._now_ns()
            self._deaf_until_ns = self._deaf_since_ns + length_ns

    def _plan(self) -> None:
        ticker, clock, feeds = self._ticker, self._ticker.clock, self._requests.feeds
        if feeds is not None and not ticker.has_stopped:
            feeds.unplug_silent(self._now_ns())
        # A feeder that was promised tick 0 as its start gets to send its first events.
        if (
            not clock.started
            and self._end.audience >= self._wait_clients
            and not (feeds and feeds.holds_start())
        ):
            clock.start(self._now_ns())
        if isinstance(clock, SteppedClock):
            asked_tick = self._end.step_limit(self._now_ns())
            clock.allowed_tick = max(feeds.hold_back(asked_tick) if feeds else asked_tick, 0)
        self.tick_deadline_ns = ticker.tick_deadline_ns()
        self._other_deadline_ns = ticker.other_deadline_ns()
