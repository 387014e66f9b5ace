"""A bad network on demand: seeded loss, delay, jitter and duplication, inside the process."""

import re
from collections.abc import Iterable, Mapping
from heapq import heappop, heappush
from itertools import count
from random import Random
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.times import parse_delay_ns
from inputd.errors import no_such, quote
from inputd_protocol.table import MAX_PLAYERS
from inputd_protocol.ticks import tick_taking

MAX_IN_FLIGHT = 20_000  # further datagrams are lost, as in a router with a full queue

_NONE = dict.fromkeys(("loss", "duplicate", "delay", "jitter", "lag", "seed"), "0")
_PLAYER = re.compile(r"\s*p([0-9]{1,9})\s*:")

Datagram = TypeVar("Datagram")


class Impairment(Struct, frozen=True):
    """What happens to each datagram, in each direction."""

    loss: float = 0.0
    duplicate: float = 0.0
    delay_ns: int = 0
    jitter_ns: int = 0  # the delay varies by up to this much either way, which reorders
    seed: int = 0
    lag_ticks: int = 0  # of a game. See `lag.py`
    players: Mapping[int, "Impairment"] = {}  # in place of this, for their games


def parse_impairment(text: str, tick_hz: int) -> Impairment:
    """Read `loss=1%,seed=1,p2:lag=6t,loss=10%`. Raises ValueError with the cause."""
    given = general = dict(_NONE)
    by_player: dict[int, dict[str, str]] = {}
    for part in filter(str.strip, text.lower().split(",")):
        if named := _PLAYER.match(part):
            if not 1 <= int(named[1]) <= MAX_PLAYERS:
                raise ValueError(f"no player p{named[1]}. Players are p1 to p{MAX_PLAYERS}")
            given, part = by_player.setdefault(int(named[1]), dict(general)), part[named.end() :]
        given.update(_settings(part))
    players = {player: _parsed(its, tick_hz) for player, its in by_player.items()}
    return replace(_parsed(general, tick_hz), players=players)


def parse_lag(text: str, tick_hz: int) -> int:
    """In whole ticks, rounded up."""
    return tick_taking(_delay_ns("lag", text, tick_hz), tick_hz)


def _settings(part: str) -> dict[str, str]:
    name, equals, value = map(str.strip, part.partition("="))
    if name == "none" and not equals:
        return _NONE
    if name in ("", "player") or _PLAYER.fullmatch(f"{name}:"):
        raise ValueError("a player stands before its settings, as in p2:lag=6t,loss=10%")
    if name not in _NONE:
        raise ValueError(no_such("impairment", name, _NONE, listed=True))
    if not equals:
        raise ValueError(f"{name} needs a value, as in loss=10%,delay=40ms,seed=1")
    return {name: value}


def _parsed(given: Mapping[str, str], tick_hz: int) -> Impairment:
    if not re.fullmatch(r"[0-9]{1,18}", given["seed"]):
        raise ValueError(f"seed: {quote(given['seed'])} is not a whole number")
    return Impairment(
        _share("loss", given["loss"]),
        _share("duplicate", given["duplicate"]),
        _delay_ns("delay", given["delay"], tick_hz),
        _delay_ns("jitter", given["jitter"], tick_hz),
        int(given["seed"]),
        parse_lag(given["lag"], tick_hz),
    )


def _share(name: str, text: str) -> float:
    match = re.fullmatch(r"([0-9]{1,3}(?:\.[0-9]+)?)\s*%|0", text)
    if match is None or float(match[1] or 0) > 100:
        raise ValueError(f"{name}: {quote(text)} is not a share from 0% to 100%")
    return float(match[1] or 0) / 100


def _delay_ns(name: str, text: str, tick_hz: int) -> int:
    try:
        return parse_delay_ns(text, tick_hz)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


class BadLink(Generic[Datagram]):
    """One direction of an impaired link."""

    def __init__(self, impairment: Impairment, direction: str) -> None:
        self._impairment = impairment
        self._random = Random(f"{impairment.seed} {direction}")
        self._in_flight: list[tuple[int, int, Datagram]] = []
        self._departures = count()

    def carry(self, datagrams: Iterable[Datagram], now_ns: int, lag_ns: int = 0) -> list[Datagram]:
        """Put datagrams in at one end, and take what has reached the other by now."""
        for datagram in datagrams:
            for _ in range(self._copies()):
                arrival_ns = now_ns + lag_ns + self._delay_ns()
                heappush(self._in_flight, (arrival_ns, next(self._departures), datagram))
        arrived = []
        while self._in_flight and self._in_flight[0][0] <= now_ns:
            arrived.append(heappop(self._in_flight)[2])
        return arrived

    def deadline_ns(self) -> int | None:
        return self._in_flight[0][0] if self._in_flight else None

    def _copies(self) -> int:
        if self._random.random() < self._impairment.loss or len(self._in_flight) >= MAX_IN_FLIGHT:
            return 0
        return 2 if self._random.random() < self._impairment.duplicate else 1

    def _delay_ns(self) -> int:
        jitter_ns = self._impairment.jitter_ns
        return max(self._impairment.delay_ns + self._random.randint(-jitter_ns, jitter_ns), 0)
