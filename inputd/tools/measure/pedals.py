"""Whether a raw axis is a pedal, which rests at one end, and how far it is pressed."""

from collections import Counter

from inputd.core.pads.device import RESTS_AT_END
from inputd.tools.measure.sticks import SHORTEST_REST_NS

_GRID = 50  # places are counted in steps of 1/50
_MIN_TRAVEL = 0.5  # less is noise, or a foot that brushed it


class PedalMeter:
    def __init__(self, time_ns: int, value: float) -> None:
        self._first = self._lowest = self._highest = value
        self._latest: tuple[int, float] | None = (time_ns, value)
        self._spent_ns: Counter[float] = Counter()  # by place

    def report(self, time_ns: int, value: float) -> None:
        self._count_until(time_ns)
        self._latest = (time_ns, value)
        self._lowest, self._highest = min(self._lowest, value), max(self._highest, value)

    def unplug(self, time_ns: int) -> None:
        # A recording ends with its last report, which is where the pedal then stayed.
        self._count_until(time_ns + SHORTEST_REST_NS)
        self._latest = None

    def rest(self) -> float | None:
        """Where it spent the most time, if that is at the end towards which it was first heard."""
        place = max(self._spent_ns, key=self._spent_ns.__getitem__, default=0.0)
        return place if abs(place) >= RESTS_AT_END and place * self._first > 0 else None

    def floor(self) -> float | None:
        """The furthest from its rest that it was pressed."""
        if (rest := self.rest()) is None:
            return None
        furthest = self._lowest if rest > 0 else self._highest
        return _place(furthest) if abs(furthest - rest) >= _MIN_TRAVEL else None

    def _count_until(self, time_ns: int) -> None:
        if self._latest is not None:
            latest_ns, value = self._latest
            self._spent_ns[_place(value)] += max(0, time_ns - latest_ns)


def _place(value: float) -> float:
    return round(value * _GRID) / _GRID
