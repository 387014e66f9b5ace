"""A checked config. Every time is in whole ticks, and every name refers to something."""

from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from inputd.core.config.devices import PadRule, Sticks, Travels
from inputd.core.config.triggers import TRIGGER_RULES, TriggerKind, TriggerRule
from inputd_protocol.commands import Rumble
from inputd_protocol.legend import Tuning
from inputd_protocol.table import Table

StepKind = Literal["point", "press", "release", "hold"]
Opposites = Literal["neutral", "last", "first", "up"]

# The controls that must all be down. A plain binding is a chord of one.
Chord = frozenset[str]
REFERENCE = "@"  # as written, a member of a chord may be this and the name of an action

# States of flags, of which one must hold.
Condition = tuple[tuple[str, bool], ...]

# For each dimension of an axis, the controls that push it to -1 and to 1, where any does.
AxisBinding = tuple[tuple[str | None, str | None], ...]

FACING_FLAG = "facing_right"


class Direction(Struct, frozen=True, cache_hash=True):
    """One of the eight ways that a stick or d-pad points. Right and down are positive."""

    x: int
    y: int
    relative: bool = False  # x is forward, whichever way the player faces


class Choice(Struct, frozen=True, cache_hash=True):
    """One way to do a step. With both a direction and controls, they are pressed while pointing."""

    kind: StepKind
    controls: Chord
    direction: Direction | None
    hold_ticks: int = 0


MotionStep = tuple[Choice, ...]
Motion = tuple[MotionStep, ...]


class SequenceSpec(Struct, frozen=True):
    motions: tuple[Motion, ...]
    window_ticks: int
    strict: bool
    fall_through: bool

    def choices(self) -> Iterator[Choice]:
        return (choice for motion in self.motions for step in motion for choice in step)


class CancelWindow(Struct, frozen=True):
    """The part of an activation, counted from its trigger, in which it may be interrupted."""

    from_tick: int = 0
    until_tick: int | None = None

    def covers(self, age: int) -> bool:
        return self.from_tick <= age and (self.until_tick is None or age < self.until_tick)


class ActionSpec(Struct, frozen=True, kw_only=True):
    name: str
    bind: tuple[Chord, ...]
    sequence: SequenceSpec | None
    unless: tuple[str, ...]
    contexts: frozenset[str]  # empty means all

    trigger: TriggerKind
    buffer_ticks: int
    hold_ticks: int
    tap_ticks: int
    min_charge_ticks: int
    max_charge_ticks: int | None
    repeat_delay_ticks: int
    repeat_interval_ticks: int
    resume: bool

    duration: int | Literal["held", "open"]
    cooldown_ticks: int
    cooldown_group: str | None
    handover_ticks: int

    priority: int
    group: str | None
    consume: bool
    blocked_by: frozenset[str]
    interrupted_by: Mapping[str, tuple[CancelWindow, ...]]
    after: tuple[str, ...]
    after_window_ticks: int
    requires: tuple[Condition, ...]
    sets: Mapping[str, bool]
    unscaled: bool = False
    rumble: Rumble | None = None

    @property
    def rule(self) -> TriggerRule:
        return TRIGGER_RULES[self.trigger]

    @property
    def ready_charge_ticks(self) -> int:
        return {"held": self.hold_ticks, "let go": self.min_charge_ticks}.get(self.rule.fires, 0)

    def is_in(self, context: str | None) -> bool:
        return not self.contexts or context in self.contexts


class AxisSources(Struct, frozen=True):
    """All that an axis is bound to."""

    levels: tuple[AxisBinding, ...] = ()
    motions: tuple[str, ...] = ()

    @property
    def controls(self) -> frozenset[str]:
        ends = (name for binding in self.levels for ends in binding for name in ends if name)
        return frozenset((*ends, *self.motions))


class AxisSpec(Struct, frozen=True):
    name: str
    sources: AxisSources
    opposites: tuple[Opposites, Opposites] = ("neutral", "neutral")  # sideways, and up and down
    contexts: frozenset[str] = frozenset()  # empty means all
    dimensions: int = 2
    stick_speed: float | None = None  # just a motion axis has one
    tuning: Tuning = Tuning()

    @property
    def bind(self) -> tuple[AxisBinding, ...]:
        return self.sources.levels

    @property
    def controls(self) -> frozenset[str]:
        return self.sources.controls

    @property
    def is_motion(self) -> bool:
        return self.stick_speed is not None

    def is_in(self, context: str | None) -> bool:
        return not self.contexts or context in self.contexts

    def misfit(self, sources: AxisSources) -> str | None:
        """Why these cannot take the place of its own. The game goes by an axis's shape."""
        if sources.motions and not self.is_motion:
            return f"{sources.motions[0]} is motion, and {self.name} is no motion axis"
        if any(len(binding) != self.dimensions for binding in sources.levels):
            example = "left_stick" if self.dimensions == 2 else "left_x"
            return f'{self.name} takes {self.dimensions}-D bindings, such as "{example}"'
        return None


class OwnBindings(Struct, frozen=True):
    """A `[players.N]`."""

    actions: Mapping[str, tuple[Chord, ...]]
    axes: Mapping[str, AxisSources]
    bound: Mapping[str, ActionSpec]  # every action of this player, as in `Config.bound`


class FlagSpec(Struct, frozen=True):
    default: bool
    linger_ticks: int = 0


class Config(Struct, frozen=True, kw_only=True):
    text: str
    origin: str  # what messages call it
    tick_hz: int
    max_catch_up_ns: int
    chord_window_ticks: int
    sequence_axis: AxisSpec
    actions: tuple[ActionSpec, ...]  # in visiting order, as written
    bound: Mapping[str, ActionSpec]  # the same, with controls in place of each `@`
    ranks: Mapping[str, int]  # each one's place in `actions`
    has_references: bool
    rivals: Mapping[str, frozenset[str]]  # for each action, those it may wait for or interrupt
    axes: tuple[AxisSpec, ...]
    flags: Mapping[str, FlagSpec]
    contexts: tuple[str, ...]  # a player starts in the first
    players: Mapping[int, OwnBindings]
    seating: Literal["plug", "press"]
    sticks: Sticks
    travels: Travels
    pads: tuple[PadRule, ...]
    serve: Mapping[str, str | int | bool]  # only the keys given
    controls: frozenset[str]  # every control that is bound to anything
    table: Table
    unused_keys: tuple[str, ...]  # the paths of keys that their action does not look at
    bare_backs: tuple[str, ...]  # the paths of bindings that call the select button "back"
    inherited_binds: tuple[str, ...]  # the actions that write a sequence and inherit a bind

    @property
    def first_context(self) -> str | None:
        return self.contexts[0] if self.contexts else None
