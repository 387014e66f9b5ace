"""Opens pads in the SDL that pygame has loaded.

pygame's own objects will not do: it shares one for each pad with the game, so closing ours would
close theirs, and they tell no serial. SDL counts who has a pad open.
"""

import ctypes
import sys
from collections.abc import Iterator
from ctypes import c_char_p, c_float, c_int, c_int16, c_uint8, c_uint16, c_uint32, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from inputd.core.events import Identity
from inputd.core.pads.family import family_by_name
from inputd.errors import RunError
from inputd.io.sources.rumble import STILL, Vibration

_GAME_CONTROLLERS = 0x2000
_USE_LABELS = b"SDL_GAMECONTROLLER_USE_BUTTON_LABELS"
_SWITCH_PRO, _JOY_CON_PAIR = 5, 13
GYRO = 2  # an SDL_SensorType
# By SDL_GameControllerType.
_FAMILIES = {
    **dict.fromkeys((1, 2), "xbox"),
    **dict.fromkeys((3, 4, 7), "playstation"),
    **dict.fromkeys((_SWITCH_PRO, 11, 12, _JOY_CON_PAIR), "nintendo"),
}

# The result and arguments of each function that does not just take and give an int.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "SDL_GetError": (c_char_p,),
    "SDL_GetPlatform": (c_char_p,),
    "SDL_GameControllerAddMapping": (c_int, c_char_p),
    "SDL_free": (None, c_void_p),
    "SDL_JoystickNameForIndex": (c_char_p, c_int),
    "SDL_JoystickPathForIndex": (c_char_p, c_int),
    "SDL_JoystickGetDeviceVendor": (c_uint16, c_int),
    "SDL_JoystickGetDeviceProduct": (c_uint16, c_int),
    "SDL_JoystickOpen": (c_void_p, c_int),
    "SDL_JoystickFromInstanceID": (c_void_p, c_int),
    "SDL_JoystickClose": (None, c_void_p),
    "SDL_JoystickGetSerial": (c_char_p, c_void_p),
    "SDL_JoystickNumAxes": (c_int, c_void_p),
    "SDL_JoystickNumButtons": (c_int, c_void_p),
    "SDL_JoystickNumHats": (c_int, c_void_p),
    "SDL_JoystickGetAxis": (c_int16, c_void_p, c_int),
    "SDL_JoystickGetButton": (c_uint8, c_void_p, c_int),
    "SDL_JoystickGetHat": (c_uint8, c_void_p, c_int),
    "SDL_JoystickHasRumble": (c_int, c_void_p),
    "SDL_JoystickRumble": (c_int, c_void_p, c_uint16, c_uint16, c_uint32),
    "SDL_GameControllerOpen": (c_void_p, c_int),
    "SDL_GameControllerFromInstanceID": (c_void_p, c_int),
    "SDL_GameControllerClose": (None, c_void_p),
    "SDL_GameControllerMappingForDeviceIndex": (c_void_p, c_int),
    "SDL_GameControllerGetAxis": (c_int16, c_void_p, c_int),
    "SDL_GameControllerGetButton": (c_uint8, c_void_p, c_int),
    "SDL_GameControllerHasSensor": (c_int, c_void_p, c_int),
    "SDL_GameControllerIsSensorEnabled": (c_int, c_void_p, c_int),
    "SDL_GameControllerSetSensorEnabled": (c_int, c_void_p, c_int, c_int),
    "SDL_GameControllerGetSensorData": (c_int, c_void_p, c_int, c_void_p, c_int),
}


