"""The sequences of some actions, laid out for looking up by input. Nothing here changes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from inputd.core.config.model import ActionSpec, AxisSpec, Chord, Direction, Motion, MotionStep
from inputd.core.engine.axes import AxisReader
from inputd.core.engine.steps import STEP_RULES, CueKind, Place


class MotionEntry(NamedTuple):
    action: ActionSpec
    steps: Motion
    window_ticks: int


class Strictness(NamedTuple):
    motion: int
    ways: frozenset[Direction]  # those that are a step
    sides: frozenset[Direction]  # those that are part of one


class Motions:
    """Motions go by number."""

    def __init__(self, actions: Iterable[ActionSpec], axis: AxisSpec, chord_ticks: int) -> None:
        self.axis = AxisReader(axis)
        self.way_of = lru_cache(maxsize=256)(partial(_way_of, self.axis))
        self.chord_ticks = chord_ticks
        self.entries: list[MotionEntry] = []
        self.of_action: dict[str, list[int]] = {}
        self.by_cue: dict[tuple[CueKind, str | Direction], list[Place]] = {}
        self.holds: list[Place] = []  # in the order of their steps
        self.strict: list[Strictness] = []
        self.strayed = lru_cache(maxsize=256)(partial(_strayed, self.strict))
        self.last_chords: list[Chord] = []
        for action in actions:
            if (sequence := action.sequence) is not None:
                for steps in sequence.motions:
                    self._add(MotionEntry(action, steps, sequence.window_ticks))

    def _add(self, entry: MotionEntry) -> None:
        number = len(self.entries)
        self.entries.append(entry)
        self.of_action.setdefault(entry.action.name, []).append(number)
        for place in self._places(number, entry):
            choice = place.choice
            if (kind := STEP_RULES[choice.kind].answers_to) is None:
                self.holds.append(place)
                continue
            for name in choice.controls or filter(None, [choice.direction]):
                self.by_cue.setdefault((kind, name), []).append(place)
            if place.is_last and len(choice.controls) > 1:
                self.last_chords.append(choice.controls)
        if entry.action.sequence and entry.action.sequence.strict:
            self.strict.append(_strictness(number, entry.steps, self.axis.sides))

    def _places(self, number: int, entry: MotionEntry) -> Iterator[Place]:
        last, before = len(entry.steps) - 1, set[Direction]()
        for index, step in enumerate(entry.steps):
            ways = _bare_directions(step)
            for choice in step:
                repeats = not choice.controls and choice.direction in before and before <= ways
                ends = index == last, index == last - 1
                yield Place(
                    number, index, choice, *ends, repeats, entry.window_ticks, self.chord_ticks
                )
            before = ways


def _way_of(axis: AxisReader, controls: tuple[str, ...]) -> Direction:
    """Where these point, in the order in which they were pressed."""
    x, y = axis.vector([dict.fromkeys(controls, 1.0)], controls)
    return Direction(round(x), round(y))


def _strayed(
    strict: Iterable[Strictness],
    entered: Collection[Direction],
    pressed: Iterable[Iterable[Direction]],
) -> frozenset[int]:
    """The strict motions that have no step for the way entered, or for a side that was pressed."""
    return frozenset(
        each.motion
        for each in strict
        if (entered and each.ways.isdisjoint(entered)) or any(map(each.sides.isdisjoint, pressed))
    )


def _bare_directions(step: MotionStep) -> set[Direction]:
    return {choice.direction for choice in step if choice.direction and not choice.controls}


def _strictness(number: int, steps: Motion, sides_of: Mapping[str, Direction]) -> Strictness:
    choices = [choice for step in steps for choice in step]
    ways = {choice.direction for choice in choices if choice.direction}
    ways |= {sides_of[each] for choice in choices for each in choice.controls if each in sides_of}
    sides = {Direction(way.x, 0, way.relative) for way in ways} | {Direction(0, w.y) for w in ways}
    return Strictness(number, frozenset(ways), frozenset(sides))
