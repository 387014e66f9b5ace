"""Finds the sequences that were nearly completed, with the engine's own recogniser.

A second one follows the same input, and lets one step of each motion come late:

    down     *[=======]
             |------>|------>|       the window, and the window again
    forward             *[===        late by 3
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from inputd.core.engine.clock import PlayerClock
from inputd.core.engine.gestures import Arrival, Completion, Mark, Press
from inputd.core.engine.motions import MotionEntry, Motions
from inputd.core.engine.sequences import Found, Sequences
from inputd.core.engine.steps import Cue, Hands, MotionProgress, Place

_STRETCH = 2


class LateStep(NamedTuple):
    step: int
    late_ticks: int
    tick: int  # on which the step came


class _BeforeLate(Mark, frozen=True, kw_only=True):
    """The mark before a late step. Each kind of step keeps that one as it is."""

    lateness: LateStep


def _lateness(mark: Mark) -> LateStep | None:
    return next((each.lateness for each in mark.trail() if isinstance(each, _BeforeLate)), None)


class _LenientPlace(Place):
    clock: PlayerClock

    def mark(self, progress: MotionProgress, presses: Sequence[Press], hands: Hands) -> Mark | None:
        mark = super().mark(progress, presses, hands)
        if mark is None or (before := mark.before) is None:
            return mark
        late_ticks = mark.at - before.at - self.window_ticks // _STRETCH
        if late_ticks <= 0:
            return mark
        if _lateness(before):
            return None
        lateness = LateStep(self.step, late_ticks, self.clock.tick)
        noted = _BeforeLate(
            before.at, before.presses, before.before, before.released, lateness=lateness
        )
        return Mark(mark.at, mark.presses, noted)


class _LenientMotions(Motions):
    def __init__(self, exact: Motions, clock: PlayerClock) -> None:
        self._clock = clock
        actions = {entry.action.name: entry.action for entry in exact.entries}
        super().__init__(actions.values(), exact.axis.spec, exact.chord_ticks, _STRETCH)

    def _places(self, number: int, entry: MotionEntry) -> Iterator[Place]:
        for place in super()._places(number, entry):
            lenient = _LenientPlace(*place)
            lenient.clock = self._clock
            yield lenient


class Nearly(Sequences):
    def __init__(self, exact: Motions, faces_right: Callable[[], bool], clock: PlayerClock) -> None:
        super().__init__(_LenientMotions(exact, clock), faces_right)
        self._completed: Found = {}
        self._late: list[tuple[Completion, LateStep]] = []

    def beside(
        self, arrivals: Sequence[Arrival], now: int, completed: Found
    ) -> Iterable[tuple[Completion, LateStep]]:
        """Follow one tick, given what the engine found in it."""
        self._completed, self._late = completed, []
        self.follow(arrivals, now)
        return self._late

    def _commit(self, advances: list[tuple[Place, Mark]], cue: Cue, now: int, found: Found) -> None:
        """A late ending is noted and not committed, since the engine's motion goes on."""
        completed = {each.action.name for each in self._completed.get(cue, ())}
        kept = []
        for place, mark in advances:
            action, steps, _ = self._motions.entries[place.motion]
            if not place.is_last or action.name in completed:
                kept.append((place, mark))
            elif lateness := _lateness(mark):
                self._late.append((Completion(action, steps, mark), lateness))
        super()._commit(kept, cue, now, found)
