"""Calls back at an absolute `monotonic_ns` deadline, and never before it."""

import asyncio
import ctypes
import os
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from inputd.errors import RunError
from inputd_client.clock import monotonic_ns
from inputd_protocol.ticks import MILLISECOND_NS, SECOND_NS

_TFD_TIMER_ABSTIME = 1


class Alarm(ABC):
    def __init__(self, ring: Callable[[], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._ring = ring
        self._deadline_ns: int | None = None

    def set(self, deadline_ns: int | None) -> None:
        """Replace the deadline. None means never."""
        if deadline_ns != self._deadline_ns:
            self._deadline_ns = deadline_ns
            self._arm()

    def close(self) -> None:
        self.set(None)

    @abstractmethod
    def _arm(self) -> None: ...

    def _wake(self) -> None:
        if self._deadline_ns is not None and monotonic_ns() >= self._deadline_ns:
            self._deadline_ns = None
            self._ring()
            if self._deadline_ns is not None:
                return  # the callback has set the next one
        self._arm()


class LoopAlarm(Alarm):
    """Works everywhere. The loop's timers count milliseconds and may be early, so it asks again."""

    _timer: asyncio.Handle | None = None

    def _arm(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        if self._deadline_ns is not None:
            wait_ms = -((monotonic_ns() - self._deadline_ns) // MILLISECOND_NS)
            self._timer = self._loop.call_later(max(wait_ms, 0) / 1000, self._wake)


class TimerfdAlarm(Alarm):
    """Linux: the kernel holds the deadline itself, to the nanosecond."""

    def __init__(self, ring: Callable[[], None]) -> None:
        super().__init__(ring)
        libc = ctypes.CDLL(None, use_errno=True)
        # With 32 bits, the plain name finds a call with 32-bit times in glibc, and one with 64-bit
        # times in musl. The long name means the same in both, and only they have it.
        wide = getattr(libc, "__timerfd_settime64", None)
        self._settime = wide or libc.timerfd_settime
        field = ctypes.c_int64 if wide else ctypes.c_long
        self._itimerspec = (field * 4)()  # the interval, then the deadline: s and ns each
        self._fd: int = libc.timerfd_create(time.CLOCK_MONOTONIC, os.O_NONBLOCK | os.O_CLOEXEC)
        if self._fd < 0:
            raise _failure("made")
        self._loop.add_reader(self._fd, self._wake)

    def close(self) -> None:
        self._loop.remove_reader(self._fd)
        os.close(self._fd)

    def _arm(self) -> None:
        # Setting the timer also clears its expiry, so it is never read. All zeros disarm it.
        deadline_ns = 0 if self._deadline_ns is None else max(self._deadline_ns, 1)
        self._itimerspec[2], self._itimerspec[3] = divmod(deadline_ns, SECOND_NS)
        if self._settime(self._fd, _TFD_TIMER_ABSTIME, self._itimerspec, None) < 0:
            raise _failure("set")


def _failure(verb: str) -> RunError:
    return RunError(f"the tick's timer cannot be {verb}: {os.strerror(ctypes.get_errno())}")


def best_alarm(ring: Callable[[], None]) -> Alarm:
    return TimerfdAlarm(ring) if sys.platform == "linux" else LoopAlarm(ring)