@cache
def library() -> ctypes.CDLL:
    import pygame.joystick

    # Elsewhere, a module's handle also finds the symbols of the libraries that it links.
    beside = Path(pygame.__file__).with_name("SDL2.dll")
    try:
        sdl = ctypes.CDLL(str(beside) if sys.platform == "win32" else pygame.joystick.__file__)
        for name, (result, *arguments) in _SIGNATURES.items():
            function = getattr(sdl, name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise RunError(f"reading pads needs a pygame built on SDL 2.24 to 2.x: {error}") from None
    return sdl


def require_pygame() -> None:
    try:
        import pygame  # noqa: F401
    except ImportError:
        raise RunError("reading pads with pygame needs it: pip install pygame-ce") from None


def start() -> None:
    require_pygame()
    import pygame

    # First, or pygame would take SDL's count for its own, and give it back when it quits.
    pygame.joystick.init()
    if library().SDL_InitSubSystem(_GAME_CONTROLLERS):
        raise RunError(f"SDL cannot read pads: {_text(library().SDL_GetError())}")


def stop() -> None:
    if library().SDL_WasInit(_GAME_CONTROLLERS):  # not after the game's own pygame.quit()
        library().SDL_QuitSubSystem(_GAME_CONTROLLERS)


def platform() -> str:
    """As mapping lines name it."""
    return _text(library().SDL_GetPlatform())


def add_mapping_line(text: str) -> None:
    # SDL may append a field of its own, and puts no comma before it.
    library().SDL_GameControllerAddMapping(f"{text.rstrip(',')},".encode(errors="replace"))


class Listing(Struct, frozen=True):
    """A pad in SDL's list. Its index holds only until SDL next looks for events."""

    index: int
    instance_id: int
    vendor: int
    product: int
    is_gamepad: bool


def listings() -> Iterator[Listing]:
    sdl = library()
    for index in range(sdl.SDL_NumJoysticks()):
        yield Listing(
            index,
            sdl.SDL_JoystickGetDeviceInstanceID(index),
            sdl.SDL_JoystickGetDeviceVendor(index),
            sdl.SDL_JoystickGetDeviceProduct(index),
            bool(sdl.SDL_IsGameController(index)),
        )


class Joystick:
    """An open pad. It keeps no pointer, as the game may shut SDL down at any time."""

    def __init__(self, listing: Listing) -> None:
        """Raises OSError with SDL's reason."""
        self._sdl = sdl = library()
        self.listing = listing
        open_it = sdl.SDL_GameControllerOpen if listing.is_gamepad else sdl.SDL_JoystickOpen
        if not open_it(listing.index):
            raise OSError(_text(sdl.SDL_GetError()))
        name = _text(sdl.SDL_JoystickNameForIndex(listing.index))
        self.identity = Identity(
            name=name,
            serial=_text(sdl.SDL_JoystickGetSerial(self._joystick())),
            port=_text(sdl.SDL_JoystickPathForIndex(listing.index)),
            family=_family(listing, name),
        )
        self.goes_by_labels = listing.is_gamepad and _goes_by_labels(listing.index)
        self.has_motors = bool(sdl.SDL_JoystickHasRumble(self._joystick()))
        self._vibration = STILL

    @property
    def has_gyro(self) -> bool:
        return self.listing.is_gamepad and bool(
            self._sdl.SDL_GameControllerHasSensor(self._gamepad(), GYRO)
        )

    def switch_gyro(self, on: bool) -> bool:
        """Says whether it was on."""
        was_on = self._sdl.SDL_GameControllerIsSensorEnabled(self._gamepad(), GYRO)
        self._sdl.SDL_GameControllerSetSensorEnabled(self._gamepad(), GYRO, on)
        return bool(was_on)

    def gyro_rates(self) -> tuple[float, float]:
        """The latest pitch and yaw, in radians a second."""
        rates = (c_float * 3)()
        self._sdl.SDL_GameControllerGetSensorData(self._gamepad(), GYRO, rates, len(rates))
        return rates[0], rates[1]

    def raw_buttons(self) -> list[int]:
        return self._each(self._sdl.SDL_JoystickNumButtons, self._sdl.SDL_JoystickGetButton)

    def raw_axes(self) -> list[int]:
        return self._each(self._sdl.SDL_JoystickNumAxes, self._sdl.SDL_JoystickGetAxis)

    def raw_hats(self) -> list[int]:
        return self._each(self._sdl.SDL_JoystickNumHats, self._sdl.SDL_JoystickGetHat)

    def gamepad_button(self, number: int) -> int:
        return int(self._sdl.SDL_GameControllerGetButton(self._gamepad(), number))

    def gamepad_axis(self, number: int) -> int:
        return int(self._sdl.SDL_GameControllerGetAxis(self._gamepad(), number))

    def rumble(self, vibration: Vibration) -> None:
        """SDL ends it when it looks for events, and refuses it for a pad with no motor."""
        self._vibration = vibration
        self._sdl.SDL_JoystickRumble(self._joystick(), *vibration)

    def close(self) -> None:
        if self._vibration != STILL:  # SDL would stop it only if the game does not have it open
            self.rumble(STILL)
        if self.listing.is_gamepad:
            self._sdl.SDL_GameControllerClose(self._gamepad())
        else:
            self._sdl.SDL_JoystickClose(self._joystick())

    def _joystick(self) -> Any:
        return self._sdl.SDL_JoystickFromInstanceID(self.listing.instance_id)

    def _gamepad(self) -> Any:
        return self._sdl.SDL_GameControllerFromInstanceID(self.listing.instance_id)

    def _each(self, count: Any, read: Any) -> list[int]:
        joystick = self._joystick()
        return [read(joystick, number) for number in range(count(joystick))]


def _family(listing: Listing, name: str) -> str:
    if not listing.is_gamepad:
        return "generic"
    known = _FAMILIES.get(library().SDL_GameControllerTypeForIndex(listing.index))
    return known or family_by_name(listing.vendor, name)


def _goes_by_labels(index: int) -> bool:
    """Unless told otherwise, SDL calls a Nintendo pad's east button "a", as is printed on it."""
    sdl = library()
    pointer = sdl.SDL_GameControllerMappingForDeviceIndex(index)
    mapping = ctypes.string_at(pointer) if pointer else b""
    sdl.SDL_free(pointer)
    has_sdl_driver = mapping[28:30] == b"68"  # the GUID's last byte but one is "h", for HIDAPI
    if has_sdl_driver and sdl.SDL_GameControllerTypeForIndex(index) in (_SWITCH_PRO, _JOY_CON_PAIR):
        return bool(sdl.SDL_GetHintBoolean(_USE_LABELS, 1))
    return b"hint:" + _USE_LABELS in mapping


def _text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")
