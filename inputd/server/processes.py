"""Waits for a process that is not our child. Once found, it is never mistaken for a later one."""

import os
import select
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from inputd_client.clock import monotonic_ns

MAX_PID = 2**31 - 1 if sys.platform != "win32" else 2**32 - 1

_LOOK_EVERY_S = 0.1

# Waits so many seconds, or for ever, and says whether the process has ended.
HasEnded = Callable[[float | None], bool]


def find_process(pid: int) -> HasEnded:
    """Raises ProcessLookupError if it is not running. What it opens stays open until we exit."""
    has_ended = _open(pid)
    if has_ended(0):  # and only its parent has yet to notice
        raise ProcessLookupError
    return has_ended


if sys.platform == "win32":

    def _open(pid: int) -> HasEnded:
        from inputd.server import windows

        return partial(windows.wait_for, windows.open_process(pid))

elif sys.platform == "linux":

    def _open(pid: int) -> HasEnded:
        try:
            descriptor = os.pidfd_open(pid)
        except ProcessLookupError:
            raise
        except (AttributeError, OSError):  # before Linux 5.3, or in a sandbox that forbids it
            return partial(_look_until_gone, pid, _birth(pid))
        return lambda timeout_s: bool(select.select([descriptor], [], [], timeout_s)[0])

else:

    def _open(pid: int) -> HasEnded:
        queue = select.kqueue()
        exit_ = select.kevent(pid, select.KQ_FILTER_PROC, select.KQ_EV_ADD, select.KQ_NOTE_EXIT)
        queue.control([exit_], 0)
        return lambda timeout_s: bool(queue.control(None, 1, timeout_s))


def _look_until_gone(pid: int, birth: bytes | None, timeout_s: float | None) -> bool:
    start_ns = monotonic_ns()
    while birth is not None and _birth(pid) == birth:
        if timeout_s is not None and monotonic_ns() - start_ns >= timeout_s * 1e9:
            return False
        time.sleep(_LOOK_EVERY_S)
    return True


def _birth(pid: int) -> bytes | None:
    """When it started, which tells it from a later one of its number. None if it has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    state, threads, started = fields[0], fields[17], fields[19]
    return None if state in b"ZX" and int(threads) <= 1 else started
