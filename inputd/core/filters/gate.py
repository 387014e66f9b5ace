r"""`bounce = "auto"`: tell a released stick's swings from a thumb, by timestamps alone.

A spring falls faster than a thumb, never swings as far as it came from, and never stays still.
So a fast fall shuts the gate, and going too far or staying still opens it. While it is shut, each
axis may fall towards 0 but neither rise nor cross. Below, `*` is shown and `.` is hidden.

    THUMB: a slow fall      RELEASE: swings die     REVERSAL: a fast fall   HOLD: a fast fall to
    shuts nothing           out, and rest opens     passes the ceiling      a place where it stays

    ****                    ****                    ****                    ****
        **                      *     ..                *                       *
    ------**----------      -----*---.--.---****    -----*------------      -----*------------
            **                    . .    ...              .                       ......******
              ********             .                       ***********            |20ms|

The ceiling is the furthest that the spring could still swing. It sinks as the swings do, so the
later a thumb comes back, the less it has to prove. A digital stick is always above it.
"""

from collections import deque

from msgspec import Struct

from inputd.core.filters.bounce import Unfiltered
from inputd.core.filters.shape import Point, length

_MS = 1_000_000

# A fall is fast if it loses a share of the peak within FALL_NS. Where reports are further apart
# than that, a thumb too gets further between two, and the share is larger.
FALL_NS = 3_500_000  # short of 4 ms, so that at 250 Hz it is one report, however they jitter
FAST_SHARE = 0.5
FAST_SHARE_AT_SLOW_RATES = 0.65
SLOW_RATE_NS = 8 * _MS
PEAK_NS = 20 * _MS  # how far back the peak is looked for
LOWEST_PEAK = 0.35  # from nearer the centre, no swing leaves the deadzone by much
CENTER_RADIUS = 0.2  # inside it a stick counts as still, and a move from there is no fall

CEILING = 0.8  # of the peak; the worst worn sticks swing to 0.72
CEILING_HALF_LIFE_NS = 35 * _MS  # the slowest springs halve their swing in 30 ms

STILL_NS = 20 * _MS  # longer than a swing, and than the gap between reports at 60 Hz
STILL_WITHIN = 0.08

_MAX_TRAIL_LENGTH = 64  # bounds the work when a device floods


class _Sample(Struct, frozen=True, gc=False):
    time_ns: int
    position: Point
    distance: float


class Gate(Unfiltered):
    def __init__(self, time_ns: int, position: Point) -> None:
        super().__init__(time_ns, position)
        self._trail = deque([_Sample(time_ns, position, length(position))], _MAX_TRAIL_LENGTH)
        self._peak: float | None = None  # where the fall began; None while the gate is open
        self._shut_ns = time_ns
        self._still_since = self._trail[0]

    def move(self, time_ns: int, position: Point) -> None:
        now = _Sample(time_ns, position, length(position))
        if self._peak is not None and time_ns >= self._still_since.time_ns + STILL_NS:
            self._open()
        if self._peak is None:
            self._shut_if_falling(now)
        self._trail.append(now)
        if self._peak is None:
            self.shown = position
        elif self._is_above_ceiling(now, self._peak):
            self._open()
        else:
            self._hide(now)

    def expire(self) -> None:
        self._open()

    def is_at_rest(self, since_ns: int) -> bool:
        # A stick that jitters about the centre never stops reporting, but starts no fall there.
        return self._trail[-1].time_ns <= since_ns or (
            (self._peak is None or self._still_since.time_ns <= since_ns)
            and all(sample.distance < CENTER_RADIUS for sample in self._trail)
        )

    def _shut_if_falling(self, now: _Sample) -> None:
        trail = self._trail
        while len(trail) > 1 and trail[1].time_ns <= now.time_ns - PEAK_NS:
            trail.popleft()
        start = self._sample_at(now.time_ns - FALL_NS)
        if start.distance < CENTER_RADIUS:
            return
        (x, y), (start_x, start_y) = now.position, start.position
        fall = start.distance - (x * start_x + y * start_y) / start.distance
        if fall < FAST_SHARE * LOWEST_PEAK:
            return
        peak = max(sample.distance for sample in trail)
        if peak >= LOWEST_PEAK and fall >= peak * _fast_share(now.time_ns - start.time_ns):
            self._peak, self._shut_ns, self._still_since = peak, now.time_ns, now

    def _sample_at(self, time_ns: int) -> _Sample:
        for sample in reversed(self._trail):
            if sample.time_ns <= time_ns:
                return sample
        return self._trail[0]

    def _is_above_ceiling(self, now: _Sample, peak: float) -> bool:
        sunk: float = 0.5 ** ((now.time_ns - self._shut_ns) / CEILING_HALF_LIFE_NS)
        # A square gate's corner is 1.41 away, which would put its sides under the ceiling.
        return now.distance > peak * min(CEILING, sunk) or max(map(abs, now.position)) >= CEILING

    def _hide(self, now: _Sample) -> None:
        if not _is_same_place(now, self._still_since):
            self._still_since = now
        x, y = now.position
        self.shown = _towards_zero(self.shown[0], x), _towards_zero(self.shown[1], y)
        hiding = self.shown != now.position
        self.deadline_ns = self._still_since.time_ns + STILL_NS if hiding else None

    def _open(self) -> None:
        last = self._trail[-1]
        self._trail.clear()
        self._trail.append(last)
        self.shown, self._peak, self.deadline_ns = last.position, None, None


def _fast_share(span_ns: int) -> float:
    slowness = min(max(span_ns - FALL_NS, 0) / (SLOW_RATE_NS - FALL_NS), 1)
    return FAST_SHARE + slowness * (FAST_SHARE_AT_SLOW_RATES - FAST_SHARE)


def _is_same_place(one: _Sample, other: _Sample) -> bool:
    if max(one.distance, other.distance) < CENTER_RADIUS:
        return True
    (x, y), (other_x, other_y) = one.position, other.position
    return length((x - other_x, y - other_y)) <= STILL_WITHIN


def _towards_zero(shown: float, value: float) -> float:
    """The value, kept between 0 and what is shown."""
    return min(max(value, min(shown, 0.0)), max(shown, 0.0))
