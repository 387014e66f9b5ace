"""The small drawings of the live view: bars, sticks, and the trail of an action's last seconds."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby

from rich.text import Text

from inputd.tools.display.stories import Story

ACTIVE, CHARGING, WAITING, COOLDOWN = "green", "yellow", "magenta", "blue"
MISSED, AXIS, FAINT = "bold red", "bold cyan", "bright_black"

STICK_COLUMNS, STICK_ROWS = 10, 4
TRAIL_CELLS_A_SECOND = 12

# What a trail shows, least telling first: a later mark covers an earlier one.
TRAIL_MARKS = {
    "cooldown": ("─", COOLDOWN),
    "active": ("■", ACTIVE),
    "charging": ("□", CHARGING),
    "waiting": ("»", WAITING),
    "missed": ("×", MISSED),  # noqa: RUF001
}
_RANKS = {name: rank for rank, name in enumerate(TRAIL_MARKS, 1)}
_BY_RANK = (("·", FAINT), *TRAIL_MARKS.values())

_MIDDLE_X, _MIDDLE_Y = STICK_COLUMNS - 0.5, STICK_ROWS * 2 - 0.5  # in dots
_BRAILLE_BLANK = 0x2800
_BRAILLE_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # by row, then column


def bar(share: float, width: int, style: str) -> Text:
    filled = math.ceil(min(1.0, share) * width)
    return Text.assemble(("━" * filled, style), ("─" * (width - filled), FAINT))


def slider(value: float, width: int) -> Text:
    """A 1-D axis, from -1 to 1."""
    at = round((max(-1.0, min(1.0, value)) + 1) / 2 * (width - 1))
    return Text.assemble(("─" * at, FAINT), ("●", AXIS), ("─" * (width - 1 - at), FAINT))


def arrow(x: float, y: float) -> str:
    return "→↘↓↙←↖↑↗"[round(math.atan2(y, x) / math.tau * 8) % 8] if x or y else "·"


def stick(x: float, y: float) -> list[Text]:
    """A 2-D axis as a knob within a ring, drawn in braille dots."""
    reach = (_MIDDLE_Y - 2) / max(1.0, math.hypot(x, y))
    knob = _braille(_dots(_MIDDLE_X + x * reach, _MIDDLE_Y + y * reach, 0, 2.2))
    rows = [Text() for _ in range(STICK_ROWS)]
    for row, text in enumerate(rows):
        for column in range(STICK_COLUMNS):
            bits = knob.get((row, column)) or _RING.get((row, column))
            style = AXIS if (row, column) in knob else FAINT
            text.append(chr(_BRAILLE_BLANK + bits) if bits else " ", style)
    return rows


def _dots(x: float, y: float, inner: float, outer: float) -> Iterator[tuple[int, int]]:
    for down in range(STICK_ROWS * 4):
        for across in range(STICK_COLUMNS * 2):
            if inner <= math.hypot(across - x, down - y) <= outer:
                yield across, down


def _braille(dots: Iterable[tuple[int, int]]) -> dict[tuple[int, int], int]:
    cells: dict[tuple[int, int], int] = {}
    for across, down in dots:
        cell = down // 4, across // 2
        cells[cell] = cells.get(cell, 0) | _BRAILLE_BITS[down % 4][across % 2]
    return cells


_RING = _braille(_dots(_MIDDLE_X, _MIDDLE_Y, _MIDDLE_Y - 0.6, _MIDDLE_Y + 0.4))


def trail(presses: Iterable[Story], cooldown: int, now: int, tick_hz: int, width: int) -> Text:
    """An action's recent past, which scrolls to the left. Times are in ticks."""

    def cell(tick: int) -> int:
        return tick * TRAIL_CELLS_A_SECOND // tick_hz

    ranks = [0] * width
    left = cell(now) - width + 1
    for press in presses:
        for name, first, last in _phases(press, cooldown, now, tick_hz):
            for at in range(max(cell(first) - left, 0), min(cell(last) - left + 1, width)):
                ranks[at] = max(ranks[at], _RANKS[name])
    text = Text()
    for rank, run in groupby(ranks):
        mark, style = _BY_RANK[rank]
        text.append(mark * len(list(run)), style)
    return text


def _phases(press: Story, cooldown: int, now: int, tick_hz: int) -> Iterator[tuple[str, int, int]]:
    """Each phase of a press, with its first and last tick."""
    began = press.first.tick
    pressed = press.pressed_tick(tick_hz)
    if press.is_missed:
        yield "missed", pressed, pressed
        return
    ended = press.last.tick if press.last else now
    triggered = press.trigger.tick if press.trigger else ended + 1
    if pressed < began:
        yield "waiting", pressed, began - 1
    if began < triggered:
        yield "charging", began, triggered - 1
    if press.trigger:
        yield "active", triggered, max(triggered, ended - 1)
    if press.trigger and press.last and cooldown:
        yield "cooldown", ended, ended + cooldown - 1
