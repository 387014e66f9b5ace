"""Works out what `@action` stands for, and the order in which names that name others are read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain, islice, product

from msgspec.structs import replace

from inputd.core.config.bindings import references
from inputd.core.config.model import REFERENCE, ActionSpec, Chord, Step

MAX_RESOLVED_CHORDS = 64

Binds = Mapping[str, tuple[Chord, ...]]


class BadReferenceError(ValueError):
    def __init__(self, actions: Sequence[str], key: str, cause: str) -> None:
        super().__init__(cause)
        self.actions = actions  # the one at fault, and then those that have a part in it
        self.key = key


def in_order(named: Mapping[str, Iterable[str]], key: str) -> list[str]:
    """Each name after those that it names. Raises BadReferenceError for a cycle."""
    try:
        return list(TopologicalSorter(named).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise BadReferenceError(cycle, key, f"this makes a cycle: {' -> '.join(cycle)}") from None


def resolve(actions: Iterable[ActionSpec], rebinds: Binds) -> dict[str, ActionSpec]:
    """The actions as rebound, with controls in place of each `@`. Raises BadReferenceError.

    The name of an action that is not among them stands for nothing.
    """
    specs = {spec.name: spec for spec in actions}
    binds = {name: rebinds.get(name, spec.bind) for name, spec in specs.items()}
    following = {name: named for name, bind in binds.items() if (named := references(bind))}
    for name in in_order(following, "bind"):
        if name in following:
            chords = (each for chord in binds[name] for each in _chords(chord, binds))
            binds[name] = tuple(dict.fromkeys(chords))
            _check_count(len(binds[name]), [name, *following[name]], "bind")
    return {name: _resolved(spec, binds) for name, spec in specs.items()}


def _resolved(spec: ActionSpec, binds: Binds) -> ActionSpec:
    bind, sequence = binds[spec.name], spec.sequence
    if sequence and references(choice.controls for choice in sequence.choices()):
        motions = (tuple(_step(step, spec.name, binds) for step in m) for m in sequence.motions)
        sequence = replace(sequence, motions=tuple(motions))
    is_same = bind is spec.bind and sequence is spec.sequence
    return spec if is_same else replace(spec, bind=bind, sequence=sequence)


def _step(step: Step, action: str, binds: Binds) -> Step:
    if not (named := references(choice.controls for choice in step)):
        return step
    choices = dict.fromkeys(
        replace(choice, controls=chord)
        for choice in step
        for chord in _chords(choice.controls, binds)
        if choice.kind != "release" or len(chord) == 1
    )
    _check_count(len(choices), [action, *named], "sequence")
    return tuple(choices)


def _chords(chord: Chord, binds: Binds) -> Iterator[Chord]:
    """What a chord stands for, cut off once that is too much."""
    if len(chord) == 1 and (named := references([chord])):
        return iter(binds.get(named[0], ()))
    choices = (_single_controls(member, binds) for member in sorted(chord))
    whole = (each for each in map(frozenset, product(*choices)) if len(each) == len(chord))
    return islice(_once_each(whole), MAX_RESOLVED_CHORDS + 1)


def _single_controls(member: str, binds: Binds) -> Iterable[str]:
    if not member.startswith(REFERENCE):
        return (member,)
    return chain.from_iterable(chord for chord in binds.get(member[1:], ()) if len(chord) == 1)


def _once_each(chords: Iterable[Chord]) -> Iterator[Chord]:
    seen = set()
    for chord in chords:
        if chord not in seen:
            seen.add(chord)
            yield chord


def _check_count(count: int, actions: Sequence[str], key: str) -> None:
    if count > MAX_RESOLVED_CHORDS:
        cause = f"@ stands for more than {MAX_RESOLVED_CHORDS} chords here. Bind fewer controls"
        raise BadReferenceError(actions, key, cause)
