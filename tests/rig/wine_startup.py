"""Runs at the start of every Python under Wine, to make it more like Windows."""

import ctypes
import time

STEP_NS = 15_625_000
AHEAD_NS = 3600 * 10**9

# Wine's clock is finer. This one also has another start than `perf_counter`, so that a mix shows.
time.monotonic_ns = lambda: time.perf_counter_ns() // STEP_NS * STEP_NS + AHEAD_NS
time.monotonic = lambda: time.monotonic_ns() / 1e9

# SDL unloads this library as it quits, and Wine 8 leaves a thread running in it.
ctypes.WinDLL("xinput1_4")
