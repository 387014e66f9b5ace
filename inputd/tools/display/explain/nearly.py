"""Finds the sequences that were nearly completed, with the engine's own recogniser.

Two more follow the same input. One lets a step of each motion come late, and one a charge be short:

    down     *[=======]
             |------>|------>|       the window, and the window again
    forward             *[===        late by 3

    back     [=======]..*            short by 3
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from inputd.core.config.sequences import format_step
from inputd.core.engine.clock import PlayerClock
from inputd.core.engine.gestures import Arrival, Completion, Mark, Press
from inputd.core.engine.motions import Motions
from inputd.core.engine.sequences import Found, Sequences
from inputd.core.engine.steps import Cue, MotionProgress, Place, StepTiming
from inputd.tools.display.explain.facts import WhyNot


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


class _ShortCharge(Mark, frozen=True, kw_only=True):
    step: int
    short_ticks: int
    tick: int  # up to which it was held


class _Lenient(StepTiming):
    """Only what the engine completed completes. Any other ending is only noted."""

    def __init__(self, clock: PlayerClock) -> None:
        self.completed: Found = {}
        self.endings: list[Completion] = []
        self._clock = clock

    def completes(self, completion: Completion, cue: Cue) -> bool:
        if any(each.action is completion.action for each in self.completed.get(cue, ())):
            return True
        self.endings.append(completion)
        return False


class _OneLateStep(_Lenient):
    def before(self, place: Place, progress: MotionProgress, now: int) -> Mark | None:
        newest, window_ticks = progress.reached.get(place.step - 1), place.window_ticks
        if newest is None:
            return None
        in_time = _in_time(newest)
        if in_time and now - in_time.at <= window_ticks:
            return in_time
        if now - newest.at <= window_ticks and (lateness := _lateness(newest)):
            before = newest
        elif in_time and now - in_time.at <= 2 * window_ticks:
            before = in_time
            lateness = LateStep(place.step, now - in_time.at - window_ticks, self._clock.tick)
        else:
            return None
        return _BeforeLate(
            *(before.at, before.presses, before.before, before.released),
            lateness=lateness,
            displaced=_in_time(progress.reached.get(place.step)),
        )


class _ShortCharges(_Lenient):
    def charged(self, place: Place, start: Mark, now: int) -> Mark | None:
        short_ticks = place.choice.hold_ticks - (now - start.at)
        if not 0 < short_ticks <= min(place.window_ticks, place.choice.hold_ticks // 2):
            return super().charged(place, start, now)
        return _ShortCharge(
            *(now, start.presses, start.before),
            step=place.step,
            short_ticks=short_ticks,
            tick=self._clock.tick,
        )


def _flaw(completion: Completion) -> WhyNot | None:
    name, steps = completion.action.name, completion.steps
    if late := _lateness(completion.mark):
        step = format_step(steps[late.step])
        return WhyNot(name, "late", late.tick, step=step, late_ticks=late.late_ticks)
    for mark in completion.mark.trail():
        if isinstance(mark, _ShortCharge):
            step = format_step(steps[mark.step])
            return WhyNot(name, "short", mark.tick, step=step, short_ticks=mark.short_ticks)
    return None


class Nearly:
    """Is shown all that the engine's recogniser is shown."""

    def __init__(
        self, motions: Motions, faces_right: Callable[[], bool], clock: PlayerClock
    ) -> None:
        self._clock = clock
        kinds = (_OneLateStep, _ShortCharges) if motions.holds else (_OneLateStep,)
        timings = (kind(clock) for kind in kinds)
        self._followers = {each: Sequences(motions, faces_right, each) for each in timings}
        self.pointer = next(iter(self._followers.values()))  # any knows where the player points

    def restart(self, down: Sequence[Press]) -> None:
        for follower in self._followers.values():
            follower.restart(down, self._clock.now)

    def note_charges(self) -> None:
        for follower in self._followers.values():
            follower.note_charges(self._clock.now)

    def follow(
        self, arrivals: Sequence[Arrival], completed: Found
    ) -> Iterator[tuple[Completion, WhyNot]]:
        """Go through one tick, given what the engine found in it."""
        for timing, follower in self._followers.items():
            timing.completed, timing.endings = completed, []
            follower.follow(arrivals, self._clock.now)
            yield from ((each, flaw) for each in timing.endings if (flaw := _flaw(each)))
