"""Wakes the daemon a little before a tick, and spins for the rest.

A processor that has slept wakes late and with cold caches. The early turn pays for both while no
edge is waiting. It runs no tick, since none is due.
"""

import sys
import time

from inputd_protocol.ticks import MILLISECOND_NS

# Other systems' timers are too coarse to gain from it.
LEAD_NS = 250_000 if sys.platform == "linux" else 0
REST_NS = 8 * MILLISECOND_NS  # between two head starts, which holds them to 3% of a core


class HeadStart:
    def __init__(self) -> None:
        self._rested_ns = 0

    def wake_ns(self, tick_ns: int) -> int:
        """When to wake for a tick with this deadline."""
        return tick_ns - LEAD_NS if tick_ns >= self._rested_ns else tick_ns

    def spin_until(self, tick_ns: int) -> bool:
        """If the head start has begun, wait for the deadline. Says whether it has."""
        if tick_ns < self._rested_ns or time.monotonic_ns() < tick_ns - LEAD_NS:
            return False
        self._rested_ns = tick_ns + REST_NS
        while time.monotonic_ns() < tick_ns:
            pass
        return True
