"""An input file, or a span of it, as a script, which is then run to see if it gives the same."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from sys import maxsize

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.config import Config
from inputd.core.events import Barrier, Event, Order, Reconfigure, Shutdown
from inputd.core.pipeline import Pipeline
from inputd.core.runner import Runner, replay
from inputd.io.sources.input_file import MAX_BYTES, InputFile
from inputd.io.sources.script.parse import MAX_LINES, parse_script
from inputd.io.sources.script.write import ScriptWriter
from inputd_protocol.lines import Edge, Line
from inputd_protocol.ticks import tick_taking, tick_time_ns

_TOO_LONG = "that is more than a script may hold. Choose a span with --from and --to"


class Transcript(Struct, frozen=True):
    lines: list[str]
    config: Config  # that it is written for
    differences: list[int]  # the script's tick of each edge that only one of the two runs has


def transcribe(played: InputFile, first_tick: int = 0, last_tick: int = maxsize) -> Transcript:
    """A span's first tick becomes tick 1, and tick 0 sets the scene. Raises ValueError."""
    tick_hz = played.config.tick_hz
    if played.start_ns:  # a later part of a journal, whose opening takes two ticks
        first_tick = max(first_tick, tick_taking(played.start_ns, tick_hz) + 2)
        if last_tick < first_tick:
            raise ValueError(
                f"it begins on tick {first_tick}, after the span ends. "
                "The times of a later part count from the start of its run"
            )
    span = _Span(played, first_tick, last_tick)
    config, shift = span.commonest_config(), max(first_tick - 1, 0)
    writer = ScriptWriter(config)
    for event in span.opening:
        writer.add(0, replace(_moved(event, shift, tick_hz), time_ns=0))
    for tick, event in span.taken:
        writer.add(tick - shift, _moved(event, shift, tick_hz))
    lines = writer.lines()
    if shift:
        lines.insert(0, f"# Tick 1 here is tick {first_tick} of the recording.")
    text = "\n".join(lines)
    if len(text) >= MAX_BYTES or len(lines) >= MAX_LINES:
        raise ValueError(_TOO_LONG)
    old = _edges(replay(played.config, played.read()), first_tick, last_tick, shift)
    new = replay(config, parse_script(text, "the script", config))
    old.subtract(_edges(new, 0, last_tick - shift, 0))
    ticks = [tick for (tick, _), surplus in old.items() for _ in range(abs(surplus))]
    return Transcript(lines, config, sorted(ticks))


class _Span:
    """Runs the file, to learn which tick took each event and how things stood before the first."""

    def __init__(self, played: InputFile, first_tick: int, last_tick: int) -> None:
        self.opening: list[Event] = []
        self.taken: list[tuple[int, Event]] = []
        self._first_tick, self._last_tick = first_tick, last_tick
        self._tick = -1  # that is running
        self._uses = Counter[str]()  # by a config's text: how many events came under it
        self._configs = {played.config.text: played.config}
        runner = Runner(
            played.config, played.read(retimed=True), close_when_done=True, record=self._note
        )
        runner.before_tick = self._before_tick
        while self._tick <= last_tick and (tick := runner.next_tick()) is not None:
            known = len(self.taken)
            runner.run(tick)
            self._configs[runner.config.text] = runner.config
            self._uses[runner.config.text] += len(self.taken) - known
        if self._tick < first_tick:
            raise ValueError(f"it ends on tick {self._tick}, before the span begins")
        if self._tick > last_tick:
            end_ns = tick_time_ns(last_tick + 1, runner.tick_hz)
            self.taken.append((last_tick + 1, Shutdown(end_ns)))

    def commonest_config(self) -> Config:
        """A script has but one. That which a game brought is neither the first nor the last."""
        return self._configs[max(self._uses, key=self._uses.__getitem__)]

    def _before_tick(self, tick: int, pipeline: Pipeline) -> None:
        if self._tick < self._first_tick <= tick and self._first_tick:
            self.opening = list(pipeline.opening(self._first_tick - 1))
        self._tick = tick

    def _note(self, event: Event) -> None:
        is_within = self._first_tick <= self._tick <= self._last_tick
        if is_within and not isinstance(event, Barrier | Reconfigure):
            self.taken.append((self._tick, event))
            if len(self.taken) > 2 * MAX_LINES:  # a tap is two
                raise ValueError(_TOO_LONG)


def _moved(event: Event, shift: int, tick_hz: int) -> Event:
    """So many ticks earlier. Ticks differ by a nanosecond in length, which must move none out."""
    if isinstance(event, Order) and event.command.at_tick is not None:
        at_tick = max(event.command.at_tick - shift, 0)
        event = replace(event, command=replace(event.command, at_tick=at_tick))
    own_tick = tick_taking(event.time_ns, tick_hz)
    start_ns, end_ns = (tick_time_ns(own_tick - shift - back, tick_hz) for back in (1, 0))
    early_ns = tick_time_ns(own_tick, tick_hz) - event.time_ns
    return replace(event, time_ns=max(end_ns - early_ns, start_ns + 1))


def _edges(
    lines: Iterable[Line], first_tick: int, last_tick: int, shift: int
) -> Counter[tuple[int, str]]:
    """Without what a span cannot keep: their times, and the numbers of their activations."""
    edges: Iterator[Edge] = (line for line in lines if isinstance(line, Edge))
    return Counter(
        (edge.tick - shift, repr(replace(edge, tick=0, time_ns=0, id=None, input_ns=None)))
        for edge in takewhile(lambda edge: edge.tick <= last_tick, edges)
        if edge.tick >= first_tick
    )
