"""`inputd init`"""

from pathlib import Path

import click

from inputd.bridges.gamepads.config import PASS_THROUGH_TEXT
from inputd.cli._schema import SCHEMA_NAME, schema_text
from inputd.core.config.builtin import BUILTIN_TEXT
from inputd.errors import InputError, RunError, printable
from inputd.io.files import CONFIG_NAME


@click.command(short_help="Write a commented starter config.")
@click.argument(
    "file", default=CONFIG_NAME, type=click.Path(path_type=Path, readable=False, allow_dash=True)
)
@click.option("--force", is_flag=True, help="Overwrite the config and the schema if they exist.")
@click.option("--pad", is_flag=True, help="Pass every control through, for `inputd bridge`.")
def command(file: Path, force: bool, pad: bool) -> None:
    """Write a commented starter config, and beside it the schema that editors complete from.

    FILE is inputd.toml unless given. It may be a folder, or - for standard output.
    """
    text = PASS_THROUGH_TEXT if pad else BUILTIN_TEXT
    if str(file) == "-":
        click.echo(text, nl=False)
        return
    path = file / CONFIG_NAME if file.is_dir() else file
    if not _write(path, text, force):
        raise InputError(str(path), "already exists. Name another file, or add --force")
    _write(path.with_name(SCHEMA_NAME), schema_text(), force)


def _write(path: Path, text: str, force: bool) -> bool:
    """Gives False if the file exists and is to be kept."""
    try:
        with path.open("w" if force else "x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        return False
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(str(path), "name a file in a folder that exists") from None
    except OSError as error:
        raise RunError(f"{path}: cannot be written: {error.strerror}") from None
    click.echo(printable(f"wrote {path}"))
    return True
