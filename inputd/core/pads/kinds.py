"""Tells pads from other devices by what they can do. A name says nothing, and ids are shared."""

from enum import StrEnum

from inputd.core.pads import codes
from inputd.core.pads.device import Device
from inputd.core.pads.quirks import quirk_for


class DeviceKind(StrEnum):
    GAMEPAD = "gamepad"  # its controls have positions
    JOYSTICK = "joystick"  # a wheel, flight stick, pedal or encoder: its controls have numbers
    KEYBOARD = "keyboard"
    MOUSE = "mouse"  # only under a rule that names it
    OTHER = "other"


TYPING_KEYS = frozenset(range(1, 112))  # Escape to Delete; media and power keys come after
_FIRST_ROWS = frozenset(range(1, 32))  # Escape to S, udev's mark of a whole keyboard
_PAD_BUTTONS = frozenset(range(codes.BTN_JOYSTICK, codes.BTN_DIGI))
_MORE_BUTTONS = frozenset(range(codes.BTN_TRIGGER_HAPPY1, codes.BTN_TRIGGER_HAPPY40 + 1))
_NUMBERED_BUTTONS = frozenset(range(codes.BTN_MISC, codes.BTN_LEFT))
ANY_PADS_BUTTONS = _PAD_BUTTONS | _MORE_BUTTONS
_TOUCH_AND_PEN = frozenset(range(codes.BTN_DIGI, codes.BTN_DIGI + 16))
_FACE = frozenset((codes.BTN_SOUTH, codes.BTN_EAST))
_SPACE = frozenset((codes.ABS_X, codes.ABS_Y, codes.ABS_Z))
_TURNS = frozenset((codes.ABS_RX, codes.ABS_RY, codes.ABS_RZ))
_DRIVING_AXES = frozenset(range(codes.ABS_THROTTLE, codes.ABS_BRAKE + 1))
_POINTER_OR_SENSOR = frozenset(
    (
        codes.INPUT_PROP_POINTER,
        codes.INPUT_PROP_DIRECT,
        codes.INPUT_PROP_BUTTONPAD,
        codes.INPUT_PROP_POINTING_STICK,
        codes.INPUT_PROP_ACCELEROMETER,
    )
)


def kind_of(device: Device) -> DeviceKind:
    if not _is_pad(device):
        return DeviceKind.KEYBOARD if device.keys & TYPING_KEYS else DeviceKind.OTHER
    if device.keys >= _FACE or codes.BTN_DPAD_UP in device.keys or quirk_for(device):
        return DeviceKind.GAMEPAD
    return DeviceKind.JOYSTICK


def is_mouse(device: Device) -> bool:
    """It may be a keyboard too, as many receivers are. A pad that claims a pointer is a pad."""
    points = device.relative_axes >= {codes.REL_X, codes.REL_Y} and codes.BTN_LEFT in device.keys
    return points and not _is_pad(device)


def has_gyro(device: Device) -> bool:
    """Whether it is a motion sensor that feels turning, and not only acceleration."""
    return codes.INPUT_PROP_ACCELEROMETER in device.properties and device.axes.keys() >= _TURNS


def could_be_pad(device: Device) -> bool:
    """Whether it has axes or buttons, and nothing in it says that it points or senses."""
    if device.properties & _POINTER_OR_SENSOR or _is_touched(device):
        return False
    if device.relative_axes or codes.BTN_LEFT in device.keys:
        return False
    return bool(
        device.keys & (ANY_PADS_BUTTONS | _NUMBERED_BUTTONS) if device.keys else device.axes
    )


def _is_pad(device: Device) -> bool:
    if device.properties & _POINTER_OR_SENSOR or _is_touched(device):
        return False
    if not device.keys:
        return _is_pedal(device)
    if device.keys >= _FIRST_ROWS or codes.BTN_LEFT in device.keys:
        return _is_pad_with_extras(device)
    # Keyboards put their macro keys among the later buttons.
    buttons = _PAD_BUTTONS if device.keys & TYPING_KEYS else ANY_PADS_BUTTONS
    if device.keys >= _FACE or len(device.keys & buttons) >= 4:
        return True
    has_first_button = codes.BTN_JOYSTICK in device.keys or codes.BTN_SOUTH in device.keys
    return has_first_button and not _DRIVING_AXES.union(_SPACE).isdisjoint(device.axes)


def _is_touched(device: Device) -> bool:
    # Old kernels let a long row of pad buttons run on into the codes of pens and fingers.
    return bool(device.keys & _TOUCH_AND_PEN) and codes.BTN_DIGI - 1 not in device.keys


def _is_pad_with_extras(device: Device) -> bool:
    """Some Bluetooth pads also claim a keyboard or mouse. So do receivers, with dozens of axes."""
    has_stick = codes.ABS_X in device.axes and codes.ABS_Y in device.axes
    return device.keys >= _FACE and has_stick and max(device.axes) < codes.ABS_MT_SLOT


def _is_pedal(device: Device) -> bool:
    """Axes with no button are pedals or a handbrake, unless they could be a motion sensor.

    Sensors that do not declare themselves have X, Y and Z, or are built in, or are a Wii Remote's.
    """
    axes = frozenset(device.axes)
    if not axes or device.relative_axes or max(axes) > codes.ABS_HAT0Y:
        return False
    if axes & _DRIVING_AXES:
        return True
    return device.bus == codes.BUS_USB and not axes >= _SPACE and min(axes) <= codes.ABS_RZ
