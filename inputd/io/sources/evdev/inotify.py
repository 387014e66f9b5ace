"""A descriptor that becomes readable when a folder changes. It does not say how."""

import ctypes
import os
from contextlib import suppress
from pathlib import Path

_IN_ATTRIB, _IN_MOVED_TO, _IN_CREATE, _IN_DELETE = 0x4, 0x80, 0x100, 0x200
_CHANGES = _IN_ATTRIB | _IN_MOVED_TO | _IN_CREATE | _IN_DELETE


class FolderWatch:
    def __init__(self, folder: Path) -> None:
        """Raises OSError when the user has no inotify instance left."""
        self._folder = folder
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._descriptor: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._descriptor < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        self._watch = -1

    def fileno(self) -> int:
        return self._descriptor

    def renew(self) -> None:
        """Forget the changes so far, and watch the folder, or its parent while there is none."""
        with suppress(BlockingIOError):
            os.read(self._descriptor, 65536)
        watch = self._add(self._folder, _CHANGES)
        if watch < 0:
            watch = self._add(self._folder.parent, _IN_CREATE | _IN_MOVED_TO)
        if self._watch not in (-1, watch):
            self._libc.inotify_rm_watch(self._descriptor, self._watch)
        self._watch = watch

    def close(self) -> None:
        os.close(self._descriptor)

    def _add(self, folder: Path, changes: int) -> int:
        watch: int = self._libc.inotify_add_watch(self._descriptor, bytes(folder), changes)
        return watch
