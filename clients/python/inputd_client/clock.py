"""The monotonic clock of the daemon, its sources and the clients."""

import sys
import time

# On Linux this is the clock with which the kernel stamps reports. On Windows before Python 3.13,
# `time.monotonic` moves in steps of 15.6 ms.
monotonic_ns = time.perf_counter_ns if sys.platform == "win32" else time.monotonic_ns
monotonic_s = time.perf_counter if sys.platform == "win32" else time.monotonic

HAS_FINE_TIMERS = sys.platform != "win32"  # where a wait of 1 ms may take 15.6
