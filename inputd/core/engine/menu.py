"""What the requests of a controls menu amount to. Each gives changes, and makes none."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from inputd.core.config.bindings import (
    MAX_BINDINGS,
    axis_binding,
    is_bindable,
    references,
    suits_an_axis,
)
from inputd.core.config.model import AxisBinding, AxisSources, Chord
from inputd.core.config.saved import Choices
from inputd.core.controls import ANY_BUTTON, PAIRS, STICK_DIRECTIONS, is_on_desk
from inputd.core.engine.keymap import Keymap, Slot, place_of, side_of
from inputd.errors import quote
from inputd_protocol.commands import Listen

_T = TypeVar("_T")


def conflicts(keymap: Keymap, slot: Slot) -> tuple[str, ...]:
    """The other actions and sides of its context that share a binding with it."""
    mine = list(keymap.sides(slot.name)) if slot.is_axis else [slot]
    sharing = {each for one in mine for each in _sharing(keymap, one, keymap.chords(one))}
    return tuple(str(other) for _, other in sorted(sharing))


def rebound_axis(keymap: Keymap, slot: Slot, given: AxisSources | None) -> AxisSources | None:
    """The axis after a rebind of it or of a side. Raises ValueError with the cause."""
    axis, default = keymap.axes[slot.name], keymap.default_sources(slot.name)
    if slot.side is None:
        if given is not None and (cause := axis.misfit(given)):
            raise ValueError(cause)
        return given
    if given is None:
        restored = _with_side(keymap, slot, axis.sources, side_of(default, slot.side))
        return None if restored == default else restored
    if given.motions or any(len(binding) > 1 for binding in given.levels):
        raise ValueError('a side takes single controls, such as "dpad_left"')
    return _with_side(keymap, slot, axis.sources, [binding[0][1] for binding in given.levels])


def can_hear(keymap: Keymap, slot: Slot, control: str) -> bool:
    if not is_bindable(control) or control == ANY_BUTTON:
        return False
    if slot.is_whole_axis:
        return _whole_binding(control, keymap.axes[slot.name].dimensions) is not None
    return not slot.is_axis or suits_an_axis(control)


def heard(keymap: Keymap, slot: Slot, listen: Listen, control: str) -> Choices:
    """What changes when `listen` hears this control. Raises ValueError with the cause."""
    if slot.is_whole_axis:
        return _heard_for_axis(keymap, slot, listen, control)
    new, changes = frozenset([control]), Choices()

    def is_alike(chord: Chord) -> bool:
        return not references([chord]) and any(map(is_on_desk, chord)) == is_on_desk(control)

    before = keymap.chords(slot)
    _put(keymap, changes, slot, _replaced(before, new, is_alike) if listen.keep else [new])
    old = [] if new in before else [*filter(is_alike, before), *(() if listen.keep else before)][:1]
    for _, other in _sharing(keymap, slot, [new]) if listen.swap and new not in before else ():
        fitting = [each for each in old if not other.is_axis or _suits_a_side(each)]
        _put(keymap, changes, other, _swapped(keymap.chords(other), new, fitting))
    return changes


def fitting_part(keymap: Keymap, saved: Choices, *, keep: bool) -> tuple[Choices, list[str]]:
    """Of saved bindings, those that this config can take, and a word on each of the others.

    With `keep`, it can take those for names that it lacks.
    """
    fitting, skipped = Choices(), []
    for name, bind in saved.actions.items():
        gone = [each for each in (name, *references(bind or ())) if each not in keymap.bound]
        if gone and not (keep and name in gone):
            skipped.append(_skipped("actions", name, f"there is no action {quote(gone[0])}"))
        else:
            fitting.actions[name] = bind
    no_axis = None if keep else "there is no such axis"
    for name, sources in saved.axes.items():
        axis = keymap.axes.get(name)
        if cause := axis.misfit(sources or AxisSources()) if axis else no_axis:
            skipped.append(_skipped("axes", name, cause))
        else:
            fitting.axes[name] = sources
    for name, tweaks in saved.tune.items():
        if no_axis and name not in keymap.axes:
            skipped.append(_skipped("tune", name, no_axis))
        else:
            fitting.tune[name] = tweaks
    return fitting, skipped


def _skipped(table: str, name: str, cause: str) -> str:
    return f"skipped the saved {table}.{quote(name)}: {cause}"


def _heard_for_axis(keymap: Keymap, slot: Slot, listen: Listen, control: str) -> Choices:
    axis = keymap.axes[slot.name]
    new = _whole_binding(control, axis.dimensions)
    assert new is not None

    def is_alike(binding: AxisBinding) -> bool:
        return _is_on_desk(binding) == is_on_desk(control)

    kept = replace(axis.sources, levels=tuple(_replaced(axis.bind, new, is_alike)))
    changes = Choices(axes={slot.name: kept if listen.keep else AxisSources((new,))})
    old = [*filter(is_alike, axis.bind), *(() if listen.keep else axis.bind)][:1]
    for other in keymap.axes.values() if listen.swap and new not in axis.bind else ():
        if new in other.bind and _share_a_context(axis.contexts, other.contexts):
            levels = tuple(_swapped(other.bind, new, old))
            changes.axes[other.name] = replace(other.sources, levels=levels)
    return changes


def _whole_binding(control: str, dimensions: int) -> AxisBinding | None:
    """The stick, d-pad or axis of which this control is a direction."""
    if dimensions == 2:
        pair, _, way = control.rpartition("_")
        return axis_binding(pair) if pair in PAIRS and way != "click" else None
    if is_on_desk(control):
        return None
    return axis_binding(STICK_DIRECTIONS.get(control, (control.removesuffix("_negative"),))[0])


def _replaced(before: Sequence[_T], new: _T, is_alike: Callable[[_T], bool]) -> list[_T]:
    """With the new one in the place of the first that is like it, and without the other such."""
    after = list(dict.fromkeys([*(new if is_alike(each) else each for each in before), new]))
    if len(after) > MAX_BINDINGS:
        raise ValueError(f"it has {MAX_BINDINGS} bindings already")
    return after


def _swapped(before: Sequence[_T], lost: _T, gained: Sequence[_T]) -> list[_T]:
    return list(dict.fromkeys(it for each in before for it in (gained if each == lost else [each])))


def _put(keymap: Keymap, changes: Choices, slot: Slot, chords: Sequence[Chord]) -> None:
    if slot.is_axis:
        sources = changes.axes.get(slot.name) or keymap.axes[slot.name].sources
        changes.axes[slot.name] = _with_side(keymap, slot, sources, [*map(min, chords)])
    else:
        changes.actions[slot.name] = tuple(chords)


def _suits_a_side(chord: Chord) -> bool:
    return len(chord) == 1 and not references([chord]) and suits_an_axis(min(chord))


def _with_side(
    keymap: Keymap, slot: Slot, sources: AxisSources, controls: Sequence[str | None]
) -> AxisSources:
    """Each control joins a binding on its own kind of device, so that diagonals still work."""
    assert slot.side is not None
    dimension, end = place_of(slot.side)
    wanted = list(dict.fromkeys(filter(None, controls)))
    rows = [[list(ends) for ends in binding] for binding in sources.levels]
    unplaced = [each for each in wanted if each not in side_of(sources, slot.side)]
    for row, binding in zip(rows, sources.levels, strict=True):
        if row[dimension][end] not in wanted:
            alike = (each for each in unplaced if is_on_desk(each) == _is_on_desk(binding))
            control = row[dimension][end] = next(alike, None)
            unplaced = [each for each in unplaced if each != control]
    for control in unplaced:
        rows.append([[None, None] for _ in range(keymap.axes[slot.name].dimensions)])
        rows[-1][dimension][end] = control
    levels = tuple(tuple((a, b) for a, b in row) for row in rows if any(map(any, row)))
    if len(levels) + len(sources.motions) > MAX_BINDINGS:
        raise ValueError(f"an axis may have at most {MAX_BINDINGS} bindings")
    return replace(sources, levels=levels)


def _is_on_desk(binding: AxisBinding) -> bool:
    return any(map(is_on_desk, AxisSources((binding,)).controls))


def _sharing(keymap: Keymap, slot: Slot, chords: Sequence[Chord]) -> Iterator[tuple[int, Slot]]:
    """The other actions and sides that have one of these, in a context of this one."""
    contexts = keymap.spec(slot).contexts
    for place, other in (user for chord in chords for user in keymap.users.get(chord, ())):
        if other != slot and _share_a_context(contexts, keymap.spec(other).contexts):
            yield place, other


def _share_a_context(one: frozenset[str], other: frozenset[str]) -> bool:
    return not one or not other or not one.isdisjoint(other)
