"""The relative events of a mouse: its motion, which is summed, and its wheel, which taps."""

from inputd.core.pads import codes
from inputd.core.pads.device import Device
from inputd_protocol.commands import MAX_MOTION

# Most mice have their thumb buttons on the first code of each pair.
BUTTON_CONTROLS = {
    codes.BTN_LEFT: "mouse_left",
    codes.BTN_RIGHT: "mouse_right",
    codes.BTN_MIDDLE: "mouse_middle",
    **dict.fromkeys((codes.BTN_SIDE, codes.BTN_BACK), "mouse_back"),
    **dict.fromkeys((codes.BTN_EXTRA, codes.BTN_FORWARD), "mouse_forward"),
}
MAX_NOTCHES = 32  # in one report

_FINE_STEPS_A_NOTCH = 120


class Mouse:
    def __init__(self, device: Device) -> None:
        # A high-resolution wheel tells of each notch both ways, so only one is listened to.
        has_notches = codes.REL_WHEEL in device.relative_axes
        self._wheel = codes.REL_WHEEL if has_notches else codes.REL_WHEEL_HI_RES
        self._steps_a_notch = 1 if has_notches else _FINE_STEPS_A_NOTCH
        self._steps = self._dx = self._dy = 0
        self.has_scrolled = False  # since `taps`

    def feed(self, code: int, value: int) -> None:
        if code == codes.REL_X:
            self._dx += value
        elif code == codes.REL_Y:
            self._dy += value
        elif code == self._wheel:
            # Part of a notch one way is no head start, and no handicap, the other way.
            self._steps = value if value * self._steps < 0 else self._steps + value
            self.has_scrolled = True

    def taps(self) -> list[dict[str, float]]:
        """A press and a release for each whole notch since the last call."""
        notches, rest = divmod(abs(self._steps), self._steps_a_notch)
        control = "wheel_up" if self._steps > 0 else "wheel_down"
        self._steps, self.has_scrolled = rest if self._steps > 0 else -rest, False
        return [{control: down} for _ in range(min(notches, MAX_NOTCHES)) for down in (1.0, 0.0)]

    def flush(self) -> tuple[float, float] | None:
        """The counts to the right and down since the last call."""
        dx, dy, self._dx, self._dy = self._dx, self._dy, 0, 0
        return (_limited(dx), _limited(dy)) if dx or dy else None


def _limited(counts: int) -> float:
    return float(max(-MAX_MOTION, min(MAX_MOTION, counts)))
