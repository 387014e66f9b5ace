"""Reads a file again when it is saved or when asked to, on a thread of its own."""

import threading
from abc import ABC, abstractmethod
from pathlib import Path
from stat import S_ISREG
from typing import Generic, TypeVar

from inputd.errors import InputError

T = TypeVar("T")

# Asking the file system, unlike inotify, also works through Docker Desktop's mounts, network
# shares and swapped symbolic links.
_LOOK_EVERY_S = 0.25
_SETTLE_S = 0.15  # an editor or a generator may be half way through writing

_Stamp = tuple[int, int, int] | None


class FileWatch(ABC, Generic[T]):
    def __init__(self, path: Path, *, follows_saves: bool = True) -> None:
        self._path = path
        self._look_every_s = _LOOK_EVERY_S if follows_saves else None
        self._stamp = self._look()
        self._is_closed = False
        self._asked = threading.Event()
        # A daemon thread, so that a disk that hangs cannot keep the process alive.
        threading.Thread(target=self._run, name="inputd-reload", daemon=True).start()

    def reload(self) -> None:
        """Read it now, whether or not it looks changed."""
        self._asked.set()

    def close(self) -> None:
        self._is_closed = True
        self._asked.set()

    @abstractmethod
    def _was_saved_during_start(self) -> bool:
        """After the daemon read it, and before the first look."""

    @abstractmethod
    def _read(self) -> T:
        """Raises InputError."""

    @abstractmethod
    def _put_in_force(self, content: T) -> None: ...

    @abstractmethod
    def _reject(self, error: InputError) -> None: ...

    def _run(self) -> None:
        if self._look_every_s and self._stamp is not None and self._was_saved_during_start():
            self._stamp = None
        while True:
            is_asked = self._asked.wait(self._look_every_s)
            if self._is_closed:
                return
            if is_asked:
                self._asked.clear()
            stamp = self._look()
            if is_asked or (stamp not in (None, self._stamp) and self._has_settled(stamp)):
                self._reload(stamp)

    def _has_settled(self, stamp: _Stamp) -> bool:
        return not self._asked.wait(_SETTLE_S) and self._look() == stamp

    def _reload(self, stamp: _Stamp) -> None:
        try:
            content = self._read()
        except InputError as error:
            self._reject(error)
        else:
            if self._look() != stamp:  # it was written to meanwhile, and will be read again
                self._stamp = None
                if self._look_every_s is None:
                    self._asked.set()
                return
            self._put_in_force(content)
        self._stamp = stamp

    def _look(self) -> _Stamp:
        try:
            status = self._path.stat()
        except OSError:
            return None
        if not S_ISREG(status.st_mode):
            return None  # a pipe can be read only once, and opening one may wait for ever
        return status.st_ino, status.st_mtime_ns, status.st_size
