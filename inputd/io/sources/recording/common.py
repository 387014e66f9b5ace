"""What the readers of all the formats share."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from inputd.core.pads.device import Device
from inputd.core.times import MAX_TIME_HOURS
from inputd_protocol.ticks import SECOND_NS

MAX_DESCRIPTION_LINES = 10_000
MAX_CODE = 0x2FF  # KEY_MAX, the highest of any type

# What a mail or a forum puts before a line that it quotes, and a terminal where Ctrl-C was hit.
_MARGIN = re.compile(r"(?:[\s>\ufeff\u200b`]|\^C)*")


class KernelEvent(NamedTuple):
    time_ns: int
    type: int
    code: int
    value: int


Recording = tuple[Device, Iterator[KernelEvent]]  # the events are read as they are asked for
Numbered = Iterator[tuple[int, str]]


def as_pasted(lines: Iterable[str]) -> Numbered:
    """Each line with its number, less its margins, and with one plain space between words."""
    for number, line in enumerate(lines, 1):
        margin = _MARGIN.match(line)
        text = " ".join(line[margin.end() if margin else 0 :].split())
        yield number, text.rstrip("` ").removesuffix("^C")


class AxisComments:
    """In two of the formats, only comments tell where the axes stood when the recording began."""

    _CODE = re.compile(r"#\s+Event code ([0-9]{1,3}) \(")
    _VALUE = re.compile(r"#\s+Value\s+(-?[0-9]{1,10})")

    def __init__(self) -> None:
        self.values: dict[int, int] = {}
        self._code = 0

    def read(self, text: str) -> None:
        if match := self._CODE.match(text):
            self._code = int(match[1])
        elif match := self._VALUE.fullmatch(text):
            self.values[self._code] = int(match[1])


def checked_code(code: int) -> int:
    if not 0 <= code <= MAX_CODE:
        raise ValueError(f"there is no code {code}. The kernel's run from 0 to {MAX_CODE}")
    return code


def check_description_length(lines: int) -> None:
    if lines > MAX_DESCRIPTION_LINES:
        raise ValueError(f"a description has at most {MAX_DESCRIPTION_LINES} lines")


class Timeline:
    """Turns a file's stamps into times that count from its start and never go back."""

    # evemu-record counts from the first event. Old versions wrote the wall clock or the uptime.
    _LATEST_OWN_START_NS = 60 * SECOND_NS
    # A longer step back is the clock being set, and a shorter one is an event out of order.
    _MAX_SLIP_NS = SECOND_NS // 10

    def __init__(self) -> None:
        self._zero_ns: int | None = None
        self._last_ns = 0

    def place(self, stamp_ns: int) -> int:
        if self._zero_ns is None:
            self._zero_ns = stamp_ns if stamp_ns > self._LATEST_OWN_START_NS else 0
        if stamp_ns - self._zero_ns < self._last_ns - self._MAX_SLIP_NS:
            self._zero_ns = stamp_ns - self._last_ns  # what follows keeps its own spacing
        self._last_ns = max(self._last_ns, stamp_ns - self._zero_ns)
        if self._last_ns > MAX_TIME_HOURS * 3600 * SECOND_NS:
            raise ValueError(
                f"this event is past the limit of {MAX_TIME_HOURS} hours after the first. "
                "If the clock jumped, split the file here"
            )
        return self._last_ns
