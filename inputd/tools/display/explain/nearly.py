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
    """The mark before a step that was late, or that follows a late one.

    The facts go here, since each kind of step keeps the mark before it as it is.
    """

    lateness: LateStep
    displaced: Mark | None  # the newest match of that step with nothing late in it


def _lateness(mark: Mark) -> LateStep | None:
    return mark.before.lateness if isinstance(mark.before, _BeforeLate) else None


def _in_time(mark: Mark | None) -> Mark | None:
    """A later match is not always better here: only one with nothing late may go on late."""
    return mark.before.displaced if mark and isinstance(mark.before, _BeforeLate) else mark


class _LenientPlace(Place):
    clock: PlayerClock

    def mark(self, progress: MotionProgress, presses: Sequence[Press], hands: Hands) -> Mark | None:
        mark = super().mark(progress, presses, hands)
        if mark is None or (newest := mark.before) is None:
            return mark
        window_ticks, in_time = self.window_ticks // _STRETCH, _in_time(newest)
        if in_time and mark.at - in_time.at <= window_ticks:
            return Mark(mark.at, mark.presses, in_time)
        if mark.at - newest.at <= window_ticks and (lateness := _lateness(newest)):
            before = newest
        elif in_time and mark.at - in_time.at <= self.window_ticks:
            before = in_time
            lateness = LateStep(self.step, mark.at - in_time.at - window_ticks, self.clock.tick)
        else:
            return None
        noted = _BeforeLate(
            *(before.at, before.presses, before.before, before.released),
            lateness=lateness,
            displaced=_in_time(progress.reached.get(self.step)),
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
