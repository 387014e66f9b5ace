"""The state of a `Player`."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from inputd.core.config.axes import TUNING_KEYS
from inputd.core.config.bindings import MAX_BINDINGS, format_chord, parse_chord, suits_an_axis
from inputd.core.config.model import AxisSources
from inputd.core.config.saved import Choices
from inputd.core.engine import Player
from inputd.core.engine.axes import Axes
from inputd.core.engine.devices import Devices
from inputd.core.engine.flags import Flags
from inputd.core.engine.keymap import shared_keymap
from inputd.core.engine.scheme import Scheme
from inputd.core.state.actions import ACTIONS, STROKE
from inputd.core.state.forms import (
    AxisLevel,
    Form,
    Layout,
    Real,
    Scope,
    keyed,
    many,
    optional,
    pair,
    require,
    struct,
    unordered,
    with_pools,
)
from inputd.core.state.presses import BINDINGS, GESTURE, PRESS
from inputd.core.state.values import (
    COMMAND,
    LISTEN,
    Control,
    Deadline,
    Family,
    Levels,
    Nanoseconds,
    Number,
    Parts,
    Tick,
)
from inputd_protocol.commands import MAX_TIME_SCALE, KeyLabels, Tune
from inputd_protocol.keyboard import MOTIONS
from inputd_protocol.table import TICK_PARTS

_Rate = Annotated[int, Meta(ge=0, le=MAX_TIME_SCALE * TICK_PARTS)]
_Ends: Any = tuple[Control | None, Control | None]
_Binding: Any = Annotated[tuple[_Ends, ...], Meta(min_length=1, max_length=2)]
_Motion: Any = Literal[MOTIONS]
_TuningKey: Any = Literal[tuple(TUNING_KEYS)]
_Tweak: Any = tuple[_TuningKey, bool | Real]

_CHORD = Form(str, lambda chord, _: format_chord(chord), lambda word, _: parse_chord(word))
_SOURCES = struct(AxisSources, levels=tuple[_Binding, ...], motions=tuple[_Motion, ...])
_CHOICES = struct(
    Choices,
    actions=keyed(str, optional(many(_CHORD, tuple))),
    axes=keyed(str, optional(_SOURCES)),
    tune=dict[str, tuple[_Tweak, ...] | None],
)


def _check_choices(choices: Choices, scheme: Scheme) -> None:
    for bind in choices.actions.values():
        require(len(bind or ()) <= MAX_BINDINGS, "an action has too many bindings")
    for name, sources in choices.axes.items():
        if sources is not None:
            fits = all(map(suits_an_axis, sources.controls.difference(MOTIONS)))
            require(fits and not scheme.keymap.axes[name].misfit(sources), "an axis is misbound")
    for name, tweaks in choices.tune.items():
        Tune(name, **dict(tweaks or ())).check()


def _bind(scheme: Scheme, scope: Scope) -> None:
    config, choices = scope.config, scheme._choices
    require(scheme._context in (config.contexts or (None,)), "there is no such context")
    require(scheme.listening is None or scheme.listening.action is not None, "a listen is blank")
    _check_choices(choices, scheme)
    if choices != scheme.keymap.wished:
        scheme.keymap = shared_keymap(config, scheme._player, choices)
    keymap, axes = scheme.keymap, scheme._axes
    is_bound = scheme._bindings._index is keymap.index(scheme._context)
    if not (is_bound and axes._index is keymap.axis_index and axes._context == scheme._context):
        scheme._bind()
    scope.keymap = scheme.keymap


def _check_flags(flags: Flags, _: Scope) -> None:
    require(flags._on.keys() == flags._specs.keys(), "it has other flags than the config")
    require(flags.lingers_until.keys() <= flags._turned_off.keys(), "a flag lingers from no time")


def _finish_axes(axes: Axes, _: Scope) -> None:
    values = axes._reported = axes._values
    at_rest = axes._index.at_rest
    require([*values] == [*at_rest] and axes._moved.keys() <= values.keys(), "the axes are others")
    require([*map(type, values.values())] == [*map(type, at_rest.values())], "an axis is misshapen")


def _check_labels(devices: Devices, _: Scope) -> None:
    if devices.labels:
        KeyLabels(dict(devices.labels)).check()


_TIMER = Layout(
    {"rate": _Rate, "_rate_before": _Rate, "_since_at": Tick, "_since_parts": Parts},
    given="_clock",
)
_PLAYER = Layout(
    {
        "number": Number,
        "next_tick": Tick | None,
        "_captured": bool,
        "_dropping_input": bool,
        # First, since it sets up the axes and the bindings that are then filled in.
        "_scheme": Layout(
            {
                "_context": str | None,
                "_wanted_context": str | None,
                "listening": optional(LISTEN),
                "_choices": _CHOICES,
            },
            given="keymap _player _actions _bindings _axes _output",
            idle="untold",
            then=_bind,
        ),
        "_clock": Layout(
            {
                "tick": Tick,
                "now": Tick,
                "paused": bool,
                "_resume_tick": Tick,
                "scaled": _TIMER,
            },
            given="plain",  # whose rate never changes
        ),
        "_output": Layout(
            {"_rumbles_until_ns": Nanoseconds},
            given="witness _player _tick_hz _clock",
            idle="_lines",
        ),
        "_flags": Layout(
            {
                "_on": dict[str, bool],
                "_wishes": dict[str, bool],
                "lingers_until": dict[str, Deadline],
                "_turned_off": dict[str, tuple[Parts, Tick]],
                "_spent_parts": dict[str, Parts],
            },
            given="_clock _specs",
            then=_check_flags,
        ),
        "_axes": Layout(
            {
                "is_moving": bool,
                "_muted": bool,
                "_pads": dict[str, Levels],
                "_buttons": dict[tuple[str, Control], None],
                "_values": dict[str, AxisLevel],
                "_moved": dict[str, Nanoseconds | None],
                "_totals": dict[str, tuple[Real, Real]],
            },
            given="_output _tick_hz _index _context _reported",
            then=_finish_axes,
        ),
        "_devices": Layout(
            {
                "last_used": str | None,
                "_family": Family | None,
                "_families": dict[str, Family],
                "labels": unordered(tuple[str, str], frozenset),
            },
            given="_output",
            then=_check_labels,
        ),
        "_deferred": Layout({"waiting": many(pair(Tick, COMMAND))}, given="_horizon_ticks"),
        "_actions": ACTIONS,
        "_bindings": BINDINGS,
    },
    given="_max_ticks _witness",
)


def _make(record: Any, scope: Scope) -> Player:
    number = _PLAYER.field(record, "number")
    return scope.spares.pop(number, None) or Player(number, scope.config, scope.guards)


PLAYER = with_pools(_PLAYER.made_by(_make), STROKE, GESTURE, PRESS)
