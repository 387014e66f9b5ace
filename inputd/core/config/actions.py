"""Reads `[actions]`."""

from collections.abc import Collection, Iterator, Mapping
from typing import Literal, get_args

from msgspec import Struct

from inputd.core.config.bindings import MAX_BINDINGS, parse_chord, read_sequence
from inputd.core.config.document import Value
from inputd.core.config.model import (
    FACING_FLAG,
    ActionSpec,
    CancelWindow,
    Direction,
    SequenceSpec,
    TriggerKind,
)
from inputd.core.times import parse_ticks
from inputd.errors import no_such

MAX_ACTIONS = 256
MAX_FLAGS = 64
MAX_CONTEXTS = 32
MAX_PRIORITY = 1_000_000

ACTION_KEYS = (
    *("bind", "sequence", "sequence_window", "context"),
    *("trigger", "buffer", "hold", "tap", "min_charge", "max_charge"),
    *("repeat_delay", "repeat_interval", "resume", "duration", "cooldown", "handover"),
    *("priority", "group", "consume", "blocked_by", "interrupted_by", "after", "after_window"),
    *("requires", "sets"),
)
WINDOW_KEYS = ("action", "from", "until")

_UNTIMED: tuple[Literal["held", "open"], ...] = ("held", "open")
_TRIGGERS_THAT_USE = {
    "hold": ("hold",),
    "tap": ("tap",),
    "min_charge": ("release",),
    "max_charge": ("hold", "release"),
    "repeat_delay": ("repeat",),
    "repeat_interval": ("repeat",),
}

# Keys that people write in an action, and for which the nearest spelling would mislead.
_ADVICE_FOR_KEY = {
    "toggle": 'Write trigger = "toggle"',
    "repeat": 'Write trigger = "repeat"',
}

Fields = Mapping[str, Value]


class Declared(Struct, frozen=True):
    """What the rest of the config declares."""

    tick_hz: int
    actions: Collection[str]
    flags: Collection[str]
    contexts: Collection[str]


def read_ticks(value: Value, tick_hz: int) -> int:
    return value.time(lambda text: parse_ticks(text, tick_hz))


def read_contexts(value: Value, known: Collection[str]) -> frozenset[str]:
    items = value.items(MAX_CONTEXTS)
    if value.given and not items:
        value.fail("name a context, or leave the key out to mean all of them")
    if items and not known:
        value.fail('declare the contexts at the top of the file: contexts = ["on_foot", "menu"]')
    return frozenset(item.reference("context", known) for item in items)


def long_form(value: Value, keys: Collection[str]) -> Fields:
    """The keys of an action or axis, for which a bare value means `bind`."""
    if value.is_table:
        return value.fields(keys)
    return {key: value.child(key) for key in keys} | {"bind": value}


def action_fields(value: Value) -> Fields:
    for key, advice in _ADVICE_FOR_KEY.items():
        if isinstance(value.raw, dict) and key in value.raw:
            value.child(key).fail(f"an action has no such key. {advice}")
    return long_form(value, ACTION_KEYS)


def read_action(name: str, fields: Fields, scope: Declared) -> ActionSpec:
    def ticks(key: str, default: str = "0") -> int:
        return read_ticks(fields[key].otherwise(default), scope.tick_hz)

    def actions(key: str) -> list[str]:
        return [item.reference("action", scope.actions) for item in fields[key].items(MAX_ACTIONS)]

    chords = (item.parsed(parse_chord) for item in fields["bind"].items(MAX_BINDINGS))
    action = ActionSpec(
        name=name,
        bind=tuple(dict.fromkeys(chords)),
        sequence=_read_sequence(fields["sequence"], ticks("sequence_window", "250ms"), scope),
        contexts=read_contexts(fields["context"], scope.contexts),
        trigger=fields["trigger"].otherwise("press").choice(get_args(TriggerKind)),
        buffer_ticks=ticks("buffer", "150ms"),
        hold_ticks=ticks("hold", "400ms"),
        tap_ticks=ticks("tap", "200ms"),
        min_charge_ticks=ticks("min_charge"),
        max_charge_ticks=ticks("max_charge") if fields["max_charge"].given else None,
        repeat_delay_ticks=ticks("repeat_delay", "300ms"),
        repeat_interval_ticks=ticks("repeat_interval", "100ms"),
        resume=fields["resume"].otherwise(False).boolean(),
        duration=_read_duration(fields["duration"].otherwise("held"), scope.tick_hz),
        cooldown_ticks=ticks("cooldown"),
        handover_ticks=ticks("handover"),
        priority=fields["priority"].otherwise(0).integer(-MAX_PRIORITY, MAX_PRIORITY),
        group=fields["group"].name() if fields["group"].given else None,
        consume=fields["consume"].otherwise(bool(actions("after"))).boolean(),
        blocked_by=frozenset(actions("blocked_by")),
        interrupted_by=_read_interrupters(fields["interrupted_by"], scope),
        after=tuple(dict.fromkeys(actions("after"))),
        after_window_ticks=ticks("after_window", "200ms"),
        requires=_read_flag_states(fields["requires"], scope),
        sets=_read_flag_states(fields["sets"], scope),
    )
    for key, cause in _contradictions(action, fields):
        fields[key].fail(cause)
    return action


