"""A layout says which of a device's inputs drives which control."""

from msgspec import Struct

from inputd.core.pads.codes import EV_ABS, EV_KEY
from inputd.core.pads.device import Device

UNMAPPED = "none"  # the origin of a layout that gives no button a position
GUESSED = "a guess, as its driver only counts the buttons"


class Input(Struct, frozen=True):
    """A kernel button or axis, or one half of an axis."""

    type: int
    code: int
    half: int = 0  # -1 or 1 for the travel from the centre to that end
    inverted: bool = False

    def is_on(self, device: Device) -> bool:
        return self.code in (device.keys if self.type == EV_KEY else device.axes)


class Route(Struct, frozen=True):
    input: Input
    control: str
    half: int = 0  # -1 or 1 if it drives only that half of a stick's axis
    is_guess: bool = False  # it counts only as far as `Guesses` believes it
    unless_pulled: bool = False  # a press counts only if both triggers are at rest


class PadLayout(Struct, frozen=True):
    origin: str  # where it came from, in words for the user
    routes: tuple[Route, ...]
    spare_buttons: frozenset[int] = frozenset()  # with no place, but sent though not bound
    # Spare too, unless they go down with a trigger pulled: a trigger often has a button as well.
    unsure_buttons: frozenset[int] = frozenset()


def button(code: int, control: str) -> Route:
    return Route(Input(EV_KEY, code), control)


def axis(code: int, control: str) -> Route:
    return Route(Input(EV_ABS, code), control)


def dpad_on_axes(x_code: int) -> list[Route]:
    """A d-pad on an axis and the one after it, as on a hat."""
    return [
        Route(Input(EV_ABS, x_code, -1), "dpad_left"),
        Route(Input(EV_ABS, x_code, 1), "dpad_right"),
        Route(Input(EV_ABS, x_code + 1, -1), "dpad_up"),
        Route(Input(EV_ABS, x_code + 1, 1), "dpad_down"),
    ]
