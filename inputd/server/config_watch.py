"""Notices that the config file was saved, and reads it again."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

from inputd.core.config import Config
from inputd.errors import InputError
from inputd.io.files import load_config

log = logging.getLogger(__name__)

# Asking the file system, unlike inotify, also works through Docker Desktop's mounts, network
# shares and swapped symbolic links.
_LOOK_EVERY_S = 0.25
_SETTLE_S = 0.05

_Stamp = tuple[int, int, int] | None


class ConfigWatch:
    def __init__(self, path: Path, config: Config, apply: Callable[[Config], None]) -> None:
        self._path = path
        self._config = config
        self._apply = apply
        self._stamp = self._look()

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY_S)
            stamp = self._look()
            if stamp is not None and stamp != self._stamp:
                await asyncio.sleep(_SETTLE_S)  # an editor may be half way through writing
                if self._look() == stamp:
                    self.reload()

    def reload(self) -> None:
        self._stamp = self._look()
        try:
            config = self._read()
        except InputError as error:
            log.error("%s (the old config stays)", error)
            return
        if config.serve != self._config.serve:
            log.warning("%s: changes under [serve] take effect at the next start", self._path)
        if config.text != self._config.text:
            self._config = config
            self._apply(config)
        log.info("reloaded %s", self._path)

    def _read(self) -> Config:
        config = load_config(self._path)
        if config.tick_hz != self._config.tick_hz:
            raise InputError(f"{self._path}: tick_hz", "a new tick rate needs a restart")
        return config

    def _look(self) -> _Stamp:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size
