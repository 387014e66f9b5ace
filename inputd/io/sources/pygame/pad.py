"""Names the controls of one SDL pad: by position if SDL knows its layout, and by number."""

from collections.abc import Mapping

from inputd.core.controls import STICK_AXES, TRIGGERS
from inputd.io.sources.pygame.gyro import SdlGyro
from inputd.io.sources.pygame.sdl import Joystick

# In the order of SDL's numbers.
_AXES = (*STICK_AXES, *TRIGGERS)
_FACE_BY_POSITION = ("south", "east", "west", "north")
_FACE_BY_LABEL = ("east", "south", "north", "west")
_OTHER_BUTTONS = (
    *("back", "guide", "start", "left_stick_click", "right_stick_click"),
    *("left_shoulder", "right_shoulder", "dpad_up", "dpad_down", "dpad_left", "dpad_right"),
)
_HAT_BITS = {"dpad_up": 1, "dpad_right": 2, "dpad_down": 4, "dpad_left": 8}

_HALF_WAY = (16383, 16384)


class SdlPad:
    """Each method that takes an input gives the controls that it changed."""

    def __init__(self, joystick: Joystick, bound: frozenset[str]) -> None:
        self.joystick = joystick
        self.name = f"sdl:{joystick.listing.instance_id}"
        self._is_gamepad = joystick.listing.is_gamepad
        face = _FACE_BY_LABEL if joystick.goes_by_labels else _FACE_BY_POSITION
        self._buttons = (*face, *_OTHER_BUTTONS)
        self._unmoved_triggers = set(TRIGGERS)
        self._values: dict[str, float] = {}
        self._bound: frozenset[str] = frozenset()
        self.gyro: SdlGyro | None = None  # while that is bound
        self.rebind(bound)
        self._read_state()

    def values(self) -> dict[str, float]:
        return {name: value for name, value in self._values.items() if value and self._passes(name)}

    def rebind(self, bound: frozenset[str]) -> dict[str, float]:
        before = self.values()
        self._bound = frozenset(name.removesuffix("_negative") for name in bound)
        if "gyro" not in bound:
            self._close_gyro()
        elif self.gyro is None and self.joystick.has_gyro:
            self.gyro = SdlGyro(self.joystick)
        return {name: 0.0 for name in before if not self._passes(name)}

    def close(self) -> None:
        self._close_gyro()
        self.joystick.close()

    def button(self, number: int, down: bool) -> dict[str, float]:
        if number >= len(self._buttons):
            return {}
        return self._change({self._buttons[number]: float(down)})

    def axis(self, number: int, raw: int) -> dict[str, float]:
        name = _AXES[number]
        if name in self._unmoved_triggers:
            if raw in _HALF_WAY:  # an axis that has not reported yet reads 0, its middle
                return {}
            self._unmoved_triggers.remove(name)
        return self._change({name: _strength(raw)})

    def raw_button(self, number: int, down: bool) -> dict[str, float]:
        return self._change({f"button_{number}": float(down)})

    def raw_axis(self, number: int, raw: int) -> dict[str, float]:
        return self._change({f"axis_{number}": _strength(raw)})

    def raw_hat(self, number: int, bits: int) -> dict[str, float]:
        if number or self._is_gamepad:
            return {}
        return self._change({name: float(bool(bits & bit)) for name, bit in _HAT_BITS.items()})

    def _close_gyro(self) -> None:
        if self.gyro:
            self.gyro.close()
            self.gyro = None

    def _read_state(self) -> None:
        joystick = self.joystick
        for number, down in enumerate(joystick.raw_buttons()):
            self.raw_button(number, bool(down))
        for number, raw in enumerate(joystick.raw_axes()):
            self.raw_axis(number, raw)
        for number, bits in enumerate(joystick.raw_hats()):
            self.raw_hat(number, bits)
        if self._is_gamepad:
            for number in range(len(self._buttons)):
                self.button(number, bool(joystick.gamepad_button(number)))
            for number in range(len(_AXES)):
                self.axis(number, joystick.gamepad_axis(number))

    def _change(self, values: Mapping[str, float]) -> dict[str, float]:
        changed = {name: new for name, new in values.items() if new != self._values.get(name, 0)}
        self._values.update(changed)
        return {name: value for name, value in changed.items() if self._passes(name)}

    def _passes(self, name: str) -> bool:
        """A gamepad's numbered controls repeat its named ones, so only bound ones are sent."""
        return not self._is_gamepad or not name[-1].isdigit() or name in self._bound


def _strength(raw: int) -> float:
    return raw / (32767 if raw > 0 else 32768)
