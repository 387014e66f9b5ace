"""A game that brings a config is welcomed at once, though the config waits for the next tick.

Until that tick has run, the game is *ahead*: the lines still go by another table than its own.
"""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from inputd_protocol.lines import AxisChange, Edge, Line, Moved, PlayerLine, Rebound
from inputd_protocol.table import AxisInfo, Table
from inputd_protocol.wire.totals import TotalsSince


class Ahead(Struct, frozen=True):
    table: Table
    tick: int  # from which the table holds
    totals_since: TotalsSince

    def fitting(self, lines: Iterable[Line], player: int | None) -> Iterator[Line]:
        """Those of the player's lines that name only what the table has."""
        actions = {each.name for each in self.table.actions}
        axes = {each.name: each for each in self.table.axes}
        for line in lines:
            if isinstance(line, Moved) and line.tick < self.totals_since.get(line.axis, self.tick):
                continue  # of a total that will not go on
            if isinstance(line, PlayerLine):
                if line.player == player and _fits(line, actions, axes):
                    yield line
            elif getattr(line, "tick", 0) > self.tick:
                yield line


def _fits(line: PlayerLine, actions: set[str], axes: dict[str, AxisInfo]) -> bool:
    match line:
        case Rebound(axis=True):
            return line.action in axes
        case Edge() | Rebound():
            return line.action in actions
        case AxisChange():
            dimensions = 2 if isinstance(line.value, tuple) else 1
            return axes.get(line.axis) == AxisInfo(line.axis, dimensions)
    return True
