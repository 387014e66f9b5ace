"""Everything that leaves the pipeline or a connection: edges, axes and notices."""

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct

from inputd_protocol.table import Table

AxisValue = float | tuple[float, float]


class EdgeKind(StrEnum):
    BEGIN = "begin"
    TRIGGER = "trigger"
    END = "end"
    INTERRUPT = "interrupt"
    CANCEL = "cancel"
    MISSED = "missed"


class PlayerLine(Struct, frozen=True):
    """Something that happened to one player on one tick."""

    tick: int
    time_ns: int
    player: int


class Edge(PlayerLine, frozen=True):
    """A step in the life of an action, or a stroke that never began one."""

    action: str
    kind: EdgeKind
    id: int | None = None  # numbers the player's activations from 1; a miss has none
    input_ns: int | None = None
    charge: int | None = None
    strength: float | None = None
    axes: Mapping[str, AxisValue] | None = None
    reason: str | None = None
    by: str | None = None
    synthetic: bool = False  # made by the client library, to keep its view well formed


class AxisChange(PlayerLine, frozen=True):
    axis: str
    value: AxisValue
    input_ns: int


class PadChange(PlayerLine, frozen=True):
    name: str
    plugged: bool


class Paused(PlayerLine, frozen=True):
    """The player's timers stand still on this tick and the next `ticks - 1`; 0 ends a pause."""

    ticks: int


class Rebound(PlayerLine, frozen=True):
    """The player's bindings for an action are now these."""

    action: str
    bind: tuple[str, ...]


class TableChange(Struct, frozen=True):
    """Later lines go by this table."""

    tick: int
    time_ns: int
    table: Table


class Gap(Struct, frozen=True):
    """Edges may be missing here. The state goes on from a snapshot, or reads neutral."""

    reason: str


class Goodbye(Struct, frozen=True):
    """The daemon has stopped."""


Notice = PadChange | Paused | Rebound | TableChange | Gap | Goodbye
Line = Edge | AxisChange | Notice
