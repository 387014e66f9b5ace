"""A config's bindings with one player's changes. Players who have the same share one."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import NamedTuple
from weakref import WeakValueDictionary

from msgspec.structs import replace

from inputd.core.config.bindings import references
from inputd.core.config.model import ActionSpec, AxisSources, AxisSpec, Chord, Config, OwnBindings
from inputd.core.config.parse import bound_controls
from inputd.core.config.references import resolve
from inputd.core.config.saved import Choices
from inputd.core.controls import MOTIONS
from inputd.core.engine.axes import AxisIndex
from inputd.core.engine.index import BindingIndex
from inputd_protocol.keyboard import EITHER_SIDE, PASSABLE
from inputd_protocol.legend import SIDES, Legend


class Slot(NamedTuple):
    """What has bindings: an action, an axis, or one side of an axis."""

    name: str  # of the action or axis
    is_axis: bool = False
    side: str | None = None

    def __str__(self) -> str:
        return self.name if self.side is None else f"{self.name}.{self.side}"

    @property
    def is_whole_axis(self) -> bool:
        return self.is_axis and self.side is None


class Keymap:
    """Nothing here changes, but for what is worked out when it is first asked for."""

    def __init__(self, config: Config, own: OwnBindings | None, wished: Choices) -> None:
        """Raises BadReferenceError."""
        self.config = config  # kept alive, so that its id stays its own
        self.wished = wished
        self.choices = wished.among(config.ranks, {axis.name for axis in config.axes})  # in force
        self._own = own or OwnBindings({}, {}, config.bound)
        self.bound = self._resolve()
        self.axes = {axis.name: self._axis(axis) for axis in config.axes}
        self.axis_index = AxisIndex(self.axes.values())
        self.legends: dict[Hashable, Legend] = {}  # by all else that they depend on
        self._sequence_axis = self.axes.get(config.sequence_axis.name, config.sequence_axis)
        self._indexes: dict[str | None, BindingIndex] = {}

    def index(self, context: str | None) -> BindingIndex:
        if context not in self._indexes:
            chord_ticks = self.config.chord_window_ticks
            self._indexes[context] = BindingIndex(
                self.bound, context, self._sequence_axis, chord_ticks
            )
        return self._indexes[context]

    @cached_property
    def controls(self) -> frozenset[str]:
        return frozenset(
            bound_controls(self.bound.values(), self.axes.values(), self._sequence_axis)
        )

    @cached_property
    def passed(self) -> frozenset[str]:
        """What a game may pass on by name."""
        return passable_of(self.controls)

    @cached_property
    def chosen_controls(self) -> frozenset[str]:
        """Those that the player's rebinds name."""
        return controls_in(self.choices)

    @cached_property
    def passed_as_own(self) -> frozenset[str]:
        """Of `passed`, what this player has not merely from `[actions]` and `[axes]`."""
        config, own = self.config, self._own
        controls = set(controls_in(Choices(dict(own.actions), dict(own.axes))))
        for name in self.choices.actions:
            common = () if name in own.actions else config.actions[config.ranks[name]].bind
            controls.update(*set(self.written(name)).difference(common))
        for axis in config.axes:
            inherited = () if axis.name in own.axes else axis.controls
            controls |= self.axes[axis.name].controls.difference(inherited)
        return passable_of(frozenset(controls)) & self.passed

    @cached_property
    def users(self) -> Mapping[Chord, list[tuple[int, Slot]]]:
        """The actions and sides that have each binding as written, each with its place in all."""
        users: dict[Chord, list[tuple[int, Slot]]] = {}
        slots = chain(map(Slot, self.bound), *map(self.sides, self.axes))
        for place, slot in enumerate(slots):
            for chord in self.chords(slot):
                users.setdefault(chord, []).append((place, slot))
        return users

    def slot(self, name: str, is_axis: bool) -> Slot | None:
        if name in (self.axes if is_axis else self.bound):
            return Slot(name, is_axis)
        axis, _, side = name.rpartition(".")
        is_side = is_axis and axis in self.axes and side in SIDES[self.axes[axis].dimensions]
        return Slot(axis, True, side) if is_side else None

    def sides(self, axis: str) -> Iterator[Slot]:
        return (Slot(axis, True, side) for side in SIDES[self.axes[axis].dimensions])

    def spec(self, slot: Slot) -> ActionSpec | AxisSpec:
        return self.axes[slot.name] if slot.is_axis else self.bound[slot.name]

    def written(self, action: str) -> tuple[Chord, ...]:
        """Its bindings, with any `@` still in them."""
        bind = self.choices.actions.get(action)
        if bind is None:
            bind = self._own.actions.get(action)
        return self.config.actions[self.config.ranks[action]].bind if bind is None else bind

    def chords(self, slot: Slot) -> tuple[Chord, ...]:
        """Of an action, as written, or of a side."""
        if slot.side is None:
            return self.written(slot.name)
        controls = side_of(self.axes[slot.name].sources, slot.side)
        return tuple(dict.fromkeys(frozenset([each]) for each in controls if each))

    def default_sources(self, axis: str) -> AxisSources:
        common = next(each for each in self.config.axes if each.name == axis)
        return self._own.axes.get(axis, common.sources)

    def _resolve(self) -> Mapping[str, ActionSpec]:
        given = {name: bind for name, bind in self.choices.actions.items() if bind is not None}
        if not given:
            return self._own.bound
        binds = {**self._own.actions, **given}
        if self.config.has_references or references(chain.from_iterable(binds.values())):
            return resolve(self.config.actions, binds)
        bound = self._own.bound
        return {**bound, **{name: replace(bound[name], bind=bind) for name, bind in given.items()}}

    def _axis(self, axis: AxisSpec) -> AxisSpec:
        sources = self.choices.axes.get(axis.name) or self._own.axes.get(axis.name, axis.sources)
        tuning = replace(axis.tuning, **dict(self.choices.tune.get(axis.name) or ()))
        return replace(axis, sources=sources, tuning=tuning)


def place_of(side: str) -> tuple[int, int]:
    """The dimension, and which end of it."""
    return divmod((SIDES[1] if side in SIDES[1] else SIDES[2]).index(side), 2)


def side_of(sources: AxisSources, side: str) -> list[str | None]:
    dimension, end = place_of(side)
    return [binding[dimension][end] for binding in sources.levels]


def controls_in(choices: Choices) -> frozenset[str]:
    chords = chain.from_iterable(filter(None, choices.actions.values()))
    of_axes = (sources.controls for sources in choices.axes.values() if sources)
    return frozenset(each for each in frozenset[str]().union(*chords, *of_axes) if each[0] != "@")


def passable_of(controls: frozenset[str]) -> frozenset[str]:
    sides = (side for side, (either, _) in EITHER_SIDE.items() if either in controls)
    return controls.intersection((*PASSABLE, *MOTIONS)).union(sides)


_IN_USE: WeakValueDictionary[Hashable, Keymap] = WeakValueDictionary()


def shared_keymap(config: Config, player: int, choices: Choices) -> Keymap:
    """Raises BadReferenceError."""
    wished = Choices(
        {name: it for name, it in choices.actions.items() if it is not None},
        {name: it for name, it in choices.axes.items() if it is not None},
        {name: it for name, it in choices.tune.items() if it},
    )
    parts = (frozenset(each.items()) for each in (wished.actions, wished.axes, wished.tune))
    key = id(config), player if player in config.players else None, *parts
    keymap = _IN_USE.get(key)
    if keymap is None:
        keymap = _IN_USE[key] = Keymap(config, config.players.get(player), wished)
    return keymap
