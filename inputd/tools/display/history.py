"""What the live view remembers beyond the present state: recent presses, and the latest lines."""

from collections import deque

from inputd.tools.display.stories import Stories, Story
from inputd_protocol.lines import AxisChange, Edge, EdgeKind, Gap, Goodbye, Line, Moved, Notice

_MAX_KEPT_PRESSES = 64  # of each action
_MAX_KEPT_LINES = 100


class History:
    def __init__(self) -> None:
        # The lines worth a row. A trigger comes with its press, which tells how long it waited.
        self.latest: deque[tuple[Edge | Notice, Story | None]] = deque(maxlen=_MAX_KEPT_LINES)
        self.last_tick = 0
        self._presses = Stories()
        self._over: dict[tuple[int, str], deque[Story]] = {}

    def note(self, line: Line) -> None:
        if isinstance(line, Gap | Goodbye):
            self._over.clear()  # a restarted daemon counts its ticks from 0 again
        else:
            self.last_tick = line.tick
        if isinstance(line, Edge):
            self._note_edge(line)
        elif not isinstance(line, AxisChange | Moved):
            self.latest.append((line, None))

    def presses(self, player: int, action: str) -> list[Story]:
        still_open = self._presses.open.get((player, action))
        return [*self._over.get((player, action), ()), *filter(None, [still_open])]

    def _note_edge(self, edge: Edge) -> None:
        action = edge.player, edge.action
        if press := self._presses.note(edge):
            self._over.setdefault(action, deque(maxlen=_MAX_KEPT_PRESSES)).append(press)
        # Plain begins and ends are in the trails; as rows they would crowd out the misses.
        if edge.kind is EdgeKind.TRIGGER and action in self._presses.open:
            self.latest.append((edge, self._presses.open[action]))
        elif edge.reason is not None:
            self.latest.append((edge, None))
