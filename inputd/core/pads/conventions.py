"""The layout that follows from a device's own description, with no mapping line."""

from collections.abc import Container, Iterable

from msgspec.structs import replace

from inputd.core.controls import STICK_AXES, TRIGGERS
from inputd.core.pads import codes
from inputd.core.pads.device import RESTS_AT_END, Device
from inputd.core.pads.kinds import ANY_PADS_BUTTONS, DeviceKind, kind_of
from inputd.core.pads.layout import (
    GUESSED,
    UNMAPPED,
    Input,
    PadLayout,
    Route,
    axis,
    button,
    dpad_on_axes,
)
from inputd.core.pads.numbering import numbering_of
from inputd.core.pads.quirks import NINTENDO, PLAYSTATION_ORDER, SONY, VALVE, Quirk, quirk_for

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

_XPAD_STICK = (-32768, 32767)

_LEFT_STICK = (codes.ABS_X, codes.ABS_Y)
# Pairs of axes, the likeliest first.
_RIGHT_STICKS = ((codes.ABS_RX, codes.ABS_RY), (codes.ABS_Z, codes.ABS_RZ))
_TRIGGER_AXES = (
    (codes.ABS_BRAKE, codes.ABS_GAS),
    (codes.ABS_Z, codes.ABS_RZ),
    (codes.ABS_HAT2Y, codes.ABS_HAT2X),
)

# A pad with this many counted buttons was made for Android, which gives the codes their names.
_ANDROID_BUTTONS = 15
# The community's lines for pads with fewer buttons than this mostly have the plain order.
_PLAYSTATION_BUTTONS = 10
_PLAIN_ORDER = (
    *("south", "east", "west", "north"),
    *("left_shoulder", "right_shoulder", "back", "start", "guide"),
)
_CLICKS = ("left_stick_click", "right_stick_click")
# With fewer, it is an Xbox pad's copy more often than a PlayStation's, whose right stick is on Z.
_Z_STICK_BUTTONS = 12
# Sony's and Nintendo's drivers set this bit of the version when they name the buttons by position.
_RENAMED = 0x8000


def conventional_layout(device: Device) -> PadLayout:
    hat = hat_routes(device)
    if kind_of(device) is not DeviceKind.GAMEPAD:
        stick = _stick("left", _LEFT_STICK) if device.keys else []  # with no button, it is pedals
        guessed = [replace(route, is_guess=True) for route in stick]
        return PadLayout(UNMAPPED, _usable(hat + guessed, device))
    count = _count_of_buttons(device)
    if quirk := quirk_for(device):
        origin, routes = f"quirk: {quirk.name}", hat + _quirk_routes(quirk, device)
    elif count:
        axes = _counted_axes(device, count)
        has_triggers = any(route.control in TRIGGERS for route in axes)
        origin, routes = GUESSED, hat + _counted_buttons(device, count, has_triggers) + axes
    else:
        routes = (hat or _xpad_dpad(device)) + _buttons(device) + _axes(device)
        return PadLayout("kernel conventions", _usable(routes, device))
    kept = _guessed(routes, device)
    unsure = frozenset(r.input.code for r in kept if r.is_guess and r.input.type == codes.EV_KEY)
    return PadLayout(origin, kept, buttons_left_over(routes, device), unsure)


def buttons_left_over(routes: Iterable[Route], device: Device) -> frozenset[int]:
    placed = {route.input.code for route in routes if route.input.type == codes.EV_KEY}
    return (device.keys & ANY_PADS_BUTTONS) - placed


def _usable(routes: list[Route], device: Device) -> tuple[Route, ...]:
    """Keep what the device has. A trigger that is both an axis and a button goes by the axis."""
    present = [route for route in routes if route.input.is_on(device)]
    analog = {r.control for r in present if r.control in TRIGGERS and r.input.type == codes.EV_ABS}
    return tuple(r for r in present if r.control not in analog or r.input.type == codes.EV_ABS)


def _guessed(routes: list[Route], device: Device) -> tuple[Route, ...]:
    """Keep what the device has, and have its sticks and triggers checked."""
    present = [r for r in routes if r.input.is_on(device) and not _is_sensor(r.input, device)]
    analog = {route.control for route in present if route.input.type == codes.EV_ABS}
    doubtful = analog & {*TRIGGERS, *STICK_AXES}
    return tuple(replace(route, is_guess=route.control in doubtful) for route in present)


