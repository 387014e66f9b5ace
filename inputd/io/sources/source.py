"""What every live source offers. None needs an event loop, so a game can read one itself.

Between making a source and closing it, no call waits for a device or a file.
"""

from typing import Protocol

from inputd.core.config import Config
from inputd.core.events import PadEvent


class Source(Protocol):
    def fileno(self) -> int | None:
        """A descriptor that is readable when `read` has something, if the source has one."""

    def next_read_ns(self) -> int | None:
        """The monotonic time by which `read` is wanted in any case, if there is one."""

    def read(self) -> list[PadEvent]:
        """What has happened since the last call, stamped in monotonic time."""

    def configure(self, config: Config) -> None:
        """Go by a reloaded config. Later reads give the pads that this adds or removes."""

    def want(self, controls: frozenset[str]) -> None:
        """Pass on these keys and raw controls too, beside those that the config binds.

        It costs nothing to give the same object again.
        """

    def rumble(self, pad: str, low: float, high: float, duration_ns: int) -> None:
        """Run a pad's two motors, each from 0 to 1, in place of whatever they were doing.

        Strengths of 0 stop them, and so does `close`. A pad that cannot rumble, has left or is
        another source's ignores it.
        """

    def close(self) -> None: ...
