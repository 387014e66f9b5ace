"""`inputd feed`: virtual pads for a running daemon."""

import os
import signal
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import click
from msgspec.structs import replace

from inputd.cli import _logs
from inputd.cli._connect import as_run_errors, find_daemon, key_file_option
from inputd.cli._options import REAL_SOURCE
from inputd.core.config import Config
from inputd.core.events import Event, Order, Plug
from inputd.core.times import parse_delay_ns
from inputd.errors import InputError
from inputd.io.files import STANDARD_INPUT, TextFile, load_config
from inputd.io.sources.input_file import open_input
from inputd.io.sources.live import SourceName, open_source
from inputd.tools.feeder.feeder import Feeder
from inputd.tools.feeder.forward import Forwarder
from inputd.tools.feeder.typed import play_lines
from inputd_client.tool import Tool
from inputd_protocol.table import MAX_PLAYERS
from inputd_protocol.ticks import MILLISECOND_NS

_FILE_LEAD_NS = 250 * MILLISECOND_NS  # nobody waits for a file to begin, so it gets more room
_PATH = click.Path(path_type=Path, readable=False)


@click.command("feed")
@click.argument("file", required=False, type=_PATH)
@click.option("--to", "address", metavar="HOST:PORT", help="The daemon. Else as for `status`.")
@click.option(
    "--player",
    type=click.IntRange(1, MAX_PLAYERS),
    help="The seat of a file's player 1, or of the real pads.",
)
@click.option("--delay", default="20ms", show_default=True, help="The playout delay.")
@click.option(
    "--source",
    type=REAL_SOURCE,
    help="Forward real pads, read this way.",
)
@click.option("-c", "--config", "config_path", type=_PATH, help="Its rules for pads and keyboards.")
@click.option("--pads-only", is_flag=True, help="Play FILE without the game's commands.")
@key_file_option
def command(
    file: Path | None,
    address: str | None,
    player: int | None,
    delay: str,
    source: SourceName | None,
    config_path: Path | None,
    pads_only: bool,
    key_file: Path | None,
) -> None:
    """Play input into a daemon that runs with --allow-feed.

    FILE is a script, a journal, or a recording from evemu, evtest or libinput record. With - or a
    pipe, steps are read from standard input as they come. With neither, this machine's real pads
    are forwarded.
    """
    if file is not None and source is not None:
        raise click.UsageError("--source forwards real pads, so it takes no FILE")
    if file is None and source is None and _stdin_is_redirected():
        file = STANDARD_INPUT
    if pads_only and file in (None, STANDARD_INPUT):
        raise click.UsageError("--pads-only needs a FILE, and not standard input")
    _logs.set_up()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    config = load_config(config_path)
    address, key = find_daemon(address, key_file)
    with as_run_errors(), suppress(KeyboardInterrupt), Tool(address, key=key) as tool:
        delay_ns = _delay_ns(delay, tool.table.tick_hz)
        if file is None:
            _forward(tool, source or "auto", config, delay_ns, player)
        elif file == STANDARD_INPUT:
            _play_typed(tool, delay_ns, player or 1)
        else:
            _play_file(tool, file, config, delay_ns, player or 1, pads_only)


def _play_file(
    tool: Tool, path: Path, config: Config, delay_ns: int, player: int, pads_only: bool
) -> None:
    feeder = Feeder(tool, hold=True)
    config = replace(config, tick_hz=tool.table.tick_hz, table=tool.table)
    file = open_input(path, config, pads_only=pads_only)
    _seat(max(file.players, default=1), player)
    lead_ns = max(delay_ns, _FILE_LEAD_NS) + 2 * tool.round_trip_ns
    feeder.play(_reseated(file.for_playing(), player), feeder.origin_ns(lead_ns))
    feeder.finish()


def _play_typed(tool: Tool, delay_ns: int, player: int) -> None:
    feeder = Feeder(tool, hold=True)
    lines = TextFile(STANDARD_INPUT).lines(None)
    play_lines(feeder, lines, delay_ns, partial(_reseated, first=player), sys.stdin.isatty())
    feeder.finish()


def _forward(
    tool: Tool, name: SourceName, config: Config, delay_ns: int, player: int | None
) -> None:
    forwarder = Forwarder(Feeder(tool, any_seat=player is None), delay_ns, player)
    source = open_source(name, config)
    assert source is not None
    with closing(source):
        forwarder.run(source)


def _reseated(events: Iterable[Event], first: int) -> Iterator[Event]:
    for event in events:
        if isinstance(event, Plug | Order):
            event = replace(event, player=_seat(event.player or 1, first))
        yield event


def _seat(written: int, first: int) -> int:
    seat = written + first - 1
    if seat > MAX_PLAYERS:
        raise InputError("--player", f"p{written} would get seat {seat}; the last is {MAX_PLAYERS}")
    return seat


def _delay_ns(text: str, tick_hz: int) -> int:
    try:
        return parse_delay_ns(text, tick_hz)
    except ValueError as error:
        raise InputError("--delay", str(error)) from None


def _stdin_is_redirected() -> bool:
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)
