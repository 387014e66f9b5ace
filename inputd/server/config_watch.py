"""Notices that the config file was saved, and reads it again, on a thread of its own."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from stat import S_ISREG

from inputd.core.config import Config
from inputd.core.config.document import MistakesError, read_document
from inputd.core.config.hints import hints
from inputd.errors import InputError
from inputd.io.files import MAX_CONFIG_BYTES, TextFile, load_config

log = logging.getLogger(__name__)

MAX_LOGGED_HINTS = 10

# Asking the file system, unlike inotify, also works through Docker Desktop's mounts, network
# shares and swapped symbolic links.
_LOOK_EVERY_S = 0.25
_SETTLE_S = 0.15  # an editor or a generator may be half way through writing

_Stamp = tuple[int, int, int] | None


class ConfigWatch:
    """`apply` is called on the watch's thread, with each config that differs from the last."""

    def __init__(self, path: Path, config: Config, apply: Callable[[Config], None]) -> None:
        self._path = path
        self._config = config
        self._apply = apply
        self._stamp = self._look()
        self._is_closed = False
        self._asked = threading.Event()
        # A daemon thread, so that a disk that hangs cannot keep the process alive.
        threading.Thread(target=self._run, name="inputd-config", daemon=True).start()

    def reload(self) -> None:
        """Read it now, whether or not it looks changed."""
        self._asked.set()

    def close(self) -> None:
        self._is_closed = True
        self._asked.set()

    def _run(self) -> None:
        if self._stamp is not None and self._was_saved_during_start():
            self._stamp = None
        while True:
            is_asked = self._asked.wait(_LOOK_EVERY_S)
            if self._is_closed:
                return
            if is_asked:
                self._asked.clear()
            stamp = self._look()
            if is_asked or (stamp not in (None, self._stamp) and self._has_settled(stamp)):
                self._reload(stamp)

    def _was_saved_during_start(self) -> bool:
        """After the config was read, and before the first look."""
        with suppress(InputError), TextFile(self._path) as file:
            return file.text(MAX_CONFIG_BYTES) != self._config.text
        return True

    def _has_settled(self, stamp: _Stamp) -> bool:
        return not self._asked.wait(_SETTLE_S) and self._look() == stamp

    def _reload(self, stamp: _Stamp) -> None:
        try:
            config = self._read()
        except InputError as error:
            more = len(error.mistakes) - 1 if isinstance(error, MistakesError) else 0
            rest = f" (and {more} more, which `inputd check` lists)" if more else ""
            log.error("%s%s (the old config stays)", error, rest)
        else:
            if self._look() != stamp:
                self._stamp = None  # it was written to meanwhile, and will be read again
                return
            self._put_in_force(config)
        self._stamp = stamp

    def _read(self) -> Config:
        config = load_config(self._path)
        if not (config.actions or config.axes or read_document(config.text, config.origin).raw):
            raise InputError(str(self._path), "has no keys, so it is taken to be half written")
        if config.tick_hz != self._config.tick_hz:
            raise InputError(f"{self._path}: tick_hz", "a new tick rate needs a restart")
        return config

    def _put_in_force(self, config: Config) -> None:
        if config.serve != self._config.serve:
            log.warning("%s: changes under [serve] take effect at the next start", self._path)
        if config.text != self._config.text:
            self._config = config
            self._apply(config)
            log_hints(config)
        log.info("reloaded %s", self._path)

    def _look(self) -> _Stamp:
        try:
            status = self._path.stat()
        except OSError:
            return None
        if not S_ISREG(status.st_mode):
            return None  # a pipe can be read only once, and opening one may wait for ever
        return status.st_ino, status.st_mtime_ns, status.st_size


def log_hints(config: Config) -> None:
    found = list(islice(hints(config), MAX_LOGGED_HINTS + 1))
    for hint in found[:MAX_LOGGED_HINTS]:
        log.info("hint: %s", hint)
    if len(found) > MAX_LOGGED_HINTS:
        log.info("there are more hints. `inputd check` lists them")
