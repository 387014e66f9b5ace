"""What the commands that talk to a daemon share: its address, its key and their errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from inputd.core.config import Config
from inputd.errors import InputError, RunError
from inputd.io.files import TextFile, find_config, load_config
from inputd_protocol.address import DEFAULT_ADDRESS, format_address, parse_address
from inputd_protocol.keys import parse_key

_MAX_KEY_FILE_BYTES = 1 << 20
_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}

key_file_option = click.option(
    "--key-file",
    type=click.Path(path_type=Path),
    envvar="INPUTD_KEY_FILE",
    help="The daemon's key, if it has one. Else INPUTD_KEY.",
)


def read_key(key_file: Path | None) -> str | None:
    """The key as text, checked."""
    if key_file is not None:
        with TextFile(key_file) as file:
            place, text = file.origin, file.text(_MAX_KEY_FILE_BYTES)
    elif text := os.environ.get("INPUTD_KEY", ""):
        place = "INPUTD_KEY"
    else:
        return None
    try:
        return parse_key(text).hex()
    except ValueError as error:
        raise InputError(place, str(error)) from None


def serve_path(config_path: Path, config: Config, key: str) -> Path:
    """A path under `[serve]`, which starts at the config's folder."""
    text = str(config.serve[key])
    if "\0" in text:
        raise InputError(f"{config_path}: serve.{key}", "a path cannot hold a NUL (\\u0000)")
    return config_path.parent / text


def find_daemon(address: str | None, key_file: Path | None) -> tuple[str, str | None]:
    """Its address and key. With no address, those that `inputd serve` would have if run here."""
    place, key = "the address", read_key(key_file)
    if address is None:
        path, config = _local_config()
        options = config.serve if config else {}
        place, address = "INPUTD_LISTEN", os.environ.get("INPUTD_LISTEN")
        if not address:
            place, address = f"{path}: serve.listen", str(options.get("listen", DEFAULT_ADDRESS))
        if key is None and path and config and "key_file" in options:
            key = read_key(serve_path(path, config, "key_file"))
    try:
        host, port = parse_address(address)
    except ValueError as error:
        raise InputError(place, str(error)) from None
    return format_address(_LOOPBACK_FOR.get(host, host), port), key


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
