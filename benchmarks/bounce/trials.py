"""Seeded trials of a bounce rule, each through the real PadFilter at 60 ticks a second."""

import csv
import gzip
import random
from itertools import pairwise, product
from math import hypot
from statistics import fmean

from inputd.core.config.devices import Stick
from tests.support.sticks import (
    MS,
    START_NS,
    circle,
    polar,
    sample,
    shown,
    spring,
    then,
    thumb,
)

RATES_HZ = (60, 125, 250, 500, 1000)
THRESHOLD = 0.3  # of raw travel; with the default settings a direction needs 0.55
NOISE = 0.01
FULL = 0.8
FRAME_NS = 16_666_667
DIRECTIONS = tuple(product((0, 1), (-1, 1)))  # an axis and a sign


def raw(rule):
    """Settings under which nothing but the bounce rule acts."""
    return Stick(deadzone=0.0, outer=1.0, bounce=rule)


def presses(path):
    """Each time that a direction reaches the threshold: (time_ns, direction)."""
    return [
        (time_ns, (axis, sign))
        for (_, before), (time_ns, point) in pairwise([(0, (0, 0)), *path])
        for axis, sign in DIRECTIONS
        if before[axis] * sign < THRESHOLD <= point[axis] * sign
    ]


def random_spring(rng, diagonal):
    degrees = 90 * rng.randrange(4) + (rng.uniform(30, 60) if diagonal else 0)
    start = polar(rng.uniform(0.7, 1.0), degrees)
    ring_hz = rng.uniform(35, 100)
    y_hz = min(max(ring_hz * rng.uniform(0.8, 1.2), 35), 100)
    return spring(start, ring_hz, rng.uniform(0.3, 0.72), y_hz / ring_hz)


def releases(rate_hz, count, seed, diagonal):
    """Half of them come from a pad with no noise, which is silent while the stick is held."""
    rng = random.Random(f"release {seed}")
    for number in range(count):
        yield sample(random_spring(rng, diagonal), 130, rate_hz, rng, NOISE * (number % 2))


def false_presses(rule, rate_hz, count, seed, diagonal):
    """The share of releases after which any direction is pressed."""
    return fmean(
        any(time_ns > START_NS for time_ns, _ in presses(shown(samples, raw(rule))))
        for samples in releases(rate_hz, count, seed, diagonal)
    )


def backward_moves(rule, rate_hz, count, seed):
    """For each release, how far an axis with the default deadzone then points backwards."""

    def furthest_back(samples):
        start_x, start_y = samples[0][1]
        path = shown(samples, Stick(bounce=rule))
        return max((hypot(x, y) for _, (x, y) in path if x * start_x + y * start_y < 0), default=0)

    return [
        furthest_back(samples)
        for diagonal in (False, True)
        for samples in releases(rate_hz, count // 2, seed, diagonal)
    ]


def flick(rng):
    end = polar(rng.uniform(0.5, 1.0), 45 * rng.randrange(8))
    return thumb((0, 0), end, rng.uniform(20, 80)), 100


def reversal(rng, slowest_ms=100):
    degrees = 45 * rng.randrange(8)
    return thumb(polar(1, degrees), polar(-1, degrees), rng.uniform(30, slowest_ms)), 120


def fastest_reversal(rng):
    return reversal(rng, slowest_ms=40)


def flick_after_release(rng):
    at_ms = rng.uniform(60, 120)
    push = thumb((0, 0), polar(1, 45 * rng.randrange(8)), rng.uniform(20, 80))
    return then(random_spring(rng, diagonal=False), at_ms, push), at_ms + 100


def fast_circle(rng):
    return circle(rng.uniform(0.7, 1.0), rng.choice((-1, 1)) * rng.uniform(3, 10)), 300


def digital(rng):
    """Eight ways and the centre, in a round or a square gate, changing every 5 to 50 ms."""
    corner = rng.choice((0.5**0.5, 1.0))
    ways = [
        (x * corner, y * corner) if x and y else (x, y) for x, y in product((-1, 0, 1), repeat=2)
    ]
    stays_ms, points = rng.uniform(5, 50), rng.choices(ways, k=9)
    return lambda ms: points[min(max(int(ms / stays_ms), 0), 8)], 9 * stays_ms


def delays_ms(rule, rate_hz, count, seed, kind):
    """How much later than with no rule each meant press comes. None for one that is lost."""
    rng = random.Random(f"{kind.__name__} {seed}")
    meant = presses if kind in (digital, fast_circle) else _last_presses
    for _ in range(count):
        samples = sample(*kind(rng), rate_hz, rng, 0 if kind is digital else NOISE)
        unfiltered, filtered = shown(samples, raw("off")), shown(samples, raw(rule))
        for time_ns, direction in meant(unfiltered):
            yield _delay_ms(filtered, time_ns, direction)


def _last_presses(path):
    """The presses of the directions in which the stick ends."""
    end = path[-1][1]
    last = {direction: time_ns for time_ns, direction in presses(path)}
    return [(last[axis, sign], (axis, sign)) for axis, sign in last if end[axis] * sign > THRESHOLD]


def _delay_ms(path, time_ns, direction, patience_ns=50 * MS):
    axis, sign = direction
    for shown_ns, point in path:
        if time_ns <= shown_ns <= time_ns + patience_ns and point[axis] * sign >= THRESHOLD:
            return (shown_ns - time_ns) / MS
    return None


def human_play(data):
    """Each player's stick as samples, sent only on a change."""
    for path in sorted((data / "slippi").glob("*.csv.gz")):
        with gzip.open(path, "rt") as file:
            points = [(float(row["x"]), -float(row["y"])) for row in csv.DictReader(file)]
        yield [
            (frame * 1000 * MS // 60, point)
            for frame, (before, point) in enumerate(pairwise([None, *points]))
            if point != before
        ]


def human_delays_ms(rule, samples):
    """The delay of each press, None if lost, by kind: "from rest", "full reversal" or "other"."""
    delays = {"from rest": [], "full reversal": [], "other": []}
    filtered = shown(samples, raw(rule))
    unfiltered = shown(samples, raw("off"))
    index_at = {time_ns: index for index, (time_ns, _) in enumerate(samples)}
    first = 0
    for time_ns, (axis, sign) in presses(unfiltered):
        index = last = index_at[time_ns]
        while last + 1 < len(samples) and samples[last][1][axis] * sign >= THRESHOLD:
            last += 1
        while first < len(filtered) and filtered[first][0] < time_ns:
            first += 1
        held_ns = max(samples[last][0] - time_ns - 1, 0)
        delay_ms = _delay_ms(filtered[first : first + 20], time_ns, (axis, sign), held_ns)
        reach = max(point[axis] * sign for _, point in samples[index : last + 1])
        before = _points_before(samples, index, 3 * FRAME_NS)
        if reach >= FULL and any(point[axis] * sign <= -FULL for point in before):
            delays["full reversal"].append(delay_ms)
        elif all(abs(x) < 0.2 and abs(y) < 0.2 for x, y in before):
            delays["from rest"].append(delay_ms)
        else:
            delays["other"].append(delay_ms)
    return delays


def _points_before(samples, index, span_ns):
    """Everywhere that the stick was in the span before this sample."""
    points = []
    for earlier in range(index - 1, -1, -1):
        points.append(samples[earlier][1])
        if samples[earlier][0] <= samples[index][0] - span_ns + MS:
            break
    return points
