"""The virtual pad's controls. They are an Xbox 360 pad's, which is what most games assume."""

from inputd.bridges.gamepads.pacing import GamepadState
from inputd.core.pads import codes
from inputd.core.pads.device import AxisRange, Device
from inputd.core.pads.quirks import BRIDGE_PAD
from inputd.io.sources.evdev.ioctls import BUS_VIRTUAL, FF_GAIN

_KEYS = {
    "south": codes.BTN_SOUTH,
    "east": codes.BTN_EAST,
    # These are also BTN_X and BTN_Y, as SDL reads them from any maker but Sony.
    "west": codes.BTN_NORTH,
    "north": codes.BTN_WEST,
    "left_shoulder": codes.BTN_TL,
    "right_shoulder": codes.BTN_TR,
    "back": codes.BTN_SELECT,
    "start": codes.BTN_START,
    "guide": codes.BTN_MODE,
    "left_stick_click": codes.BTN_THUMBL,
    "right_stick_click": codes.BTN_THUMBR,
}
# With no fuzz and no flat zone, or the kernel would filter what the daemon has filtered.
_STICK, _TRIGGER, _HAT = AxisRange(-32768, 32767, 0), AxisRange(0, 255, 0), AxisRange(-1, 1, 0)
_AXES = {
    **dict.fromkeys((codes.ABS_X, codes.ABS_Y, codes.ABS_RX, codes.ABS_RY), _STICK),
    **dict.fromkeys((codes.ABS_Z, codes.ABS_RZ), _TRIGGER),
    **dict.fromkeys((codes.ABS_HAT0X, codes.ABS_HAT0Y), _HAT),
}


def device_for(player: int) -> Device:
    return Device(
        f"inputd player {player}",
        BUS_VIRTUAL,
        *BRIDGE_PAD,
        version=1,
        port=f"inputd/player{player}",
        keys=frozenset(_KEYS.values()),
        axes=_AXES,
        effects=frozenset((codes.FF_RUMBLE, FF_GAIN)),
    )


def report_of(state: GamepadState) -> list[tuple[int, int, int]]:
    """The whole state as events. Axes come first, so that a press finds the stick in place."""
    down = state.buttons
    positions = (
        *(*state.left_stick, *state.right_stick, state.left_trigger, state.right_trigger),
        ("dpad_right" in down) - ("dpad_left" in down),
        ("dpad_down" in down) - ("dpad_up" in down),
    )
    axes = [
        (codes.EV_ABS, code, round(at * (span.maximum if at > 0 else -span.minimum)))
        for (code, span), at in zip(_AXES.items(), positions, strict=True)
    ]
    keys = [(codes.EV_KEY, code, int(button in down)) for button, code in _KEYS.items()]
    return [*axes, *keys, (codes.EV_SYN, codes.SYN_REPORT, 0)]
