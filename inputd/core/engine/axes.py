"""The values of a player's axes."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from msgspec.structs import replace

from inputd.core.config.model import AxisSources, AxisSpec, Direction, Opposites
from inputd.core.controls import ControlKind, kind_of
from inputd.core.engine.output import Amount, Output, rounded
from inputd.core.events import EngineInput, Movement, Reading, Resume, Unplug
from inputd_protocol.legend import Tuning
from inputd_protocol.lines import AxisValue

# The controls of one pad that are pushed, in the order in which they left 0.
Strengths = Mapping[str, float]

_UNTUNED = Tuning()

# Given the signs of opposite controls in the order in which they were pushed, the sign that wins.
_WINNER: Mapping[Opposites, Callable[[Sequence[int]], int]] = {
    "neutral": lambda _: 0,
    "last": lambda signs: signs[-1],
    "first": lambda signs: signs[0],
    "up": lambda _: -1,
}


@lru_cache(maxsize=1024)
def _is_button(control: str) -> bool:
    return kind_of(control) is ControlKind.BUTTON


class AxisReader:
    def __init__(self, axis: AxisSpec) -> None:
        self.spec = axis
        self.at_rest: AxisValue = 0.0 if axis.dimensions == 1 else (0.0, 0.0)
        tuning = axis.tuning
        self.gains = [
            -tuning.scale if it else tuning.scale for it in (tuning.invert_x, tuning.invert_y)
        ]
        self.value_of_buttons = lru_cache(maxsize=256)(self._value_of_buttons)
        self._is_tuned = tuning != _UNTUNED
        self.sides: dict[str, Direction] = {}  # the way that each control pushes
        self._buttons: list[dict[str, int]] = [{} for _ in range(axis.dimensions)]  # their signs
        self._bindings = [(each, AxisSources((each,)).controls) for each in axis.bind]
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
            for binding, controls in self._bindings:
                if controls.isdisjoint(strengths):
                    continue
                vector = [_between(binding[0], strengths, rules[0])]
                if len(binding) > 1:
                    vector.append(_between(binding[1], strengths, rules[1]))
                for dimension, sign in settled or ():
                    buttons = self._buttons[dimension]
                    if any(end in buttons and end in strengths for end in binding[dimension]):
                        vector[dimension] = sign
                if (length := math.hypot(*vector)) > best_length:
                    best, best_length = vector, length
        return [part / best_length for part in best] if best_length > 1 else best

    def value(self, pads: Iterable[Strengths], down: Sequence[str]) -> AxisValue:
        vector = self.vector(pads, down)
        if self._is_tuned:
            vector = self.tuned(vector)
            length = max(1.0, _length(vector))
            vector = [part / length for part in vector]
        return (rounded(vector[0]), rounded(vector[1])) if len(vector) > 1 else rounded(vector[0])

    def _value_of_buttons(self, pushed: tuple[str, ...], down: tuple[str, ...]) -> AxisValue:
        return self.value([dict.fromkeys(pushed, 1.0)], down)

    def tuned(self, vector: Sequence[float]) -> list[float]:
        """Beyond its deadzone, which is rescaled, and then by its scale and inversion."""
        length, deadzone = _length(vector), self.spec.tuning.deadzone
        share = (length - deadzone) / (1 - deadzone) / length if length > deadzone else 0.0
        return [part * share * gain for part, gain in zip(vector, self.gains, strict=False)]

    def _settle(self, down: Sequence[str]) -> list[tuple[int, float]]:
        """Each dimension in which buttons pull both ways, and where that leaves it."""
        settled = []
        for dimension, buttons in enumerate(self._buttons):
            signs = [buttons[control] for control in down if control in buttons]
            if -1 in signs and 1 in signs:
                settled.append((dimension, float(_WINNER[self.spec.opposites[dimension]](signs))))
        return settled


def _length(vector: Sequence[float]) -> float:
    # Unlike hypot, sqrt rounds alike everywhere, and a total would show the difference.
    return math.sqrt(vector[0] * vector[0] + (vector[1] * vector[1] if len(vector) > 1 else 0.0))


def _between(ends: tuple[str | None, str | None], strengths: Strengths, rule: Opposites) -> float:
    negative, positive = ends
    pushed = 0.0 if positive is None else strengths.get(positive, 0.0)
    if negative is None or negative not in strengths:
        return pushed
    if pushed:
        signs = [
            1 if each == positive else -1 for each in strengths if each in (negative, positive)
        ]
        if sign := _WINNER[rule](signs):
            return pushed if sign > 0 else -strengths[negative]
    return pushed - strengths[negative]


class AxisIndex:
    """Some axes, laid out for looking up by input. Nothing here changes."""

    def __init__(self, specs: Iterable[AxisSpec]) -> None:
        self.readers = {axis.name: AxisReader(axis) for axis in specs}
        self.at_rest = {name: reader.at_rest for name, reader in self.readers.items()}
        self.motion = {name: each for name, each in self.readers.items() if each.spec.is_motion}
        self.by_control: dict[str, list[str]] = {}  # without the motion axes
        for name, reader in self.readers.items():
            for control in () if reader.spec.is_motion else reader.sides:
                self.by_control.setdefault(control, []).append(name)


class Axes:
    def __init__(self, output: Output, tick_hz: int) -> None:
        self.is_moving = False  # whether a level is moving a motion axis, which it does every tick
        self._output = output
        self._tick_hz = tick_hz
        self._pads: dict[str, dict[str, float]] = {}
        self._buttons: dict[tuple[str, str], None] = {}  # fully down, by pad and control, in order
        self._muted = False
        self._values: dict[str, AxisValue] = {}
        self._reported: dict[str, AxisValue] = {}
        self._moved: dict[str, int | None] = {}  # by input of this time, or by a command
        self._totals: dict[str, Amount] = {}  # of the motion axes
        self._index = AxisIndex(())
        self._context: str | None = None

    def configure(self, index: AxisIndex, context: str | None) -> None:
        self._index, self._context, self._values = index, context, index.at_rest
        self._reported = {name: self._reported.get(name, at) for name, at in self._values.items()}
        self._totals = {name: total for name, total in self._totals.items() if name in index.motion}
        self._read_all_again()

    def mute(self, muted: bool) -> None:
        """While muted, every axis reads 0."""
        self._muted = muted
        self._read_all_again()

    def apply(self, inputs: Iterable[EngineInput]) -> None:
        by_control = self._index.by_control
        for event in inputs:
            if isinstance(event, Reading):
                changed = self._store(event)
            elif isinstance(event, Unplug):
                changed = self._pads.pop(event.pad, {})
                self._buttons = {key: None for key in self._buttons if key[0] != event.pad}
            else:
                continue
            for control in changed:
                if control in by_control:
                    for name in by_control[control]:
                        self._moved[name] = event.time_ns

    def values(self) -> Mapping[str, AxisValue]:
        """Every axis. Edges keep the mapping, so it is replaced and never changed."""
        if self._moved:
            values = self._values = self._values.copy()
            for name in self._moved:
                values[name] = self._read(name)
        return self._values

    def report(self, movements: Sequence[Movement]) -> None:
        """Give a line for each axis that has changed since the last report. Call it once a tick."""
        self.is_moving = False
        if self._index.motion:
            for reader in self._index.motion.values():
                if not self._muted and reader.spec.is_in(self._context):
                    self._move(reader, movements)
        if not self._moved:
            return
        for name, value in self.values().items():
            if value != self._reported[name]:
                self._output.axis(name, value, self._moved[name])
        self._reported, self._moved = self._values, {}

    def is_quiet(self) -> bool:
        """Which of two pads' buttons went down first is not remembered."""
        return len({pad for pad, _ in self._buttons}) <= 1

    def remember(self, memory: Resume) -> Resume:
        totals = tuple((name, *total) for name, total in self._totals.items())
        pushed = tuple((pad, tuple(strengths)) for pad, strengths in self._pads.items())
        return replace(memory, totals=totals, pushed=pushed)

    def resume(self, memory: Resume) -> None:
        found, self._pads = self._pads, {}
        for pad, controls in memory.pushed:
            strengths = found.pop(pad, {})
            in_order = {each: strengths[each] for each in controls if each in strengths}
            self._pads[pad] = in_order | strengths
        self._pads |= {pad: strengths for pad, strengths in found.items() if strengths}
        pushed = ((pad, each) for pad, strengths in self._pads.items() for each in strengths)
        self._buttons = {key: None for key in pushed if key in self._buttons}
        self._read_all_again()
        self.report(())
        self._totals = {name: (x, y) for name, x, y in memory.totals if name in self._index.motion}

    def _store(self, reading: Reading) -> Strengths:
        # Controls of no axis are kept too: a reload may bind them while they are held.
        strengths = self._pads.setdefault(reading.pad, {})
        for control, strength in reading.values.items():
            if strength > 0.0:
                strengths[control] = strength
            elif control in strengths:
                del strengths[control]
            if strength == 1.0 and _is_button(control):
                self._buttons[reading.pad, control] = None
            elif self._buttons:
                self._buttons.pop((reading.pad, control), None)
        return reading.values

    def _move(self, reader: AxisReader, movements: Iterable[Movement]) -> None:
        axis, input_ns = reader.spec, None
        x, y = reader.tuned(reader.vector(self._pads.values(), self._down()))
        per_tick = (axis.stick_speed or 0.0) / self._tick_hz
        x, y = x * per_tick, y * per_tick
        self.is_moving |= bool(x or y)
        for each in movements:
            if each.control in axis.sources.motions:
                x, y = x + each.dx * reader.gains[0], y + each.dy * reader.gains[1]
                input_ns = each.time_ns
        if x or y:
            # The total is kept whole and rounded only to be told, so that no small motion is lost.
            from_x, from_y = self._totals.get(axis.name, (0.0, 0.0))
            self._totals[axis.name] = from_x + x, from_y + y
            total = rounded(from_x + x), rounded(from_y + y)
            delta = rounded(total[0] - rounded(from_x)), rounded(total[1] - rounded(from_y))
            if any(delta):
                self._output.moved(axis.name, delta, total, input_ns)

    def _read_all_again(self) -> None:
        self._moved = {name: self._moved.get(name) for name in self._index.readers}

    def _down(self) -> list[str]:
        return [control for _, control in self._buttons]

    def _read(self, name: str) -> AxisValue:
        reader = self._index.readers[name]
        if name in self._index.motion or self._muted or not reader.spec.is_in(self._context):
            return reader.at_rest
        down = self._down() if self._buttons else ()
        if len(self._pads) == 1:
            (strengths,) = self._pads.values()
            if len(strengths) == len(down):  # no stick is pushed
                return reader.value_of_buttons(tuple(strengths), tuple(down))
        return reader.value(self._pads.values(), down)
