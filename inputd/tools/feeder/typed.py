"""Plays the steps of a script as its lines come, from a person or from another program."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import Empty, Queue

from inputd.core.events import Event
from inputd.errors import InputError
from inputd.io.sources.script.live import LiveScript, read_lines
from inputd.io.sources.script.steps import StepReader
from inputd.tools.feeder.feeder import Feeder

_GATHER_S = 0.002  # lines that come this close together are put in order of time, as in a file
_IDLE_S = 0.1
_MAX_LINES_AT_ONCE = 100_000


def play_lines(
    feeder: Feeder,
    lines: Iterable[str],
    delay_ns: int,
    reseat: Callable[[Iterable[Event]], Iterable[Event]],
    forgiving: bool,
) -> None:
    """A line whose time has passed plays at once, and puts off the later ones as much."""
    reader, script = StepReader("standard input", feeder.tool.table), LiveScript()
    origin_ns = feeder.origin_ns(delay_ns)
    for batch in _batches(lines):
        if typed := list(read_lines(reader, batch, forgiving)):
            soonest_ns = feeder.origin_ns(delay_ns)
            origin_ns = max(origin_ns, soonest_ns - min(line.steps[0].time_ns for line in typed))
            feeder.add(reseat(script.events(typed, origin_ns, soonest_ns)), origin_ns)
        feeder.pump()


def _batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """The lines that have come, or none after a while. A thread reads, as Windows needs."""
    queue: Queue[str | InputError | None] = Queue(_MAX_LINES_AT_ONCE)
    threading.Thread(target=_read_into, args=(lines, queue), daemon=True).start()
    is_open = True
    while is_open:
        batch: list[str] = []
        with suppress(Empty):
            while is_open and len(batch) < _MAX_LINES_AT_ONCE:
                item = queue.get(timeout=_GATHER_S if batch else _IDLE_S)
                if isinstance(item, InputError):
                    raise item
                is_open = item is not None
                batch += [] if item is None else [item]
        yield batch


def _read_into(lines: Iterable[str], queue: Queue[str | InputError | None]) -> None:
    try:
        for line in lines:
            queue.put(line)
    except InputError as error:
        queue.put(error)
    else:
        queue.put(None)
