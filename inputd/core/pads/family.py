"""Whose marks a pad has on its buttons, which prompts go by."""

import re

from inputd.core.pads import codes
from inputd.core.pads.device import Device
from inputd.core.pads.kinds import DeviceKind, kind_of
from inputd.core.pads.quirks import MICROSOFT, NINTENDO, SONY, VALVE

_BY_VENDOR = {MICROSOFT: "xbox", VALVE: "xbox", SONY: "playstation", NINTENDO: "nintendo"}
# Other makers' pads are named after the console that they are for. One for several has no family.
_BY_NAME = {
    "xbox": re.compile(r"\bx-?box|\bxinput"),
    "playstation": re.compile(r"playstation|dual ?shock|dualsense|\bps[345]\b"),
    "nintendo": re.compile(r"nintendo|\bswitch\b|joy-con"),
}
_XPAD_STICKS = (codes.ABS_X, codes.ABS_Y, codes.ABS_RX, codes.ABS_RY)
_XPAD_BUTTONS = frozenset(range(codes.BTN_SOUTH, codes.BTN_DIGI)).difference(
    (codes.BTN_C, codes.BTN_Z, codes.BTN_TL2, codes.BTN_TR2, codes.BTN_DIGI - 1)
)


def family_of(device: Device) -> str:
    """It is the same whether the device is open or only looked up, so it goes by no range."""
    if kind_of(device) is not DeviceKind.GAMEPAD:
        return "generic"
    family = family_by_name(device.vendor, device.name)
    return "xbox" if family == "generic" and _is_like_xpad(device) else family


def family_by_name(vendor: int, name: str) -> str:
    """Of a gamepad."""
    named = [family for family, words in _BY_NAME.items() if words.search(name.lower())]
    return _BY_VENDOR.get(vendor) or (named[0] if len(named) == 1 else "generic")


def _is_like_xpad(device: Device) -> bool:
    """The driver of everything that speaks the Xbox's protocol gives just these buttons."""
    buttons = device.keys.intersection(range(codes.BTN_JOYSTICK, codes.BTN_DIGI))
    return buttons == _XPAD_BUTTONS and device.axes.keys() >= {*_XPAD_STICKS, codes.ABS_Z}
