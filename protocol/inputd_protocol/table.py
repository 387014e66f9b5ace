"""What a client knows of the daemon's config."""

from msgspec import Struct

MAX_PLAYERS = 64
TICK_PARTS = 256  # scaled time is counted in these, so that it is exact in every language


class ActionInfo(Struct, frozen=True):
    name: str
    cooldown_ticks: int = 0
    ready_charge_ticks: int = 0  # `hold` or `min_charge`, whichever its trigger asks for
    max_charge_ticks: int | None = None
    cooldown_group: str | None = None
    unscaled: bool | None = None  # never false, so that a table without it keeps its bytes


class AxisInfo(Struct, frozen=True, omit_defaults=True):
    name: str
    dimensions: int
    motion: bool = False


class Table(Struct, frozen=True):
    tick_hz: int
    actions: tuple[ActionInfo, ...] = ()
    axes: tuple[AxisInfo, ...] = ()
    flags: tuple[str, ...] = ()
    contexts: tuple[str, ...] = ()
