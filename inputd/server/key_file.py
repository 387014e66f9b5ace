"""The daemon's key file, which holds a second key while the first is being replaced."""

import logging
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from inputd.core.log_events import log_event
from inputd.errors import InputError
from inputd.io.files import MIB, TextFile
from inputd.server.file_watch import FileWatch
from inputd_protocol.keys import parse_key

log = logging.getLogger(__name__)

MAX_KEYS = 2

SharedKeys = tuple[bytes, ...]


def read_keys(path: Path) -> SharedKeys:
    """At least one."""
    with TextFile(path) as file:
        lines = [line for line in enumerate(file.lines(MIB), 1) if line[1].strip()]
    keys: dict[bytes, None] = {}
    for number, line in lines or [(1, "")]:
        place = f"{file.origin}:{number}" if len(lines) > 1 else file.origin
        try:
            keys[parse_key(line)] = None
        except ValueError as error:
            raise InputError(place, str(error)) from None
        if len(keys) > MAX_KEYS:
            raise InputError(place, f"a key file holds at most {MAX_KEYS} keys. Remove the oldest")
    return tuple(keys)


class KeyWatch(FileWatch[SharedKeys]):
    """A new key shuts games out, so it waits for SIGHUP on every system that has one."""

    def __init__(self, path: Path, keys: SharedKeys, apply: Callable[[SharedKeys], None]) -> None:
        self._keys = keys
        self._apply = apply
        super().__init__(path, follows_saves=not hasattr(signal, "SIGHUP"))

    def _was_saved_during_start(self) -> bool:
        with suppress(InputError):
            return self._read() != self._keys
        return True

    def _read(self) -> SharedKeys:
        return read_keys(self._path)

    def _put_in_force(self, keys: SharedKeys) -> None:
        added, removed = len({*keys} - {*self._keys}), len({*self._keys} - {*keys})
        self._keys = keys
        self._apply(keys)
        path = str(self._path)
        event = log_event("keys_reloaded", path=path, keys=len(keys), added=added, removed=removed)
        text = "reloaded the keys in %s: %d in force, %d added, %d removed"
        log.info(text, path, len(keys), added, removed, extra=event)

    def _reject(self, error: InputError) -> None:
        event = log_event("keys_rejected", cause=str(error))
        log.error("%s (the old keys stay)", error, extra=event)