def _is_sensor(source: Input, device: Device) -> bool:
    """A sensor's range is a band of raw readings, which lies further from 0 than it is wide."""
    span = device.axes[source.code] if source.type == codes.EV_ABS else None
    return span is not None and max(span.minimum, -span.maximum) > span.maximum - span.minimum


def _quirk_routes(quirk: Quirk, device: Device) -> list[Route]:
    in_order = zip(numbering_of(device).buttons, quirk.buttons, strict=False)
    return [
        *(button(code, control) for code, control in (*in_order, *quirk.keys.items()) if control),
        *(axis(code, control) for code, control in quirk.axes.items()),
    ]


def _count_of_buttons(device: Device) -> int:
    """How many a driver gave out by counting from BTN_SOUTH, or 0 if it named them."""
    buttons = device.keys.intersection(range(codes.BTN_SOUTH, codes.BTN_DIGI))
    is_a_run = codes.BTN_C in buttons and max(buttons) - codes.BTN_SOUTH == len(buttons) - 1
    return len(buttons) if is_a_run else 0


def _counted_buttons(device: Device, count: int, has_analog_triggers: bool) -> list[Route]:
    if count >= _ANDROID_BUTTONS:
        return _buttons(device)
    order: tuple[str, ...] = PLAYSTATION_ORDER if count >= _PLAYSTATION_BUTTONS else _PLAIN_ORDER
    if has_analog_triggers and _PLAYSTATION_BUTTONS <= count < _Z_STICK_BUTTONS:
        order = (*_PLAIN_ORDER[: count - len(_CLICKS)], *_CLICKS)  # an Xbox pad's
    media_keys = [button(code, _BUTTONS[code]) for code in (codes.KEY_BACK, codes.KEY_HOMEPAGE)]
    return [button(*pair) for pair in enumerate(order, codes.BTN_SOUTH)] + media_keys


def _counted_axes(device: Device, count: int) -> list[Route]:
    """The right stick is the first pair that does not rest at an end."""
    centred = {code for code, span in device.axes.items() if abs(span.rest or 0) < RESTS_AT_END}
    likeliest = _RIGHT_STICKS[:: -1 if count >= _Z_STICK_BUTTONS else 1]
    right = _first_pair(likeliest, centred) or _first_pair(likeliest, device.axes)
    return _sticks_and_triggers(right, device)


def hat_routes(device: Device) -> list[Route]:
    hats = numbering_of(device).hats
    # Valve's pads have their trackpads on the hats' codes.
    if not hats or (device.vendor == VALVE and codes.BTN_DPAD_UP in device.keys):
        return []
    is_triggers = hats[0] == codes.ABS_HAT2X and kind_of(device) is DeviceKind.GAMEPAD
    routes = [] if is_triggers else dpad_on_axes(hats[0])
    return [route for route in routes if route.input.is_on(device)]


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
    has_dpad_buttons = codes.BTN_DPAD_UP in device.keys and not _is_like_xpad(device)
    return has_dpad_buttons or bool(device.version & _RENAMED)


def _is_like_xpad(device: Device) -> bool:
    """It drives pads of every vendor, all on USB, and gives them all the same sticks or none."""
    x = device.axes.get(codes.ABS_X)
    return device.bus == codes.BUS_USB and (x is None or (x.minimum, x.maximum) == _XPAD_STICK)


def _axes(device: Device) -> list[Route]:
    is_android = device.keys.issuperset(range(codes.BTN_SOUTH, codes.BTN_START + 1))
    right = _first_pair(_RIGHT_STICKS[:: -1 if is_android else 1], device.axes)
    return _sticks_and_triggers(right, device)


def _sticks_and_triggers(right: tuple[int, ...], device: Device) -> list[Route]:
    triggers = _first_pair(tuple(pair for pair in _TRIGGER_AXES if pair != right), device.axes)
    pulled = [axis(*named) for named in zip(triggers, TRIGGERS, strict=False)]
    return _stick("left", _LEFT_STICK) + _stick("right", right) + pulled


def _stick(side: str, pair: tuple[int, ...]) -> list[Route]:
    return [axis(code, f"{side}_{name}") for code, name in zip(pair, "xy", strict=False)]


def _first_pair(pairs: tuple[tuple[int, int], ...], axes: Container[int]) -> tuple[int, ...]:
    return next((pair for pair in pairs if all(code in axes for code in pair)), ())
