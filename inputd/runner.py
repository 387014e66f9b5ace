"""Drives the pipeline through game time, for `serve`, `replay` and `Local` alike."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from inputd.config import Config
from inputd.engine import Guard
from inputd.events import Barrier, Event, Reconfigure, Shutdown
from inputd.pipeline import Pipeline
from inputd_protocol.lines import Line
from inputd_protocol.ticks import tick_time_ns


class Runner:
    """Merges a file's events with live ones, and hands all that it pushes to `record`.

    The file is read only as far as the tick that is run, so it may be of any length.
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
        self._playback = iter(playback)
        self._upcoming = next(self._playback, None)
        self._close_when_done = close_when_done
        self._record = record
        if record is not None:
            record(Reconfigure(0, config.text))

    def next_tick(self, live_ns: int | None = None) -> int | None:
        """The first tick on which something can happen, given live input to come at a time."""
        if self._upcoming is not None:
            file_ns = self._upcoming.time_ns
            return self.pipeline.next_tick(file_ns if live_ns is None else min(file_ns, live_ns))
        return self.pipeline.next_tick(0 if self._done() else live_ns)

    def run(self, tick: int, live: Iterable[Event] = (), dropped_ns: int = 0) -> list[Line]:
        """Run the tick that `next_tick` named, with the live events that it takes."""
        time_ns = tick_time_ns(tick, self.tick_hz)
        if self._done():
            self._push(Shutdown(time_ns))
        for event in live:
            self._push(event)
        lines: list[Line] = []
        while self._upcoming is not None and self._upcoming.time_ns <= time_ns:
            lines += self._push(self._upcoming)  # a journal brings barriers of its own
            self._upcoming = next(self._playback, None)
        return lines + self._push(Barrier(time_ns, dropped_ns))

    def _done(self) -> bool:
        return self._close_when_done and self._upcoming is None and self.pipeline.settled

    def _push(self, event: Event) -> list[Line]:
        if self._record is not None:
            self._record(event)
        return self.pipeline.push(event)


def replay(config: Config, events: Iterable[Event]) -> Iterator[Line]:
    """Run events with no waiting, then on until no timer is left, and close what is open."""
    runner = Runner(config, events, close_when_done=True)
    while (tick := runner.next_tick()) is not None:
        yield from runner.run(tick)
