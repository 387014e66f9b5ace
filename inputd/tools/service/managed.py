"""Files that bear a checksum, so that any later version can tell whether they were edited."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from inputd.errors import InputError, RunError

_HEADING = "# Written by `inputd service install`, which keeps this file once it is edited. Sum: "


def stamped(text: str) -> str:
    return f"{_HEADING}{_checksum(text.encode())}\n{text}"


def refuse_edited(paths: Iterable[Path], verb: str) -> None:
    for path in paths:
        with _explained(path, "read"):
            if _is_edited(path):
                raise InputError(
                    str(path),
                    "was edited, or not written by inputd, so nothing was changed. "
                    f"Add --force to {verb} it. `systemctl edit inputd` keeps changes apart",
                )


def write(path: Path, text: str) -> None:
    """Whole or not at all, and readable by the service whatever the umask."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    umask = os.umask(0o022)
    try:
        with _explained(path, "written"):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_text(text, encoding="utf-8")
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
    finally:
        os.umask(umask)


def remove(path: Path) -> None:
    with _explained(path, "removed"):
        path.unlink()


def _is_edited(path: Path) -> bool:
    if not os.path.lexists(path):
        return False
    if path.is_symlink() or not path.is_file():  # a masked unit is a link to /dev/null
        return True
    heading, _, text = path.read_bytes().partition(b"\n")
    return not heading.endswith(f" {_checksum(text)}".encode())


def _checksum(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:12]


@contextmanager
def _explained(path: Path, done: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = ". A system service needs sudo" if isinstance(error, PermissionError) else ""
        raise RunError(f"{path}: cannot be {done}: {error.strerror}{advice}") from None
