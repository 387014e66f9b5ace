"""The mapping lines that are built into the SDL of an installed pygame."""

import functools
import importlib.util
import logging
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from inputd.core.log_events import log_event
from inputd.core.pads.sdl_lines import MappingLine, parse_line

log = logging.getLogger(__name__)

BUILT_IN = Path(__file__).with_name("sdl_lines.txt")  # only the standalone program has it

_PATIENCE_S = 10
_MODEL = slice(8, 24)  # of a GUID in hex
_SYSTEM_SDL = "libSDL2-2.0.so.0"

# SDL loads its lines only when it is started, and starting it here would take signals, open
# devices and put events in the queue of a game that uses it. So another process asks. It lists
# them all, because a search by GUID does not say whether it found that version or another.
_LIST_LINES = """
import ctypes, sys
sdl = ctypes.CDLL(sys.argv[1])
sdl.SDL_GameControllerMappingForIndex.restype = ctypes.c_char_p
sdl.SDL_Init(0x2000)  # SDL_INIT_GAMECONTROLLER
for index in range(sdl.SDL_GameControllerNumMappings()):
    sys.stdout.buffer.write((sdl.SDL_GameControllerMappingForIndex(index) or b"") + b"\\n")
"""
_HINTS = {
    "SDL_GAMECONTROLLER_USE_BUTTON_LABELS": "0",
    "SDL_JOYSTICK_HIDAPI": "0",  # it would talk to the pads
    "SDL_JOYSTICK_DISABLE_UDEV": "1",
    # With every pad ignored, none gets a line that SDL makes up on the spot.
    "SDL_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT": "0x0000/0x0000",
}


def library_lines(guid: str) -> list[MappingLine]:
    """Those for its vendor and product. Parsing them all would hold up every other thread.

    Empty where there is no pygame, or its lines are for another system.
    """
    lines = []
    for text in library_texts():
        if text[_MODEL] == guid[_MODEL]:
            with suppress(ValueError):  # a few lines map no control
                lines.append(parse_line(text, "pygame's SDL"))
    return lines


@functools.cache
def library_texts() -> list[str]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return BUILT_IN.read_text("utf-8").splitlines()
    library = _find_sdl()
    return _ask(library) if library else []


def _find_sdl() -> str | None:
    # In a frozen game, sys.executable is the game itself.
    if sys.platform != "linux" or hasattr(sys, "frozen") or not sys.executable:
        return None
    try:
        spec = importlib.util.find_spec("pygame")
    except ValueError:
        return None
    if spec is None or spec.origin is None:
        return None
    bundled = sorted(Path(spec.origin).parents[1].glob("pygame*.libs/libSDL2-2*"))
    return str(bundled[0]) if bundled else _SYSTEM_SDL


def _ask(library: str) -> list[str]:
    environment = {key: value for key, value in os.environ.items() if not key.startswith("SDL_")}
    try:
        answer = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _LIST_LINES, library],
            env=environment | _HINTS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE_S,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        log.warning(
            "pygame's SDL did not answer, so its pad mappings are not used",
            extra=log_event("source_limited"),
        )
        return []
    return answer.stdout.decode(errors="replace").splitlines()
