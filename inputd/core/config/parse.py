"""From the text of a config to a `Config`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Literal

from inputd.core.config.actions import (
    MAX_ACTIONS,
    MAX_CONTEXTS,
    MAX_FLAGS,
    Declared,
    read_actions,
    read_ticks,
)
from inputd.core.config.axes import MAX_AXES, STICK_AND_DPAD, read_axis, read_sequence_axis
from inputd.core.config.devices import Sticks
from inputd.core.config.document import MistakesError, Readers, Value, read_document, read_given
from inputd.core.config.hardware import read_pads, read_sticks, read_travels
from inputd.core.config.model import ActionSpec, AxisSpec, Config, FlagSpec
from inputd.core.config.players import read_players
from inputd.core.times import parse_seconds, to_ns
from inputd_protocol.table import ActionInfo, AxisInfo, Table

TOP_KEYS = (
    *("tick_hz", "max_catch_up", "chord_window", "sequence_axis", "contexts", "seating"),
    *("sticks", "triggers", "raw", "pads", "flags", "axes", "actions", "players", "serve"),
)
FLAG_KEYS = ("default", "linger")
SERVE_KEYS: Readers = {
    "listen": Value.text,
    "source": lambda value: value.choice(("auto", "evdev", "pygame", "none")),
    "play": Value.text,
    "wait_clients": lambda value: value.integer(0, 65535),
    "pads_only": Value.boolean,
    "exit_when_done": Value.boolean,
    "record": Value.text,
    "record_limit": Value.text,
    "overwrite": Value.boolean,
    "insecure": Value.boolean,
    "key_file": Value.text,
    "allow_feed": Value.boolean,
    "clock": lambda value: value.choice(("real", "stepped")),
    "impair": Value.text,
    "log_level": lambda value: value.choice(("debug", "info", "warning", "error")),
    "log_format": lambda value: value.choice(("text", "json")),
    "log_file": Value.text,
}

_SEATINGS: tuple[Literal["plug", "press"], ...] = ("plug", "press")


def parse_config(text: str, origin: str) -> Config:
    """Check a config. Raises InputError, whose place starts with `origin`.

    If the text is TOML at all, that is a MistakesError, which has every mistake in it.
    """
    return read_config(read_document(text, origin), text)


def read_config(document: Value, text: str) -> Config:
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
    axes = [read_axis(name, v, contexts) for name, v in top["axes"].entries(MAX_AXES).items()]
    actions = read_actions(top["actions"].entries(MAX_ACTIONS), Declared(tick_hz, flags, contexts))
    visited = tuple(sorted(actions.specs, key=lambda action: -action.priority))
    sticks = top["sticks"].attempt(lambda value: read_sticks(value, Sticks()), Sticks())
    travels = read_travels(top["triggers"], top["raw"], {})
    read_axis_name = partial(read_sequence_axis, axes=axes)
    sequence_axis = top["sequence_axis"].attempt(read_axis_name, STICK_AND_DPAD)
    players = top["players"].attempt(partial(read_players, actions=visited, axes=axes), {})
    bound = {each.name: actions.bound.get(each.name, each) for each in visited}
    controls = frozenset(bound_controls(bound.values(), axes, sequence_axis)).union(
        *(bound_controls(own.bound.values(), (), sequence_axis) for own in players.values()),
        *(sources.controls for own in players.values() for sources in own.axes.values()),
    )
    return Config(
        text=text,
        origin=origin,
        tick_hz=tick_hz,
        max_catch_up_ns=top["max_catch_up"].otherwise("250ms").attempt(read_ns, 0),
        chord_window_ticks=top["chord_window"].otherwise("50ms").attempt(read_time, 0),
        sequence_axis=sequence_axis,
        actions=visited,
        bound=bound,
        ranks={name: rank for rank, name in enumerate(bound)},
        has_references=any(bound[each.name] is not each for each in visited),
        rivals=_rivals(visited),
        axes=tuple(axes),
        flags=flags,
        contexts=contexts,
        players=players,
        seating=top["seating"]
        .otherwise("plug")
        .attempt(lambda it: it.choice(_SEATINGS), _SEATINGS[0]),
        sticks=sticks,
        travels=travels,
        pads=top["pads"].attempt(lambda value: read_pads(value, sticks, travels), ()),
        serve=read_given(top["serve"].fields(SERVE_KEYS), SERVE_KEYS),
        controls=controls,
        table=Table(
            tick_hz,
            tuple(map(_action_info, actions.specs)),
            tuple(AxisInfo(axis.name, axis.dimensions, axis.is_motion) for axis in axes),
            tuple(flags),
            contexts,
        ),
        unused_keys=actions.unused_keys,
        bare_backs=actions.bare_backs,
        inherited_binds=actions.inherited_binds,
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


def bound_controls(
    actions: Iterable[ActionSpec], axes: Iterable[AxisSpec], sequence_axis: AxisSpec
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
        action.name,
        action.cooldown_ticks,
        action.ready_charge_ticks,
        action.max_charge_ticks,
        action.cooldown_group,
        action.unscaled or None,
    )