def unused_keys(action: ActionSpec, fields: Fields) -> list[str]:
    """The paths of the keys that are given but make no difference to this action."""
    keys = [key for key, triggers in _TRIGGERS_THAT_USE.items() if action.trigger not in triggers]
    keys += [f"{key}_window" for key in ("sequence", "after") if not fields[key].given]
    return [fields[key].path for key in keys if fields[key].given]


def _contradictions(action: ActionSpec, fields: Fields) -> Iterator[tuple[str, str]]:
    if not fields["bind"].given and action.sequence is None:
        yield "bind", 'an action needs a binding, such as bind = "south", or a sequence'
    if action.name in action.blocked_by:
        yield "blocked_by", "an action cannot block itself. It already waits while it is busy"
    if action.name in action.interrupted_by:
        yield "interrupted_by", "an action cannot interrupt itself"
    if action.after == (action.name,):
        yield "after", "an action that comes only after itself can never begin"
    least = max(1, action.min_charge_ticks, action.ready_charge_ticks)
    if action.max_charge_ticks is not None and action.max_charge_ticks < least:
        yield "max_charge", f"must be at least {least}t: one tick, min_charge and any hold"
    if action.resume and action.trigger not in ("press", "hold", "release"):
        yield "resume", f'cannot go with trigger = "{action.trigger}"'
    if action.resume and action.sets:
        yield "resume", "cannot go with sets: two such actions could restart each other for ever"


def _read_duration(value: Value, tick_hz: int) -> int | Literal["held", "open"]:
    if isinstance(value.raw, str) and value.raw.strip().isalpha():
        return value.choice(_UNTIMED, also="a time")
    return read_ticks(value, tick_hz)


def _read_sequence(value: Value, window_ticks: int, scope: Declared) -> SequenceSpec | None:
    if not value.given:
        return None
    sequence = read_sequence(value, window_ticks, scope.tick_hz)
    relative = any(isinstance(step, Direction) and step.relative for step in sequence.steps)
    if relative and FACING_FLAG not in scope.flags:
        value.fail(f"forward and back follow a flag. Add {FACING_FLAG} = true under [flags]")
    return sequence


def _read_interrupters(value: Value, scope: Declared) -> dict[str, tuple[CancelWindow, ...]]:
    windows: dict[str, tuple[CancelWindow, ...]] = {}
    for item in value.items(MAX_ACTIONS):
        action, window = _read_window(item, scope) if item.is_table else (item, CancelWindow())
        name = action.reference("action", scope.actions)
        windows[name] = (*windows.get(name, ()), window)
    return windows


def _read_window(value: Value, scope: Declared) -> tuple[Value, CancelWindow]:
    action, start, until = value.fields(WINDOW_KEYS).values()
    from_tick = read_ticks(start.otherwise(0), scope.tick_hz)
    until_tick = read_ticks(until, scope.tick_hz) if until.given else None
    if until_tick is not None and until_tick <= from_tick:
        until.fail(f"must be later than from, which is {from_tick}t")
    return action, CancelWindow(from_tick, until_tick)


def _read_flag_states(value: Value, scope: Declared) -> dict[str, bool]:
    states: dict[str, bool] = {}
    for item in value.items(MAX_FLAGS):
        on = not item.text().startswith("!")
        name = item.text().removeprefix("!").strip()
        if name not in scope.flags:
            cause = no_such("flag", name, scope.flags)
            item.fail(cause if cause.endswith("?") else f"{cause}. Declare it under [flags]")
        if states.setdefault(name, on) != on:
            item.fail(f"{name} cannot be both on and off")
    return states
