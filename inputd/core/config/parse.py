"""From the text of a config to a `Config`."""

from collections.abc import Collection, Iterator, Sequence
from typing import get_args

from inputd.core.config.actions import (
    MAX_ACTIONS,
    MAX_CONTEXTS,
    MAX_FLAGS,
    Declared,
    action_fields,
    long_form,
    read_action,
    read_contexts,
    read_ticks,
    unused_keys,
)
from inputd.core.config.bindings import MAX_BINDINGS, axis_binding, read_axis_binding
from inputd.core.config.devices import Sticks
from inputd.core.config.document import Readers, Value, read_document, read_given
from inputd.core.config.hardware import read_pads, read_sticks
from inputd.core.config.model import ActionSpec, AxisSpec, Config, FlagSpec, Opposites
from inputd.core.times import parse_seconds, to_ns
from inputd_protocol.table import ActionInfo, AxisInfo, Table

# A trigger carries every axis by name, and must fit in one datagram.
MAX_AXES = 16

TOP_KEYS = (
    *("tick_hz", "max_catch_up", "chord_window", "sequence_axis", "contexts"),
    *("sticks", "pads", "flags", "axes", "actions", "serve"),
)
FLAG_KEYS = ("default", "linger")
AXIS_KEYS = ("bind", "opposites", "context")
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
    """Check a config. Raises InputError, whose place starts with `origin`."""
    top = read_document(text, origin).fields(TOP_KEYS)
    tick_hz = top["tick_hz"].otherwise(60).integer(1, 1000)
    contexts = _read_context_names(top["contexts"])
    flags = {name: _read_flag(v, tick_hz) for name, v in top["flags"].entries(MAX_FLAGS).items()}
    axes = [_read_axis(name, v, contexts) for name, v in top["axes"].entries(MAX_AXES).items()]
    written = {name: action_fields(v) for name, v in top["actions"].entries(MAX_ACTIONS).items()}
    scope = Declared(tick_hz, written, flags, contexts)
    actions = [read_action(name, fields, scope) for name, fields in written.items()]
    sticks = read_sticks(top["sticks"], Sticks())
    sequence_axis = _read_sequence_axis(top["sequence_axis"], axes)
    return Config(
        text=text,
        origin=origin,
        tick_hz=tick_hz,
        max_catch_up_ns=_read_ns(top["max_catch_up"].otherwise("250ms"), tick_hz),
        chord_window_ticks=read_ticks(top["chord_window"].otherwise("50ms"), tick_hz),
        sequence_axis=sequence_axis,
        actions=tuple(sorted(actions, key=lambda action: -action.priority)),
        rivals={action.name: _rivals(action, actions) for action in actions},
        axes=tuple(axes),
        flags=flags,
        contexts=contexts,
        sticks=sticks,
        pads=read_pads(top["pads"], sticks),
        serve=read_given(top["serve"].fields(SERVE_KEYS), SERVE_KEYS),
        controls=frozenset(_bound_controls(actions, axes, sequence_axis)),
        table=Table(
            tick_hz,
            tuple(map(_action_info, actions)),
            tuple(AxisInfo(axis.name, axis.dimensions) for axis in axes),
            tuple(flags),
            contexts,
        ),
        unused_keys=tuple(key for each in actions for key in unused_keys(each, written[each.name])),
    )


def _read_ns(value: Value, tick_hz: int) -> int:
    return to_ns(value.time(lambda text: parse_seconds(text, tick_hz)))


def _read_context_names(value: Value) -> tuple[str, ...]:
    if value.is_table:
        value.expected('a list such as ["on_foot", "menu"]')
    return tuple(dict.fromkeys(item.name() for item in value.items(MAX_CONTEXTS)))


def _read_flag(value: Value, tick_hz: int) -> FlagSpec:
    if not value.is_table:
        return FlagSpec(value.boolean())
    default, linger = value.fields(FLAG_KEYS).values()
    return FlagSpec(default.boolean(), read_ticks(linger.otherwise(0), tick_hz))


def _read_axis(name: str, value: Value, contexts: Collection[str]) -> AxisSpec:
    fields = long_form(value, AXIS_KEYS)
    bind = tuple(map(read_axis_binding, fields["bind"].items(MAX_BINDINGS)))
    if not bind:
        fields["bind"].fail('an axis needs a binding, such as bind = "left_stick"')
    if len({len(binding) for binding in bind}) > 1:
        fields["bind"].fail('these mix 2-D bindings ("left_stick") with 1-D ones ("left_x")')
    opposites = fields["opposites"].otherwise("neutral").choice(_OPPOSITES)
    return AxisSpec(name, bind, opposites, read_contexts(fields["context"], contexts))


def _read_sequence_axis(value: Value, axes: Sequence[AxisSpec]) -> AxisSpec:
    if not value.given:
        return _STICK_AND_DPAD
    planes = {axis.name: axis for axis in axes if axis.dimensions == 2}
    return planes[value.reference("2-D axis", planes)]


def _rivals(action: ActionSpec, actions: Sequence[ActionSpec]) -> frozenset[str]:
    return action.blocked_by.union(
        action.interrupted_by,
        (other.name for other in actions if action.name in other.interrupted_by),
        (other.name for other in actions if action.group and other.group == action.group),
    ) - {action.name}


def _bound_controls(
    actions: Sequence[ActionSpec], axes: Sequence[AxisSpec], sequence_axis: AxisSpec
) -> Iterator[str]:
    for axis in axes:
        yield from axis.controls
    for action in actions:
        for chord in action.bind:
            yield from chord
        for step in action.sequence.steps if action.sequence else ():
            yield from [step] if isinstance(step, str) else sequence_axis.controls


def _action_info(action: ActionSpec) -> ActionInfo:
    return ActionInfo(
        action.name, action.cooldown_ticks, action.ready_charge_ticks, action.max_charge_ticks
    )
