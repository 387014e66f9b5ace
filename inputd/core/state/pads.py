"""The state of pads: their seats, and their filters."""

from collections import deque
from typing import Annotated, Any

from msgspec import Meta

from inputd.core.events import Identity, Plug
from inputd.core.filters import gate
from inputd.core.filters.bounce import Jump, Unfiltered
from inputd.core.filters.gate import Gate
from inputd.core.filters.shape import length
from inputd.core.filters.window import WindowFilter
from inputd.core.pads import seating
from inputd.core.pipeline import _Pad
from inputd.core.state.forms import (
    Form,
    InPlace,
    Layout,
    Level,
    Scope,
    expect_fields,
    generic,
    keyed,
    many,
    require,
    struct,
    unordered,
)
from inputd.core.state.values import Control, Family, Levels, Nanoseconds, Number

IDENTITY = struct(Identity, family=Family)
FlatZones: Any = dict[Control, Annotated[float, Meta(ge=0, le=1)]]

expect_fields(gate._Sample, "time_ns position distance")

_Point = tuple[Level, Level]
_SAMPLE = Form(
    tuple[Nanoseconds, _Point],
    lambda sample, _: (sample.time_ns, sample.position),
    lambda record, _: gate._Sample(record[0], record[1], length(record[1])),
)


_RULES: dict[type, Layout] = {
    Unfiltered: Layout({"shown": _Point}, idle="deadline_ns"),
    Jump: Layout({"shown": _Point, "_position": _Point, "_before": _Point}, idle="deadline_ns"),
    Gate: Layout(
        {
            "shown": _Point,
            "deadline_ns": Nanoseconds | None,
            "_peak": Annotated[float, Meta(ge=0, le=2)] | None,
            "_shut_ns": Nanoseconds,
            "_still_since": _SAMPLE,
            "_trail": many(_SAMPLE, lambda it: deque(it, gate._MAX_TRAIL_LENGTH), at_least=1),
        },
    ),
}


def _pack_rule(rule: Unfiltered, scope: Scope) -> Any:
    record = _RULES[type(rule)].pack(rule, scope)
    return [record if kind is type(rule) else None for kind in _RULES]


def _fill_rule(rule: Unfiltered, records: Any, scope: Scope) -> None:
    for (kind, layout), record in zip(_RULES.items(), records, strict=True):
        require((record is not None) == (kind is type(rule)), "a stick has another bounce rule")
        if record is not None:
            layout.fill(rule, record, scope)


_ANY_RULE = generic(tuple, *(layout.wire | None for layout in _RULES.values()))
_STICK = Layout(
    {"raw": Levels, "stale": bool, "bounce": InPlace(_ANY_RULE, _pack_rule, _fill_rule)},
    given="settings _x _y _directions",
)


def _fill_sticks(sticks: Any, records: Any, scope: Scope) -> None:
    for stick, record in zip(sticks, records, strict=True):
        _STICK.fill(stick, record, scope)


def _check_pad(pad: _Pad, _: Scope) -> None:
    for stick in pad.filter._sticks:
        is_past = getattr(stick.bounce, "_shut_ns", 0) <= pad.filter._now_ns
        require(is_past, "a stick's gate shuts in the future")


_THRESHOLDS = Layout(
    {"_pad": str, "strengths": Levels, "_down": dict[Control, bool]}, given="_down_at"
)
_PAD = Layout(
    {
        "player": Number,
        "identity": IDENTITY,
        "flat_zones": FlatZones,
        "filter": Layout(
            {
                "next_ns": Nanoseconds | None,
                "_now_ns": Nanoseconds,
                "_sticks": InPlace(
                    generic(tuple, _STICK, _STICK),
                    lambda sticks, scope: [_STICK.pack(each, scope) for each in sticks],
                    _fill_sticks,
                ),
                "_travels": Layout({"_flat_zones": FlatZones, "raw": Levels}, given="settings"),
                "_thresholds": _THRESHOLDS,
            },
            idle="_readings _reconfigured _has_new_travels",
        ),
    },
    then=_check_pad,
)


def _make_pad(record: Any, scope: Scope) -> _Pad:
    identity = IDENTITY.unpack(_PAD.field(record, "identity"), scope)
    spare: _Pad | None = scope.spares.pop(identity, None)
    return spare or _Pad(Plug(0, "", identity, _PAD.field(record, "player")), scope.config)


PAD = _PAD.made_by(_make_pad)
WINDOW = Layout({"_thresholds": _THRESHOLDS}).made_by(lambda *_: WindowFilter())

_SEATED = struct(
    seating._Pad,
    identity=IDENTITY,
    values=Levels,
    latest_ns=Nanoseconds,
    asked_seat=Number | None,
    flat_zones=FlatZones,
    seat=Number | None,
)
_ABSENT = Form(
    generic(tuple, IDENTITY, Number),
    lambda absent, scope: (IDENTITY.pack(absent[0], scope), absent[1]),
    lambda record, scope: (IDENTITY.unpack(record[0], scope), record[1]),
)


def _check_seating(seats: seating.Seating, _: Scope) -> None:
    require(all(name == pad.id for name, pad in seats._pads.items()), "a pad has two names")


SEATING = Layout(
    {
        "_pads": keyed(str, _SEATED),
        "reserved": unordered(Number),
        "_absent": many(_ABSENT, lambda absent: deque(absent, seating._REMEMBERED_PADS)),
    },
    given="_rules _joins_by_press",
    then=_check_seating,
)
