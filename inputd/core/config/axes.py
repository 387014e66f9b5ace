"""Reads `[axes]`."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import get_args

from inputd.core.config.actions import long_form, read_contexts
from inputd.core.config.bindings import MAX_BINDINGS, axis_binding, read_axis_sources
from inputd.core.config.document import Readers, Value, read_given
from inputd.core.config.model import AxisSources, AxisSpec, Opposites
from inputd_protocol.commands import MAX_AXIS_SCALE, MAX_DEADZONE
from inputd_protocol.legend import Tuning

# A trigger carries every axis by name, and must fit in one datagram.
MAX_AXES = 16
MAX_STICK_SPEED = 100_000

TUNING_KEYS: Readers = {
    "scale": lambda value: value.number(0, MAX_AXIS_SCALE),
    "invert_x": Value.boolean,
    "invert_y": Value.boolean,
    "deadzone": lambda value: value.number(0, MAX_DEADZONE),
}
AXIS_KEYS = ("bind", "opposites", "context", "stick_speed", *TUNING_KEYS)
OPPOSITES_KEYS = ("x", "y")
STICK_AND_DPAD = AxisSpec("", AxisSources((axis_binding("left_stick"), axis_binding("dpad"))))

_OPPOSITES: tuple[Opposites, ...] = get_args(Opposites)
_STICK_SPEED = 1000.0


def read_axis(name: str, value: Value, contexts: Collection[str]) -> AxisSpec:
    fields = long_form(value, AXIS_KEYS)
    sources = fields["bind"].attempt(_read_sources, STICK_AND_DPAD.sources)
    dimensions = len(sources.levels[0]) if sources.levels else 2
    speed, stick_speed = fields["stick_speed"], None
    if speed.given and dimensions == 1:
        speed.note("this makes a motion axis, which needs 2-D bindings")
    elif speed.given or sources.motions:
        read_speed = partial(Value.number, low=0, high=MAX_STICK_SPEED)
        stick_speed = speed.otherwise(_STICK_SPEED).attempt(read_speed, _STICK_SPEED)
    return AxisSpec(
        name,
        sources,
        _read_opposites(fields["opposites"]),
        fields["context"].attempt(partial(read_contexts, known=contexts), frozenset[str]()),
        dimensions,
        stick_speed,
        Tuning(**read_given(fields, TUNING_KEYS)),
    )


def read_sequence_axis(value: Value, axes: Sequence[AxisSpec]) -> AxisSpec:
    if not value.given:
        return STICK_AND_DPAD
    planes = {axis.name: axis for axis in axes if axis.dimensions == 2}
    axis = planes[value.reference("2-D axis", planes)]
    if axis.is_motion:
        value.fail("a motion axis points nowhere. Name one that is bound to a stick or keys")
    return axis


def _read_sources(value: Value) -> AxisSources:
    if not value.items(MAX_BINDINGS):
        value.fail('an axis needs a binding, such as bind = "left_stick"')
    return read_axis_sources(value)


def _read_opposites(value: Value) -> tuple[Opposites, Opposites]:
    def read(part: Value) -> Opposites:
        return part.attempt(lambda it: it.otherwise("neutral").choice(_OPPOSITES), _OPPOSITES[0])

    x, y = map(read, value.fields(OPPOSITES_KEYS).values() if value.is_table else (value, value))
    return "neutral" if x == "up" else x, y
