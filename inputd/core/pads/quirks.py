"""Pads whose drivers pass the buttons on in the hardware's order, so that codes mean nothing."""

from collections.abc import Mapping

from msgspec import Struct

from inputd.core.pads import codes
from inputd.core.pads.device import Device

MICROSOFT, SONY, NINTENDO, VALVE = 0x045E, 0x054C, 0x057E, 0x28DE
# The ids of our own virtual pads, "in" and "pd". To read one would feed our output back in.
BRIDGE_PAD = (0x696E, 0x7064)
LOGITECH, EIGHTBITDO = 0x046D, 0x2DC8


class Quirk(Struct, frozen=True, kw_only=True):
    """A layout, and the ids and capabilities by which its pads are known."""

    name: str
    vendor: int | None = None
    products: tuple[int, ...] = ()  # empty for all of the vendor's
    with_keys: tuple[int, ...] = ()
    without_keys: tuple[int, ...] = ()
    with_axes: tuple[int, ...] = ()
    without_axes: tuple[int, ...] = ()
    buttons: tuple[str, ...]  # the control of each button, by its number; "" for none
    keys: Mapping[int, str] = {}  # those outside that order, by code
    axes: Mapping[int, str]

    def matches(self, device: Device) -> bool:
        return (
            self.vendor in (None, device.vendor)
            and (not self.products or device.product in self.products)
            and device.keys.issuperset(self.with_keys)
            and device.keys.isdisjoint(self.without_keys)
            and all(code in device.axes for code in self.with_axes)
            and not any(code in device.axes for code in self.without_axes)
        )


_SHOULDERS = ("left_shoulder", "right_shoulder")
_TRIGGERS = ("left_trigger", "right_trigger")
_CLICKS = ("left_stick_click", "right_stick_click")
_AFTER_FACE = (*_SHOULDERS, *_TRIGGERS, "back", "start", *_CLICKS, "guide")
PLAYSTATION_ORDER = ("west", "south", "east", "north", *_AFTER_FACE)
_DUALSHOCK_3_ORDER = (
    *("back", *_CLICKS, "start", "dpad_up", "dpad_right", "dpad_down", "dpad_left"),
    *(*_TRIGGERS, *_SHOULDERS, "north", "east", "south", "west", "guide"),
)

_LEFT = {codes.ABS_X: "left_x", codes.ABS_Y: "left_y"}
_RIGHT_ON_Z = {**_LEFT, codes.ABS_Z: "right_x", codes.ABS_RZ: "right_y"}
_RIGHT_ON_RX = {**_LEFT, codes.ABS_RX: "right_x", codes.ABS_RY: "right_y"}

# The first that matches is taken. BTN_C, the third code, shows a driver that merely counts.
QUIRKS = (
    Quirk(
        name="DualShock 3 through sixad",
        vendor=SONY,
        products=(0x0268,),
        with_keys=(codes.BTN_JOYSTICK,),
        with_axes=(codes.ABS_RX,),
        buttons=_DUALSHOCK_3_ORDER,
        axes={**_LEFT, codes.ABS_Z: "right_x", codes.ABS_RX: "right_y"},  # then come its sensors
    ),
    Quirk(
        name="DualShock 3 before Linux 4.12",
        vendor=SONY,
        products=(0x0268,),
        with_keys=(codes.BTN_JOYSTICK,),
        buttons=_DUALSHOCK_3_ORDER,
        axes={**_RIGHT_ON_Z, 0x30: "left_trigger", 0x31: "right_trigger"},
    ),
    Quirk(
        name="PlayStation pad without its driver",
        vendor=SONY,
        with_keys=(codes.BTN_C,),
        buttons=PLAYSTATION_ORDER,
        axes={**_RIGHT_ON_Z, codes.ABS_RX: "left_trigger", codes.ABS_RY: "right_trigger"},
    ),
    Quirk(
        name="Xbox pad over Bluetooth with its first firmware",
        vendor=MICROSOFT,
        with_keys=(codes.BTN_C,),
        without_keys=(codes.BTN_START,),
        with_axes=(codes.ABS_RX, codes.ABS_RY),
        buttons=("south", "east", "west", "north", *_SHOULDERS, "back", "start", *_CLICKS),
        keys={codes.KEY_MENU: "guide"},
        axes={**_RIGHT_ON_RX, codes.ABS_Z: "left_trigger", codes.ABS_RZ: "right_trigger"},
    ),
    *(
        Quirk(
            name="Switch Pro Controller without its driver",
            vendor=NINTENDO,
            products=(0x2009,),
            with_keys=(telltale,),
            buttons=("south", "east", "west", "north", *_AFTER_FACE),
            axes=_RIGHT_ON_Z | _RIGHT_ON_RX,  # Z over USB, RX over Bluetooth
        )
        for telltale in (codes.BTN_C, codes.BTN_JOYSTICK)
    ),
    Quirk(
        name="Logitech pad in DirectInput mode",
        vendor=LOGITECH,
        products=(0xC216, 0xC218, 0xC219),
        buttons=PLAYSTATION_ORDER,
        axes=_RIGHT_ON_Z,
    ),
    Quirk(
        name="8BitDo pad lettered like Nintendo's",
        vendor=EIGHTBITDO,
        products=(
            *(0x2830, 0x2840, 0x2862, 0x2865, 0x3810, 0x3820, 0x6000, 0x6001, 0x6002),
            *(0x6100, 0x6101, 0x6102, 0x9000, 0x9001, 0x9012, 0x9015, 0xAB21),
        ),
        with_keys=(codes.BTN_C, codes.BTN_THUMBR),
        buttons=(
            *("east", "south", "guide", "north", "west", ""),
            *(*_SHOULDERS, *_TRIGGERS, "back", "start", "guide", *_CLICKS),
        ),
        axes=_RIGHT_ON_Z,
    ),
    Quirk(
        name="pad made for a PlayStation or a Switch",
        with_keys=tuple(range(codes.BTN_SOUTH, codes.BTN_MODE + 1)),
        without_keys=(codes.BTN_THUMBR,),
        with_axes=(codes.ABS_Z, codes.ABS_RZ),
        without_axes=(codes.ABS_GAS,),
        buttons=PLAYSTATION_ORDER,
        axes=_RIGHT_ON_Z,  # RX and RY are not always triggers, and a trigger must rest at 0
    ),
)


def quirk_for(device: Device) -> Quirk | None:
    return next((quirk for quirk in QUIRKS if quirk.matches(device)), None)
