"""SDL's numbers for a device's inputs, which mapping lines and raw controls both go by."""

from msgspec import Struct

from inputd.core.pads.codes import ABS_HAT0X, ABS_HAT3X, BTN_JOYSTICK
from inputd.core.pads.device import AxisRange, Device


class Numbering(Struct, frozen=True):
    """Kernel codes, each at the index of its number."""

    buttons: tuple[int, ...]
    axes: tuple[int, ...]
    hats: tuple[int, ...]  # the code of the X axis; that of the Y axis is one more


def numbering_of(device: Device) -> Numbering:
    hats = tuple(x for x in range(ABS_HAT0X, ABS_HAT3X + 1, 2) if _is_hat(device, x))
    return Numbering(
        buttons=tuple(sorted(device.keys, key=lambda code: (code < BTN_JOYSTICK, code))),
        axes=tuple(code for code in sorted(device.axes) if code & ~1 not in hats),
        hats=hats,
    )


def _is_hat(device: Device, x_code: int) -> bool:
    """Drivers also put trackpads and triggers on the hats' codes. Those count as axes."""
    pair = [device.axes[code] for code in (x_code, x_code + 1) if code in device.axes]
    return bool(pair) and (all(map(_is_three_way, pair)) or not any(map(_is_analog, pair)))


def _is_three_way(axis: AxisRange) -> bool:
    return (axis.minimum, axis.maximum) == (-1, 1)


def _is_analog(axis: AxisRange) -> bool:
    return bool(axis.fuzz or axis.flat or axis.resolution)
