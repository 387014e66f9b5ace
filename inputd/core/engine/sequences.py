"""Recognises motions, double taps and charge moves. steps.py draws the cases."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache

from inputd.core.config.model import Direction
from inputd.core.engine.gestures import Arrival, Completion, Mark, Press
from inputd.core.engine.motions import Motions
from inputd.core.engine.steps import (
    EXACT,
    STEP_RULES,
    Cue,
    Hands,
    MotionProgress,
    Place,
    StepTiming,
)

_CENTRE = Direction(0, 0)

Found = dict[Cue, list[Completion]]
_Advance = tuple[Place, Mark]


class Sequences:
    """It only watches, and changes no press: any number may follow the same input."""

    def __init__(
        self, motions: Motions, faces_right: Callable[[], bool], timing: StepTiming = EXACT
    ) -> None:
        self._timing = timing
        self._motions = motions
        self._faces_right = faces_right
        self.restart((), 0)

    @property
    def way(self) -> Direction:
        """Where the player points, as on the pad."""
        return self._way

    def restart(self, down: Iterable[Press], now: int) -> None:
        """Start every motion over. These presses go on charging, but their release is void."""
        self._down = {(press.pad, press.control): press for press in down}
        self._void = set(self._down.values())
        self._way = self._way_of(self._down.values())
        self._progress: defaultdict[int, MotionProgress] = defaultdict(MotionProgress)  # by motion
        if self._down:
            self.note_charges(now)

    def note_charges(self, now: int) -> None:
        """A held control can start or stop charging with no input, as when the player turns."""
        self._advances(self._motions.holds, None, self._hands(now, self._way, _CENTRE))

    def follow(self, arrivals: Sequence[Arrival], now: int) -> Found:
        """Go through the reports of one tick. Gives what each input of theirs completes."""
        found: Found = {}
        ways = self.ways_after(arrivals)
        aim = self._aim(arrivals, ways)
        buttons: list[Cue] = []
        for arrival, way in zip(arrivals, ways, strict=True):
            cues = self._move_buttons(arrival)
            if arrival.reading.stale:
                self.restart(list(self._down.values()), now)
                buttons.clear()
                continue
            before, self._way = self._way, way
            hands = self._hands(now, before, aim)
            if (ready := self._turn(arrival, hands, found)) and buttons:
                self._try_again(buttons, ready, hands, found)
            for cue in cues:
                if advances := self._advances(self._places(cue), cue.press, hands):
                    self._commit(advances, cue, now, found)
            buttons += cues
        return found

    def could_use(self, action: str, presses: Collection[Press]) -> float:
        """Up to which moment one of these presses could become part of that action's sequence."""
        latest = -math.inf
        for number in self._motions.of_action.get(action, ()):
            _, steps, window_ticks = self._motions.entries[number]
            marks = self._progress[number].open_marks(window_ticks, self._motions.chord_ticks)
            for mark, until in marks:
                if any(press in presses for each in mark.trail() for press in each.presses):
                    latest = max(latest, math.inf if until is None else until)
            awaited = {each for c in steps[0] if c.kind == "release" for each in c.controls}
            if any(p.control in awaited and self._will_be_released(p) for p in presses):
                return math.inf
        return latest

    def is_under_way(self, now: int) -> bool:
        """Whether a later input could continue a motion."""
        entries, chord_ticks = self._motions.entries, self._motions.chord_ticks
        return any(
            until is None or until > now
            for number, progress in self._progress.items()
            for _, until in progress.open_marks(entries[number].window_ticks, chord_ticks)
        )

    def _aim(self, arrivals: Sequence[Arrival], ways: Sequence[Direction]) -> Direction:
        """The way that counts for a tick's buttons. Letting go of it on that tick loses nothing."""
        if ways and ways[-1] != _CENTRE:
            return ways[-1]
        sides, aim = self._motions.axis.sides, self._way
        for arrival, way in zip(arrivals, ways, strict=True):
            if way != _CENTRE and any(press.control in sides for press in arrival.pressed):
                aim = way
        return aim

    def _turn(self, arrival: Arrival, hands: Hands, found: Found) -> set[int]:
        """Gives the motions that this report's direction has brought to their last step."""
        advances = self._advances(self._motions.holds, None, hands)
        if self._motions.strict and (strayed := self._start_strayed_over(arrival, hands)):
            advances = [each for each in advances if each[0].motion not in strayed]
        for name in hands.entered:
            advances += self._advances(self._motions.by_cue.get(("turn", name), ()), None, hands)
        if not advances:
            return set()
        self._commit(advances, Cue("turn", arrival), hands.now, found)
        return {place.motion for place, _ in advances if place.is_before_last}

    def _try_again(self, cues: Iterable[Cue], ready: set[int], hands: Hands, found: Found) -> None:
        """Let the buttons that came earlier on this tick end the motions that are ready now."""
        for cue in cues:
            assert cue.press is not None
            if cue.press.control in self._motions.axis.sides:
                continue
            done = {each.action.name for each in found.get(cue, ())}
            places = [
                place
                for place in self._places(cue)
                if place.is_last
                and place.motion in ready
                and self._motions.entries[place.motion].action.name not in done
                and not _has_used(self._progress[place.motion].reached.get(place.step - 1), cue)
            ]
            self._commit(self._advances(places, cue.press, hands), cue, hands.now, found)

    def _advances(
        self, places: Iterable[Place], press: Press | None, hands: Hands
    ) -> list[_Advance]:
        """All are judged before any is committed, so that one input is never two steps."""
        advances, progress = [], self._progress
        for place in places:
            advance = STEP_RULES[place.choice.kind].advance
            if mark := advance(place, progress[place.motion], press, hands):
                advances.append((place, mark))
        return advances

    def _commit(self, advances: list[_Advance], cue: Cue, now: int, found: Found) -> None:
        endings = []
        for place, mark in advances:
            if place.is_last:
                endings.append((place, mark))
            else:
                self._progress[place.motion].reached[place.step] = mark
        # In the order of visiting, whichever name of a way each answered to.
        for place, mark in sorted(endings, key=lambda each: each[0].motion) if endings else ():
            action, steps, _ = self._motions.entries[place.motion]
            completion = Completion(action, steps, mark)
            if not self._timing.completes(completion, cue):
                continue
            found.setdefault(cue, []).append(completion)
            for number in self._motions.of_action[action.name]:
                # This press may yet be the first of a chord that ends the same action.
                last = len(self._motions.entries[number].steps) - 1
                self._progress[number].start_over(now, keep_chords_of=last)

    def _start_strayed_over(self, arrival: Arrival, hands: Hands) -> frozenset[int]:
        sides = self._motions.axis.sides
        ways = [sides[press.control] for press in arrival.pressed if press.control in sides]
        if not (ways or hands.entered):
            return frozenset()
        pressed = tuple([_names(way, self._faces_right()) for way in ways])
        strayed = self._motions.strayed(hands.entered, pressed)
        for number in strayed:
            if number in self._progress:
                self._progress[number].start_over(hands.now)
        return strayed

    def _places(self, cue: Cue) -> Sequence[Place]:
        assert cue.press is not None
        return self._motions.by_cue.get((cue.kind, cue.press.control), ())

    # The state of the controls

    def _move_buttons(self, arrival: Arrival) -> list[Cue]:
        lifted = arrival.move(self._down)
        cues = [Cue("release", arrival, press) for press in lifted if self._may_step(press)]
        self._void.difference_update(lifted)
        return cues + [Cue("press", arrival, press) for press in arrival.pressed]

    def _will_be_released(self, press: Press) -> bool:
        return self._down.get((press.pad, press.control)) is press and self._may_step(press)

    def _may_step(self, press: Press) -> bool:
        """Whether its release is one that a sequence may use."""
        return not press.has_completed and press not in self._void

    def ways_after(self, arrivals: Iterable[Arrival]) -> list[Direction]:
        """Where the player will point after each of these, which it has yet to follow."""
        down, way, ways = dict(self._down), self._way, []
        for arrival in arrivals:
            arrival.move(down)
            reading = arrival.reading
            if not self._motions.axis.sides.keys().isdisjoint(reading.pressed + reading.released):
                way = self._way_of(down.values())
            ways.append(way)
        return ways

    def _way_of(self, down: Iterable[Press]) -> Direction:
        sides = self._motions.axis.sides
        return self._motions.way_of(tuple([p.control for p in down if p.control in sides]))

    def _hands(self, now: int, before: Direction, aim: Direction) -> Hands:
        down: dict[str, Press] = {}
        sides, pointing = self._motions.axis.sides, []
        for press in self._down.values():
            down.pop(press.control, None)
            down[press.control] = press
            if press.control in sides:
                pointing.append(press)
        ways = _ways(self._way, before, aim, self._faces_right())
        return Hands(now, down, tuple(pointing), *ways, self._timing)


_Names = tuple[Direction, ...]


@cache
def _ways(
    way: Direction, before: Direction, aim: Direction, faces_right: bool
) -> tuple[_Names, bool, _Names, _Names]:
    """Those fields of `Hands` that are about directions."""
    names = _names(way, faces_right)
    sides = *names, *_names(Direction(way.x, 0), faces_right), Direction(0, way.y)
    entered = () if way in (before, _CENTRE) else names
    return entered, before == _CENTRE, sides, _names(aim, faces_right)


@cache
def _names(way: Direction, faces_right: bool) -> _Names:
    return way, Direction(way.x if faces_right else -way.x, way.y, relative=True)


def _has_used(mark: Mark | None, cue: Cue) -> bool:
    is_release = cue.kind == "release"
    trail = mark.trail() if mark else ()
    return any(cue.press in each.presses and each.released == is_release for each in trail)
