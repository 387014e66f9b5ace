"""The values of a player's axes."""

import math
from collections.abc import Iterable, Mapping

from inputd.core.config.model import AxisSpec, Opposites
from inputd.core.engine.output import Output, rounded
from inputd.core.events import Reading, Unplug
from inputd_protocol.lines import AxisValue

# The controls of one pad that are pushed, in the order in which they left 0.
Strengths = Mapping[str, float]


def strongest(axis: AxisSpec, pads: Iterable[Strengths]) -> list[float]:
    """The longest vector that any binding gives on any pad, cut to a length of 1."""
    best, best_length = [0.0] * axis.dimensions, 0.0
    for strengths in pads:
        for binding in axis.bind:
            vector = [_between(*ends, strengths, axis.opposites) for ends in binding]
            if (length := math.hypot(*vector)) > best_length:
                best, best_length = vector, length
    return [part / best_length for part in best] if best_length > 1 else best


def _between(negative: str | None, positive: str, strengths: Strengths, rule: Opposites) -> float:
    if negative is None or negative not in strengths:
        return strengths.get(positive, 0.0)
    if rule == "last" and positive in strengths:
        order = list(strengths)
        is_positive = order.index(positive) > order.index(negative)
        return strengths[positive] if is_positive else -strengths[negative]
    return strengths.get(positive, 0.0) - strengths[negative]


def _value(axis: AxisSpec, pads: Iterable[Strengths]) -> AxisValue:
    x, *rest = strongest(axis, pads)
    return (rounded(x), rounded(rest[0])) if rest else rounded(x)


class Axes:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._pads: dict[str, dict[str, float]] = {}
        self._muted = False
        self._values: dict[str, AxisValue] = {}
        self._reported: dict[str, AxisValue] = {}
        self._moved: dict[str, int | None] = {}  # by input of this time, or by a command
        self.configure((), context=None)

    def configure(self, specs: Iterable[AxisSpec], context: str | None) -> None:
        self._specs = {axis.name: axis for axis in specs}
        self._context = context
        self._by_control: dict[str, list[str]] = {}
        for name, axis in self._specs.items():
            for control in axis.controls:
                self._by_control.setdefault(control, []).append(name)
        self._values = {name: _value(axis, ()) for name, axis in self._specs.items()}
        self._reported = {name: self._reported.get(name, at) for name, at in self._values.items()}
        self._moved = {name: self._moved.get(name) for name in self._specs}

    def mute(self, muted: bool) -> None:
        """While muted, every axis reads 0."""
        self._muted = muted
        self._moved = {name: self._moved.get(name) for name in self._specs}

    def apply(self, inputs: Iterable[Reading | Unplug]) -> None:
        for event in inputs:
            if isinstance(event, Unplug):
                changed: Strengths = self._pads.pop(event.pad, {})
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
        return reading.values

    def _read(self, name: str) -> AxisValue:
        axis = self._specs[name]
        live = not self._muted and (not axis.contexts or self._context in axis.contexts)
        return _value(axis, self._pads.values() if live else ())
