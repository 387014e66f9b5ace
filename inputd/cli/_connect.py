"""What the commands that talk to a daemon share: its address, its key and their errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from inputd.core.config import Config
from inputd.errors import InputError, RunError
from inputd.io.files import find_config, load_config
from inputd.server.key_file import SharedKeys, read_keys
from inputd_protocol.address import DEFAULT_ADDRESS, format_address, parse_address
from inputd_protocol.keys import parse_key

_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}

key_file_option = click.option(
    "--key-file",
    type=click.Path(path_type=Path),
    envvar="INPUTD_KEY_FILE",
    help="The daemon's key, if it has one. Else INPUTD_KEY.",
)


def given_keys(key_file: Path | None) -> SharedKeys:
    """Those of the file, or else that of the environment, if any."""
    if key_file is not None:
        return read_keys(key_file)
    try:
        return (parse_key(text),) if (text := os.environ.get("INPUTD_KEY")) else ()
    except ValueError as error:
        raise InputError("INPUTD_KEY", str(error)) from None


def read_key(key_file: Path | None) -> str | None:
    """As text. Of two keys the first: a daemon may not have read the one that was added last."""
    return next((key.hex() for key in given_keys(key_file)), None)


def serve_path(config_path: Path, config: Config, key: str) -> Path:
    """A path under `[serve]`, which starts at the config's folder."""
    text = str(config.serve[key])
    if "\0" in text:
        raise InputError(f"{config_path}: serve.{key}", "a path cannot hold a NUL (\\u0000)")
    return config_path.parent / text


def find_daemon(address: str | None, key_file: Path | None) -> tuple[str, str | None]:
    """Its address and key. The config's key goes only with an address that was not given."""
    key = read_key(key_file)
    address, its_key_file = find_address(address)
    return address, key or (read_key(its_key_file) if its_key_file else None)


def find_address(given: str | None) -> tuple[str, Path | None]:
    """That given, that of games, or that of a `serve` started here, with its key file."""
    if given is not None:
        return _reachable("the address", given), None
    path, config = _local_config()
    options = config.serve if config else {}
    place, listen = "INPUTD_LISTEN", os.environ.get("INPUTD_LISTEN")
    if not listen:
        place, listen = f"{path}: serve.listen", str(options.get("listen", DEFAULT_ADDRESS))
    address = _reachable(place, listen)
    named = os.environ.get("INPUTD_ADDRESS")
    if named and (other := _reachable("INPUTD_ADDRESS", named)) != address:
        return other, None
    if path and config and "key_file" in options:
        return address, serve_path(path, config, "key_file")
    return address, None


def _reachable(place: str, address: str) -> str:
    try:
        host, port = parse_address(address)
    except ValueError as error:
        raise InputError(place, str(error)) from None
    return format_address(_LOOPBACK_FOR.get(host, host), port)


def _local_config() -> tuple[Path | None, Config | None]:
    named = os.environ.get("INPUTD_CONFIG")
    path = find_config(Path(named) if named else None)
    try:
        return path, load_config(path)
    except InputError as error:
        # A daemon outlives a mistake in its config, and must stay within reach.
        click.echo(f"{error} (so [serve] is not read)", err=True)
        return None, None


@contextmanager
def as_run_errors() -> Iterator[None]:
    """A refusal, or a call that failed, is exit status 1 and its own message."""
    from inputd_client import ConnectError
    from inputd_client.tool import CallError

    try:
        yield
    except (ConnectError, CallError) as error:
        raise RunError(str(error)) from None
