"""The journal's format: a header, then one JSON object a line.

Journals outlive releases, so every name that they hold is spelled here and nowhere else. A new
field needs a default. Whatever an older reader could not safely ignore needs a new version.
"""

from collections.abc import Mapping
from typing import Annotated, Literal

from msgspec import Meta, Struct, json

from inputd.core import events
from inputd.errors import no_such
from inputd_protocol import commands
from inputd_protocol.legend import FAMILIES
from inputd_protocol.table import MAX_PLAYERS

VERSION = 3
_WHOLE_RUN_VERSION = 2  # 3 adds only what opens a later part

_Player = Annotated[int, Meta(ge=1, le=MAX_PLAYERS)]
_Values = Mapping[str, Annotated[float, Meta(ge=-1, le=1)]]
_Amount = Annotated[float, Meta(ge=-commands.MAX_MOTION, le=commands.MAX_MOTION)]
_Total = Annotated[float, Meta(ge=-1e100, le=1e100)]
_Count = Annotated[int, Meta(ge=0, le=2**61)]


class Header(Struct, frozen=True, omit_defaults=True):
    journal: Literal["inputd"]
    version: Annotated[int, Meta(ge=1)]
    continues: str | None = None  # "quiet" or "busy": how the part before it ended


class _Record(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    ns: int


class _Config(_Record, frozen=True, tag="config"):
    text: str


class _Plug(_Record, frozen=True, tag="plug"):
    pad: str
    player: _Player
    name: str
    serial: str = ""
    port: str = ""
    keyboard: bool = False
    values: _Values = {}
    sysfs_path: str = ""
    flat_zones: Mapping[str, Annotated[float, Meta(ge=0, lt=1)]] = {}
    family: str = "generic"
    mouse: bool = False


class _Report(_Record, frozen=True, tag="report"):
    pad: str
    values: _Values
    stale: bool = False


class _Movement(_Record, frozen=True, tag="motion"):
    pad: str
    control: Literal["mouse", "gyro"]
    dx: _Amount
    dy: _Amount


class _Unplug(_Record, frozen=True, tag="unplug"):
    pad: str


class _GameLost(_Record, frozen=True, tag="game_lost"):
    player: _Player


class _Resume(_Record, frozen=True, tag="resume"):
    player: _Player
    last_id: _Count = 0
    stopped: tuple[tuple[str, _Count, bool], ...] = ()
    cooling: tuple[tuple[str, bool, _Count], ...] = ()
    spent: tuple[tuple[str, _Count], ...] = ()
    totals: tuple[tuple[str, _Total, _Total], ...] = ()
    pushed: tuple[tuple[str, tuple[str, ...]], ...] = ()
    last_used: str | None = None
    family: str | None = None
    has_window: bool = False


_RESUME_FIELDS = _Resume.__struct_fields__[1:]  # which the event has under the same names


class _Barrier(_Record, frozen=True, tag="barrier"):
    dropped_ns: int = 0


class _Shutdown(_Record, frozen=True, tag="shutdown"):
    pass


class _Command(_Record, frozen=True, tag="command"):
    player: _Player
    verb: str
    name: str | None = None  # of the flag, action or context
    on: bool | None = None
    id: int | None = None
    ticks: int | None = None
    bind: tuple[str, ...] | None = None
    at_tick: int | None = None
    axis: bool = False
    keep: bool = False
    swap: bool = False
    cancel: tuple[str, ...] | None = None
    scale: float | None = None
    invert_x: bool | None = None
    invert_y: bool | None = None
    deadzone: float | None = None
    text: str | None = None
    low: float | None = None
    high: float | None = None
    duration_ms: int | None = None
    values: Mapping[str, float] | None = None
    dx: float | None = None
    dy: float | None = None
    labels: Mapping[str, str] | None = None
    from_seat: int | None = None
    to_seat: int | None = None


def _fields(*alike: str, **renamed: str) -> dict[str, str]:
    return renamed | {name: name for name in alike}


# Each verb, its command, and which of the command's attributes each field of the record holds.
_VERBS: dict[str, tuple[type[commands.Command], dict[str, str]]] = {
    "flag": (commands.Flag, {"name": "name", "on": "on"}),
    "trigger": (commands.Trigger, {"name": "action", "id": "id"}),
    "finish": (commands.Finish, {"name": "action", "id": "id"}),
    "interrupt": (commands.Interrupt, {"name": "action", "id": "id"}),
    "clear": (commands.Clear, {}),
    "capture": (commands.Capture, {"on": "on"}),
    "context": (commands.Context, {"name": "name"}),
    "pause": (commands.Pause, {"ticks": "ticks"}),
    "rebind": (commands.Rebind, _fields("bind", "axis", name="action")),
    "listen": (commands.Listen, _fields("axis", "keep", "swap", "cancel", name="action")),
    "tune": (commands.Tune, _fields("scale", "invert_x", "invert_y", "deadzone", name="axis")),
    "load_bindings": (commands.LoadBindings, _fields("text", "keep")),
    "time_scale": (commands.TimeScale, _fields("scale")),
    "rumble": (commands.Rumble, _fields("low", "high", "duration_ms")),
    "input": (commands.Keys, _fields("values")),
    "move": (commands.Move, _fields("dx", "dy", name="control")),
    "focus_lost": (commands.FocusLost, {}),
    "key_labels": (commands.KeyLabels, _fields("labels")),
    "seat": (commands.Seat, _fields("from_seat", "to_seat")),
}
_VERB_OF = {kind.__struct_config__.tag: verb for verb, (kind, _) in _VERBS.items()}

_Rare = _Plug | _Unplug | _GameLost | _Resume | _Config | _Shutdown
_RareEvent = (events.Plug | events.Unplug | events.GameLost) | (
    events.Resume | events.Reconfigure | events.Shutdown
)
_AnyRecord = _Report | _Movement | _Barrier | _Command | _Rare
_encode = json.Encoder().encode
_decode = json.Decoder[_AnyRecord](_AnyRecord).decode

HEADER = _encode(Header("inputd", _WHOLE_RUN_VERSION)) + b"\n"


def later_header(*, is_quiet: bool) -> bytes:
    """That of each part of a run but the first."""
    return _encode(Header("inputd", VERSION, "quiet" if is_quiet else "busy")) + b"\n"


def write_line(event: events.Event) -> bytes:
    return _encode(_to_record(event)) + b"\n"


def read_line(line: str) -> events.Event:
    """Raises ValueError with the cause."""
    match record := _decoded(line):
        case _Report():
            return events.Report(record.ns, record.pad, record.values, record.stale)
        case _Barrier():
            return events.Barrier(record.ns, record.dropped_ns)
        case _Command():
            return events.Order(record.ns, record.player, _to_command(record))
        case _Movement():
            return events.Movement(record.ns, record.pad, record.control, record.dx, record.dy)
    return _to_rare_event(record)


def _to_rare_event(record: _Rare) -> events.Event:
    match record:
        case _Plug():
            return _to_plug(record)
        case _Unplug():
            return events.Unplug(record.ns, record.pad)
        case _GameLost():
            return events.GameLost(record.ns, record.player)
        case _Resume():
            return _to_resume(record)
        case _Config():
            return events.Reconfigure(record.ns, record.text)
        case _Shutdown():
            return events.Shutdown(record.ns)


def _decoded(line: str) -> _AnyRecord:
    try:
        return _decode(line)
    except RecursionError:  # in a field that is unknown, and would be skipped
        raise ValueError("it is nested too deeply") from None


def _to_record(event: events.Event) -> _AnyRecord:
    match event:
        case events.Report():
            return _Report(event.time_ns, event.pad, event.values, event.stale)
        case events.Barrier():
            return _Barrier(event.time_ns, event.dropped_ns)
        case events.Order():
            return _from_order(event)
        case events.Movement():
            return _Movement(event.time_ns, event.pad, event.control, event.dx, event.dy)  # type: ignore[arg-type]
    return _from_rare_event(event)


def _from_rare_event(event: _RareEvent) -> _Rare:
    match event:
        case events.Plug():
            return _from_plug(event)
        case events.Unplug():
            return _Unplug(event.time_ns, event.pad)
        case events.GameLost():
            return _GameLost(event.time_ns, event.player)
        case events.Resume():
            return _Resume(event.time_ns, **{name: getattr(event, name) for name in _RESUME_FIELDS})
        case events.Reconfigure():
            return _Config(event.time_ns, event.text)
        case events.Shutdown():
            return _Shutdown(event.time_ns)


def _from_plug(plug: events.Plug) -> _Plug:
    assert plug.player is not None, "a pad is seated before it enters the pipeline"
    identity = plug.identity
    # A device may call itself anything, and JSON holds only valid Unicode.
    name, serial, port, path = (
        text.encode(errors="replace").decode()
        for text in (identity.name, identity.serial, identity.port, identity.sysfs_path)
    )
    return _Plug(
        *(plug.time_ns, plug.pad, plug.player, name, serial, port, identity.keyboard),
        values=dict(plug.values),
        sysfs_path=path,
        flat_zones=dict(plug.flat_zones),
        family=identity.family,
        mouse=identity.mouse,
    )


def _to_plug(plug: _Plug) -> events.Plug:
    family = plug.family if plug.family in FAMILIES else "generic"  # a later release may add one
    identity = events.Identity(
        plug.name, plug.serial, plug.port, plug.keyboard, plug.sysfs_path, family, plug.mouse
    )
    return events.Plug(plug.ns, plug.pad, identity, plug.player, plug.values, plug.flat_zones)


def _to_resume(record: _Resume) -> events.Resume:
    fields = {name: getattr(record, name) for name in _RESUME_FIELDS}
    if record.family not in (None, "keyboard", *FAMILIES):
        fields["family"] = "generic"
    return events.Resume(record.ns, **fields)


def _from_order(order: events.Order) -> _Command:
    verb = _VERB_OF[order.command.__struct_config__.tag]
    fields = {field: getattr(order.command, name) for field, name in _VERBS[verb][1].items()}
    if not fields.get("cancel", True):
        del fields["cancel"]
    return _Command(order.time_ns, order.player, verb, at_tick=order.command.at_tick, **fields)


def _to_command(record: _Command) -> commands.Command:
    if record.verb not in _VERBS:
        raise ValueError(no_such("command", record.verb, _VERBS))
    kind, names = _VERBS[record.verb]
    given = {name: getattr(record, field) for field, name in names.items()}
    try:
        command = kind(at_tick=record.at_tick, **{k: v for k, v in given.items() if v is not None})
    except TypeError:
        raise ValueError(f"the command {record.verb} takes {' and '.join(names)}") from None
    command.check()
    return command
