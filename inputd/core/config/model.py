"""A checked config. Every time is in whole ticks, and every name refers to something."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from inputd.core.config.devices import PadRule, Sticks
from inputd_protocol.table import Table

TriggerKind = Literal["press", "hold", "release", "tap", "toggle", "repeat"]
Opposites = Literal["neutral", "last"]

# The controls that must all be down. A plain binding is a chord of one.
Chord = frozenset[str]

# For each dimension of an axis, the controls that push it to -1 (if any does) and to 1.
AxisBinding = tuple[tuple[str | None, str], ...]

FACING_FLAG = "facing_right"


class Direction(Struct, frozen=True):
    """One of the eight ways that a stick or d-pad points. Right and down are positive."""

    x: int
    y: int
    relative: bool = False  # x is forward, whichever way the player faces


class SequenceSpec(Struct, frozen=True):
    steps: tuple[Direction | str, ...]
    window_ticks: int
    charge_ticks: int | None = None  # how long the first step must be held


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
    handover_ticks: int

    priority: int
    group: str | None
    consume: bool
    blocked_by: frozenset[str]
    interrupted_by: Mapping[str, tuple[CancelWindow, ...]]
    after: tuple[str, ...]
    after_window_ticks: int
    requires: Mapping[str, bool]
    sets: Mapping[str, bool]

    @property
    def ready_charge_ticks(self) -> int:
        return {"hold": self.hold_ticks, "release": self.min_charge_ticks}.get(self.trigger, 0)

    def is_in(self, context: str | None) -> bool:
        return not self.contexts or context in self.contexts


class AxisSpec(Struct, frozen=True):
    name: str
    bind: tuple[AxisBinding, ...]
    opposites: Opposites = "neutral"
    contexts: frozenset[str] = frozenset()  # empty means all

    @property
    def dimensions(self) -> int:
        return len(self.bind[0])

    @property
    def controls(self) -> frozenset[str]:
        return frozenset(name for binding in self.bind for ends in binding for name in ends if name)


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
    actions: tuple[ActionSpec, ...]  # in visiting order
    rivals: Mapping[str, frozenset[str]]  # for each action, those it may wait for or interrupt
    axes: tuple[AxisSpec, ...]
    flags: Mapping[str, FlagSpec]
    contexts: tuple[str, ...]  # a player starts in the first
    sticks: Sticks
    pads: tuple[PadRule, ...]
    serve: Mapping[str, str | int | bool]  # only the keys given
    controls: frozenset[str]  # every control that is bound to anything
    table: Table
    unused_keys: tuple[str, ...]  # the paths of keys that their action does not look at

    @property
    def first_context(self) -> str | None:
        return self.contexts[0] if self.contexts else None
