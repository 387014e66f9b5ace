"""Lines as `replay --json` and `watch --json` print them."""

import json
from json.encoder import encode_basestring_ascii as _string
from typing import Any

from msgspec import structs, to_builtins

from inputd_protocol.lines import (
    AxisChange,
    AxisValue,
    Edge,
    Gap,
    Goodbye,
    Line,
    Notice,
    PadChange,
    Paused,
    PlayerLine,
    Rebound,
    TableChange,
)

_START: tuple[str, ...] = ("tick", "time_ns", "player")
_EVENTS = {
    Paused: "paused",
    Rebound: "rebound",
    TableChange: "table",
    Gap: "gap",
    Goodbye: "goodbye",
}


def to_json(line: Line) -> str:
    """One JSON object, in ASCII, with no newline."""
    # Edges and axes are nearly all of a replay, so they do without `json.dumps`.
    if isinstance(line, Edge):
        return _edge(line)
    if isinstance(line, AxisChange):
        return (
            f'{_start(line)}, "axis": {_string(line.axis)}, "value": {_value(line.value)}, '
            f'"input_ns": {line.input_ns}}}'
        )
    return json.dumps(_notice(line))


def _start(line: PlayerLine) -> str:
    return f'{{"tick": {line.tick}, "time_ns": {line.time_ns}, "player": {line.player}'


def _edge(edge: Edge) -> str:
    text = f'{_start(edge)}, "action": {_string(edge.action)}, "edge": "{edge.kind!s}"'
    if edge.id is not None:
        text += f', "id": {edge.id}'
    if edge.input_ns is not None:
        text += f', "input_ns": {edge.input_ns}'
    if edge.charge is not None:
        text += f', "charge": {edge.charge}'
    if edge.strength is not None:
        text += f', "strength": {edge.strength!r}'
    if edge.axes is not None:
        axes = [f"{_string(name)}: {_value(value)}" for name, value in edge.axes.items()]
        text += f', "axes": {{{", ".join(axes)}}}'
    if edge.reason is not None:
        text += f', "reason": {_string(edge.reason)}'
    if edge.by is not None:
        text += f', "by": {_string(edge.by)}'
    return text + (', "synthetic": true}' if edge.synthetic else "}")


def _value(value: AxisValue) -> str:
    return f"[{value[0]!r}, {value[1]!r}]" if isinstance(value, tuple) else repr(value)


def _notice(notice: Notice) -> dict[str, Any]:
    fields = structs.asdict(notice)
    start = {key: fields.pop(key) for key in _START if key in fields}
    if isinstance(notice, PadChange):
        return {**start, "event": "plug" if notice.plugged else "unplug", "name": notice.name}
    if isinstance(notice, TableChange):
        fields = to_builtins(notice.table)
        fields["actions"] = [_without_absent(action) for action in fields["actions"]]
    return {**start, "event": _EVENTS[type(notice)], **fields}


def _without_absent(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}
