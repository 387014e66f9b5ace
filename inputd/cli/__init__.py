"""The `inputd` command. Each module here without a leading underscore is one subcommand."""

import gc
import importlib
import io
import os
import sys
from typing import Any, NoReturn

import click

from inputd import __version__
from inputd.errors import InputError, RunError, no_such, printable

_INTERRUPTED = 130  # as a shell reports Ctrl-C


class LazyGroup(click.Group):
    """A package's modules as commands, each imported only when it is asked for.

    So none pays for another's start.
    """

    def __init__(self, *args: Any, package: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        files = os.listdir(sys.modules[self._package].__path__[0])  # noqa: PTH208
        names = (file.partition(".")[0] for file in files)
        return sorted(name for name in names if name.isalpha())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = self.list_commands(ctx)
        if cmd_name in known:
            return _import_command(f"{self._package}.{cmd_name}")
        if not ctx.resilient_parsing:
            ctx.fail(no_such("command", cmd_name, known))
        return None


class _Commands(LazyGroup):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        _fill_closed_descriptors()
        _let_any_name_be_printed()
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            _fail(error, status=2)
        except KeyboardInterrupt:
            sys.exit(_INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has had enough
        except (RunError, OSError) as error:
            _fail(error, status=1)


def _fill_closed_descriptors() -> None:
    """Or a socket would become standard error, and libuv aborts rather than close one of those."""
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:
            os.open(os.devnull, os.O_WRONLY)  # so that reading standard input is still an error


def _let_any_name_be_printed() -> None:
    """A pipe or file on Windows would get a code page of some 250 characters, and gets UTF-8."""
    widens = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if widens else None, errors="backslashreplace")


def _import_command(module: str) -> click.Command:
    """What an import makes stays for good, so the collector need not search it, now or later."""
    gc.disable()
    try:
        command: click.Command = importlib.import_module(module).command
    finally:
        gc.freeze()
        gc.enable()
    return command


def _fail(error: Exception, status: int) -> NoReturn:
    if logging := sys.modules.get("logging"):
        logging.shutdown()  # what was logged comes first
    click.echo(printable(str(error)), err=True)
    sys.exit(status)


@click.group(
    "inputd",
    cls=_Commands,
    package=__name__,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def main() -> None:
    """An input server for games: gamepads in, buffered action edges out."""
