"""SDL's hidden windows are answered. No pad is needed, so this runs under Wine too."""

import ctypes
import sys
import threading
import time
from contextlib import closing

import pytest

from inputd.core.config import builtin_config
from inputd.io.sources.live import open_source, wait_and_read
from tests.support.sources import PATIENCE_S

__test__ = sys.platform == "win32"

HWND_MESSAGE, WM_NULL = ctypes.c_void_p(-3), 0


@pytest.mark.parametrize(
    "window_class",
    ["Message", "SDL_HIDAPI_DEVICE_DETECTION"],
    ids=["an Xbox pad's reports", "news of a plugged pad"],
)
def test_messages_to_sdl_are_handled_though_the_reader_handles_none(window_class):
    user32 = ctypes.WinDLL("user32")
    user32.FindWindowExW.restype = ctypes.c_void_p
    with closing(open_source("pygame", builtin_config())) as source:
        deadline_s = time.monotonic() + PATIENCE_S
        while not (found := user32.FindWindowExW(HWND_MESSAGE, None, window_class, None)):
            assert time.monotonic() < deadline_s, "SDL made no such window"
            wait_and_read(source, 0.01)
        window = ctypes.c_void_p(found)
        owner = user32.GetWindowThreadProcessId(window, None)
        assert owner != threading.get_native_id()  # or the next call would need no pump
        assert user32.SendMessageTimeoutW(window, WM_NULL, None, None, 0, PATIENCE_S * 1000, None)
