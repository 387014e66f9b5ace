"""Wakes the daemon a little before a tick, and spins for the rest.

A processor that has slept wakes late and with cold caches. The head start pays for both while no
edge is waiting. Only a game that blocks until its edges come can gain from it.
"""

import sys

from inputd_client.clock import monotonic_ns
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

    def has_begun(self, tick_ns: int) -> bool:
        return tick_ns >= self._rested_ns and monotonic_ns() >= tick_ns - LEAD_NS

    def spin_until(self, tick_ns: int) -> None:
        self._rested_ns = tick_ns + REST_NS
        while monotonic_ns() < tick_ns:
            pass
