"""Drives the pipeline through game time, for `serve`, `replay` and `Local` alike.

    add(event) ──► the queue ──► a seat ──► the journal ──► the pipeline
    the file   ──►     ▲ this is the one place where an event waits for its tick

A tick on which nothing can happen is skipped, which changes no line.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping

from inputd.core.commands import ParsedReconfigure
from inputd.core.config import Config
from inputd.core.engine import Guard, Player, Privacy, Summon
from inputd.core.events import (
    Barrier,
    Event,
    Identity,
    Order,
    PadEvent,
    Reconfigure,
    Report,
    Shutdown,
)
from inputd.core.pads.seating import Seating
from inputd.core.pipeline import Pipeline
from inputd.core.queue import EventQueue, Origin
from inputd_protocol.commands import Flag, Seat
from inputd_protocol.legend import Legend
from inputd_protocol.lines import Line
from inputd_protocol.ticks import last_tick_due, tick_taking, tick_time_ns

MAX_WAITING_EVENTS = 100_000  # for callers to keep to: input piles up while no tick runs

_FILE = Origin.FILE  # looking a member up costs as much as a call
_SEATED = (Origin.FILE, Origin.RUNNER)


class Runner:
    """Merges a file's events with live ones, and hands all that a tick is given to `record`.

    The file is read only as far as the tick that is run, so it may be of any length. An event is
    seated and recorded by the tick that takes it, which keeps a journal in order of time.
    """

    def __init__(
        self,
        config: Config,
        playback: Iterable[Event] = (),
        *,
        played_seats: Iterable[int] = (),
        close_when_done: bool = False,
        record: Callable[[Event], None] | None = None,
        guards: Mapping[str, Guard] | None = None,
        summon: Summon | None = None,
    ) -> None:
        self.tick_hz = config.tick_hz
        self.on_lines: Callable[[list[Line]], None] | None = None  # is shown what `run` gives
        # Is told that the ticks before this one are over, ahead of `record` getting its events.
        self.before_tick: Callable[[int, Pipeline], None] | None = None
        self._tick = -1  # the last one that is over
        self._pipeline = Pipeline(config, guards, summon)
        self._privacy = Privacy(self._pipeline.player)
        self._seating = Seating(config)
        self._seating.reserve(played_seats)
        self._queue: EventQueue[Event] = EventQueue()
        self._playback = iter(playback)
        self._upcoming = next(self._playback, None)
        self._close_when_done = close_when_done
        self._record = record
        if record is not None:
            record(Reconfigure(0, config.text))

    @property
    def config(self) -> Config:
        """The one that the last tick went by."""
        return self._pipeline.config

    @property
    def closed(self) -> bool:
        return self._pipeline.closed

    @property
    def waiting(self) -> int:
        """How many events wait for their ticks."""
        return len(self._queue)

    @property
    def rebound_controls(self) -> frozenset[str]:
        """Those that games have bound, which a source must pass on beside the config's."""
        return self._pipeline.rebound_controls

    def pads(self) -> list[tuple[int, Identity]]:
        """Each pad with its player as of the last tick, in order of seat."""
        return self._pipeline.pads()

    def pads_of(self, player: int) -> list[str]:
        """Those in that seat as of the last tick, as their sources name them."""
        return self._pipeline.pads_of(player)

    def flags_on(self) -> dict[int, list[int]]:
        """As of the last tick: by player, the places in the config of the flags that are set."""
        return self._pipeline.flags_on()

    def legend(self, player: int) -> Legend:
        """As of the last tick. It is cheap, and the same object for as long as nothing changes."""
        return self._pipeline.player(player).legend

    def legend_beside_others(self, player: int) -> Legend:
        """The same, for one who has only their own keys of a keyboard that several share."""
        return self._pipeline.player(player).legend_beside_others

    def legend_under(self, config: Config, player: int) -> Legend:
        """What it will be for a new game, once that config is in force."""
        family = self.legend(player).family if self.pads_of(player) else None
        return Player(player, config, {}).legend_on(family)

    def pop_relabelled(self) -> list[int]:
        """The players whose legend may have changed since the last call."""
        return self._pipeline.pop_relabelled()

    def passed_as_own(self, player: int) -> frozenset[str]:
        """The keys and motions that are that player's, of a keyboard that several share."""
        return self._pipeline.player(player).keymap.passed_as_own

    def add(self, event: Event, origin: Origin = Origin.NETWORK) -> None:
        """The way in. An event whose tick is over goes to the next."""
        self._queue.add(event, origin)

    def span_of_pads_ns(self, until_ns: int) -> tuple[int, int] | None:
        """The first and the last time, up to this one, of what real pads have waiting."""
        times = [each for each in self._queue.times_ns(Origin.PAD) if each <= until_ns]
        return (min(times), max(times)) if times else None

    def retime_pads(self, change: Callable[[Event], Event]) -> None:
        """Game time has slipped against the wall: change what real pads have waiting."""
        self._queue.retime(Origin.PAD, change)

    def reconfigure(self, time_ns: int, config: Config) -> None:
        self.add(ParsedReconfigure(time_ns, config.text, config), Origin.RUNNER)
        for event in self._seating.configure(time_ns, config):
            self.add(event, Origin.RUNNER)

    def move_pads(self, time_ns: int, from_seat: int, to_seat: int) -> list[tuple[int, Identity]]:
        """Exchange what sits in two seats, and give that. Raises ValueError with the cause."""
        seating = self._seating
        is_played = from_seat in seating.reserved and from_seat in dict(self.pads())
        if is_played and all(plug.player != from_seat for plug in seating.pads()):
            raise ValueError(f"seat {from_seat} belongs to the played file for good")
        for event in seating.move(time_ns, from_seat, to_seat):
            self.add(event, Origin.RUNNER)
        seated = ((plug.player or 0, plug.identity) for plug in seating.pads())
        return [pad for pad in seated if pad[0] in (from_seat, to_seat)]

    def next_tick(self) -> int | None:
        """The first tick on which something can happen."""
        if self._upcoming is not None:
            return self._next_tick(self._upcoming.time_ns)
        return self._next_tick(0 if self._is_done() else None)

    def run(self, tick: int, dropped_ns: int = 0) -> list[Line]:
        """Run the tick that `next_tick` named."""
        time_ns = tick_time_ns(tick, self.tick_hz)
        if self._is_done():
            self.add(Shutdown(time_ns), Origin.RUNNER)
        lines: list[Line] = []
        while self._upcoming is not None and self._upcoming.time_ns <= time_ns:
            if type(self._upcoming) is Barrier:
                lines += self._run_to(self._upcoming)
            else:
                self._queue.add(self._upcoming, _FILE)
            self._upcoming = next(self._playback, None)
        lines += self._run_to(Barrier(time_ns, dropped_ns))
        if lines and self.on_lines is not None:
            self.on_lines(lines)
        return lines

    def play(self, event: Event) -> list[Line]:
        """Go by one event of a file. A journal's barriers run its ticks as they once ran."""
        if isinstance(event, Barrier):
            return self._run_to(event)
        self.add(event, Origin.FILE)
        return []

    def close(self, tick: int) -> list[Line]:
        """Run a last tick, which closes whatever is open."""
        if self.closed:
            return []
        self.add(Shutdown(tick_time_ns(tick, self.tick_hz)), Origin.RUNNER)
        return self.run(tick)

    def _is_done(self) -> bool:
        is_played = self._close_when_done and self._upcoming is None
        return is_played and self._pipeline.settled and not self._queue.times_ns(Origin.FILE)

    def _next_tick(self, input_ns: int | None = None) -> int | None:
        if self._pipeline.closed:
            return None
        first_ns, tick = self._queue.first_ns(), self._pipeline.timer_tick
        if first_ns is None or (input_ns is not None and input_ns < first_ns):
            first_ns = input_ns
        if first_ns is not None:
            input_tick = tick_taking(first_ns, self.tick_hz)
            if tick is None or input_tick < tick:
                tick = input_tick
        return tick if tick is None or tick > self._tick else self._tick + 1

    def _run_to(self, barrier: Barrier) -> list[Line]:
        last = last_tick_due(barrier.time_ns, self.tick_hz)
        lines: list[Line] = []
        while self._tick < last and (tick := self._next_tick()) is not None and tick <= last:
            if self.before_tick is not None:
                self.before_tick(tick, self._pipeline)
            lines += self._pipeline.run(tick, self._recorded(self._pop_events(tick)))
            self._tick = tick
        self._tick = max(self._tick, last)
        if self._record is not None:
            self._record(barrier)
        return lines

    def _pop_events(self, tick: int) -> list[Event]:
        until_ns, needs_screening = tick_time_ns(tick, self.tick_hz), False
        events: list[Event] = []
        played: set[int] = set()  # the places among them of a file's orders
        while popped := self._queue.pop(until_ns):
            event, origin = popped
            if type(event) is not Report and not isinstance(event, PadEvent):
                command = event.command if isinstance(event, Order) else None
                if isinstance(command, Seat):
                    self._seating.exchange(command.from_seat, command.to_seat)
                if origin is _FILE:
                    played.add(len(events))
                needs_screening |= type(command) is not Flag  # of which one may come on every tick
                events.append(event)
                continue
            if origin in _SEATED:
                events.append(event)
                continue
            for seated in self._seating.route(event):
                if seated.time_ns == event.time_ns:
                    events.append(seated)
                else:  # it was made before its pad changed seats, and must not overtake that
                    self.add(seated, Origin.RUNNER)
        return self._privacy.screened(tick, events, played) if needs_screening else events

    def _recorded(self, events: list[Event]) -> list[Event]:
        if self._record is not None:
            for event in events:
                self._record(event)
        return events


def replay(config: Config, events: Iterable[Event], summon: Summon | None = None) -> Iterator[Line]:
    """Run events with no waiting, then on until no timer is left, and close what is open."""
    runner = Runner(config, events, close_when_done=True, summon=summon)
    while (tick := runner.next_tick()) is not None:
        yield from runner.run(tick)
