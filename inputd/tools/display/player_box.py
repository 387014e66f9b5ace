"""One player in the live view: a box with a row for each action, or with no room, a single row."""

from itertools import zip_longest

from rich.cells import cell_len
from rich.text import Text

from inputd.errors import printable
from inputd.tools.display import gauges
from inputd.tools.display.gauges import (
    ACTIVE,
    AXIS,
    CHARGING,
    COOLDOWN,
    FAINT,
    STICK_COLUMNS,
    STICK_ROWS,
)
from inputd.tools.display.history import History
from inputd.tools.display.words import axis_value
from inputd_protocol.table import ActionInfo, AxisInfo, Table
from inputd_protocol.view import View

MIN_WIDTH, MIN_HEIGHT = 38, STICK_ROWS + 3

_MAX_NAME_CHARS = 14
_STATE_WIDTH = len("charging")
_BAR_WIDTH = 8
_SHORTEST_TRAIL = 12
_MAX_STICKS = 2


def fit(text: Text, width: int) -> Text:
    text.truncate(width, overflow="ellipsis", pad=True)
    return text


def box(title: Text, rows: list[Text], width: int) -> list[Text]:
    title.truncate(width - 6, overflow="ellipsis")
    top = Text.assemble(("╭─ ", FAINT), title, (f" {'─' * (width - 5 - title.cell_len)}╮", FAINT))
    sides = [Text.assemble(("│ ", FAINT), fit(row, width - 4), (" │", FAINT)) for row in rows]
    return [top, *sides, Text(f"╰{'─' * (width - 2)}╯", FAINT)]


def name_width(table: Table) -> int:
    names = [each.name for each in table.actions] + [each.name for each in table.axes]
    return min(max(map(cell_len, names), default=1), _MAX_NAME_CHARS)


class PlayerBox:
    def __init__(self, view: View, history: History, player: int) -> None:
        self._view = view
        self._history = history
        self._player = player
        self._name_width = name_width(view.table)

    def height(self, width: int) -> int:
        """How many rows it takes to show every action."""
        table, sticks = self._view.table, self._sticks(width)
        listed = len(table.actions) + len(table.axes) - len(sticks)
        return max(listed + 2, MIN_HEIGHT if sticks else 0)

    def rows(self, width: int, height: int) -> list[Text]:
        """Sticks get a drawing, and actions a trail, as far as the width allows."""
        sticks = self._sticks(width)
        sticks_width = len(sticks) * (STICK_COLUMNS + 1)
        axes = [axis for axis in self._view.table.axes if axis not in sticks]
        rows = self._action_rows(height - 2, self._spare(width) - sticks_width - 2)
        rows += map(self._axis_row, axes[: height - 2 - len(rows)])
        beside = zip_longest(rows, *map(self._stick, sticks), fillvalue=Text())
        rows = [
            Text(" ").join([fit(row.copy(), width - 4 - sticks_width), *drawings])
            for row, *drawings in beside
        ]
        return box(self._title(), rows, width)

    def single_row(self) -> Text:
        """Sticks as arrows, and the actions that are not idle by name."""
        row = Text(f" p{self._player:<3}", "bold")
        for axis in self._view.table.axes:
            value = self._view.axis(self._player, axis.name)
            shown = gauges.arrow(*value) if isinstance(value, tuple) else axis_value(value)
            row.append(f"{shown} ", AXIS)
        for action in self._view.table.actions:
            word, style, _ = self._state(action)
            if word != "idle":
                row.append(f" {printable(action.name)}", style)
        return row

    def _spare(self, width: int) -> int:
        return width - 4 - (self._name_width + _STATE_WIDTH + _BAR_WIDTH + 3)

    def _sticks(self, width: int) -> list[AxisInfo]:
        room = max(0, min(self._spare(width) // (STICK_COLUMNS + 1), _MAX_STICKS))
        return [axis for axis in self._view.table.axes if axis.dimensions == 2][:room]

    def _action_rows(self, height: int, trail_width: int) -> list[Text]:
        """Where not all fit, those that were used last."""
        actions = self._view.table.actions
        if len(actions) <= height:
            return [self._action_row(action, trail_width) for action in actions]
        latest = sorted(actions, key=self._last_used, reverse=True)[: height - 1]
        rows = [self._action_row(action, trail_width) for action in actions if action in latest]
        return [*rows, Text(f"and {len(actions) - len(rows)} more actions", "dim")]

    def _last_used(self, action: ActionInfo) -> int:
        presses = self._history.presses(self._player, action.name)
        return max(((press.last or press.first).tick for press in presses), default=-1)

    def _title(self) -> Text:
        pads = ", ".join(pad.name for pad in self._view.player(self._player).pads)
        paused = ("  paused", CHARGING) if self._view.pause_left(self._player) else ""
        name = (f"Player {self._player}", "bold")
        return Text.assemble(name, paused, (f"  {printable(pads) or 'no pad'}", "dim"))

    def _state(self, action: ActionInfo) -> tuple[str, str, float]:
        """The word for it, its style, and how full its bar is."""
        view, player = self._view, self._player
        if view.is_active(player, action.name):
            return "active", ACTIVE, 1.0
        if view.is_charging(player, action.name):
            charge = view.charge(player, action.name)
            share = charge / (action.max_charge_ticks or action.ready_charge_ticks or 1)
            return (
                ("charged" if charge >= action.ready_charge_ticks else "charging"),
                CHARGING,
                share,
            )
        if left := view.cooldown_left(player, action.name):
            return "cooldown", COOLDOWN, left / action.cooldown_ticks
        return "idle", FAINT, 0.0

    def _action_row(self, action: ActionInfo, trail_width: int) -> Text:
        word, style, share = self._state(action)
        name = self._name(action.name, "" if word == "idle" else f"bold {style}")
        bar = gauges.bar(share, _BAR_WIDTH, style)
        row = Text.assemble(name, (f"  {word:{_STATE_WIDTH}} ", style), bar)
        if trail_width < _SHORTEST_TRAIL:
            return row
        presses = self._history.presses(self._player, action.name)
        now, tick_hz = self._view.tick, self._view.table.tick_hz
        trail = gauges.trail(presses, action.cooldown_ticks, now, tick_hz, trail_width)
        return Text.assemble(row, "  ", trail)

    def _axis_row(self, axis: AxisInfo) -> Text:
        value = self._view.axis(self._player, axis.name)
        drawn = (
            Text(gauges.arrow(*value), AXIS)
            if isinstance(value, tuple)
            else gauges.slider(value, _BAR_WIDTH + 1)
        )
        return Text.assemble(self._name(axis.name), f"  {axis_value(value):{_STATE_WIDTH}} ", drawn)

    def _stick(self, axis: AxisInfo) -> list[Text]:
        value = self._view.axis(self._player, axis.name)
        assert isinstance(value, tuple)
        label = Text(printable(axis.name).center(STICK_COLUMNS), "dim")
        return [*gauges.stick(*value), fit(label, STICK_COLUMNS)]

    def _name(self, name: str, style: str = "") -> Text:
        return fit(Text(printable(name), style), self._name_width)
