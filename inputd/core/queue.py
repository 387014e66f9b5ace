"""Events that wait for their time."""

from collections.abc import Callable
from enum import IntEnum
from heapq import heapify, heappop, heappush
from itertools import count
from typing import Generic, TypeVar

from inputd.core.events import Event

E = TypeVar("E", bound=Event)


class Origin(IntEnum):
    """Where an event came from. Of two with the same time, the lower goes first."""

    RUNNER = 0  # a reload, or a change of seats
    NETWORK = 1  # a game or a feeder, which speak in game time
    PAD = 2  # a real one, whose time is the wall's and so can fall into a stall
    FILE = 3


class EventQueue(Generic[E]):
    """Gives events back in order of time, then of origin, then of arrival."""

    def __init__(self) -> None:
        self._heap: list[tuple[int, Origin, int, E]] = []
        self._arrivals = count()

    def __len__(self) -> int:
        return len(self._heap)

    def add(self, event: E, origin: Origin = Origin.NETWORK) -> None:
        heappush(self._heap, (event.time_ns, origin, next(self._arrivals), event))

    def first_ns(self) -> int | None:
        return self._heap[0][0] if self._heap else None

    def times_ns(self, origin: Origin) -> list[int]:
        return [entry[0] for entry in self._heap if entry[1] is origin]

    def pop(self, until_ns: int) -> tuple[E, Origin] | None:
        """The first event, unless its time is later than this."""
        if not self._heap or self._heap[0][0] > until_ns:
            return None
        _, origin, _, event = heappop(self._heap)
        return event, origin

    def retime(self, origin: Origin, change: Callable[[E], E]) -> None:
        """Change every event of that origin. Those that come to share a time keep their order."""
        changed = sorted(entry for entry in self._heap if entry[1] is origin)
        if changed:
            self._heap = [entry for entry in self._heap if entry[1] is not origin]
            heapify(self._heap)
            for *_, event in changed:
                self.add(change(event), origin)
