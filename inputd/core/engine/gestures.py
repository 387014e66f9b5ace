"""What the hands did, before it means anything to an action."""

from collections.abc import Sequence

from inputd.core.events import Reading


class Press:
    """One control of one pad, from going down to going up."""

    __slots__ = ("at", "completes", "control", "gestures", "pad", "peak", "stale", "time_ns")

    def __init__(self, reading: Reading, control: str, at: int) -> None:
        self.pad = reading.pad
        self.control = control
        self.time_ns = reading.time_ns
        self.stale = reading.stale
        self.at = at
        self.peak = reading.values[control]
        self.completes: Sequence[str] = ()  # the actions whose sequence ends with it
        self.gestures: list[Gesture] = []  # those that it is holding down


class Gesture:
    """A binding that is down: a press, a chord or the end of a sequence.

    It goes up as soon as one of its presses does.
    """

    __slots__ = ("actions", "presses", "stale", "time_ns")

    def __init__(
        self, actions: Sequence[str], presses: Sequence[Press], cause: Press | Reading
    ) -> None:
        self.actions = actions
        self.presses = presses
        self.time_ns = cause.time_ns
        self.stale = cause.stale

    def peak(self) -> float:
        return min([press.peak for press in self.presses])

    def uses(self, pad: str) -> bool:
        return any(press.pad == pad for press in self.presses)
