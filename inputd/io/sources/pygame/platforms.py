"""What a headless SDL needs of each system: above all the event loop that its dummy never runs."""

import ctypes
import sys
from collections.abc import Callable
from contextlib import suppress

_PM_REMOVE = 1
_MSG_BYTES = 64  # more than a MSG takes
_MAX_MESSAGES = 256  # at once, so that a flood of them cannot starve the pads
_CORE_FOUNDATION = "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation"


def keep_xinput_loaded() -> None:
    """SDL unloads it on quitting, and Wine's then crashes in a thread that it has left running."""
    if sys.platform == "win32":
        with suppress(OSError):
            ctypes.WinDLL("xinput1_4")


def message_pump() -> Callable[[], None] | None:
    """To be called on the thread that started SDL.

    On Windows, SDL's own drivers (PlayStation, Switch) hear of a new pad through a hidden window.
    """
    if sys.platform != "win32":
        return None
    user32 = ctypes.WinDLL("user32")
    message = (ctypes.c_uint64 * (_MSG_BYTES // 8))()

    def pump() -> None:
        for _ in range(_MAX_MESSAGES):
            if not user32.PeekMessageW(message, None, 0, 0, _PM_REMOVE):
                break
            user32.DispatchMessageW(message)

    return pump


def main_run_loop() -> Callable[[], None] | None:
    """To be called on the main thread. It handles what is due, and does not sleep.

    On macOS, the GameController framework finds and reads pads only while that loop runs.
    """
    if sys.platform != "darwin":
        return None
    foundation = ctypes.CDLL(_CORE_FOUNDATION)
    run = foundation.CFRunLoopRunInMode
    run.restype, run.argtypes = ctypes.c_int32, (ctypes.c_void_p, ctypes.c_double, ctypes.c_bool)
    mode = ctypes.c_void_p.in_dll(foundation, "kCFRunLoopDefaultMode")

    def run_once() -> None:
        run(mode, 0.0, False)

    return run_once
