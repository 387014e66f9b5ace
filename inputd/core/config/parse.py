"""From the text of a config to a `Config`."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import get_args

from inputd.core.config.actions import (
    MAX_ACTIONS,
    MAX_CONTEXTS,
    MAX_FLAGS,
    Declared,
    long_form,
    read_actions,
    read_contexts,
    read_ticks,
)
from inputd.core.config.bindings import MAX_BINDINGS, axis_binding, read_axis_binding
from inputd.core.config.devices import Sticks
from inputd.core.config.document import MistakesError, Readers, Value, read_document, read_given
from inputd.core.config.hardware import read_pads, read_sticks, read_travels
from inputd.core.config.model import ActionSpec, AxisBinding, AxisSpec, Config, FlagSpec, Opposites
from inputd.core.times import parse_seconds, to_ns
from inputd_protocol.table import ActionInfo, AxisInfo, Table

# A trigger carries every axis by name, and must fit in one datagram.
MAX_AXES = 16

TOP_KEYS = (
    *("tick_hz", "max_catch_up", "chord_window", "sequence_axis", "contexts"),
    *("sticks", "triggers", "raw", "pads", "flags", "axes", "actions", "serve"),
)
FLAG_KEYS = ("default", "linger")
AXIS_KEYS = ("bind", "opposites", "context")
OPPOSITES_KEYS = ("x", "y")
SERVE_KEYS: Readers = {
    "listen": Value.text,
    "source": lambda value: value.choice(("auto", "evdev", "pygame", "none")),
    "play": Value.text,
    "wait_clients": lambda value: value.integer(0, 65535),
    "exit_when_done": Value.boolean,
    "record": Value.text,
    "overwrite": Value.boolean,
    "insecure": Value.boolean,
    "key_file": Value.text,
    "allow_feed": Value.boolean,
    "clock": lambda value: value.choice(("real", "stepped")),
    "impair": Value.text,
    "log_level": lambda value: value.choice(("debug", "info", "warning", "error")),
    "log_format": lambda value: value.choice(("text", "json")),
}

_OPPOSITES: tuple[Opposites, ...] = get_args(Opposites)
_STICK_AND_DPAD = AxisSpec("", (axis_binding("left_stick"), axis_binding("dpad")))


def parse_config(text: str, origin: str) -> Config:
    """Check a config. Raises InputError, whose place starts with `origin`.

    If the text is TOML at all, that is a MistakesError, which has every mistake in it.
    """
    document = read_document(text, origin)
    config = document.attempt(partial(_read_config, text=text), None)
    if config is None or document.mistakes:
        raise MistakesError(document.mistakes)
    return config


def _read_config(document: Value, text: str) -> Config:
    top, origin = document.fields(TOP_KEYS), document.origin
    tick_hz = top["tick_hz"].otherwise(60).attempt(lambda value: value.integer(1, 1000), 60)
    read_time, read_ns = partial(read_ticks, tick_hz=tick_hz), partial(_read_ns, tick_hz=tick_hz)
    contexts = top["contexts"].attempt(_read_context_names, tuple(_keys_of(top["contexts"])))
    flags = {name: _read_flag(v, tick_hz) for name, v in top["flags"].entries(MAX_FLAGS).items()}
    axes = [_read_axis(name, v, contexts) for name, v in top["axes"].entries(MAX_AXES).items()]
    actions = read_actions(top["actions"].entries(MAX_ACTIONS), Declared(tick_hz, flags, contexts))
    visited = tuple(sorted(actions.specs, key=lambda action: -action.priority))
    sticks = top["sticks"].attempt(lambda value: read_sticks(value, Sticks()), Sticks())
    travels = read_travels(top["triggers"], top["raw"], {})
    read_axis_name = partial(_read_sequence_axis, axes=axes)
    sequence_axis = top["sequence_axis"].attempt(read_axis_name, _STICK_AND_DPAD)
    return Config(
        text=text,
        origin=origin,
        tick_hz=tick_hz,
        max_catch_up_ns=top["max_catch_up"].otherwise("250ms").attempt(read_ns, 0),
        chord_window_ticks=top["chord_window"].otherwise("50ms").attempt(read_time, 0),
        sequence_axis=sequence_axis,
        actions=visited,
        bound={each.name: actions.bound.get(each.name, each) for each in visited},
        rivals=_rivals(visited),
        axes=tuple(axes),
        flags=flags,
        contexts=contexts,
        sticks=sticks,
        travels=travels,
        pads=top["pads"].attempt(lambda value: read_pads(value, sticks, travels), ()),
        serve=read_given(top["serve"].fields(SERVE_KEYS), SERVE_KEYS),
        controls=frozenset(_bound_controls(actions.bound.values(), axes, sequence_axis)),
        table=Table(
            tick_hz,
            tuple(map(_action_info, actions.specs)),
            tuple(AxisInfo(axis.name, axis.dimensions) for axis in axes),
            tuple(flags),
            contexts,
        ),
        unused_keys=actions.unused_keys,
        bare_backs=actions.bare_backs,
    )


def _read_ns(value: Value, tick_hz: int) -> int:
    return to_ns(value.time(lambda text: parse_seconds(text, tick_hz)))


def _read_context_names(value: Value) -> tuple[str, ...]:
    if value.is_table:
        value.expected('a list such as ["on_foot", "menu"]')
    return tuple(dict.fromkeys(value.each(Value.name, MAX_CONTEXTS)))


def _keys_of(value: Value) -> Iterable[str]:
    return value.raw if isinstance(value.raw, dict) else ()


def _read_flag(value: Value, tick_hz: int) -> FlagSpec:
    if not value.is_table:
        return FlagSpec(value.attempt(Value.boolean, False))
    default, linger = value.fields(FLAG_KEYS).values()
    return FlagSpec(
        default.attempt(Value.boolean, False),
        linger.otherwise(0).attempt(partial(read_ticks, tick_hz=tick_hz), 0),
    )


def _read_axis(name: str, value: Value, contexts: Collection[str]) -> AxisSpec:
    fields = long_form(value, AXIS_KEYS)
    return AxisSpec(
        name,
        fields["bind"].attempt(_read_axis_bindings, ()) or _STICK_AND_DPAD.bind,
        _read_opposites(fields["opposites"]),
        fields["context"].attempt(partial(read_contexts, known=contexts), frozenset[str]()),
    )


def _read_axis_bindings(value: Value) -> tuple[AxisBinding, ...]:
    if not value.items(MAX_BINDINGS):
        value.fail('an axis needs a binding, such as bind = "left_stick"')
    bind = tuple(value.each(read_axis_binding, MAX_BINDINGS))
    if len({len(binding) for binding in bind}) > 1:
        value.fail('these mix 2-D bindings ("left_stick") with 1-D ones ("left_x")')
    return bind


def _read_opposites(value: Value) -> tuple[Opposites, Opposites]:
    def read(part: Value) -> Opposites:
        return part.attempt(lambda it: it.otherwise("neutral").choice(_OPPOSITES), _OPPOSITES[0])

    x, y = map(read, value.fields(OPPOSITES_KEYS).values() if value.is_table else (value, value))
    return "neutral" if x == "up" else x, y


def _read_sequence_axis(value: Value, axes: Sequence[AxisSpec]) -> AxisSpec:
    if not value.given:
        return _STICK_AND_DPAD
    planes = {axis.name: axis for axis in axes if axis.dimensions == 2}
    return planes[value.reference("2-D axis", planes)]


def _rivals(actions: Sequence[ActionSpec]) -> Mapping[str, frozenset[str]]:
    groups: dict[str | None, list[str]] = {}
    victims: dict[str, list[str]] = {}
    for action in actions:
        if action.group is not None:
            groups.setdefault(action.group, []).append(action.name)
        for name in action.interrupted_by:
            victims.setdefault(name, []).append(action.name)
    return {
        each.name: each.blocked_by.union(
            each.interrupted_by, victims.get(each.name, ()), groups.get(each.group, ())
        ).difference([each.name])
        for each in actions
    }


def _bound_controls(
    actions: Iterable[ActionSpec], axes: Sequence[AxisSpec], sequence_axis: AxisSpec
) -> Iterator[str]:
    for axis in axes:
        yield from axis.controls
    directions = sequence_axis.controls
    for action in actions:
        for chord in action.bind:
            yield from chord
        for choice in action.sequence.choices() if action.sequence else ():
            yield from choice.controls
            if choice.direction or (action.sequence and action.sequence.strict):
                yield from directions


def _action_info(action: ActionSpec) -> ActionInfo:
    return ActionInfo(
        action.name, action.cooldown_ticks, action.ready_charge_ticks, action.max_charge_ticks
    )
