r"""One motion of a sequence: how far it has got, and what each kind of step does to it.

Below, time runs to the right, `[===]` is a control that is down, `|--->|` is the window, and `*`
is where the step is done. Each step is timed from the `*` before it.

    IN TIME: a step comes        LATE: the window has shut     AGAIN: the latest match of a
    on the window's last tick    and the press is its own      step opens the window anew

    down  *[==]                  down  *[==]                   down  *[=]  *[=]
          |------>|                    |------>|                           |------>|
    west          *[=]           west            [=]           west             *[=]

    CHARGE: done from its time   SECOND CHARGE: the window     CHORD: the window runs to its
    until it is let go           runs to its start             first press, and from its last

    back  [=====****]            back  [===***]                down  *[==]
                   |----->|                  |----->|                |------>|
    forward           *[=]       down           [=====***]     west         [=====]
                                                               north          *[===]

    WOBBLE: a direction that     SAME TICK: a button counts    NEGATIVE EDGE: the press came
    repeats needs the centre     after its tick's directions   too soon, and the release is in time

    right *[=========]           forward    :   *[===          down      *[==]
    down      [==]               west       : [=*====          west  [========]*
    (no double tap)                         : one tick :
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct, field

from inputd.core.config.model import Choice, Direction, StepKind
from inputd.core.engine.gestures import Arrival, Completion, Mark, Press

CueKind = Literal["turn", "press", "release"]


class Cue(NamedTuple):
    """One input: the player starts to point some way, or a control goes down or up."""

    kind: CueKind
    arrival: Arrival
    press: Press | None = None


class Hands(NamedTuple):
    """How the controls stand at a cue. A way has two names: as on the pad, and as faced."""

    now: int
    down: Mapping[str, Press]  # the newest press of each control, oldest first
    pointing: tuple[Press, ...]  # those of them that give directions
    entered: tuple[Direction, ...]  # the way that this cue turned to, if it did
    from_centre: bool
    sides: Collection[Direction]  # the way pointed, and both sides of a diagonal
    aim: Collection[Direction]  # the way that counts for the buttons of this tick
    timing: "StepTiming"


class MotionProgress(Struct):
    """All that changes about a motion. No history is kept, since a later match is always better."""

    reached: dict[int, Mark] = field(default_factory=dict)  # by step
    chords: dict[tuple[int, str], Mark] = field(default_factory=dict)  # first presses, in time
    charges: dict[tuple[int, Choice], Mark] = field(default_factory=dict)  # starts, in time
    held: set[tuple[int, Choice]] = field(default_factory=set)  # in time or not

    def start_over(self, now: int, *, keep_chords_of: int | None = None) -> None:
        """A first step that is still held charges anew."""
        self.reached.clear()
        if chords := self.chords.items():
            self.chords = {key: mark for key, mark in chords if key[0] == keep_chords_of}
        if charges := self.charges.items():
            self.charges = {key: Mark(now, mark.presses) for key, mark in charges if key[0] == 0}

    def open_marks(self, window_ticks: int, chord_ticks: int) -> Iterator[tuple[Mark, int | None]]:
        """Each match that could go on, and the last moment at which it could, if it has one."""
        yield from ((mark, mark.at + window_ticks) for mark in self.reached.values())
        yield from ((mark, mark.at + chord_ticks) for mark in self.chords.values())
        yield from ((mark, None) for mark in self.charges.values())


class Place(NamedTuple):
    """One choice of one step of one motion."""

    motion: int
    step: int
    choice: Choice
    is_last: bool
    is_before_last: bool
    repeats: bool  # its direction is that of the step before
    window_ticks: int
    chord_ticks: int

    def mark(self, progress: MotionProgress, presses: Sequence[Press], hands: Hands) -> Mark | None:
        """This step as done now, if the one before allows that."""
        if self.step == 0:
            return Mark(hands.now, tuple(presses))
        if self.repeats and not hands.from_centre:
            return None
        before = hands.timing.before(self, progress, hands.now)
        return before and Mark(hands.now, tuple(presses), before)


class StepTiming:
    """What counts as in time. The rules are these, and whoever seeks near misses may bend them."""

    def before(self, place: Place, progress: MotionProgress, now: int) -> Mark | None:
        """The match of the step before, if this step may follow it now."""
        before = progress.reached.get(place.step - 1)
        return before if before and now - before.at <= place.window_ticks else None

    def charged(self, place: Place, start: Mark, now: int) -> Mark | None:
        """The step as done now, if it has been held for long enough since this start."""
        is_full = now - start.at >= place.choice.hold_ticks
        return Mark(now, start.presses, start.before) if is_full else None

    def completes(self, completion: Completion, cue: Cue) -> bool:
        """Whether this ending counts. If not, its motion goes on as if it had not come."""
        return True


EXACT = StepTiming()


def _point(place: Place, progress: MotionProgress, _: Press | None, hands: Hands) -> Mark | None:
    return place.mark(progress, hands.pointing, hands)


def _press(
    place: Place, progress: MotionProgress, press: Press | None, hands: Hands
) -> Mark | None:
    assert press is not None
    controls, direction = place.choice.controls, place.choice.direction
    is_aimed = direction is None or direction in hands.aim
    mark = place.mark(progress, (press,), hands)
    if len(controls) == 1:
        return mark if is_aimed else None
    if mark is not None:
        progress.chords[place.step, press.control] = mark
    members = tuple(each for control, each in hands.down.items() if control in controls)
    if not is_aimed or len(members) < len(controls) or members[-1] is not press:
        return None
    first = progress.chords.get((place.step, members[0].control))
    if first is None or first.presses != members[:1] or hands.now - first.at > place.chord_ticks:
        return None
    return Mark(hands.now, members, first.before)


def _release(
    place: Place, progress: MotionProgress, press: Press | None, hands: Hands
) -> Mark | None:
    assert press is not None
    mark = place.mark(progress, (press,), hands)
    return mark and Mark(mark.at, mark.presses, mark.before, released=True)


def _hold(place: Place, progress: MotionProgress, _: Press | None, hands: Hands) -> Mark | None:
    choice, key = place.choice, (place.step, place.choice)
    start = progress.charges.get(key)
    if start is not None and (charged := hands.timing.charged(place, start, hands.now)):
        progress.reached[place.step] = charged
    is_pointed = choice.direction is None or choice.direction in hands.sides
    if not is_pointed or not hands.down.keys() >= choice.controls:
        progress.held.discard(key)
        progress.charges.pop(key, None)
        return None
    starts = start is None and (key not in progress.held or choice.direction in hands.entered)
    progress.held.add(key)
    if not starts:
        return None
    presses = [each for control, each in hands.down.items() if control in choice.controls]
    if mark := place.mark(progress, presses or hands.pointing, hands):
        progress.charges[key] = mark
    # A charge of nothing is the last direction of a motion, for a button of the same tick.
    is_instant = place.is_before_last and not (choice.hold_ticks or choice.controls)
    return mark if is_instant and hands.entered else None


class StepRule(NamedTuple):
    answers_to: CueKind | None  # None is every report, before its cues
    advance: Callable[[Place, MotionProgress, Press | None, Hands], Mark | None]


STEP_RULES: Mapping[StepKind, StepRule] = {
    "point": StepRule("turn", _point),  # "down"
    "press": StepRule("press", _press),  # "west", "west+north", "forward+west"
    "release": StepRule("release", _release),  # "release west"
    "hold": StepRule(None, _hold),  # "back 700ms"
}
