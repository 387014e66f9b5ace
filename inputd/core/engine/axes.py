"""The values of a player's axes."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

from inputd.core.config.model import AxisSpec, Direction, Opposites
from inputd.core.controls import BUTTONS, KEYS
from inputd.core.engine.output import Output, rounded
from inputd.core.events import Reading, Unplug
from inputd_protocol.lines import AxisValue

# The controls of one pad that are pushed, in the order in which they left 0.
Strengths = Mapping[str, float]

_NAMED_BUTTONS = frozenset((*BUTTONS, *KEYS))

# Given the signs of opposite controls in the order in which they were pushed, the sign that wins.
_WINNER: Mapping[Opposites, Callable[[Sequence[int]], int]] = {
    "neutral": lambda _: 0,
    "last": lambda signs: signs[-1],
    "first": lambda signs: signs[0],
    "up": lambda _: -1,
}


def _is_button(control: str) -> bool:
    return control in _NAMED_BUTTONS or control.startswith("button_")


class AxisReader:
    def __init__(self, axis: AxisSpec) -> None:
        self.spec = axis
        self.sides: dict[str, Direction] = {}  # the way that each control pushes
        self._buttons: list[dict[str, int]] = [{} for _ in range(axis.dimensions)]  # their signs
        for binding in axis.bind:
            for dimension, ends in enumerate(binding):
                for sign, control in zip((-1, 1), ends, strict=True):
                    if control is None:
                        continue
                    self.sides[control] = Direction(0, sign) if dimension else Direction(sign, 0)
                    if _is_button(control):
                        self._buttons[dimension][control] = sign

    def vector(self, pads: Iterable[Strengths], down: Sequence[str]) -> list[float]:
        """The longest that any binding gives on any pad, cut to a length of 1.

        `down` has the keys and buttons of all the pads, in the order in which they were pressed.
        """
        settled = self._settle(down) if len(down) > 1 else None
        best, best_length = [0.0] * self.spec.dimensions, 0.0
        rules = self.spec.opposites
        for strengths in pads:
            for binding in self.spec.bind:
                vector = [_between(*ends, strengths, rules[at]) for at, ends in enumerate(binding)]
                for dimension, sign in settled or ():
                    buttons = self._buttons[dimension]
                    if any(end in buttons and end in strengths for end in binding[dimension]):
                        vector[dimension] = sign
                if (length := math.hypot(*vector)) > best_length:
                    best, best_length = vector, length
        return [part / best_length for part in best] if best_length > 1 else best

    def value(self, pads: Iterable[Strengths] = (), down: Sequence[str] = ()) -> AxisValue:
        x, *rest = self.vector(pads, down)
        return (rounded(x), rounded(rest[0])) if rest else rounded(x)

    def _settle(self, down: Sequence[str]) -> list[tuple[int, float]]:
        """Each dimension in which buttons pull both ways, and where that leaves it."""
        settled = []
        for dimension, buttons in enumerate(self._buttons):
            signs = [buttons[control] for control in down if control in buttons]
            if -1 in signs and 1 in signs:
                settled.append((dimension, float(_WINNER[self.spec.opposites[dimension]](signs))))
        return settled


def _between(negative: str | None, positive: str, strengths: Strengths, rule: Opposites) -> float:
    if negative is None or negative not in strengths:
        return strengths.get(positive, 0.0)
    if positive in strengths:
        signs = [
            1 if each == positive else -1 for each in strengths if each in (negative, positive)
        ]
        if sign := _WINNER[rule](signs):
            return sign * strengths[positive if sign > 0 else negative]
    return strengths.get(positive, 0.0) - strengths[negative]


class Axes:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._pads: dict[str, dict[str, float]] = {}
        self._buttons: dict[tuple[str, str], None] = {}  # fully down, by pad and control, in order
        self._muted = False
        self._values: dict[str, AxisValue] = {}
        self._reported: dict[str, AxisValue] = {}
        self._moved: dict[str, int | None] = {}  # by input of this time, or by a command
        self.configure((), context=None)

    def configure(self, specs: Iterable[AxisSpec], context: str | None) -> None:
        self._readers = {axis.name: AxisReader(axis) for axis in specs}
        self._context = context
        self._by_control: dict[str, list[str]] = {}
        for name, reader in self._readers.items():
            for control in reader.sides:
                self._by_control.setdefault(control, []).append(name)
        self._values = {name: reader.value() for name, reader in self._readers.items()}
        self._reported = {name: self._reported.get(name, at) for name, at in self._values.items()}
        self._moved = {name: self._moved.get(name) for name in self._readers}

    def mute(self, muted: bool) -> None:
        """While muted, every axis reads 0."""
        self._muted = muted
        self._moved = {name: self._moved.get(name) for name in self._readers}

    def apply(self, inputs: Iterable[Reading | Unplug]) -> None:
        for event in inputs:
            if isinstance(event, Unplug):
                changed: Strengths = self._pads.pop(event.pad, {})
                self._buttons = {key: None for key in self._buttons if key[0] != event.pad}
            else:
                changed = self._store(event)
            for control in changed:
                for name in self._by_control.get(control, ()):
                    self._moved[name] = event.time_ns

    def values(self) -> Mapping[str, AxisValue]:
        """Every axis. Edges keep the mapping, so it is replaced and never changed."""
        if self._moved:
            self._values = self._values | {name: self._read(name) for name in self._moved}
        return self._values

    def report(self) -> None:
        """Give a line for each axis that has changed since the last report."""
        if not self._moved:
            return
        for name, value in self.values().items():
            if value != self._reported[name]:
                self._output.axis(name, value, self._moved[name])
        self._reported, self._moved = self._values, {}

    def _store(self, reading: Reading) -> Strengths:
        # Controls of no axis are kept too: a reload may bind them while they are held.
        strengths = self._pads.setdefault(reading.pad, {})
        for control, strength in reading.values.items():
            if strength > 0:
                strengths[control] = strength
            else:
                strengths.pop(control, None)
            if strength == 1 and _is_button(control):
                self._buttons[reading.pad, control] = None
            elif self._buttons:
                self._buttons.pop((reading.pad, control), None)
        return reading.values

    def _read(self, name: str) -> AxisValue:
        reader = self._readers[name]
        if self._muted or (reader.spec.contexts and self._context not in reader.spec.contexts):
            return reader.value()
        return reader.value(self._pads.values(), [control for _, control in self._buttons])
