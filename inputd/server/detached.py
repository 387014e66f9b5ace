"""The daemons that this user has detached, and how one is told to stop.

Each leaves a note in a folder of the user's own, and waits for a bell that only the user can ring:
a named pipe beside the note, or on Windows an event. The bell goes with the daemon, so a note that
has outlived it leads nowhere, and no process is ever signalled by its number.
"""

import errno
import os
import secrets
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISFIFO

from msgspec import DecodeError, Struct, json

from inputd.errors import RunError, printable
from inputd.io.log_file import older_log
from inputd_client.clock import monotonic_s

MAX_OLD_LOGS = 16  # since with port 0 each run has its own

_RING_EVERY_S = 0.02

Stop = Callable[[float], bool]  # waits so many seconds, and says whether the daemon has ended


class Note(Struct, frozen=True):
    address: str
    pid: int
    host: str  # a home folder may be shared
    log_name: str


def state_folder() -> Path:
    usual = os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None
    # A relative one does not count, or `stop` would work in one folder only.
    if not (base := Path(os.environ.get("XDG_STATE_HOME", ""))).is_absolute():
        base = Path(usual or os.path.expanduser("~/.local/state"))  # noqa: PTH111
    return (base / "inputd").absolute()


def _check_owner(folder: Path) -> None:
    """Whoever else may write there could leave a link where a log or a bell will be written."""
    if sys.platform != "win32":
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            status = folder.stat()
            if {status.st_uid, folder.lstat().st_uid} != {os.geteuid()} or status.st_mode & 0o022:
                raise RunError(
                    f"{printable(str(folder))}: another user can write to it. Make it yours "
                    "alone, or set XDG_STATE_HOME to a folder of your own"
                )


class Registration:
    """The daemon's side."""

    def __init__(self) -> None:
        folder = state_folder()
        folder.mkdir(0o700, parents=True, exist_ok=True)
        _check_owner(folder)
        self._path = folder / f"{secrets.token_hex(16)}.daemon"
        self._wait = _hang_bell(self._path)

    def publish(self, address: str, log: Path) -> None:
        note = Note(address, os.getpid(), socket.gethostname(), ascii(log.name))
        draft = self._path.with_suffix(".draft")
        draft.write_bytes(json.encode(note))
        draft.replace(self._path)

    def wait_for_stop(self) -> str:
        self._wait()
        return "`inputd stop` was run"

    def close(self) -> None:
        _remove(self._path)


def running() -> Iterator[tuple[Note, Stop]]:
    """Clears away the notes of those that were killed."""
    _check_owner(folder := state_folder())
    for path in sorted(folder.glob("*.daemon")):
        with suppress(OSError, DecodeError):
            note = json.decode(path.read_bytes(), type=Note)
            if stop := _reach(path, note):
                yield note, stop
            elif note.host == socket.gethostname():
                _remove(path)


def usual_log(address: str) -> Path:
    """Also removes the oldest logs of daemons that have ended."""
    folder = state_folder()
    path = folder / f"serve-{address.replace(':', '_')}.log"
    in_use = {ascii(path.name), *(note.log_name for note, _ in running())}
    with suppress(OSError):
        old = [each for each in folder.glob("serve-*.log") if ascii(each.name) not in in_use]
        for each in sorted(old, key=os.path.getmtime)[:-MAX_OLD_LOGS]:
            older_log(each).unlink(missing_ok=True)
            each.unlink()
    return path


def _remove(path: Path) -> None:
    for each in (path, path.with_suffix(".bell")):
        with suppress(OSError):
            each.unlink()


if sys.platform == "win32":
    from inputd.server import windows

    def _event_name(path: Path) -> str:
        return f"Global\\inputd-stop-{path.stem}"  # or another login of the user would not find it

    def _hang_bell(path: Path) -> Callable[[], object]:
        event = windows.create_event(_event_name(path))
        return lambda: windows.wait_for(event, None)

    def _reach(path: Path, note: Note) -> Stop | None:
        # In this order: that the event is still there shows that the process is the daemon.
        try:
            process = windows.open_process(note.pid)
        except (ProcessLookupError, PermissionError):
            process = None
        if not windows.has_event(_event_name(path)) or process is None:
            return None

        def stop(timeout_s: float) -> bool:
            windows.set_event(_event_name(path))
            return windows.wait_for(process, timeout_s)

        return stop

else:

    def _hang_bell(path: Path) -> Callable[[], object]:
        os.mkfifo(bell := path.with_suffix(".bell"), 0o600)
        descriptor = os.open(bell, os.O_RDWR)  # or a writer's leaving would end the wait
        return lambda: os.read(descriptor, 1)

    def _reach(path: Path, note: Note) -> Stop | None:
        bell = path.with_suffix(".bell")
        try:
            if not S_ISFIFO(bell.lstat().st_mode):
                return None  # and ringing would write over a file
            os.close(os.open(bell, os.O_WRONLY | os.O_NONBLOCK))
        except OSError as error:
            if error.errno in (errno.ENXIO, errno.ENOENT):  # nobody reads it
                return None
            raise
        return lambda timeout_s: _ring_until_gone(bell, timeout_s)

    def _ring_until_gone(bell: Path, timeout_s: float) -> bool:
        deadline_s = monotonic_s() + timeout_s
        try:
            with os.fdopen(os.open(bell, os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as pipe:
                while monotonic_s() < deadline_s:
                    pipe.write(b"!")
                    time.sleep(_RING_EVERY_S)
        except OSError as error:
            if error.errno in (errno.EPIPE, errno.ENXIO, errno.ENOENT):
                return True
            raise
        return False
