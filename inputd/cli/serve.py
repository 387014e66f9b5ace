"""`inputd serve`: the daemon."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from inputd.cli import _logs
from inputd.cli._connect import given_keys, serve_path
from inputd.cli._options import ANY_SOURCE
from inputd.core.config import Config
from inputd.core.events import Event
from inputd.errors import InputError, quote
from inputd.io.files import STANDARD_INPUT, find_config, load_config
from inputd.io.outlet import Outlet
from inputd.server import lifecycle
from inputd.server.impairment import Impairment, parse_impairment
from inputd.server.settings import Settings
from inputd_protocol.address import DEFAULT_ADDRESS, parse_address

T = TypeVar("T")

_FILE = click.Path(path_type=Path)
_PATH_OPTIONS = ("play", "record", "key_file", "log_file")
_READ_FILES = ("play", "key_file")
_SIZE = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([kmgt])(i?)b?", re.IGNORECASE)
_MIN_RECORD_BYTES = 10**6


def _option(name: str, **details: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    variable = "INPUTD_" + name.removeprefix("--").partition("/")[0].replace("-", "_").upper()
    return click.option(name, envvar=variable, show_default="default" in details, **details)


def _choice(*choices: str) -> dict[str, Any]:
    return {"type": click.Choice(choices, case_sensitive=False), "default": choices[0]}


def _load_config(ctx: click.Context, _: click.Parameter, path: Path | None) -> Config | None:
    """Its `[serve]` table gives the defaults of every other option."""
    path = ctx.meta["config_path"] = None if ctx.resilient_parsing else find_config(path)
    if path is None:
        return None
    config = load_config(path)
    options = {} if ctx.params.get("no_serve_table") else dict(config.serve)
    if os.environ.get("INPUTD_KEY"):
        options.pop("key_file", None)  # the environment beats the config
    paths: dict[str, Path | str] = {
        name: serve_path(path, config, name) for name in _PATH_OPTIONS if name in options
    }
    if _ends_as_a_folder(str(options.get("record"))):
        paths["record"] = f"{paths['record']}{os.sep}"
    ctx.default_map = options | paths
    return config


class _Serve(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = tuple(args)  # for --detach to give again
        return super().parse_args(ctx, args)


@click.command("serve", cls=_Serve)
@click.option(
    "-c",
    "--config",
    type=_FILE,
    envvar="INPUTD_CONFIG",
    is_eager=True,
    callback=_load_config,
    help="The config. Else inputd.toml here or in the XDG config folder, else the built-in one.",
)
@click.option("--no-serve-table", is_flag=True, is_eager=True, hidden=True)  # before any --config
@_option("--listen", metavar="HOST:PORT", default=DEFAULT_ADDRESS, help="Port 0 picks a free one.")
@_option("--key-file", type=_FILE, help="The key that clients need. Else INPUTD_KEY.")
@_option("--insecure/--no-insecure", help="Listen beyond loopback with no key.")
@_option("--source", type=ANY_SOURCE, default="auto", help="How to read real pads.")
@_option("--play", type=_FILE, help="Play a script, recording or journal as pads.")
@_option("--pads-only/--no-pads-only", help="Play the file without the game's commands.")
@_option(
    "--wait-clients",
    type=click.IntRange(0),
    metavar="N",
    help="Hold tick 0 until N clients have joined.  [default: 1 with --play, else 0]",
)
@_option("--exit-when-done/--no-exit-when-done", help="Stop when --play has run out.")
@_option("--exit-with", type=int, metavar="PID", help="Stop when that process ends.")
@_option("--record", type=click.Path(), help="Write a journal, or into a folder one for each run.")
@_option("--record-limit", metavar="SIZE", default="1GB", help="How much a --record folder keeps.")
@_option("--overwrite/--no-overwrite", help="Let --record replace a file.")
@_option("--allow-feed/--no-allow-feed", help="Take virtual pads from `inputd feed`.")
@_option("--clock", **_choice("real", "stepped"), help="stepped: ticks wait for the games.")
@_option("--impair", metavar="SPEC", help="A bad network, such as loss=10%,seed=1,p2:lag=6t.")
@_option("--log-level", **_choice(*_logs.LEVELS) | {"default": "info"})
@_option("--log-format", **_choice(*_logs.FORMATS))
@_option("--log-file", type=_FILE, help="Log to this file, whose size is bounded.")
@click.option("--detach", is_flag=True, help="Run in the background, until `inputd stop`.")
@click.option("--detached", is_flag=True, hidden=True)  # it is that background process
def command(config: Config | None, **options: Any) -> None:
    """Run the daemon: read pads, run the actions, and stream their edges to games.

    Most options can also come from the environment, as INPUTD_WAIT_CLIENTS, or from the config,
    as wait_clients under [serve]. A flag beats the environment, which beats the config.
    """
    log_style, log_path = (options["log_level"], options["log_format"]), options["log_file"]
    if log_path is not None:
        _check_log(log_path, options)
    if options["detach"] or options["detached"]:
        from inputd.cli import _detach

        if not options["detached"]:
            sys.exit(_detach.start(_arguments_to_detach(options)))
        log = _logs.set_up_file(*log_style)
        _detach.serve(_settings(config, options), log, log_path)
        return
    if log_path is None:
        _logs.set_up(*log_style)
    else:
        _logs.set_up_file(*log_style).open(log_path)
    stdout = Outlet(sys.stdout)
    lifecycle.run(_settings(config, options), lambda at: stdout.write(f"listening on {at}"))
    stdout.flush()


def _files_read(options: dict[str, Any]) -> dict[str, Path]:
    config_path = click.get_current_context().meta["config_path"]
    paths = {"config": config_path} | {name: options[name] for name in _READ_FILES}
    return {name: path for name, path in paths.items() if path}


def _check_log(log_path: Path, options: dict[str, Any]) -> None:
    for name, path in (_files_read(options) | {"record": options["record"]}).items():
        if path and os.path.realpath(path) == os.path.realpath(log_path):
            cause = f"that is the file of --{name.replace('_', '-')}. Choose another"
            raise InputError(_place("log_file"), cause)


def _arguments_to_detach(options: dict[str, Any]) -> list[str]:
    for name, path in _files_read(options).items():
        if path == STANDARD_INPUT or path.is_fifo() or path.is_char_device():
            raise InputError(_place(name), "a detached daemon cannot read a pipe. Name a file")
    return ["--detached", *click.get_current_context().meta["arguments"]]


def _settings(config: Config | None, options: dict[str, Any]) -> Settings:
    ctx = click.get_current_context()
    config_path: Path | None = ctx.meta["config_path"]
    play: Path | None = options["play"]
    record = Path(options["record"]) if options["record"] else None
    is_folder = record is not None and (_ends_as_a_folder(options["record"]) or record.is_dir())
    limit_bytes = _parsed("record_limit", options["record_limit"], _parse_size)
    _check_files(play, record, options["exit_when_done"])
    playback: Iterable[Event] = ()
    played_seats: frozenset[int] = frozenset()
    if play is not None:
        from inputd.io.journal.read_ahead import read_ahead
        from inputd.io.sources.input_file import open_input

        # As in `replay`, a journal runs under its own config unless another was named.
        is_named = ctx.get_parameter_source("config") is not ParameterSource.DEFAULT
        file = open_input(play, config if is_named else None, pads_only=options["pads_only"])
        if config is not None and config.text != file.config.text:
            config_path = None
        config, played_seats = file.config, file.players
        events = file.beside_live_pads(may_shut_down=options["exit_when_done"])
        playback = read_ahead(events, str(play))
    config = config or load_config(None)
    waits, key_path = options["wait_clients"], options["key_file"]
    key, next_key, *_ = (*given_keys(key_path), None, None)
    return Settings(
        config=config,
        config_path=config_path if config_path and config_path.is_file() else None,
        listen=_parsed("listen", options["listen"], parse_address),
        key=key,
        next_key=next_key,
        key_path=key_path if key_path and key_path.is_file() else None,
        insecure=options["insecure"],
        source=options["source"],
        playback=playback,
        played_seats=played_seats,
        wait_clients=int(play is not None) if waits is None else waits,
        exit_when_done=options["exit_when_done"],
        stoppers=() if options["exit_with"] is None else (_end_of(options["exit_with"]),),
        record=record,
        record_limit_bytes=limit_bytes if is_folder else None,
        overwrite=options["overwrite"],
        allow_feed=options["allow_feed"],
        stepped=options["clock"] == "stepped",
        impairment=_impairment(options["impair"], config.tick_hz),
    )


def _check_files(play: Path | None, record: Path | None, exit_when_done: bool) -> None:
    if exit_when_done and play is None:
        raise InputError(_place("exit_when_done"), "there is nothing to be done with. Add --play")
    if play and record and play.exists() and record.exists() and play.samefile(record):
        raise InputError(_place("record"), "that is the file being played. Choose another")


def _ends_as_a_folder(path: str) -> bool:
    return path.endswith(("/", os.sep))


def _parse_size(text: str) -> int:
    if not (match := _SIZE.fullmatch(text.strip())):
        raise ValueError(f"{quote(text)} is not a size. Write it like 500MB or 2GB")
    number, unit, is_binary = match.groups()
    size = int(float(number) * (1024 if is_binary else 1000) ** ("kmgt".index(unit.lower()) + 1))
    if size < _MIN_RECORD_BYTES:
        raise ValueError("it must be at least 1MB")
    return size


def _end_of(pid: int) -> Callable[[], str]:
    from inputd.server.processes import MAX_PID, find_process

    if not 0 < pid <= MAX_PID or pid == os.getpid():
        raise InputError(_place("exit_with"), f"{pid} is not the ID of another process")
    try:
        has_ended = find_process(pid)
    except ProcessLookupError:
        raise InputError(_place("exit_with"), f"no process {pid} is running") from None
    except OSError as error:
        cause = f"process {pid} cannot be watched: {error.strerror}"
        raise InputError(_place("exit_with"), cause) from None

    def wait() -> str:
        has_ended(None)
        return f"process {pid} has ended"

    return wait


def _impairment(spec: str | None, tick_hz: int) -> Impairment | None:
    return _parsed("impair", spec, lambda text: parse_impairment(text, tick_hz)) if spec else None


def _parsed(name: str, text: str, parse: Callable[[str], T]) -> T:
    try:
        return parse(text)
    except ValueError as error:
        raise InputError(_place(name), str(error)) from None


def _place(name: str) -> str:
    """Where the user wrote an option's value."""
    ctx = click.get_current_context()
    match ctx.get_parameter_source(name):
        case ParameterSource.ENVIRONMENT:
            return f"INPUTD_{name.upper()}"
        case ParameterSource.DEFAULT_MAP:
            return f"{ctx.meta['config_path']}: serve.{name}"
    return "--" + name.replace("_", "-")
