"""Finds out beforehand whether the sandboxed system service could open a path."""

import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

import click

import inputd
from inputd.tools.service.texts import ACCOUNT, HIDDEN_FOLDERS

_MAX_LINKS = 40  # as in the kernel


def installation() -> list[Path]:
    """This Python, its library, inputd, and the packages that inputd needs."""
    return [Path(path) for path in (sys.executable, os.__file__, inputd.__file__, click.__file__)]


def obstacle(path: Path, hidden: tuple[Path, ...] = HIDDEN_FOLDERS) -> str | None:
    """Why the service could not read that absolute path. One that is not there yet passes."""
    hidden += tuple(folder.resolve() for folder in hidden)  # /home may be a link to /var/home
    steps = list(_walk(path))
    if folder := next((step for step in steps if step in hidden), None):
        return f"{folder} is hidden from the system service"
    if closed := next(filter(_is_closed, steps), None):
        return f"the permissions of {closed} shut out the account {ACCOUNT}"
    return None


def _walk(path: Path) -> Iterator[Path]:
    """Each folder and file that the kernel passes on the way, as it follows links."""
    here, ahead, links = Path("/"), list(path.parts), 0
    while ahead and links <= _MAX_LINKS:
        step = Path(os.path.normpath(here / ahead.pop(0)))
        if os.path.islink(step):  # noqa: PTH114 (Path.is_symlink raises in a closed folder)
            ahead[:0] = step.readlink().parts
            links += 1
        else:
            here = step
            yield here


def _is_closed(path: Path) -> bool:
    try:
        status = path.stat()
    except OSError:
        return False
    needed = stat.S_IXOTH if stat.S_ISDIR(status.st_mode) else stat.S_IROTH
    uid, gid = _account_ids()
    shift = 6 if status.st_uid == uid else 3 if status.st_gid == gid else 0
    return not status.st_mode >> shift & needed


def _account_ids() -> tuple[int | None, int | None]:
    import pwd

    try:
        account = pwd.getpwnam(ACCOUNT)
    except KeyError:
        return None, None
    return account.pw_uid, account.pw_gid
