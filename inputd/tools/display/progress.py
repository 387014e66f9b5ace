"""Says how far a long replay has got."""

from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from inputd.core.events import Event
from inputd.errors import printable
from inputd_client.clock import monotonic_s
from inputd_protocol.ticks import SECOND_NS

_EVENTS_A_LOOK = 256
_TERMINAL_S = 1.0, 0.2  # until the first word, and between two
_LOG_S = 5.0, 5.0


class ReplayProgress:
    """Rewrites one row of a terminal, and adds rows to anything else. A short run says nothing."""

    def __init__(self, stream: TextIO, now_s: Callable[[], float] = monotonic_s) -> None:
        self._stream = stream
        self._now_s = now_s
        self._rewrites = stream.isatty()
        first_s, self._between_s = _TERMINAL_S if self._rewrites else _LOG_S
        self._due_s = now_s() + first_s
        self._length_ns = 0  # of the run, once it has been gone through
        self._shown = 0  # characters

    def through(self, events: Iterable[Event], doing: str) -> Iterator[Event]:
        event = None
        for count, event in enumerate(events):
            if count % _EVENTS_A_LOOK == 0 and self._now_s() >= self._due_s:
                self._say(f"{doing}: {self._reach(event.time_ns)}")
            yield event
        self._length_ns = event.time_ns if event else 0

    def close(self) -> None:
        if self._shown:
            print(f"\r{'':{self._shown}}\r", end="", file=self._stream, flush=True)
            self._shown = 0

    def _reach(self, time_ns: int) -> str:
        if self._length_ns:
            return f"{min(time_ns / self._length_ns, 1):.0%}"
        return f"{time_ns // SECOND_NS:,} s of play"

    def _say(self, text: str) -> None:
        self._due_s = self._now_s() + self._between_s
        text = printable(text)
        if self._rewrites:
            print(f"\r{text:{self._shown}}", end="", file=self._stream, flush=True)
            self._shown = len(text)
        else:
            print(text, file=self._stream, flush=True)
