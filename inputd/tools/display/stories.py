"""Gathers edges into the story of each press, for the live view, the diff and the timeline."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from inputd_protocol.lines import Edge, EdgeKind, Line
from inputd_protocol.ticks import tick_taking


class StoryKey(NamedTuple):
    """What names a press under any config."""

    input_ns: int
    player: int
    action: str
    renewal: int  # 0, or which of the further strokes that `repeat` or `resume` made of it


@dataclass(slots=True)
class Story:
    key: StoryKey
    first: Edge  # its begin, or its miss
    trigger: Edge | None = None
    last: Edge | None = None  # None while its activation is open

    @property
    def is_missed(self) -> bool:
        return self.first.kind is EdgeKind.MISSED

    @property
    def pressed_ns(self) -> int:
        """A renewal has no press of its own, and counts from its first edge."""
        return self.first.time_ns if self.key.renewal or self.first.synthetic else self.key.input_ns

    def pressed_tick(self, tick_hz: int) -> int:
        return min(tick_taking(self.pressed_ns, tick_hz), self.first.tick)


class Stories:
    """Takes edges that are well formed, as the pipeline's and a view's are."""

    def __init__(self) -> None:
        self.open: dict[tuple[int, str], Story] = {}
        self._latest: dict[tuple[int, str], StoryKey] = {}

    def note(self, edge: Edge) -> Story | None:
        """The press whose story this edge ends, if it ends one."""
        action = edge.player, edge.action
        if edge.kind is EdgeKind.MISSED:
            return Story(self._key(edge), edge, last=edge)
        if edge.kind is EdgeKind.BEGIN:
            self.open[action] = Story(self._key(edge), edge)
        elif action in self.open and edge.kind is EdgeKind.TRIGGER:
            self.open[action].trigger = edge
        elif press := self.open.pop(action, None):
            press.last = edge
            return press
        return None

    def _key(self, edge: Edge) -> StoryKey:
        action = edge.player, edge.action
        input_ns = edge.time_ns if edge.input_ns is None else edge.input_ns
        latest = self._latest.get(action)
        renewal = latest.renewal + 1 if latest and latest.input_ns == input_ns else 0
        self._latest[action] = StoryKey(input_ns, *action, renewal)
        return self._latest[action]


def presses_in(lines: Iterable[Line]) -> Iterator[Story]:
    """Each press once its story is over."""
    presses = Stories()
    for line in lines:
        if isinstance(line, Edge) and (press := presses.note(line)):
            yield press
