"""Drives the pipeline through game time, for `serve`, `replay` and `Local` alike."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from inputd.core.config import Config
from inputd.core.engine import Guard
from inputd.core.events import Barrier, Event, PadEvent, Reconfigure, Shutdown
from inputd.core.pads.seating import Seating
from inputd.core.pipeline import Pipeline
from inputd.core.queue import EventQueue
from inputd_protocol.lines import Line
from inputd_protocol.ticks import tick_time_ns


class Runner:
    """Merges a file's events with live ones, and hands all that it pushes to `record`.

    The file is read only as far as the tick that is run, so it may be of any length. A live event
    is seated and pushed on the tick that takes it, which keeps a journal in order of time.
    """

    def __init__(
        self,
        config: Config,
        playback: Iterable[Event] = (),
        *,
        close_when_done: bool = False,
        record: Callable[[Event], None] | None = None,
        guards: Mapping[str, Guard] | None = None,
    ) -> None:
        self.tick_hz = config.tick_hz
        self.pipeline = Pipeline(config, guards)
        self.seating = Seating(config)
        self.live = EventQueue[Event]()
        self._seated = EventQueue[Event]()  # live events that need no seat, or already have one
        self._playback = iter(playback)
        self._upcoming = next(self._playback, None)
        self._close_when_done = close_when_done
        self._record = record
        if record is not None:
            record(Reconfigure(0, config.text))

    def next_tick(self, input_ns: int | None = None) -> int | None:
        """The first tick on which something can happen, given that input is to come at a time."""
        if self._upcoming is None:
            input_ns = 0 if self._done() else input_ns
        elif input_ns is None or self._upcoming.time_ns < input_ns:
            input_ns = self._upcoming.time_ns
        return self.pipeline.next_tick(self.live.first_ns(self._seated.first_ns(input_ns)))

    def run(self, tick: int, dropped_ns: int = 0) -> list[Line]:
        """Run the tick that `next_tick` named."""
        time_ns = tick_time_ns(tick, self.tick_hz)
        if self._done():
            self._push(Shutdown(time_ns))
        self._push_all(self._seated.pop_until(time_ns))
        for event in self.live.pop_until(time_ns):
            self._push_all(self.seating.route(event) if isinstance(event, PadEvent) else [event])
        lines: list[Line] = []
        while self._upcoming is not None and self._upcoming.time_ns <= time_ns:
            lines += self._push(self._upcoming)  # a journal brings barriers of its own
            self._upcoming = next(self._playback, None)
        return lines + self._push(Barrier(time_ns, dropped_ns))

    def reconfigure(self, time_ns: int, config: Config) -> None:
        for event in Reconfigure(time_ns, config.text), *self.seating.configure(time_ns, config):
            self._seated.add(event)

    def move_pads(self, time_ns: int, from_seat: int, to_seat: int) -> None:
        """Exchange what sits in two seats. Raises ValueError with the cause."""
        for event in self.seating.move(time_ns, from_seat, to_seat):
            self._seated.add(event)

    def close(self, tick: int) -> list[Line]:
        """Run a last tick, which closes whatever is open."""
        if self.pipeline.closed:
            return []
        self._push(Shutdown(tick_time_ns(tick, self.tick_hz)))
        return self.run(tick)

    def _done(self) -> bool:
        return self._close_when_done and self._upcoming is None and self.pipeline.settled

    def _push_all(self, events: Iterable[Event]) -> None:
        for event in events:
            self._push(event)

    def _push(self, event: Event) -> list[Line]:
        if self._record is not None:
            self._record(event)
        return self.pipeline.push(event)


def replay(config: Config, events: Iterable[Event]) -> Iterator[Line]:
    """Run events with no waiting, then on until no timer is left, and close what is open."""
    runner = Runner(config, events, close_when_done=True)
    while (tick := runner.next_tick()) is not None:
        yield from runner.run(tick)
