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
    control: str | None = None  # the binding behind a begin, trigger or miss
    fraction: int | None = None  # of a snapshot's begin: 256ths of a tick charged beyond `charge`


class AxisChange(PlayerLine, frozen=True):
    axis: str
    value: AxisValue
    input_ns: int


class Moved(PlayerLine, frozen=True, omit_defaults=True):
    """A motion axis has moved. A view goes by `total`, so only the latest need reach it."""

    axis: str
    delta: tuple[float, float]  # on this tick
    total: tuple[float, float]  # since the run began
    input_ns: int
    synthetic: bool = False  # of a snapshot


class PadChange(PlayerLine, frozen=True):
    name: str
    plugged: bool


class Paused(PlayerLine, frozen=True):
    """The player's timers stand still on this tick and the next `ticks - 1`; 0 ends a pause."""

    ticks: int


class Rebound(PlayerLine, frozen=True, omit_defaults=True):
    """The player's bindings for an action are now these."""

    action: str
    bind: tuple[str, ...]
    conflicts: tuple[str, ...] = ()  # the others of its context that share a binding with it
    axis: bool = False  # `action` names an axis: always a whole one
    heard: bool = False  # it ends a `listen`


class ListenCancelled(PlayerLine, frozen=True, omit_defaults=True):
    """A control of `cancel` has ended a `listen`."""

    action: str  # as `listen` was given it
    axis: bool = False


class DeviceChange(PlayerLine, frozen=True):
    """The player now uses a device of this family."""

    family: str


class ScaleChange(PlayerLine, frozen=True):
    """From this tick to the next, and so on, the player's scaled time moves by so much."""

    scale: float  # a whole number of 256ths


class RumbleChange(PlayerLine, frozen=True):
    """The player's pads rumble so, in place of any rumble that is running. All 0 stops it."""

    low: float
    high: float
    duration_ms: int


class Warned(PlayerLine, frozen=True):
    """The engine has refused or skipped something that the game asked for."""

    text: str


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


PlayerNotice = (PadChange | Paused | Rebound) | (
    ListenCancelled | DeviceChange | ScaleChange | RumbleChange | Warned
)
Notice = PlayerNotice | TableChange | Gap | Goodbye
Line = Edge | AxisChange | Moved | Notice
