"""The layout that follows from a device's own description, with no mapping line."""

from inputd.core.controls import TRIGGERS
from inputd.core.pads import codes
from inputd.core.pads.device import Device
from inputd.core.pads.kinds import DeviceKind, kind_of
from inputd.core.pads.layout import UNMAPPED, Layout, Route, axis, button, dpad_on_axes
from inputd.core.pads.numbering import numbering_of
from inputd.core.pads.quirks import NINTENDO, SONY, VALVE, Quirk, quirk_for

_BUTTONS = {
    codes.BTN_SOUTH: "south",
    codes.BTN_EAST: "east",
    codes.BTN_TL: "left_shoulder",
    codes.BTN_TR: "right_shoulder",
    codes.BTN_TL2: "left_trigger",
    codes.BTN_TR2: "right_trigger",
    codes.BTN_SELECT: "back",
    codes.BTN_START: "start",
    codes.BTN_MODE: "guide",
    codes.BTN_THUMBL: "left_stick_click",
    codes.BTN_THUMBR: "right_stick_click",
    codes.BTN_DPAD_UP: "dpad_up",
    codes.BTN_DPAD_DOWN: "dpad_down",
    codes.BTN_DPAD_LEFT: "dpad_left",
    codes.BTN_DPAD_RIGHT: "dpad_right",
    # Pads made for Android, the Xbox's over Bluetooth among them, send these two as media keys.
    codes.KEY_BACK: "back",
    codes.KEY_HOMEPAGE: "guide",
}
_WHITE_AND_BLACK = {codes.BTN_Z: "left_shoulder", codes.BTN_C: "right_shoulder"}  # the first Xbox
_XPAD_DPAD = ("dpad_left", "dpad_right", "dpad_up", "dpad_down")

# Pairs of axes, the likeliest first.
_RIGHT_STICKS = ((codes.ABS_RX, codes.ABS_RY), (codes.ABS_Z, codes.ABS_RZ))
_TRIGGER_AXES = (
    (codes.ABS_BRAKE, codes.ABS_GAS),
    (codes.ABS_Z, codes.ABS_RZ),
    (codes.ABS_HAT2Y, codes.ABS_HAT2X),
)

# Only a driver that gives out codes by counting fills them all.
_COUNTED = frozenset(range(codes.BTN_SOUTH, codes.BTN_START + 1))
# Sony's and Nintendo's drivers set this bit of the version when they name the buttons by position.
_RENAMED = 0x8000


def conventional_layout(device: Device) -> Layout:
    hat = _hat(device)
    if kind_of(device) is not DeviceKind.GAMEPAD:
        return Layout(UNMAPPED, _usable(hat, device))
    if quirk := quirk_for(device):
        return Layout(f"quirk: {quirk.name}", _usable(hat + _quirk_routes(quirk, device), device))
    routes = (hat or _xpad_dpad(device)) + _buttons(device) + _axes(device)
    return Layout("kernel conventions", _usable(routes, device))


def _usable(routes: list[Route], device: Device) -> tuple[Route, ...]:
    """Keep what the device has. A trigger that is both an axis and a button goes by the axis."""
    present = [route for route in routes if route.input.is_on(device)]
    analog = {r.control for r in present if r.control in TRIGGERS and r.input.type == codes.EV_ABS}
    return tuple(r for r in present if r.control not in analog or r.input.type == codes.EV_ABS)


def _quirk_routes(quirk: Quirk, device: Device) -> list[Route]:
    in_order = zip(numbering_of(device).buttons, quirk.buttons, strict=False)
    return [
        *(button(code, control) for code, control in (*in_order, *quirk.keys.items()) if control),
        *(axis(code, control) for code, control in quirk.axes.items()),
    ]


def _hat(device: Device) -> list[Route]:
    hats = numbering_of(device).hats
    # Valve's pads have their trackpads on the hats' codes.
    if not hats or (device.vendor == VALVE and codes.BTN_DPAD_UP in device.keys):
        return []
    is_triggers = hats[0] == codes.ABS_HAT2X and kind_of(device) is DeviceKind.GAMEPAD
    return [] if is_triggers else dpad_on_axes(hats[0])


def _xpad_dpad(device: Device) -> list[Route]:
    """Where xpad puts the d-pad of wireless pads and dance mats. Others have paddles there."""
    if codes.BTN_DPAD_UP in device.keys:
        return []
    return [button(*pair) for pair in enumerate(_XPAD_DPAD, codes.BTN_TRIGGER_HAPPY1)]


def _buttons(device: Device) -> list[Route]:
    at_307, at_308 = ("north", "west") if _goes_by_position(device) else ("west", "north")
    buttons = _BUTTONS | {codes.BTN_NORTH: at_307, codes.BTN_WEST: at_308}
    if codes.BTN_TL not in device.keys and device.keys >= _WHITE_AND_BLACK.keys():
        buttons |= _WHITE_AND_BLACK
    return [button(*pair) for pair in buttons.items()]


def _goes_by_position(device: Device) -> bool:
    """Code 307 is both BTN_NORTH and BTN_X, and the X of an Xbox pad is in the west."""
    if device.vendor in (SONY, NINTENDO):
        return True
    if device.vendor == VALVE or codes.BTN_C in device.keys or codes.BTN_TL2 not in device.keys:
        return False
    return codes.BTN_DPAD_UP in device.keys or bool(device.version & _RENAMED)


def _axes(device: Device) -> list[Route]:
    right = _first_pair(_RIGHT_STICKS[:: -1 if device.keys >= _COUNTED else 1], device)
    triggers = _first_pair(tuple(pair for pair in _TRIGGER_AXES if pair != right), device)
    pairs = (
        ((codes.ABS_X, codes.ABS_Y), ("left_x", "left_y")),
        (right, ("right_x", "right_y")),
        (triggers, TRIGGERS),
    )
    return [axis(*named) for pair, names in pairs for named in zip(pair, names, strict=False)]


def _first_pair(pairs: tuple[tuple[int, int], ...], device: Device) -> tuple[int, ...]:
    return next((pair for pair in pairs if all(code in device.axes for code in pair)), ())
