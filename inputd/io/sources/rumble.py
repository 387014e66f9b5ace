"""A rumble in the numbers that the kernel and SDL both take."""

from typing import NamedTuple

_FULL = 0xFFFF
_MILLISECOND_NS = 1_000_000
# The kernel's header allows no more.
MAX_RUMBLE_MS = 0x7FFF


class Vibration(NamedTuple):
    low: int
    high: int
    duration_ms: int


STILL = Vibration(0, 0, 0)


def vibration(low: float, high: float, duration_ns: int) -> Vibration:
    """Only `STILL` lasts 0 ms, which both would take to mean for ever."""
    strengths = round(low * _FULL), round(high * _FULL)
    if duration_ns <= 0 or not any(strengths):
        return STILL
    return Vibration(*strengths, min(MAX_RUMBLE_MS, -(-duration_ns // _MILLISECOND_NS)))
