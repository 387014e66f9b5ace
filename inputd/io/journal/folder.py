"""A folder of journals whose total is bounded. Nothing in it but those is ever touched."""

import io
import itertools
import logging
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from inputd.core.log_events import log_event
from inputd.errors import InputError, printable

log = logging.getLogger(__name__)

_NAME = re.compile(r"inputd-([0-9]{6,18})-([0-9]{4,18})-[0-9]{8}T[0-9]{6}Z\.journal")
_MIN_FILE_BYTES = 4096  # what the smallest file takes of a disk


class _Kept(NamedTuple):
    """In order of age, which the date in a name cannot give: a cabinet's clock may start anew."""

    run: int
    part: int
    name: str
    size_bytes: int


class JournalFolder:
    def __init__(self, path: Path, max_earlier_bytes: int) -> None:
        self._path = path
        self._max_earlier_bytes = max_earlier_bytes

    def files(self) -> Iterator[io.FileIO]:
        """Those of a new run. As each is made, the oldest of the earlier ones make room for it."""
        try:
            run, file = self._begin_run()
        except OSError as error:
            cause = "it is no folder" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(str(self._path), f"cannot be recorded into: {cause}") from None
        yield file
        for part in itertools.count(2):
            self._make_room(self._kept())
            yield self._create(run, part)

    def _begin_run(self) -> tuple[int, io.FileIO]:
        kept = self._kept()
        self._make_room(kept)
        run = kept[-1].run if kept else 0
        while True:
            with suppress(FileExistsError):  # another daemon has started in the same second
                return (run := run + 1), self._create(run, 1)

    def _create(self, run: int, part: int) -> io.FileIO:
        date = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        path = self._path / f"inputd-{run:06}-{part:04}-{date}.journal"
        file = io.FileIO(path, "x")
        _claim(file)
        event = log_event("recording", path=str(path))
        log.info("recording to %s", printable(str(path)), extra=event)
        return file

    def _kept(self) -> list[_Kept]:
        self._path.mkdir(parents=True, exist_ok=True)  # each time, as someone may clear it away
        kept = []
        with os.scandir(self._path) as entries:
            for entry in entries:
                match = _NAME.fullmatch(entry.name)
                with suppress(FileNotFoundError):
                    if match and entry.is_file(follow_symlinks=False):
                        size_bytes = max(entry.stat().st_size, _MIN_FILE_BYTES)
                        kept.append(_Kept(int(match[1]), int(match[2]), entry.name, size_bytes))
        return sorted(kept)

    def _make_room(self, kept: list[_Kept]) -> None:
        over_bytes = sum(each.size_bytes for each in kept) - self._max_earlier_bytes
        for each in kept:
            if over_bytes > 0 and _remove(self._path / each.name):
                over_bytes -= each.size_bytes


def _remove(path: Path) -> bool:
    """Not one that another daemon is writing, which Windows refuses by itself."""
    try:
        with io.FileIO(path) as file:
            if not _claim(file):
                return False
        path.unlink()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return True


def _claim(file: io.FileIO) -> bool:
    """Until it is closed. Says whether it was free, as any is where there are no locks."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
    return True
