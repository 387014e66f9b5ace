"""The daemon's status and the bridge's own counts, in Prometheus' text format."""

import asyncio
import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import convert

from inputd.bridges.web.counts import Counts
from inputd.server.status import Status
from inputd_client.errors import ConnectError
from inputd_client.tool import CallError, Tool

_PATIENCE_S = 2
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})

log = logging.getLogger(__name__)


class _Family(NamedTuple):
    name: str  # a counter's ends in _total
    help: str
    samples: float | Mapping[str, float] | None  # None if the daemon does not say
    label: str = ""


class StatusCaller:
    """Scrapes that overlap share one call, so that they take at most one of the daemon's places."""

    def __init__(self, address: str, key: str | None) -> None:
        self._address = address
        self._key = key
        self._calling: asyncio.Task[Status | None] | None = None
        self._failure: str | None = None

    async def call(self) -> Status | None:
        if self._calling is None or self._calling.done():
            self._calling = asyncio.create_task(asyncio.to_thread(self._call))
        return await asyncio.shield(self._calling)

    def _call(self) -> Status | None:
        try:
            with Tool(self._address, key=self._key, timeout=_PATIENCE_S) as tool:
                status = convert(tool.call("status", timeout=_PATIENCE_S), Status)
        except (ConnectError, CallError) as error:
            if str(error) != self._failure:
                log.warning("%s", error)
            self._failure = str(error)
            return None
        self._failure = None
        return status


def exposition(status: Status | None, counts: Counts) -> str:
    families = [
        _Family("up", "Whether the daemon answered.", status is not None),
        *(_of_daemon(status) if status else ()),
        *_of_bridge(counts),
    ]
    return "".join(f"{row}\n" for family in families for row in _rows(family))


def _of_daemon(status: Status) -> Iterator[_Family]:
    yield _Family("build_info", "The daemon's version.", {status.version: 1}, "version")
    yield _Family("uptime_seconds", "Since the daemon started.", _seconds(status.uptime_ns))
    yield _Family("tick_rate_hertz", "Ticks in a second of game time.", status.tick_hz)
    yield _Family("ticks_total", "Ticks that are over.", status.tick + 1)
    if late := status.lateness:
        ranks = {"median": late.median_ns, "p99": late.p99_ns, "worst": late.worst_ns}
        seconds = {rank: time_ns / 1e9 for rank, time_ns in ranks.items()}
        yield _Family("tick_lateness_seconds", "Of the last ticks with work.", seconds, "rank")
    yield _Family("stalled_seconds_total", "Time that stalls dropped.", status.stalled_ns / 1e9)
    speed = status.behind.speed if status.behind else 1
    yield _Family("speed_ratio", "Below 1 while the daemon is overloaded.", speed)
    seats = Counter(str(pad.seat) for pad in status.pads)
    yield _Family("pads", "Pads in each seat that has any.", seats, "seat")
    yield _Family("clients", "Connected clients, a bridge's sockets too.", status.client_count)
    owners = {str(each.player): each for each in status.clients if each.role == "own"}
    trips = {player: each.round_trip_ns / 1e9 for player, each in owners.items()}
    yield _Family("game_round_trip_seconds", "To the owner of each player.", trips, "player")
    losses = {player: each.loss for player, each in owners.items()}
    yield _Family("game_loss_ratio", "Of datagrams to the owner of each player.", losses, "player")
    yield _Family("dropped_total", "What the daemon dropped.", status.dropped, "cause")
    yield from _of_presses(status)
    is_rejected = status.config.rejected is not None if status.config else None
    yield _Family("config_rejected", "Whether the latest config was not taken.", is_rejected)
    age_ns = status.last_error.age_ns if status.last_error else None
    yield _Family("last_error_age_seconds", "Since an error was logged.", _seconds(age_ns))


def _of_presses(status: Status) -> Iterator[_Family]:
    yield _Family("triggers_total", "Triggers of all actions.", status.triggers)
    yield _Family("misses_total", "Strokes that began nothing.", status.miss_reasons, "reason")
    triggers = {name: each.triggers for name, each in status.actions.items()}
    yield _Family("action_triggers_total", "Triggers of each action.", triggers, "action")
    misses = {name: each.misses for name, each in status.actions.items()}
    yield _Family("action_misses_total", "Misses of each action.", misses, "action")


def _of_bridge(counts: Counts) -> Iterator[_Family]:
    yield _Family("web_sockets", "WebSockets that have been let in.", counts.sessions)
    yield _Family("web_dropped_total", "Frames that were dropped.", counts.dropped, "cause")
    yield _Family("web_refused_total", "Requests that were refused.", counts.refused, "cause")
    yield _Family("web_holds_total", "Times that a socket fell behind.", counts.held, "cause")


def _seconds(time_ns: int | None) -> float | None:
    return None if time_ns is None else time_ns / 1e9


def _rows(family: _Family) -> Iterator[str]:
    name, samples = f"inputd_{family.name}", family.samples
    if samples is None:
        return
    yield f"# HELP {name} {family.help}"
    yield f"# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}"
    if not isinstance(samples, Mapping):
        yield f"{name} {samples + 0}"  # a bool as a number
        return
    for text, value in samples.items():
        yield f'{name}{{{family.label}="{text.translate(_ESCAPES)}"}} {value}'
