"""What `inputd status` is told. The names are those of its JSON, which programs rely on."""

from collections.abc import Container, Mapping

from msgspec import Struct

from inputd import __version__
from inputd.core.clocks import Clock, RealClock
from inputd.core.runner import Runner
from inputd.server.configs import Configs
from inputd.server.overload import Behind
from inputd.server.vitals import ActionCounts, Vitals
from inputd_protocol.daemon import ClientInfo

# A reply has a bound. Counts are always whole.
_MAX_LISTED = 256
_MAX_NAME_CHARS = 64
_MAX_TEXT_CHARS = 500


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


class ConfigStatus(Struct, frozen=True):
    name: str
    from_game: bool
    since_tick: int
    rejected: str | None


class LastError(Struct, frozen=True):
    event: str
    message: str
    age_ns: int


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
    uptime_ns: int | None = None
    config: ConfigStatus | None = None
    last_error: LastError | None = None
    triggers: int | None = None
    misses: int | None = None
    miss_reasons: dict[str, int] = {}
    actions: dict[str, ActionCounts] = {}


def gather_status(
    runner: Runner,
    clock: Clock,
    now_ns: int,
    clients: list[ClientInfo],
    feeders: Container[int],
    dropped: Mapping[str, int],
    behind: Behind | None,
    vitals: Vitals,
    configs: Configs,
) -> Status:
    tally, rejected = vitals.tally, vitals.config_rejection or configs.rejection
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
        uptime_ns=now_ns - vitals.started_ns,
        config=ConfigStatus(
            _fit(runner.config.origin),
            configs.is_brought,
            tally.config_tick,
            rejected and _fit(rejected),
        ),
        last_error=_last_error(vitals, now_ns),
        triggers=tally.triggers,
        misses=tally.miss_reasons.total(),
        miss_reasons=dict(tally.miss_reasons),
        actions=dict(tally.actions),
    )


def _last_error(vitals: Vitals, now_ns: int) -> LastError | None:
    if vitals.last_error is None:
        return None
    time_ns, event, message = vitals.last_error
    return LastError(event, _fit(message), max(0, now_ns - time_ns))


def _fit(text: str) -> str:
    """A path need not be Unicode, as a reply must."""
    return text[:_MAX_TEXT_CHARS].encode(errors="replace").decode()


def _lateness(in_order: list[int]) -> Lateness | None:
    count = len(in_order)
    if count == 0:
        return None
    return Lateness(count, in_order[count // 2], in_order[count * 99 // 100], in_order[-1])


def _client(client: ClientInfo, feeders: Container[int]) -> ClientStatus:
    address, loss = str(client.address), round(client.loss, 4)
    role = "feed" if client.role == "tool" and client.number in feeders else str(client.role)
    return ClientStatus(address, role, client.player, client.round_trip_ns, loss)
