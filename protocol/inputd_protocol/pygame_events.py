"""Reads the keyboard, the mouse and the focus out of pygame's events, without importing pygame."""

import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

from inputd_protocol.commands import FocusLost, KeyLabels, Keys, Move
from inputd_protocol.keyboard import SCANCODE_KEYS, SIGNS

MAX_NOTCHES = 32  # of one event

# SDL's numbers, which pygame keeps, and then two of pygame's own.
_KEY_DOWN, _KEY_UP, _KEYMAP_CHANGED = 0x300, 0x301, 0x304
_MOUSE_MOTION, _MOUSE_DOWN, _MOUSE_UP, _MOUSE_WHEEL = range(0x400, 0x404)
_FOCUS_GAINED, _FOCUS_LOST = "WINDOWFOCUSGAINED", "WINDOWFOCUSLOST"

# pygame gives the wheel as buttons 4 and 5 too.
_BUTTONS = {
    1: "mouse_left",
    2: "mouse_middle",
    3: "mouse_right",
    6: "mouse_back",
    7: "mouse_forward",
}
_US_LABELS = {key: key[-1].upper() for key in SCANCODE_KEYS.values() if len(key) == 5} | SIGNS
# Latin, Greek, Cyrillic, Hebrew, Arabic and Thai. A key's code is that of its character.
_CHARACTERS = (range(0x21, 0x180), range(0x370, 0x460), range(0x5D0, 0x660), range(0xE01, 0xE5C))


class WindowEvents:
    """Labels come from the layout as a whole: learnt key by key, they would tell what is typed."""

    def __init__(self) -> None:
        self._labels = dict(_US_LABELS)
        self._knows_layout = False
        self._had_focus = False  # at the last key that went down

    def read(self, event: Any) -> Iterator[Keys | Move | FocusLost | KeyLabels]:
        """What a pygame event of any type amounts to."""
        kind, pygame = event.type, sys.modules.get("pygame")
        if not self._knows_layout or kind in (_KEYMAP_CHANGED, getattr(pygame, _FOCUS_GAINED, -1)):
            yield from self._learn_layout(pygame)
        if kind in (_KEY_DOWN, _KEY_UP):
            yield from self._read_key(event, pygame)
        elif kind == _MOUSE_MOTION:
            yield Move("mouse", *getattr(event, "rel", (0, 0)))
        elif kind in (_MOUSE_DOWN, _MOUSE_UP):
            if button := _BUTTONS.get(getattr(event, "button", 0)):
                yield Keys({button: float(kind == _MOUSE_DOWN)})
        elif kind == _MOUSE_WHEEL:
            notches = int(getattr(event, "y", 0))
            for _ in range(min(abs(notches), MAX_NOTCHES)):
                yield Keys({"wheel_up" if notches > 0 else "wheel_down": 1.0})
        elif kind == getattr(pygame, _FOCUS_LOST, -1):
            yield FocusLost()

    def _read_key(self, event: Any, pygame: Any) -> Iterator[Keys | FocusLost]:
        has_focus = bool(pygame and pygame.display.get_init() and pygame.key.get_focused())
        if event.type == _KEY_DOWN:
            self._had_focus = has_focus
        elif self._had_focus and not has_focus:
            # SDL lets go of every key before it tells of the focus, which would fire a charge.
            self._had_focus = False
            yield FocusLost()
        if key := SCANCODE_KEYS.get(getattr(event, "scancode", 0)):
            yield Keys({key: float(event.type == _KEY_DOWN)})

    def _learn_layout(self, pygame: Any) -> Iterator[KeyLabels]:
        if pygame is None or not pygame.display.get_init():
            return
        self._knows_layout = True
        labels = _US_LABELS | dict(_layout(pygame))
        if changed := {key: label for key, label in labels.items() if label != self._labels[key]}:
            self._labels = labels
            yield KeyLabels(changed)


def _layout(pygame: Any) -> Iterator[tuple[str, str]]:
    # This is pygame's one way from a key's code to its place: it indexes the tuple by scancode.
    scancodes = pygame.key.ScancodeWrapper(range(512))
    for code in chain.from_iterable(_CHARACTERS):
        key, character = SCANCODE_KEYS.get(scancodes[code], ""), chr(code)
        if key in _US_LABELS and character.isprintable():
            yield key, character.upper() if len(character.upper()) == 1 else character
