"""What the hands did, before it means anything to an action."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from inputd.core.config.model import ActionSpec, Motion
from inputd.core.events import Reading


class Press:
    """One control of one pad, from going down to going up."""

    __slots__ = (
        *("at", "completions", "control", "gestures", "has_completed", "pad", "part_of", "peak"),
        *("stale", "time_ns"),
    )

    def __init__(self, reading: Reading, control: str, at: int) -> None:
        self.pad = reading.pad
        self.control = control
        self.time_ns = reading.time_ns
        self.stale = reading.stale
        self.at = at
        self.peak = reading.values[control]
        self.completions: Sequence[Completion] = ()  # the sequences that end with it
        self.has_completed = False  # one of those has won, so that its release is no step
        self.part_of: tuple[str, ...] = ()  # the actions whose sequence has won with it as a step
        self.gestures: list[Gesture] = []  # those that it is holding down


class Arrival:
    """A reading, with the presses that it starts."""

    __slots__ = ("pressed", "reading")

    def __init__(self, reading: Reading, at: int) -> None:
        self.reading = reading
        self.pressed: list[Press] = []
        for control in reading.pressed:
            self.pressed.append(Press(reading, control, at))

    def move(self, down: dict[tuple[str, str], Press]) -> list[Press]:
        """Bring the presses that are down, by pad and control, up to date. Gives those lifted."""
        pad, lifted = self.reading.pad, []
        for control in self.reading.released:
            if press := down.pop((pad, control), None):
                lifted.append(press)
        for press in self.pressed:
            down[pad, press.control] = press
        return lifted


class Mark(Struct, frozen=True):
    """A step of a sequence, as it was done."""

    at: int
    presses: tuple[Press, ...]
    before: "Mark | None" = None
    released: bool = False  # by letting go of its press

    def trail(self) -> Iterator["Mark"]:
        """This step, and those that led to it, backwards."""
        mark: Mark | None = self
        while mark is not None:
            yield mark
            mark = mark.before


class Completion(NamedTuple):
    action: ActionSpec
    steps: Motion
    mark: Mark  # of the last step


class Gesture:
    """A binding that is down: a press, a chord or the end of a sequence.

    It goes up as soon as one of its presses does.
    """

    __slots__ = ("actions", "binding", "completions", "presses", "stale", "time_ns")

    def __init__(
        self,
        actions: Sequence[str],
        presses: Sequence[Press],
        cause: Press | Reading,
        completions: Sequence[Completion] = (),
    ) -> None:
        self.completions = completions  # none for a `bind`, which is the controls of its presses
        self.actions = actions
        self.presses = presses
        self.binding = (  # as a config writes it. Of a sequence, the controls of its last step
            presses[0].control
            if len(presses) == 1
            else "+".join(sorted({p.control for p in presses}))
        )
        self.time_ns = cause.time_ns
        self.stale = cause.stale

    def peak(self) -> float:
        presses = self.presses
        return presses[0].peak if len(presses) == 1 else min([press.peak for press in presses])

    def uses(self, pad: str) -> bool:
        return any(press.pad == pad for press in self.presses)
