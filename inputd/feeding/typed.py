"""Plays the steps of a script as its lines come, from a person or from another program."""

import logging
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import Empty, Queue

from msgspec.structs import replace

from inputd.errors import InputError
from inputd.events import Event, Plug
from inputd.feeding.feeder import Feeder
from inputd.sources.script import ScriptedPads
from inputd.sources.script_steps import Step, StepReader

log = logging.getLogger(__name__)

_STARTS_WITH_WORD = re.compile(r"\s*[a-z]", re.IGNORECASE)
_GATHER_S = 0.002  # lines that come this close together are put in order of time, as in a file
_IDLE_S = 0.1
_MOST_LINES_AT_ONCE = 100_000


class LiveScript:
    """Steps that are played as they are given, on pads that stay plugged in between."""

    def __init__(self) -> None:
        self._pads = ScriptedPads()
        self._known: set[str] = set()

    def events(self, steps: Iterable[Step], now_ns: int) -> Iterator[Event]:
        for step in sorted(steps, key=lambda step: step.time_ns):
            for event in self._pads.play(step):
                if isinstance(event, Plug) and event.pad not in self._known:
                    self._known.add(event.pad)
                    event = replace(event, time_ns=now_ns)  # a later line may bear an earlier time
                yield event


def with_time(line: str) -> str:
    """A line that has no time is played with the one before it, or at once if that has passed."""
    return f"+0 {line}" if _STARTS_WITH_WORD.match(line) else line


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
        if steps := [step for line in batch for step in _read(reader, line, forgiving)]:
            soonest_ns = feeder.origin_ns(delay_ns)
            origin_ns = max(origin_ns, soonest_ns - min(step.time_ns for step in steps))
            feeder.add(reseat(script.events(steps, soonest_ns - origin_ns)), origin_ns)
        feeder.pump()


def _read(reader: StepReader, line: str, forgiving: bool) -> list[Step]:
    try:
        return reader.read(with_time(line))
    except InputError as error:
        if not forgiving:
            raise
        log.error("%s", error)
        return []


def _batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """The lines that have come, or none after a while. A thread reads, as Windows needs."""
    queue: Queue[str | InputError | None] = Queue(_MOST_LINES_AT_ONCE)
    threading.Thread(target=_read_into, args=(lines, queue), daemon=True).start()
    is_open = True
    while is_open:
        batch: list[str] = []
        with suppress(Empty):
            while is_open and len(batch) < _MOST_LINES_AT_ONCE:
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
