"""Writes a journal without ever making a tick wait for the disk."""

import io
import logging
import os
import threading
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from inputd.core.events import Event
from inputd.core.log_events import log_event
from inputd.errors import InputError, printable
from inputd.io.journal.records import HEADER, write_line

GATHER_S = 0.2  # about as much as `kill -9` can cost
MAX_BACKLOG_BYTES = 16 << 20
CLOSE_TIMEOUT_S = 5.0

log = logging.getLogger(__name__)


class Scribe:
    """Events are encoded by the caller, in a microsecond, and a thread does the writing.

    Were the thread to encode a batch, it would hold the interpreter's lock while a tick is due.
    """

    def __init__(self, path: Path, files: Iterator[io.FileIO]) -> None:
        """The first file is asked for now, and any later one on the writer's thread."""
        self.given_bytes = 0
        self._path = path
        self._files = files
        self._file = next(files)
        self._lock = threading.Lock()
        self._backlog = bytearray(HEADER)
        self._breaks: list[int] = []  # where in the backlog a new file begins
        self._failed = False
        self._wanted = threading.Event()
        self._wanted.set()
        self._closing = threading.Event()
        # A daemon thread, so that a disk that hangs cannot keep the process alive.
        self._writer = threading.Thread(target=self._run, name="inputd-journal", daemon=True)
        self._writer.start()

    def write(self, event: Event) -> None:
        if not self._failed:
            self._add(write_line(event))

    def begin_file(self, header: bytes) -> None:
        if not self._failed:
            self._add(header, in_new_file=True)

    def close(self) -> None:
        """Write what is left."""
        self._closing.set()
        self._wanted.set()
        self._writer.join(0 if self._failed else CLOSE_TIMEOUT_S)
        if self._writer.is_alive():
            self._fail("the disk does not answer")

    def _add(self, line: bytes, *, in_new_file: bool = False) -> None:
        self.given_bytes += len(line)
        with self._lock:
            was_empty = not self._backlog
            if in_new_file:
                self._breaks.append(len(self._backlog))
            self._backlog += line
        if was_empty:
            self._wanted.set()
        elif len(self._backlog) > MAX_BACKLOG_BYTES:
            self._fail("the disk does not keep up")

    def _run(self) -> None:
        try:
            try:
                self._write_until_closed()
            finally:
                self._file.close()
        except OSError as error:
            self._fail(error.strerror or str(error))

    def _write_until_closed(self) -> None:
        while not self._failed:
            self._wanted.wait()
            self._wanted.clear()
            is_last = self._closing.is_set()
            with self._lock:
                batch, self._backlog = memoryview(self._backlog), bytearray()
                breaks, self._breaks = self._breaks, []
            for number, (start, end) in enumerate(pairwise([0, *breaks, len(batch)])):
                if number:
                    self._file.close()
                    self._file = next(self._files)
                self._write_all(batch[start:end])
            if is_last:
                return
            self._closing.wait(GATHER_S)

    def _write_all(self, batch: memoryview) -> None:
        while batch:
            batch = batch[self._file.write(batch) :]

    def _fail(self, cause: str) -> None:
        with self._lock:
            is_first, self._failed = not self._failed, True
            self._backlog, self._breaks = bytearray(), []
        if is_first:
            name = printable(str(self._path))
            log.error(
                "%s: the recording ends here: %s. What was written still replays",
                name,
                cause,
                extra=log_event("recording_failed", path=name, cause=cause),
            )


class Recorder(Scribe):
    """A whole run in one file."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        super().__init__(path, iter([_create(path, overwrite)]))


def _create(path: Path, overwrite: bool) -> io.FileIO:
    try:
        if path.is_fifo() or path.is_char_device():  # which hold nothing that could be lost
            return io.FileIO(os.open(path, os.O_WRONLY), "w")
        if path.is_dir():
            raise InputError(str(path), "is a folder. Name a file to record to")
        return io.FileIO(path, "w" if overwrite else "x")
    except FileExistsError:
        cause = "exists already. Choose another name, or add --overwrite"
        raise InputError(str(path), cause) from None
    except OSError as error:
        raise InputError(str(path), f"cannot be written: {error.strerror}") from None
