"""Lines in plain words."""

from collections.abc import Callable, Mapping
from typing import Any

from inputd.errors import printable
from inputd_protocol.lines import (
    AxisChange,
    AxisValue,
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
    PlayerLine,
    Rebound,
    RumbleChange,
    ScaleChange,
    TableChange,
    Warned,
)
from inputd_protocol.table import Table
from inputd_protocol.ticks import MILLISECOND_NS, SECOND_NS, tick_taking, tick_time_ns

REASONS = {
    "busy": "the previous one was still going",
    "cooldown": "it was still cooling down",
    "blocked": "{by} was in the way",
    "requires": "a flag that it requires did not hold",
    "after": "it did not follow the action that leads to it",
    "guard": "its guard said to wait",
    "rejected": "its guard refused it",
    "released": "let go too soon",
    "held": "held too long for a tap",
    "toggled": "pressed again",
    "context": "the context changed",
    "rebound": "it was rebound",
    "reloaded": "the config changed it",
    "replaced": "a newer press took its place",
    "interrupted": "{by} cut in",
    "consumed": "{by} took the press",
    "cleared": "the game cleared the buffer",
    "captured": "the game's UI took the input",
    "unplugged": "the pad was unplugged",
    "focus": "the game's window lost the focus",
    "paused": "the game was paused",
    "stale": "pressed while the daemon had stalled",
    "game": "the game said so",
    "abandoned": "its game was lost",
    "shutdown": "the run ended",
    "gap": "the connection had a gap",
}


def why(edge: Edge) -> str:
    return reason(edge.reason, edge.by)


def reason(name: str | None, by: str | None = None) -> str:
    """One that a later daemon brings is shown by its name."""
    if name not in REASONS:
        return " by ".join(filter(None, (name, by)))
    return REASONS[name].format(by=by or "another action")


def duration(length_ns: int) -> str:
    if abs(length_ns) < SECOND_NS:
        return f"{round(length_ns / MILLISECOND_NS)} ms"
    return f"{length_ns / SECOND_NS:.2f} s"


def moment(time_ns: int) -> str:
    return f"{time_ns / SECOND_NS:.3f}s"


def remark(edge: Edge, tick_hz: int) -> str:
    """What there is to say about an edge beyond its kind, if anything."""
    if edge.kind is EdgeKind.BEGIN and edge.input_ns is not None:
        is_late = tick_taking(edge.input_ns, tick_hz) < edge.tick
        return f"{duration(edge.time_ns - edge.input_ns)} after its press" if is_late else ""
    if edge.kind is EdgeKind.TRIGGER and edge.charge:
        return f"charged for {duration(tick_time_ns(edge.charge, tick_hz))}"
    return why(edge)


def axis_value(value: AxisValue) -> str:
    return " ".join(f"{part:+.2f}" for part in (value if isinstance(value, tuple) else (value,)))


def _rebound(line: Rebound) -> str:
    shared = f", shared with {', '.join(line.conflicts)}" if line.conflicts else ""
    return f"{line.action} is now bound to {', '.join(line.bind) or 'nothing'}{shared}"


def _rumble(line: RumbleChange) -> str:
    if not line.duration_ms:
        return "rumble stopped"
    length = duration(line.duration_ms * MILLISECOND_NS)
    return f"rumbles at {line.low:g} and {line.high:g} for {length}"


_NOTICES: Mapping[type, Callable[[Any], str]] = {
    PadChange: lambda line: f"{line.name} {'plugged in' if line.plugged else 'unplugged'}",
    Paused: lambda line: f"paused for {line.ticks}t" if line.ticks else "pause ended",
    Rebound: _rebound,
    ListenCancelled: lambda line: f"listening for {line.action} was cancelled",
    Moved: lambda line: f"{line.axis} moved by {axis_value(line.delta)}",
    DeviceChange: lambda line: f"prompts are now those of {line.family}",
    ScaleChange: lambda line: f"time runs at {line.scale:g}",
    RumbleChange: _rumble,
    Warned: lambda line: f"warning: {line.text}",
    TableChange: lambda _: "config reloaded",
    Gap: lambda line: f"gap ({line.reason}): edges may be missing",
    Goodbye: lambda _: "the daemon said goodbye",
}


def notice(line: Notice | Moved) -> str:
    return _NOTICES[type(line)](line)


def to_text(line: Line, table: Table) -> str:
    """One row of readable output, with no newline."""
    if isinstance(line, Edge):
        what = f"{_padded(line.action, table)}  {line.kind:9}  {remark(line, table.tick_hz)}"
    elif isinstance(line, AxisChange):
        what = f"{_padded(line.axis, table)}  {axis_value(line.value)}"
    else:
        what = notice(line)
    when = "" if isinstance(line, Gap | Goodbye) else f"{moment(line.time_ns):>9} {line.tick:6}t"
    who = f"p{line.player}" if isinstance(line, PlayerLine) else ""
    return printable(f"{when:17}  {who:3} {what}".rstrip())


def _padded(name: str, table: Table) -> str:
    return name.ljust(max((len(action.name) for action in table.actions), default=0))
