"""A bad network on demand: seeded loss, delay, jitter and duplication, inside the process."""

import re
from collections.abc import Iterable
from heapq import heappop, heappush
from itertools import count
from random import Random
from typing import Generic, TypeVar

from msgspec import Struct

from inputd.core.times import parse_delay_ns
from inputd.errors import no_such, quote

MAX_IN_FLIGHT = 20_000  # further datagrams are lost, as in a router with a full queue

Datagram = TypeVar("Datagram")


class Impairment(Struct, frozen=True):
    """What happens to each datagram, in each direction."""

    loss: float = 0.0
    duplicate: float = 0.0
    delay_ns: int = 0
    jitter_ns: int = 0  # the delay varies by up to this much either way, which reorders
    seed: int = 0


def parse_impairment(text: str, tick_hz: int) -> Impairment:
    """Read `loss=10%,delay=40ms,seed=1`. Raises ValueError with the cause."""
    given = {"loss": "0%", "duplicate": "0%", "delay": "0", "jitter": "0", "seed": "0"}
    for part in filter(str.strip, text.lower().split(",")):
        name, equals, value = map(str.strip, part.partition("="))
        if name not in given:
            raise ValueError(no_such("impairment", name, given, listed=True))
        if not equals:
            raise ValueError(f"{name} needs a value, as in loss=10%,delay=40ms,seed=1")
        given[name] = value
    if not re.fullmatch(r"[0-9]{1,18}", given["seed"]):
        raise ValueError(f"seed: {quote(given['seed'])} is not a whole number")
    return Impairment(
        _share("loss", given["loss"]),
        _share("duplicate", given["duplicate"]),
        _delay_ns("delay", given["delay"], tick_hz),
        _delay_ns("jitter", given["jitter"], tick_hz),
        int(given["seed"]),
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

    def carry(self, datagrams: Iterable[Datagram], now_ns: int) -> list[Datagram]:
        """Put datagrams in at one end, and take what has reached the other by now."""
        for datagram in datagrams:
            for _ in range(self._copies()):
                arrival_ns = now_ns + self._delay_ns()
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
