"""Times as users write them (`150ms`, `1.5s`, `18t`), in exact arithmetic."""

import math
import re
from fractions import Fraction

from inputd.errors import quote
from inputd_protocol.ticks import SECOND_NS

MAX_TIME_HOURS = 24
MAX_DELAY_S = 10

_TIME = re.compile(r"([0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})\s*(ms|s|t|f)?", re.IGNORECASE)


def parse_seconds(text: str, tick_hz: int) -> Fraction:
    """Read a time with its unit. Raises ValueError with the cause; the caller adds the place."""
    match = _TIME.fullmatch(text.strip())
    if match is None:
        raise ValueError(f"{quote(text)} is not a time. Write it like 150ms, 1.5s or 9t")
    number, unit = Fraction(match[1]), (match[2] or "").lower()
    if not unit and number:
        raise ValueError(f"{match[1]} needs a unit: {match[1]}ms, {match[1]}s or {match[1]}t")
    seconds = number / {"ms": 1000, "t": tick_hz, "f": tick_hz}.get(unit, 1)
    if seconds > MAX_TIME_HOURS * 3600:
        raise ValueError(f"{quote(text)} is past the limit of {MAX_TIME_HOURS} hours")
    return seconds


def parse_ticks(text: str, tick_hz: int) -> int:
    """Read a length of time as whole ticks, rounded up."""
    return math.ceil(parse_seconds(text, tick_hz) * tick_hz)


def parse_delay_ns(text: str, tick_hz: int) -> int:
    """Read a delay of the network, or one that makes up for it."""
    seconds = parse_seconds(text, tick_hz)
    if seconds > MAX_DELAY_S:
        raise ValueError(f"{quote(text)} is past the limit of {MAX_DELAY_S}s")
    return to_ns(seconds)


def to_ns(seconds: Fraction) -> int:
    """Round down, as a tick's own time is, so that `1t` falls on tick 1."""
    return math.floor(seconds * SECOND_NS)
