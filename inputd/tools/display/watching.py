"""Follows a connected client until the daemon says goodbye."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from inputd.tools.display.output import Printer
from inputd_protocol.lines import Goodbye, Line

if TYPE_CHECKING:
    from inputd_client import Client

_FRAME_S = 1 / 30
_PATIENCE_S = 0.25  # Windows delivers Ctrl-C only between waits


def has_screen() -> bool:
    """Whether standard output is a terminal that can show the live view."""
    if sys.stdout is None or not sys.stdout.isatty():
        return False
    is_dumb = os.environ.get("TERM") in ("dumb", "unknown")
    return sys.stdout.encoding.lower().startswith("utf") and not is_dumb


def show(client: "Client", caption: str = "", logs: Sequence[str] = ()) -> None:
    """Show the live view, with a caption and the end of `logs`. With no screen, print lines."""
    if not has_screen():
        print_lines(client, as_json=False)
        return
    from rich.live import Live

    from inputd.tools.display.screen import Screen

    screen = Screen(client, caption, logs)
    with Live(screen, screen=True, auto_refresh=False) as live:
        for lines in _polls(client):
            screen.note(lines)
            live.refresh()
            time.sleep(_FRAME_S)
            if screen.is_still():
                client.wait(_PATIENCE_S)


def print_lines(client: "Client", *, as_json: bool) -> None:
    printer = Printer(client.table, as_json=as_json)
    for lines in _polls(client):
        printer.print(lines)
        if not _says_goodbye(lines):
            client.wait(_PATIENCE_S)


def _polls(client: "Client") -> Iterator[list[Line]]:
    lines: list[Line] = []
    client.on_line(lines.append)
    while not _says_goodbye(lines):
        lines.clear()
        client.poll()
        yield lines


def _says_goodbye(lines: list[Line]) -> bool:
    return any(isinstance(line, Goodbye) for line in lines)
