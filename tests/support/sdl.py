"""A real SDL pad with no hardware. It exists only in the process that attaches it."""

import ctypes
import queue

import pygame

from inputd.io.sources.pygame.sdl import library

# SDL gives a virtual game controller these numbers.
SOUTH, EAST, WEST, NORTH = range(4)
DPAD_UP = 11
LEFT_X, LEFT_Y, RIGHT_X, RIGHT_Y, LEFT_TRIGGER, RIGHT_TRIGGER = range(6)
HAT_UP, HAT_RIGHT = 1, 2

_GAME_CONTROLLER, _FLIGHT_STICK = 1, 4
_RUMBLE = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_uint16, ctypes.c_uint16)
_callbacks = []  # SDL may call one after its pad's test has let go of it


class _Description(ctypes.Structure):
    """SDL_VirtualJoystickDesc"""

    _fields_ = (
        *((name, ctypes.c_uint16) for name in ("version", "type", "axes", "buttons", "hats")),
        *((name, ctypes.c_uint16) for name in ("vendor", "product", "padding")),
        ("button_mask", ctypes.c_uint32),
        ("axis_mask", ctypes.c_uint32),
        ("name", ctypes.c_char_p),
        *((name, ctypes.c_void_p) for name in ("user_data", "update", "set_player_index")),
        ("rumble", _RUMBLE),
        ("more_callbacks", ctypes.c_void_p * 3),
    )


class VirtualPad:
    """Attach it once pygame's joystick module is running. Each change is one report."""

    def __init__(
        self, name="Virtual pad", *, gamepad=True, vendor=0x1234, product=0x5678, motors=False
    ):
        self._sdl = sdl = library()
        kind, hats = (_GAME_CONTROLLER, 0) if gamepad else (_FLIGHT_STICK, 1)
        description = _Description(1, kind, 6, 15, hats, vendor, product, name=name.encode())
        self.rumbles = queue.SimpleQueue()  # each setting of the two motors
        if motors:
            _callbacks.append(_RUMBLE(lambda _, *both: self.rumbles.put(both) or 0))
            description.rumble = _callbacks[-1]
        index = sdl.SDL_JoystickAttachVirtualEx(ctypes.byref(description))
        assert index >= 0, pygame.get_error()
        self._handle = ctypes.c_void_p(sdl.SDL_JoystickOpen(index))
        self.instance_id = sdl.SDL_JoystickInstanceID(self._handle)
        sdl.SDL_JoystickUpdate()

    def press(self, button):
        self._set(self._sdl.SDL_JoystickSetVirtualButton, button, 1)

    def release(self, button):
        self._set(self._sdl.SDL_JoystickSetVirtualButton, button, 0)

    def tap(self, button):
        self.press(button)
        self.release(button)

    def move(self, axis, value):
        self._set(self._sdl.SDL_JoystickSetVirtualAxis, axis, value)

    def hat(self, directions):
        self._set(self._sdl.SDL_JoystickSetVirtualHat, 0, directions)

    def unplug(self):
        indices = range(self._sdl.SDL_NumJoysticks())
        ids = [self._sdl.SDL_JoystickGetDeviceInstanceID(index) for index in indices]
        assert self._sdl.SDL_JoystickDetachVirtual(ids.index(self.instance_id)) == 0
        self._sdl.SDL_JoystickClose(self._handle)

    def _set(self, setter, number, value):
        assert setter(self._handle, number, value) == 0, pygame.get_error()
        self._sdl.SDL_JoystickUpdate()
