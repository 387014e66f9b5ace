"""What the daemon needs on Windows: to wake on time, for Ctrl-C, and to hear from others."""

import asyncio
import ctypes
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes

assert sys.platform == "win32"

TIMER_PERIOD_MS = 1
PROCESS_POWER_THROTTLING = 4
IGNORE_TIMER_RESOLUTION = 4
SYNCHRONIZE = 0x00100000
EVENT_MODIFY_STATE = 2
INFINITE = 0xFFFFFFFF
WAIT_OBJECT_0 = 0
ERROR_FILE_NOT_FOUND = 2
ERROR_INVALID_PARAMETER = 87

_THIS_PROCESS = ctypes.c_void_p(-1)

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.OpenProcess.argtypes = (wintypes.DWORD, wintypes.BOOL, wintypes.DWORD)
_kernel32.OpenProcess.restype = wintypes.HANDLE
_kernel32.CreateEventW.argtypes = (wintypes.LPVOID, wintypes.BOOL, wintypes.BOOL, wintypes.LPCWSTR)
_kernel32.CreateEventW.restype = wintypes.HANDLE
_kernel32.OpenEventW.argtypes = (wintypes.DWORD, wintypes.BOOL, wintypes.LPCWSTR)
_kernel32.OpenEventW.restype = wintypes.HANDLE
_kernel32.SetEvent.argtypes = _kernel32.CloseHandle.argtypes = (wintypes.HANDLE,)
_kernel32.WaitForSingleObject.argtypes = (wintypes.HANDLE, wintypes.DWORD)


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


def open_process(pid: int) -> int:
    """While the handle is open, no other process gets that number."""
    handle: int | None = _kernel32.OpenProcess(SYNCHRONIZE, False, pid)
    if handle:
        return handle
    error = ctypes.get_last_error()
    raise ProcessLookupError if error == ERROR_INVALID_PARAMETER else ctypes.WinError(error)


def wait_for(handle: int, timeout_s: float | None) -> bool:
    """Says whether the process has ended, or the event has been set."""
    timeout_ms = INFINITE if timeout_s is None else round(timeout_s * 1000)
    return bool(_kernel32.WaitForSingleObject(handle, timeout_ms) == WAIT_OBJECT_0)


def create_event(name: str) -> int:
    """It lasts as long as this process, and by default only its user may set it."""
    handle: int | None = _kernel32.CreateEventW(None, True, False, name)
    if not handle:
        raise ctypes.WinError(ctypes.get_last_error())
    return handle


def has_event(name: str) -> bool:
    with _opened_event(name) as handle:
        return handle is not None


def set_event(name: str) -> None:
    """Unless it is gone."""
    with _opened_event(name) as handle:
        if handle is not None:
            _kernel32.SetEvent(handle)


@contextmanager
def _opened_event(name: str) -> Iterator[int | None]:
    handle: int | None = _kernel32.OpenEventW(EVENT_MODIFY_STATE, False, name)
    if not handle and (error := ctypes.get_last_error()) != ERROR_FILE_NOT_FOUND:
        raise ctypes.WinError(error)
    try:
        yield handle
    finally:
        if handle:
            _kernel32.CloseHandle(handle)
