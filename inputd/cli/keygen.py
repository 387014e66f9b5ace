"""`inputd keygen`: a key for a daemon and its clients."""

import os
from pathlib import Path

import click

from inputd.errors import InputError
from inputd_protocol.keys import generate_key


@click.command("keygen")
@click.argument("file", required=False, type=click.Path(path_type=Path))
def command(file: Path | None) -> None:
    """Make a key. Print it, or write it to a new FILE that only you can read."""
    if file is None:
        click.echo(generate_key())
        return
    try:
        descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise InputError(str(file), "exists already. Remove it, or name another file") from None
    except OSError as error:
        raise InputError(str(file), f"cannot be written: {error.strerror}") from None
    with os.fdopen(descriptor, "w") as stream:
        stream.write(generate_key() + "\n")
