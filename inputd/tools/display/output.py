"""Prints lines on standard output, as text or as JSON."""

from collections.abc import Iterable
from itertools import islice

from inputd.tools.display.words import to_text
from inputd_protocol.json_lines import to_json
from inputd_protocol.lines import Line, TableChange
from inputd_protocol.table import Table

_ROWS_A_WRITE = 256


class Printer:
    def __init__(self, table: Table, *, as_json: bool) -> None:
        self._table = table
        self._as_json = as_json

    def print(self, lines: Iterable[Line]) -> None:
        print_rows(map(to_json if self._as_json else self._to_text, lines))

    def _to_text(self, line: Line) -> str:
        if isinstance(line, TableChange):
            self._table = line.table
        return to_text(line, self._table)


def print_rows(rows: Iterable[str]) -> None:
    """Write rows and flush them."""
    remaining = iter(rows)
    while batch := list(islice(remaining, _ROWS_A_WRITE)):
        print("\n".join(batch) + "\n", end="", flush=True)
