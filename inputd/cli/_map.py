"""The dialogue of `inputd devices --map`."""

import os
import select
import sys
import termios
import tty
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import click

from inputd.core.config import Config
from inputd.core.pads.codes import EV_KEY
from inputd.core.pads.device import Device
from inputd.core.pads.interview import Interview
from inputd.core.pads.mappings import layout_for
from inputd.errors import RunError, printable
from inputd.io.sources.evdev.node import OpenNode
from inputd.io.sources.evdev.survey import scan
from inputd.io.sources.mappings import load_mappings, save_line

_PROMPT_WIDTH = 42


def map_a_pad(config: Config) -> None:
    paths = [n.path for n in scan(config) if not n.unused and n.is_pad]
    if not paths:
        raise RunError("there is no pad to map. `inputd devices` shows what was found, and why")
    try:
        # Opened anew, because only now are its axes sure to have been reported, and at rest.
        with closing(OpenNode(_first_pressed(paths))) as node:
            line = _interview(node)
    except OSError as error:
        raise RunError(f"lost the pad ({error.strerror}). Nothing was saved") from None
    if line is None:
        raise RunError("every control was skipped, so nothing was saved")
    _save(line, node.device)


def _first_pressed(paths: Sequence[Path]) -> Path:
    with ExitStack() as stack:
        nodes = {stack.enter_context(closing(OpenNode(path))): path for path in paths}
        click.echo("Let go of the sticks, then press any button on the pad that you want to map.")
        while True:
            for node in select.select(nodes, [], [])[0]:
                if any((type, value) == (EV_KEY, 0) for *_, type, _, value in node.read()):
                    return nodes[node]


def _interview(node: OpenNode) -> str | None:
    interview = Interview(node.device)
    click.echo(f"\nMapping {printable(node.device.name)}. Move each control fully, then let go.")
    click.echo("Enter skips a control, b goes back, and Ctrl-C leaves without saving.\n")
    watched = [node.fileno(), sys.stdin.fileno()]
    with _keys_unechoed():
        _ask(interview)
        while interview.question:
            if node.fileno() in select.select(watched, [], [])[0]:
                _read_events(node, interview)
            elif key := os.read(sys.stdin.fileno(), 1):
                _obey_key(key, interview)
            else:
                watched.remove(sys.stdin.fileno())
    return interview.line()


@contextmanager
def _keys_unechoed() -> Iterator[None]:
    if not sys.stdin.isatty():
        yield
        return
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)


def _read_events(node: OpenNode, interview: Interview) -> None:
    for *_, type, code, value in node.read():
        if answer := interview.feed(type, code, value):
            refusal = f" is {answer.taken_by} already" if answer.taken_by else ""
            click.echo(answer.element.source + refusal)
            _ask(interview)


def _obey_key(key: bytes, interview: Interview) -> None:
    if key in b"\r\n":
        interview.skip()
        click.echo("skipped")
    elif key.lower() == b"b":
        interview.go_back()
        click.echo("going back")
    else:
        return
    _ask(interview)


def _ask(interview: Interview) -> None:
    if question := interview.question:
        click.echo(f"  {question.prompt:<{_PROMPT_WIDTH}} ", nl=False)


def _save(line: str, device: Device) -> None:
    click.echo(f"\n{line}\n")  # first, so that the work is not lost if saving fails
    path = save_line(line)
    click.echo(f"Saved in {printable(str(path))}. Restart a running daemon to use it.")
    origin = layout_for(device, load_mappings()).origin
    if not origin.startswith(str(path)):
        click.echo(f"But {printable(origin)} outranks it: remove that line.", err=True)
