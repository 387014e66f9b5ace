"""The live view: a heading, the players, the latest edges and a few lines of log."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from inputd.errors import printable
from inputd.tools.display import words
from inputd.tools.display.gauges import ACTIVE, CHARGING, FAINT, MISSED, TRAIL_MARKS, WAITING
from inputd.tools.display.history import History
from inputd.tools.display.player_box import MIN_HEIGHT, MIN_WIDTH, PlayerBox, fit, name_width
from inputd.tools.display.stories import Story
from inputd_protocol.lines import Edge, EdgeKind, Gap, Goodbye, Line, Notice, PlayerLine
from inputd_protocol.ticks import MILLISECOND_NS

if TYPE_CHECKING:
    from inputd_client import Client

_MIN_LATEST_ROWS = 4
_MAX_LOG_ROWS = 3
_STILL_AFTER_S = 10
_STYLES = {
    EdgeKind.TRIGGER: ACTIVE,
    EdgeKind.END: FAINT,
    EdgeKind.INTERRUPT: CHARGING,
    EdgeKind.CANCEL: CHARGING,
    EdgeKind.MISSED: MISSED,
}


class Screen:
    """A rich renderable that fills whatever size it is given, and never more."""

    def __init__(self, client: "Client", caption: str, logs: Sequence[str]) -> None:
        self._client = client
        self._view = client.view
        self._caption = caption
        self._logs = logs
        self._history = History()

    def note(self, lines: Iterable[Line]) -> None:
        for line in lines:
            self._history.note(line)

    def is_still(self) -> bool:
        """Whether nothing has happened for so long that few frames will do."""
        return self._view.tick - self._history.last_tick > _STILL_AFTER_S * self._view.table.tick_hz

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width, height = options.size
        rows = self.rows(width, height)
        yield Text("\n", no_wrap=True, end="").join(fit(row, width) for row in rows)

    def rows(self, width: int, height: int) -> list[Text]:
        players = self._players(width, max(1, height - 1 - _MIN_LATEST_ROWS))
        left = height - 1 - len(players)
        logs = list(self._logs)[::-1][: max(0, min(left - _MIN_LATEST_ROWS, _MAX_LOG_ROWS))]
        log_rows = [Text(f" {printable(log)}", "dim") for log in reversed(logs)]
        latest = self._latest(width, left - len(logs))
        return [self._heading(width), *players, *latest, *log_rows][:height]

    def _heading(self, width: int) -> Text:
        status = Text(f"{self._view.table.tick_hz} Hz  tick {self._view.tick} ", "dim")
        if not self._client.connected:
            status = Text("no answer; trying again ", MISSED)
        elif not self._caption and (round_trip_ns := self._client.round_trip_ns):
            status.append(f" round trip {round_trip_ns / MILLISECOND_NS:.1f} ms ")
        name = Text.assemble((" inputd ", "bold reverse"), f" {printable(self._caption)}")
        if name.cell_len + status.cell_len >= width and self._client.connected:
            return name
        return Text.assemble(fit(name, max(1, width - status.cell_len)), status)

    def _players(self, width: int, height: int) -> list[Text]:
        """Boxes, in as few columns as fit the height; failing that, a row for each player."""
        boxes = [PlayerBox(self._view, self._history, each) for each in sorted(self._view.players)]
        if not boxes:
            return [Text(), Text(" Waiting for a pad.", "dim"), Text()][-height:]
        most_columns = min(width // MIN_WIDTH, len(boxes))
        for columns in range(1, most_columns + 1):
            box_width, room = width // columns, height // math.ceil(len(boxes) / columns)
            needed = boxes[0].height(box_width)
            if needed <= room or (columns == most_columns and room >= MIN_HEIGHT):
                return _grid([each.rows(box_width, min(needed, room)) for each in boxes], columns)
        if len(boxes) <= height:
            return [each.single_row() for each in boxes]
        shown = [each.single_row() for each in boxes[: height - 1]]
        return [*shown, Text(f" and {len(boxes) - len(shown)} more players", "dim")]

    def _latest(self, width: int, height: int) -> list[Text]:
        if height < 2:
            return [Text() for _ in range(height)]
        lines = list(self._history.latest)[-(height - 1) :]
        rows = [self._latest_row(line, press) for line, press in reversed(lines)]
        return [_legend(width), *rows, *(Text() for _ in range(height - 1 - len(rows)))]

    def _latest_row(self, line: Edge | Notice, press: Story | None) -> Text:
        when = "" if isinstance(line, Gap | Goodbye) else words.moment(line.time_ns)
        who = f"p{line.player}" if isinstance(line, PlayerLine) else ""
        row = Text.assemble((f"{when:>9}  ", "dim"), f"{who:3} ")
        if not isinstance(line, Edge):
            return row.append(printable(words.notice(line)), "cyan")
        table = self._view.table
        row.append(fit(Text(printable(line.action), "bold"), name_width(table)))
        row.append(f"  {line.kind:9}", _STYLES[line.kind])
        if press is not None and press.pressed_tick(table.tick_hz) < press.first.tick:
            waited = words.duration(press.first.time_ns - press.pressed_ns)
            row.append(f"  waited {waited}", WAITING)
        remark = printable(words.remark(line, table.tick_hz))
        return row.append(f"  {remark}", "red" if line.kind is EdgeKind.MISSED else "")


def _grid(boxes: list[list[Text]], columns: int) -> list[Text]:
    bands = (boxes[start : start + columns] for start in range(0, len(boxes), columns))
    return [Text().join(parts) for band in bands for parts in zip(*band, strict=True)]


def _legend(width: int) -> Text:
    title, marks = Text(" Latest edges", "bold"), Text()
    for name, mark in TRAIL_MARKS.items():
        marks.append(*mark).append(f" {name}  ", "dim")
    gap = width - title.cell_len - marks.cell_len
    return Text.assemble(title, " " * gap, marks) if gap > 0 else title
