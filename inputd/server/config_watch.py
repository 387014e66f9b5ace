"""Notices that the config file was saved, and reads it again."""

import logging
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from inputd.core.config import Config
from inputd.core.config.document import MistakesError, read_document
from inputd.core.config.hints import hints
from inputd.core.log_events import log_event
from inputd.errors import InputError
from inputd.io.files import MAX_CONFIG_BYTES, TextFile, load_config
from inputd.server.file_watch import FileWatch

log = logging.getLogger(__name__)

MAX_LOGGED_HINTS = 10


class ConfigWatch(FileWatch[Config]):
    """On the watch's thread, `apply` gets each config that differs from the last, and `tell` the
    outcome of each reading: why it was rejected, or None.
    """

    def __init__(
        self,
        path: Path,
        config: Config,
        apply: Callable[[Config], None],
        tell: Callable[[str | None], None],
    ) -> None:
        self._config = config
        self._apply = apply
        self._tell = tell
        super().__init__(path)

    def _was_saved_during_start(self) -> bool:
        with suppress(InputError), TextFile(self._path) as file:
            return file.text(MAX_CONFIG_BYTES) != self._config.text
        return True

    def _read(self) -> Config:
        config = load_config(self._path)
        if not (config.actions or config.axes or read_document(config.text, config.origin).raw):
            raise InputError(str(self._path), "has no keys, so it is taken to be half written")
        if config.tick_hz != self._config.tick_hz:
            raise InputError(f"{self._path}: tick_hz", "a new tick rate needs a restart")
        return config

    def _put_in_force(self, config: Config) -> None:
        path = str(self._path)
        if config.serve != self._config.serve:
            event = log_event("restart_needed", path=path)
            log.warning(
                "%s: changes under [serve] take effect at the next start", path, extra=event
            )
        self._tell(None)
        if config.text != self._config.text:
            self._config = config
            self._apply(config)
            log_hints(config)
        log.info("reloaded %s", path, extra=log_event("config_reloaded", path=path))

    def _reject(self, error: InputError) -> None:
        more = len(error.mistakes) - 1 if isinstance(error, MistakesError) else 0
        rest = f" (and {more} more, which `inputd check` lists)" if more else ""
        self._tell(f"{error}{rest}")
        event = log_event("config_rejected", cause=str(error))
        log.error("%s%s (the old config stays)", error, rest, extra=event)


def log_hints(config: Config) -> None:
    found, event = list(islice(hints(config), MAX_LOGGED_HINTS + 1)), log_event("hint")
    for hint in found[:MAX_LOGGED_HINTS]:
        log.info("hint: %s", hint, extra=event)
    if len(found) > MAX_LOGGED_HINTS:
        log.info("there are more hints. `inputd check` lists them", extra=event)
