"""Where a stick rests, how far it reaches, and how far it swings when it is let go.

A *stay* is a stretch in which the stick keeps near one place. A long stay near the centre is
rest, and the moments before it may hold a release.
"""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import atan2, tau

from inputd.core.filters.shape import CENTER, Point, length, recenter

_MS = 1_000_000

MAX_REST = 0.4  # further out, a thumb is holding it
SHORTEST_REST_NS = 500 * _MS
_STAY_WITHIN = 0.1
_SETTLING_NS = 100 * _MS  # the start of a stay still holds the last small swings
_GRID = 500  # places are counted in steps of 1/500

_WAYS = 8
_MIN_WAYS = 4
_MIN_REACH = 0.5
_MIN_SHARE_OF_RIM = 0.8  # a lesser push was a tilt, or a swing after a release

_RELEASE_NS = 150 * _MS  # from letting go to the start of the stay
_NEAREST_RELEASE = 0.6
_MAX_FALL_NS = 20 * _MS  # slower than this, a thumb led it back
_MAX_SWING_NS = 25 * _MS  # longer than this, a thumb pushed it over
_MAX_TRAIL_LENGTH = 2048

_Sample = tuple[int, Point]


class StickMeter:
    def __init__(self, side: str) -> None:
        self.is_reported = False
        self.overshoots: list[float] = []  # of each release, as a share of where it was let go
        self._axes = f"{side}_x", f"{side}_y"
        self._furthest: dict[int, Point] = {}  # in each of the eight ways
        self._rest_ns: Counter[Point] = Counter()  # by place
        self._stay_ns: Counter[Point] = Counter()
        self._trail: deque[_Sample] = deque(maxlen=_MAX_TRAIL_LENGTH)  # all but settled stays
        self._latest = self._stay_start = (0, CENTER)

    def plug(self, time_ns: int, values: Mapping[str, float]) -> None:
        self._trail.clear()
        self._latest = self._stay_start = (time_ns, CENTER)
        self.report(time_ns, values)

    def report(self, time_ns: int, values: Mapping[str, float]) -> None:
        x_axis, y_axis = self._axes
        if x_axis not in values and y_axis not in values:
            return
        self.is_reported = True
        latest_ns, (x, y) = self._latest
        time_ns, position = max(time_ns, latest_ns), (values.get(x_axis, x), values.get(y_axis, y))
        way = round(atan2(position[1], position[0]) / tau * _WAYS) % _WAYS
        self._furthest[way] = max(self._furthest.get(way, CENTER), position, key=length)
        self._count_stay(time_ns)
        settled = time_ns - self._stay_start[0] >= _SETTLING_NS
        if _distance(position, self._stay_start[1]) > _STAY_WITHIN:
            self._end_stay(time_ns, settled=settled)
            self._stay_start = (time_ns, position)
            self._trail += (self._latest, self._stay_start)
        elif not settled:
            self._trail.append((time_ns, position))
        self._latest = (time_ns, position)

    def unplug(self, time_ns: int) -> None:
        self._count_stay(time_ns)
        # A recording ends with its last report, which is where the stick then stayed.
        self._end_stay(time_ns, settled=True)

    def rest(self) -> Point | None:
        """The middle of where it rested."""
        if not self._rest_ns:
            return None
        xs: Counter[float] = Counter()
        ys: Counter[float] = Counter()
        for (x, y), time_ns in self._rest_ns.items():
            xs[x] += time_ns
            ys[y] += time_ns
        return quantile(xs, 0.5), quantile(ys, 0.5)

    def drift(self, center: Point) -> float:
        """The distance from a centre within which it spent 98% of its rest."""
        distances: Counter[float] = Counter()
        for place, time_ns in self._rest_ns.items():
            distances[_distance(place, center)] += time_ns
        return quantile(distances, 0.98)

    def reach(self, center: Point) -> float | None:
        """How far it gets in its shortest way, as the filters will see it with that centre."""
        distances = {point: _distance(point, center) for point in self._furthest.values()}
        least = max(_MIN_REACH, _MIN_SHARE_OF_RIM * min(1, max(distances.values(), default=0)))
        rim = [point for point, distance in distances.items() if distance >= least]
        if len(rim) < _MIN_WAYS:
            return None
        return min(length((recenter(x, center[0]), recenter(y, center[1]))) for x, y in rim)

    def _count_stay(self, until_ns: int) -> None:
        latest_ns, (x, y) = self._latest
        spent_ns = until_ns - max(latest_ns, self._stay_start[0] + _SETTLING_NS)
        if spent_ns > 0:
            self._stay_ns[round(x * _GRID) / _GRID, round(y * _GRID) / _GRID] += spent_ns

    def _end_stay(self, time_ns: int, *, settled: bool) -> None:
        start_ns, place = self._stay_start[0], self._latest[1]
        if settled and length(place) <= MAX_REST:
            if time_ns - start_ns >= SHORTEST_REST_NS:
                self._rest_ns.update(self._stay_ns)
            last_moves = [
                sample
                for sample, (next_ns, _) in pairwise([*self._trail, self._latest])
                if next_ns >= start_ns - _RELEASE_NS
            ]
            if (overshoot := _overshoot(last_moves, place)) is not None:
                self.overshoots.append(overshoot)
            self._trail.clear()
        self._stay_ns.clear()


def _overshoot(samples: Sequence[_Sample], rest: Point) -> float | None:
    """How far past its rest the stick swung, if these samples are of a release."""
    distances = [_distance(position, rest) for _, position in samples]
    if (furthest := max(distances, default=0)) < _NEAREST_RELEASE:
        return None
    held = max(index for index, distance in enumerate(distances) if distance >= 0.95 * furthest)
    way = [(time_ns, _share(at, samples[held][1], rest)) for time_ns, at in samples[held + 1 :]]
    back_ns = next((time_ns for time_ns, share in way if share <= 0.2), None)
    if back_ns is None or back_ns - way[0][0] > _MAX_FALL_NS:
        return None
    if _longest_swing_ns(way) > _MAX_SWING_NS:
        return None
    return max(0.0, *(-share for _, share in way))


def _longest_swing_ns(way: Sequence[tuple[int, float]]) -> int:
    longest_ns = swing_ns = 0
    for (time_ns, share), (next_ns, _) in pairwise(way):
        swing_ns = swing_ns + next_ns - time_ns if share < -0.2 else 0
        longest_ns = max(longest_ns, swing_ns)
    return longest_ns


def _share(point: Point, held: Point, rest: Point) -> float:
    """Where a point lies along the line from `rest` (0) to `held` (1)."""
    line_x, line_y = held[0] - rest[0], held[1] - rest[1]
    along = (point[0] - rest[0]) * line_x + (point[1] - rest[1]) * line_y
    return along / (line_x * line_x + line_y * line_y)


def _distance(one: Point, other: Point) -> float:
    return length((one[0] - other[0], one[1] - other[1]))


def quantile(weights: Counter[float], share: float) -> float:
    """The least value that has this share of the weight at or below it."""
    remaining = share * weights.total()
    for value in sorted(weights):
        remaining -= weights[value]
        if remaining <= 0:
            break
    return value
