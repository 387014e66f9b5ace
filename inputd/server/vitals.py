"""What `status` tells of a daemon's past: its age, its errors, and what has become of presses."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from msgspec import Struct

from inputd.core.log_events import event_of
from inputd_protocol.lines import Edge, EdgeKind, Line, TableChange

_TRIGGER, _MISSED = EdgeKind.TRIGGER, EdgeKind.MISSED


class ActionCounts(Struct):
    triggers: int = 0
    misses: int = 0


class Tally:
    """Is shown each tick's lines, but counts them only once their datagrams have left."""

    def __init__(self) -> None:
        self.triggers = 0
        self.miss_reasons: Counter[str] = Counter()
        self.actions = defaultdict[str, ActionCounts](ActionCounts)  # of the config in force
        self.config_tick = 0  # from which that holds
        self.uncounted: list[Sequence[Line]] = []

    def catch_up(self) -> None:
        for lines in self.uncounted:
            for line in lines:
                if type(line) is Edge:
                    if line.kind is _TRIGGER:
                        self.triggers += 1
                        self.actions[line.action].triggers += 1
                    elif line.kind is _MISSED:
                        self.miss_reasons[line.reason or ""] += 1
                        self.actions[line.action].misses += 1
                elif type(line) is TableChange:
                    self.config_tick = line.tick
                    for gone in self.actions.keys() - {each.name for each in line.table.actions}:
                        del self.actions[gone]
        self.uncounted.clear()


class Vitals(logging.Handler):
    """As a handler of the log, it learns of an error whichever part or thread has met it."""

    def __init__(self, now_ns: Callable[[], int]) -> None:
        super().__init__(logging.ERROR)
        self.started_ns = now_ns()
        self.tally = Tally()
        self.last_error: tuple[int, str, str] | None = None  # its time, event and message
        self.config_rejection: str | None = None  # why the file as it stands is not in force
        self._now_ns = now_ns

    def emit(self, record: logging.LogRecord) -> None:
        self.last_error = self._now_ns(), event_of(record)[0], record.getMessage()

    def note_reload(self, rejection: str | None) -> None:
        self.config_rejection = rejection
