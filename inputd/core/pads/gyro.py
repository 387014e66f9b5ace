"""Turns a gyroscope's rates into the degrees that a pad has turned, less the sensor's drift.

A gyroscope at rest reads a small rate, which would turn the view for ever. Slow aiming reads a
small rate too. What tells them apart is that a hand trembles and wanders, and a table does not.
So samples are averaged in blocks, which evens out the sensor's noise but not a tremor, and a rate
is taken for drift once block after block has agreed with it. The further it is from the drift
known so far, the longer that must last.
"""

from inputd_protocol.commands import MAX_MOTION

_BLOCK_S, _BLOCK_SAMPLES = 0.04, 8  # a block has at least both
_STEADY_DPS = 0.4  # how far, in degrees a second, a block may stray from those before it
_SETTLE_S, _SETTLE_S_PER_DPS = 1.0, 3.0
_MEMORY_S = 10.0  # drift changes as the pad warms up
MAX_DRIFT_DPS = 10.0
# Over a longer gap between samples, nobody knows how the pad has moved.
MAX_GAP_S = 0.1
MAX_RATE_DPS = 10_000  # five times what a pad can measure


class Gyro:
    """Pairs are held as complex numbers: rightwards is real, and downwards imaginary."""

    def __init__(self) -> None:
        self._drift_dps = 0j
        self._steady_dps, self._steady_s = 0j, 0.0
        self._block_degrees, self._block_s, self._block_samples = 0j, 0.0, 0
        self._is_at_rest = False
        self._turned_degrees = 0j

    def sample(self, pitch_dps: float, yaw_dps: float, seconds: float) -> None:
        """The rates since the sample before, as SDL has them: up and to the left are positive."""
        rate_dps = complex(-yaw_dps, -pitch_dps)
        if not (0 < seconds <= MAX_GAP_S and abs(rate_dps) <= MAX_RATE_DPS):
            return
        degrees = rate_dps * seconds
        self._block_degrees += degrees
        self._block_s += seconds
        self._block_samples += 1
        if self._is_at_rest:
            self._wake_if_moved()
        else:
            self._turned_degrees += degrees - self._drift_dps * seconds
        if self._block_s >= _BLOCK_S and self._block_samples >= _BLOCK_SAMPLES:
            self._end_block()

    def flush(self) -> tuple[float, float] | None:
        """The degrees to the right and down since the last call, as a mouse or stick has them."""
        turned, self._turned_degrees = self._turned_degrees, 0j
        return (turned.real, turned.imag) if 0 < abs(turned) <= MAX_MOTION else None

    def _wake_if_moved(self) -> None:
        """At rest, noise is held back. A move is not made to wait for the end of its block."""
        held = self._block_degrees - self._drift_dps * self._block_s
        whole_block_s = max(_BLOCK_S, self._block_s / self._block_samples * _BLOCK_SAMPLES)
        if abs(held) > _STEADY_DPS * whole_block_s:
            self._is_at_rest = False
            self._turned_degrees += held

    def _end_block(self) -> None:
        mean_dps, seconds = self._block_degrees / self._block_s, self._block_s
        self._block_degrees, self._block_s, self._block_samples = 0j, 0.0, 0
        if abs(mean_dps - self._steady_dps) > _STEADY_DPS or abs(mean_dps) > MAX_DRIFT_DPS:
            self._steady_dps, self._steady_s, self._is_at_rest = mean_dps, seconds, False
            return
        self._steady_s += seconds
        self._steady_dps += (mean_dps - self._steady_dps) * seconds / min(self._steady_s, _MEMORY_S)
        change_dps = abs(self._steady_dps - self._drift_dps)
        self._is_at_rest = self._steady_s >= _SETTLE_S + _SETTLE_S_PER_DPS * change_dps
        if self._is_at_rest:
            self._drift_dps = self._steady_dps
