"""Which control each action and axis stands for, and so what each line does to a pad. Pure."""

from collections import defaultdict

from inputd.bridges.gamepads.pacing import AT_REST, Pacer
from inputd.core.controls import ALIASES, BUTTONS, TRIGGERS
from inputd_protocol.lines import (
    AxisChange,
    Edge,
    EdgeKind,
    Gap,
    Goodbye,
    Line,
    PadChange,
    TableChange,
)
from inputd_protocol.table import Table

_HELD = frozenset((*BUTTONS, *TRIGGERS))


class Gamepads:
    """Give it a client's lines, in which every activation is closed before a gap."""

    def __init__(self, table: Table) -> None:
        self.pacers: defaultdict[int, Pacer] = defaultdict(Pacer)  # by player, once heard of
        self.unused: list[str] = []  # the table's actions and axes that stand for no control
        self.has_controls = False  # whether any does
        self._axes: dict[str, str] = {}  # by the config's name
        # By player and control: the actions that hold it. With aliases there may be several.
        self._holders: defaultdict[tuple[int, str], set[str]] = defaultdict(set)
        self._apply_table(table)

    def apply(self, line: Line) -> None:
        match line:
            case Edge():
                self._apply_edge(line)
            case AxisChange() if axis := self._axes.get(line.axis):
                value = line.value if isinstance(line.value, tuple) else max(0.0, line.value)
                self.pacers[line.player].move(line.time_ns, axis, value)
            case PadChange() if line.plugged:
                self.pacers.setdefault(line.player, Pacer())
            case TableChange():
                before = self._axes
                self._apply_table(line.table)
                self._rest({axis for name, axis in before.items() if name not in self._axes})
            case Gap() | Goodbye():
                self._rest(set(AT_REST))

    def _apply_edge(self, edge: Edge) -> None:
        control = _control_named(edge.action)
        if control not in _HELD:
            return
        holders = self._holders[edge.player, control]
        was_held = bool(holders)
        if edge.kind is EdgeKind.TRIGGER:
            holders.add(edge.action)
        elif edge.kind in (EdgeKind.END, EdgeKind.INTERRUPT):
            holders.discard(edge.action)
        if bool(holders) != was_held:
            self.pacers[edge.player].flip(None if edge.synthetic else edge.time_ns, control)

    def _apply_table(self, table: Table) -> None:
        self._axes = {}
        self.unused = [a.name for a in table.actions if _control_named(a.name) not in _HELD]
        for axis in table.axes:
            control = _control_named(axis.name)
            fits = axis.dimensions == (1 if control in TRIGGERS else 2) and not axis.motion
            if control in AT_REST and fits and control not in self._axes.values():
                self._axes[axis.name] = control
            else:
                self.unused.append(axis.name)
        self.has_controls = len(self.unused) < len(table.actions) + len(table.axes)

    def _rest(self, axes: set[str]) -> None:
        for pacer in self.pacers.values():
            for axis in sorted(axes):
                pacer.move(None, axis, AT_REST[axis])


def _control_named(name: str) -> str:
    return ALIASES.get(name.lower(), name.lower())
