"""`inputd replay --script`."""

import math
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from sys import maxsize

import click

from inputd.core.config import Config
from inputd.core.times import parse_seconds
from inputd.errors import InputError
from inputd.io.files import load_config
from inputd.io.sources.input_file import InputFile
from inputd.io.sources.script.transcribe import transcribe
from inputd.tools.display.output import print_rows


def print_script(
    played: InputFile,
    origin: str,
    start: str | None,
    end: str | None,
    config_out: Path | None,
    *,
    is_config_named: bool,
) -> None:
    tick_hz = played.config.tick_hz
    first_tick = 0 if start is None else math.ceil(_ticks("--from", start, tick_hz))
    last_tick = maxsize if end is None else math.floor(_ticks("--to", end, tick_hz))
    if last_tick < first_tick:
        raise InputError("--to", "the span holds no tick. Give a later time than --from")
    try:
        transcript = transcribe(played, first_tick, last_tick)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(origin, str(error)) from None
    if config_out is not None:
        _save(transcript.config, config_out)
    elif not is_config_named and not _holds(None, transcript.config):
        _note("it was recorded under another config than is found here. --save-config writes that")
    print_rows(transcript.lines)
    if ticks := transcript.differences:
        _note(
            f"the script's edges differ from the recording's on its ticks {ticks[0]} to "
            f"{ticks[-1]}, {len(ticks)} in all. A script holds no reload of the config, and "
            "nothing that was under way when its span began"
        )


def _ticks(option: str, text: str, tick_hz: int) -> Fraction:
    try:
        return parse_seconds(text, tick_hz) * tick_hz
    except ValueError as error:
        raise InputError(option, str(error)) from None


def _save(config: Config, path: Path) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(config.text)
    except FileExistsError:
        if not _holds(path, config):
            raise InputError(str(path), "exists already. Choose another name") from None
    except OSError as error:
        raise InputError(str(path), f"cannot be written: {error.strerror}") from None


def _holds(path: Path | None, config: Config) -> bool:
    """With no path, whether that is the config which a replay of the script would find."""
    with suppress(InputError):
        return load_config(path).text == config.text
    return False


def _note(text: str) -> None:
    click.echo(f"note: {text}", err=True)
