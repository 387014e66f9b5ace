"""Writes to standard output or error from a thread, so that a reader who stops holds up nobody."""

import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import TextIO

MAX_WAITING_LINES = 1000
MAX_CLOSING_S = 1.0

_RETRY_S = 0.05


class LineWriter(ABC):
    """Lines past the limit are dropped. Where they were stands what `tell_of_dropped` gives."""

    def __init__(self, tell_of_dropped: Callable[[int], str]) -> None:
        self._tell_of_dropped = tell_of_dropped
        self._waiting: deque[str | int] = deque()  # a number stands for so many dropped lines
        self._changed = threading.Condition()
        self._is_writing = False
        threading.Thread(target=self._run, name="inputd-outlet", daemon=True).start()

    def write(self, line: str) -> None:
        with self._changed:
            if len(self._waiting) < MAX_WAITING_LINES:
                self._waiting.append(line)
            elif isinstance(dropped := self._waiting[-1], int):
                self._waiting[-1] = dropped + 1
            else:
                self._waiting.append(1)
            self._changed.notify_all()

    def flush(self) -> None:
        """Wait until all is written, but not for a reader who has stopped."""
        with self._changed:
            self._changed.wait_for(self._is_idle, MAX_CLOSING_S)

    @abstractmethod
    def _put(self, lines: list[str]) -> None:
        """On the thread, so it may wait."""

    def _is_idle(self) -> bool:
        return not (self._waiting or self._is_writing)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._is_writing = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._waiting)
                lines, self._waiting, self._is_writing = self._waiting, deque(), True
            tell = self._tell_of_dropped
            self._put([tell(each) if isinstance(each, int) else each for each in lines])


class Outlet(LineWriter):
    def __init__(self, stream: TextIO | None, tell_of_dropped: Callable[[int], str] = str) -> None:
        self._stream = stream
        super().__init__(tell_of_dropped)

    def _put(self, lines: list[str]) -> None:
        try:
            if self._stream is not None:
                _write(self._stream, "".join(f"{line}\n" for line in lines))
        except (OSError, ValueError):  # the reader has gone for good
            self._stream = None


def _write(stream: TextIO, text: str) -> None:
    # Python aborts at exit if a thread is stuck holding a buffer's lock, so this goes below it.
    raw = getattr(stream.buffer, "raw", stream.buffer)
    if sys.platform == "win32":
        text = text.replace("\n", "\r\n")
    data = memoryview(text.encode(stream.encoding, "backslashreplace"))
    while data:
        if (written := raw.write(data)) is None:  # another program made the pipe non-blocking
            time.sleep(_RETRY_S)
        data = data[written or 0 :]
