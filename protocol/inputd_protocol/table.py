"""What a client knows of the daemon's config."""

from msgspec import Struct

MAX_PLAYERS = 64


class ActionInfo(Struct, frozen=True):
    name: str
    cooldown_ticks: int = 0
    ready_charge_ticks: int = 0  # `hold` or `min_charge`, whichever its trigger asks for
    max_charge_ticks: int | None = None


class AxisInfo(Struct, frozen=True):
    name: str
    dimensions: int


class Table(Struct, frozen=True):
    tick_hz: int
    actions: tuple[ActionInfo, ...] = ()
    axes: tuple[AxisInfo, ...] = ()
    flags: tuple[str, ...] = ()
    contexts: tuple[str, ...] = ()
