"""A log file whose size is bounded."""

import io
import os
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from inputd.errors import InputError
from inputd.io.outlet import LineWriter

MAX_LOG_BYTES = 1 << 20  # and as much again in the file of older lines


class LogFile(LineWriter):
    """Lines wait until it is opened, since its name may come from a port that is not yet known."""

    def __init__(self, tell_of_dropped: Callable[[int], str] = str) -> None:
        self._opened = threading.Event()
        super().__init__(tell_of_dropped)

    def open(self, path: Path) -> int:
        """Gives its descriptor, which stays the same."""
        try:
            self._file = io.FileIO(path, "a")
        except OSError as error:
            raise InputError(str(path), f"cannot be written: {error.strerror}") from None
        self._path = path
        self._opened.set()
        return self._file.fileno()

    def flush(self) -> None:
        if self._opened.is_set():
            super().flush()

    def _put(self, lines: list[str]) -> None:
        self._opened.wait()
        for line in lines:
            data = f"{line}{os.linesep}".encode(errors="backslashreplace")[-MAX_LOG_BYTES:]
            with suppress(OSError):  # a full disk may have room for a later line
                if os.fstat(self._file.fileno()).st_size + len(data) > MAX_LOG_BYTES:
                    self._start_anew()
                self._file.write(data)

    def _start_anew(self) -> None:
        """By a copy, as Windows renames no open file, and whoever follows it can then go on."""
        with suppress(OSError):
            shutil.copyfile(self._path, older_log(self._path))
        self._file.truncate(0)


def older_log(path: Path) -> Path:
    return path.with_name(f"{path.name}.1")
