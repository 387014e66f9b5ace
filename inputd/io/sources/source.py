"""What every live source offers. None needs an event loop, so a game can read one itself."""

from typing import Protocol

from inputd.core.config import Config
from inputd.core.events import PadEvent


class Source(Protocol):
    def fileno(self) -> int | None:
        """A descriptor that is readable when `read` has something, if the source has one."""

    def next_read_ns(self) -> int | None:
        """The monotonic time by which `read` is wanted in any case, to poll or to rescan."""

    def read(self) -> list[PadEvent]:
        """What has happened since the last call, stamped in monotonic time. Never blocks."""

    def configure(self, config: Config) -> None:
        """Go by a reloaded config. The next `read` gives the pads that this adds or removes."""

    def want(self, controls: frozenset[str]) -> None:
        """Pass on these keys and raw controls too, beside those that the config binds."""

    def close(self) -> None: ...
