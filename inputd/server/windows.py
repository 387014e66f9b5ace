"""What the daemon's loop needs on Windows, in order to wake on time and for Ctrl-C."""

import asyncio
import ctypes
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager

assert sys.platform == "win32"

TIMER_PERIOD_MS = 1
PROCESS_POWER_THROTTLING = 4
IGNORE_TIMER_RESOLUTION = 4

_THIS_PROCESS = ctypes.c_void_p(-1)


@contextmanager
def fine_timers() -> Iterator[None]:
    """Or every wait, also that for the interpreter, ends on the system's beat of 15.6 ms."""
    # Windows 11 would ignore the request while a game hides our window. Earlier ones refuse this.
    never_ignore = (ctypes.c_uint32 * 3)(1, IGNORE_TIMER_RESOLUTION, 0)  # version, mask, state
    if set_information := getattr(ctypes.WinDLL("kernel32"), "SetProcessInformation", None):
        size = ctypes.sizeof(never_ignore)
        set_information(_THIS_PROCESS, PROCESS_POWER_THROTTLING, never_ignore, size)
    winmm = ctypes.WinDLL("winmm")
    winmm.timeBeginPeriod(TIMER_PERIOD_MS)
    try:
        yield
    finally:
        winmm.timeEndPeriod(TIMER_PERIOD_MS)


@contextmanager
def waking_for_signals() -> Iterator[None]:
    """A signal comes on a thread of its own, and its handler waits until the loop next wakes."""
    loop = asyncio.get_running_loop()
    bell, button = socket.socketpair()
    with bell, button:
        button.setblocking(False)
        loop.add_reader(bell, bell.recv, 64)
        before = signal.set_wakeup_fd(button.fileno(), warn_on_full_buffer=False)
        try:
            yield
        finally:
            signal.set_wakeup_fd(before)
            loop.remove_reader(bell)
