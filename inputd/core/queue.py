"""Events that wait for their time."""

from heapq import heappop, heappush
from itertools import count
from typing import Generic, TypeVar

from inputd.core.events import Event

E = TypeVar("E", bound=Event)


class EventQueue(Generic[E]):
    """Gives events back in order of time, and of arrival where times are equal."""

    def __init__(self) -> None:
        self._heap: list[tuple[int, int, E]] = []
        self._arrivals = count()

    def __len__(self) -> int:
        return len(self._heap)

    def add(self, event: E) -> None:
        heappush(self._heap, (event.time_ns, next(self._arrivals), event))

    def first_ns(self, other_ns: int | None = None) -> int | None:
        """The time of the first event, or the other time if that is earlier."""
        if self._heap and (other_ns is None or self._heap[0][0] < other_ns):
            return self._heap[0][0]
        return other_ns

    def pop_until(self, until_ns: int) -> list[E]:
        events = []
        while self._heap and self._heap[0][0] <= until_ns:
            events.append(heappop(self._heap)[2])
        return events
