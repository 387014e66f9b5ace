"""What `inputd status` is told. The names are those of its JSON, which programs rely on."""

from collections.abc import Container, Mapping

from msgspec import Struct

from inputd import __version__
from inputd.core.clocks import Clock, RealClock
from inputd.core.runner import Runner
from inputd.server.overload import Behind
from inputd_protocol.daemon import ClientInfo

# A reply has a bound. Counts are always whole.
_MAX_LISTED = 256
_MAX_NAME_CHARS = 64


class Lateness(Struct, frozen=True):
    ticks: int
    median_ns: int
    p99_ns: int
    worst_ns: int


class PadStatus(Struct, frozen=True):
    seat: int
    name: str


class ClientStatus(Struct, frozen=True):
    address: str
    role: str
    player: int | None
    round_trip_ns: int
    loss: float


class Status(Struct, frozen=True):
    version: str
    clock: str
    tick_hz: int
    tick: int  # -1 while tick 0 waits for clients
    lateness: Lateness | None
    stalled_ns: int
    pads: list[PadStatus]
    client_count: int
    clients: list[ClientStatus]
    dropped: dict[str, int]
    behind: Behind | None = None  # with a default, as has all that an earlier daemon does not say


def gather_status(
    runner: Runner,
    clock: Clock,
    now_ns: int,
    clients: list[ClientInfo],
    feeders: Container[int],
    dropped: Mapping[str, int],
    behind: Behind | None,
) -> Status:
    pads = runner.pads()[:_MAX_LISTED]
    return Status(
        version=__version__,
        clock="real" if isinstance(clock, RealClock) else "stepped",
        tick_hz=runner.tick_hz,
        tick=clock.tick(now_ns),
        lateness=_lateness(sorted(clock.lateness_ns)) if isinstance(clock, RealClock) else None,
        stalled_ns=clock.dropped_ns if isinstance(clock, RealClock) else 0,
        pads=[PadStatus(seat, identity.name[:_MAX_NAME_CHARS]) for seat, identity in pads],
        client_count=len(clients),
        clients=[_client(client, feeders) for client in clients[:_MAX_LISTED]],
        dropped=dict(dropped),
        behind=behind,
    )


def _lateness(in_order: list[int]) -> Lateness | None:
    count = len(in_order)
    if count == 0:
        return None
    return Lateness(count, in_order[count // 2], in_order[count * 99 // 100], in_order[-1])


def _client(client: ClientInfo, feeders: Container[int]) -> ClientStatus:
    address, loss = str(client.address), round(client.loss, 4)
    role = "feed" if client.role == "tool" and client.number in feeders else str(client.role)
    return ClientStatus(address, role, client.player, client.round_trip_ns, loss)
