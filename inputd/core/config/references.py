"""Works out what `@action` stands for, and the order in which names that name others are read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain, product
from math import prod

from msgspec.structs import replace

from inputd.core.config.bindings import references
from inputd.core.config.model import REFERENCE, ActionSpec, Chord, MotionStep

MAX_CHORDS_OF_ONE = 64  # `bind` or step
MAX_CHORDS_IN_ALL = 32_768

Binds = Mapping[str, tuple[Chord, ...]]


class BadReferenceError(ValueError):
    def __init__(
        self, actions: Sequence[str], key: str, cause: str, *, is_last: bool = False
    ) -> None:
        super().__init__(cause)
        self.actions = actions  # the one at fault, and then those that have a part in it
        self.key = key
        self.is_last = is_last  # whether to look for more would only find the same again

    @property
    def is_cycle(self) -> bool:
        return len(self.actions) > 1 and self.actions[0] == self.actions[-1]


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
    resolver = _Resolver({name: rebinds.get(name, spec.bind) for name, spec in specs.items()})
    return {name: resolver.action(spec) for name, spec in specs.items()}


class _Resolver:
    def __init__(self, binds: dict[str, tuple[Chord, ...]]) -> None:
        self._binds = binds
        self._count_in_all = 0
        following = {name: named for name, bind in binds.items() if (named := references(bind))}
        for name in filter(following.__contains__, in_order(following, "bind")):
            chords = self._chords(binds[name], name, "bind")
            binds[name] = tuple(dict.fromkeys(chain.from_iterable(chords)))

    def action(self, spec: ActionSpec) -> ActionSpec:
        bind, sequence = self._binds[spec.name], spec.sequence
        if sequence and references(choice.controls for choice in sequence.choices()):
            motions = (tuple(self._step(step, spec.name) for step in m) for m in sequence.motions)
            sequence = replace(sequence, motions=tuple(motions))
        is_same = bind is spec.bind and sequence is spec.sequence
        return spec if is_same else replace(spec, bind=bind, sequence=sequence)

    def _step(self, step: MotionStep, action: str) -> MotionStep:
        chords_of_each = self._chords([choice.controls for choice in step], action, "sequence")
        choices = (
            replace(choice, controls=chord)
            for choice, chords in zip(step, chords_of_each, strict=True)
            for chord in chords
            if choice.kind != "release" or len(chord) == 1
        )
        return tuple(dict.fromkeys(choices))

    def _chords(self, written: Sequence[Chord], action: str, key: str) -> list[list[Chord]]:
        """What each of these stands for. They are counted before any is made."""
        factors = [[self._member(each, chord) for each in sorted(chord)] for chord in written]
        count = sum(prod(map(len, each)) for each in factors)
        self._count_in_all += count
        if count > MAX_CHORDS_OF_ONE or self._count_in_all > MAX_CHORDS_IN_ALL:
            is_one = count > MAX_CHORDS_OF_ONE
            most = (
                f"{MAX_CHORDS_OF_ONE} chords" if is_one else f"{MAX_CHORDS_IN_ALL:,} chords in all"
            )
            cause = f"@ stands for more than {most}. Bind fewer controls"
            raise BadReferenceError([action, *references(written)], key, cause, is_last=not is_one)
        return [list(_joined(each)) for each in factors]

    def _member(self, member: str, chord: Chord) -> Sequence[Chord]:
        if not member.startswith(REFERENCE):
            return [frozenset([member])]
        bind = self._binds.get(member[1:], ())
        return bind if len(chord) == 1 else [each for each in bind if len(each) == 1]


def _joined(factors: Sequence[Sequence[Chord]]) -> Iterator[Chord]:
    """Each way to pick one of each, but for those that name a control twice."""
    for parts in product(*factors):
        if len(chord := frozenset[str]().union(*parts)) >= len(parts):
            yield chord
