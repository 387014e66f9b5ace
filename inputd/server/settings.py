"""How a daemon is to run, whether that was said by flags, the environment or the config."""

from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from inputd.core.config import Config
from inputd.core.events import Event
from inputd.io.sources.live import SourceName
from inputd.server.impairment import Impairment


class Settings(Struct, frozen=True, kw_only=True):
    config: Config
    config_path: Path | None = None  # None if there is no file to watch
    listen: tuple[str, int]
    key: bytes | None = None
    next_key: bytes | None = None  # admits clients too, while `key` is being replaced
    key_path: Path | None = None  # None if there is no file to read again
    insecure: bool = False
    source: SourceName = "auto"
    playback: Iterable[Event] = ()
    played_seats: frozenset[int] = frozenset()
    wait_clients: int = 0
    exit_when_done: bool = False
    # Each blocks a thread of its own until the daemon is to stop, and then gives the reason.
    stoppers: tuple[Callable[[], str], ...] = ()
    record: Path | None = None
    record_limit_bytes: int | None = None  # given if `record` is a folder
    overwrite: bool = False
    allow_feed: bool = False
    stepped: bool = False
    impairment: Impairment | None = None

    @property
    def keys(self) -> tuple[bytes, ...]:
        return tuple(filter(None, (self.key, self.next_key)))
