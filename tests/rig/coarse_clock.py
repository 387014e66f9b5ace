"""Gives every Python under Wine the `time.monotonic` of Windows, which Wine's is finer than.

It also counts from another start than `time.perf_counter`, so that mixing the two shows.
"""

import time

STEP_NS = 15_625_000
AHEAD_NS = 3600 * 10**9

time.monotonic_ns = lambda: time.perf_counter_ns() // STEP_NS * STEP_NS + AHEAD_NS
time.monotonic = lambda: time.monotonic_ns() / 1e9
