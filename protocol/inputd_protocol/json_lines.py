"""Lines as `replay --json` and `watch --json` print them."""

import json
from typing import Any

import msgspec
from msgspec import structs, to_builtins

from inputd_protocol.lines import (
    AxisChange,
    DeviceChange,
    Edge,
    EdgeKind,
    Gap,
    Goodbye,
    Line,
    ListenCancelled,
    Moved,
    Notice,
    PadChange,
    Paused,
    Rebound,
    RumbleChange,
    ScaleChange,
    TableChange,
    Warned,
)

_START: tuple[str, ...] = ("tick", "time_ns", "player")
_EVENTS = {
    Paused: "paused",
    Rebound: "rebound",
    Moved: "motion",
    ListenCancelled: "listen_cancelled",
    DeviceChange: "device",
    ScaleChange: "time_scale",
    RumbleChange: "rumble",
    Warned: "warning",
    TableChange: "table",
    Gap: "gap",
    Goodbye: "goodbye",
}


class _PrintedEdge(Edge, frozen=True, omit_defaults=True):
    kind: EdgeKind = msgspec.field(name="edge")


def to_json(line: Line) -> str:
    """One JSON object, in printable ASCII, with no newline."""
    record: Edge | AxisChange
    if isinstance(line, Edge):
        record = _PrintedEdge(*structs.astuple(line))
    elif isinstance(line, AxisChange):
        record = line
    else:
        return json.dumps(_notice(line))
    # msgspec is three times as fast as `json`, but cannot escape what is not ASCII.
    text = msgspec.json.format(msgspec.json.encode(record), indent=0).decode()
    return text if text.isascii() and "\x7f" not in text else json.dumps(to_builtins(record))


def _notice(notice: Notice | Moved) -> dict[str, Any]:
    fields = to_builtins(notice)
    start = {key: fields.pop(key) for key in _START if key in fields}
    if isinstance(notice, PadChange):
        return {**start, "event": "plug" if notice.plugged else "unplug", "name": notice.name}
    if isinstance(notice, TableChange):
        fields = fields["table"]
        fields["actions"] = [_without_absent(action) for action in fields["actions"]]
    if "axis" in fields:  # by that key a released reader knows an axis's new value
        key = "name" if isinstance(notice, Moved) else "of_axis"
        fields = {key if each == "axis" else each: value for each, value in fields.items()}
    return {**start, "event": _EVENTS[type(notice)], **fields}


def _without_absent(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}
