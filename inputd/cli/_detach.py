"""`serve --detach`: the command starts itself again in the background, and waits for its word."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from inputd.errors import RunError, printable
from inputd.io.log_file import LogFile
from inputd.server import lifecycle
from inputd.server.detached import Registration, state_folder, usual_log
from inputd.server.settings import Settings

_READY = "listening on "


def start(arguments: Sequence[str]) -> int:
    """Passes on all that the daemon says until it is ready. Gives the status to exit with."""
    # Not a fork, which Windows lacks and macOS's libraries do not survive.
    program = [sys.executable] if hasattr(sys, "frozen") else [sys.executable, "-P", "-m", "inputd"]
    daemon = _spawn([*program, "serve", *arguments])
    assert daemon.stdout is not None
    try:
        for line in daemon.stdout:
            is_ready = line.startswith(_READY)
            click.echo(line, nl=False, err=not is_ready)
            if is_ready:
                return 0
    except BaseException:  # such as Ctrl-C, which it no longer hears
        daemon.terminate()
        raise
    if (status := daemon.wait()) not in (1, 2):  # those have been explained
        raise RunError(f"the daemon ended with status {status} before it was ready")
    return status


def serve(settings: Settings, log: LogFile, log_path: Path | None) -> None:
    """The daemon's side."""
    try:
        registration = Registration()
    except OSError as error:
        cause = f"cannot be written: {error.strerror}. Set XDG_STATE_HOME to a folder of your own"
        raise RunError(f"{state_folder()}: {cause}") from None

    def announce(address: str) -> None:
        path = log_path or usual_log(address)
        descriptor = log.open(path)
        registration.publish(address, path)
        with suppress(OSError):  # whoever started it has not waited
            click.echo(printable(f"its log is {path}, and `inputd stop {address}` ends it"))
            click.echo(f"{_READY}{address}")
        for standard in (1, 2):  # so that the words of a crash are kept too
            os.dup2(descriptor, standard)

    with closing(registration):
        stoppers = (*settings.stoppers, registration.wait_for_stop)
        lifecycle.run(replace(settings, stoppers=stoppers), announce)


def _spawn(command: list[str]) -> "subprocess.Popen[str]":
    options: dict[str, Any] = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
        "env": os.environ | {"PYTHONIOENCODING": "utf-8", "PYINSTALLER_RESET_ENVIRONMENT": "1"},
        "encoding": "utf-8",
        "errors": "replace",
    }
    if sys.platform != "win32":
        return subprocess.Popen(command, start_new_session=True, **options)
    flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    # The job of an SSH login ends all that is in it. Some jobs let nothing out.
    with suppress(PermissionError):
        escapes = flags | subprocess.CREATE_BREAKAWAY_FROM_JOB
        return subprocess.Popen(command, creationflags=escapes, **options)
    return subprocess.Popen(command, creationflags=flags, **options)
