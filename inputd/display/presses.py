"""Gathers edges into the story of each press, for the live view, the diff and the timeline."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from inputd_protocol.lines import Edge, EdgeKind, Line

PressKey = tuple[int, int, str]  # when, whose and of which action: the same under any config


@dataclass(slots=True)
class Press:
    first: Edge  # its begin, or its miss
    trigger: Edge | None = None
    last: Edge | None = None  # None while its activation is open

    @property
    def input_ns(self) -> int:
        return self.first.time_ns if self.first.input_ns is None else self.first.input_ns

    @property
    def key(self) -> PressKey:
        return self.input_ns, self.first.player, self.first.action

    @property
    def is_missed(self) -> bool:
        return self.first.kind is EdgeKind.MISSED


class Presses:
    """Takes edges that are well formed, as the pipeline's and a view's are."""

    def __init__(self) -> None:
        self.open: dict[tuple[int, str], Press] = {}

    def take(self, edge: Edge) -> Press | None:
        """The press whose story this edge ends, if it ends one."""
        action = edge.player, edge.action
        if edge.kind is EdgeKind.MISSED:
            return Press(edge, last=edge)
        if edge.kind is EdgeKind.BEGIN:
            self.open[action] = Press(edge)
        elif action in self.open and edge.kind is EdgeKind.TRIGGER:
            self.open[action].trigger = edge
        elif press := self.open.pop(action, None):
            press.last = edge
            return press
        return None


def presses_in(lines: Iterable[Line]) -> Iterator[Press]:
    """Each press once its story is over."""
    presses = Presses()
    for line in lines:
        if isinstance(line, Edge) and (press := presses.take(line)):
            yield press
