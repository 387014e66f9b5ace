"""The state of a player's hands: presses, gestures, chords and sequences."""

from typing import Annotated, Any

from msgspec import Meta

from inputd.core.config.model import Choice, Motion
from inputd.core.config.sequences import MAX_STEPS
from inputd.core.engine.bindings import Bindings
from inputd.core.engine.chords import Chords
from inputd.core.engine.gestures import Completion, Gesture, Mark, Press
from inputd.core.engine.sequences import Sequences
from inputd.core.engine.steps import MotionProgress
from inputd.core.state.forms import (
    Form,
    InPlace,
    Layout,
    Level,
    Pool,
    Scope,
    expect_fields,
    generic,
    keyed,
    many,
    require,
    unordered,
)
from inputd.core.state.values import Control, Nanoseconds, Tick

PRESS, GESTURE = Pool(Press), Pool(Gesture)

expect_fields(Mark, "at presses before released")
expect_fields(Completion, "action steps mark")
expect_fields(MotionProgress, "reached chords charges held")

_Index = Annotated[int, Meta(ge=0)]
_PRESSES = many(PRESS, tuple, at_least=1)
_DOWN = keyed(tuple[str, Control], PRESS)


def _pack_trail(last: Mark, scope: Scope) -> Any:
    return [(it.at, _PRESSES.pack(it.presses, scope), it.released) for it in last.trail()]


def _unpack_trail(record: Any, scope: Scope) -> Mark | None:
    mark, press_at = None, scope.pooled[PRESS].__getitem__
    for at, presses, released in reversed(record):
        mark = Mark(at, tuple(map(press_at, presses)), mark, released)
    return mark


_STEPS = generic(list, generic(tuple, Tick, _PRESSES, bool))
_MARK = Form(
    Annotated[_STEPS, Meta(min_length=1, max_length=MAX_STEPS)], _pack_trail, _unpack_trail
)


def _pack_completion(completion: Completion, scope: Scope) -> Any:
    action, steps, mark = completion
    assert action.sequence is not None
    return action.name, action.sequence.motions.index(steps), _MARK.pack(mark, scope)


def _unpack_completion(record: Any, scope: Scope) -> Completion:
    name, number, mark = record
    action = scope.keymap.bound[name]
    motions = action.sequence.motions if action.sequence else ()
    return Completion(action, motions[number], _MARK.unpack(mark, scope))


def _check_press(press: Press, _: Scope) -> None:
    for gesture in press.gestures:
        holds = all(member.gestures.count(gesture) == 1 for member in gesture.presses)
        is_once = len(set(gesture.presses)) == len(gesture.presses)
        require(holds and is_once and press in gesture.presses, "a gesture is only partly down")


def _finish_gesture(gesture: Gesture, _: Scope) -> None:
    gesture.completions = ()  # which only a witness reads


_COMPLETION = Form(generic(tuple, str, _Index, _MARK), _pack_completion, _unpack_completion)

PRESS.layout = Layout(
    {
        "pad": str,
        "control": Control,
        "time_ns": Nanoseconds,
        "stale": bool,
        "at": Tick,
        "peak": Level,
        "has_completed": bool,
        "part_of": tuple[str, ...],
        "completions": many(_COMPLETION),
        "gestures": many(GESTURE),
    },
    check=_check_press,
)
GESTURE.layout = Layout(
    {
        "actions": list[str],
        "binding": str,
        "time_ns": Nanoseconds,
        "stale": bool,
        "presses": _PRESSES,
    },
    given="completions",
    then=_finish_gesture,
)

# A `Choice` is of the config, and is written as its step and its place in that.
_Hold = tuple[_Index, _Index]
_REACHED, _CHORDS, _CHARGES = (keyed(key, _MARK) for key in (_Index, tuple[_Index, str], _Hold))
_PROGRESS = generic(tuple, _REACHED, _CHORDS, _CHARGES, list[_Hold])


def _hold_in(steps: Motion, key: tuple[int, Choice]) -> tuple[int, int]:
    return key[0], steps[key[0]].index(key[1])


def _pack_sequences(sequences: Sequences | None, scope: Scope) -> Any:
    if sequences is None:
        return None
    record, motions = _SEQUENCES.pack(sequences, scope), {}
    for number, it in sorted(sequences._progress.items()):
        if it.reached or it.chords or it.charges or it.held:
            steps = sequences._motions.entries[number].steps
            charges = {_hold_in(steps, key): mark for key, mark in it.charges.items()}
            motions[number] = (
                _REACHED.pack(it.reached, scope),
                _CHORDS.pack(it.chords, scope),
                _CHARGES.pack(charges, scope),
                sorted([_hold_in(steps, key) for key in it.held]),
            )
    void = [press in sequences._void for press in sequences._down.values()]
    return record, void, motions


def _fill_sequences(sequences: Sequences | None, written: Any, scope: Scope) -> None:
    require((sequences is None) == (written is None), "it has other sequences than its context")
    if sequences is None:
        return
    record, void, motions = written
    _SEQUENCES.fill(sequences, record, scope)
    down = sequences._down.values()
    sequences._void = {press for press, is_void in zip(down, void, strict=True) if is_void}
    sequences._progress.clear()
    for number, (reached, chords, charges, held) in motions.items():
        steps = sequences._motions.entries[number].steps
        progress = sequences._progress[number]
        for step, trail in reached.items():
            progress.reached[step] = _mark_of(step, trail, scope)
        for key, trail in chords.items():
            progress.chords[key] = _mark_of(key[0], trail, scope)
        for (step, place), trail in charges.items():
            progress.charges[step, steps[step][place]] = _mark_of(step, trail, scope)
        for step, place in held:
            progress.held.add((step, steps[step][place]))


def _mark_of(step: int, trail: Any, scope: Scope) -> Any:
    require(len(trail) <= step + 1, "a step has too many before it")
    return _unpack_trail(trail, scope)


def _find_way(sequences: Sequences, _: Scope) -> None:
    sequences._way = sequences._way_of(sequences._down.values())


def _check_chords(chords: Chords, _: Scope) -> None:
    require(set(chords.held_back) <= set(chords._down), "a chord waits with a press that is up")


def _check_bindings(bindings: Bindings, _: Scope) -> None:
    for key, press in bindings._down.items():
        require(key == (press.pad, press.control), "a press is that of another control")


_SEQUENCES = Layout(
    {"_down": _DOWN},
    given="_timing _motions _faces_right _way _void _progress",  # the last two are saved beside it
    check=_find_way,
)
BINDINGS = Layout(
    {
        "_decides_at": Tick | None,
        "_down": _DOWN,
        "_buttons": keyed(str, unordered(Control)),
        "_chords": Layout(
            {"held_back": many(PRESS), "_down": many(PRESS)},
            given="_counts _bound _with_member",
            check=_check_chords,
        ),
        "_sequences": InPlace(
            generic(tuple, _SEQUENCES, list[bool], generic(dict, _Index, _PROGRESS)) | None,
            _pack_sequences,
            _fill_sequences,
        ),
    },
    given="_witness _actions _flags _clock _index",
    idle="_unread",
    check=_check_bindings,
)
