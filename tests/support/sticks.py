"""Simulated sticks: springs and thumbs, the reports a pad makes of them, and a filter's answer.

A motion is a function from milliseconds to a point. It starts at 0 ms, and is still before.
"""

import math
from collections import deque

from inputd.core.config.devices import Sticks
from inputd.core.events import Identity, Plug, Report
from inputd.core.filters import PadFilter
from inputd_protocol.ticks import SECOND_NS

MS = 1_000_000
START_NS = SECOND_NS  # of every motion


def polar(distance, degrees):
    return distance * math.cos(math.radians(degrees)), distance * math.sin(math.radians(degrees))


def spring(start, ring_hz, overshoot, y_stiffness=1.0):
    """A stick let go at `start`, each of whose swings is `overshoot` of the one before."""
    damping = -math.log(overshoot) / math.pi

    def swing(hz, ms):
        phase = 2 * math.pi * hz * max(ms, 0) / 1000
        return math.exp(-damping * phase) * (math.cos(phase) + damping * math.sin(phase))

    return lambda ms: (start[0] * swing(ring_hz, ms), start[1] * swing(ring_hz * y_stiffness, ms))


def thumb(start, end, length_ms):
    """A straight move that speeds up and slows down as half a cosine."""

    def motion(ms):
        share = (1 - math.cos(math.pi * min(max(ms / length_ms, 0), 1))) / 2
        return tuple(a + (b - a) * share for a, b in zip(start, end, strict=True))

    return motion


def circle(radius, turns_hz):
    return lambda ms: polar(radius, 360 * turns_hz * max(ms, 0) / 1000)


def then(first, at_ms, second):
    return lambda ms: first(ms) if ms < at_ms else second(ms - at_ms)


def sample(motion, length_ms, rate_hz, rng, noise=0.0):
    """What an 8-bit pad sends: (time_ns, point), at any phase, a little late, only on a change."""
    period_ms = 1000 / rate_hz
    samples = []
    ms = -40 - rng.uniform(0, period_ms)
    while ms < length_ms:
        point = tuple(_as_byte(value + rng.gauss(0, noise)) for value in motion(ms))
        if not samples or point != samples[-1][1]:
            samples.append((START_NS + round((ms + rng.uniform(0, 0.25)) * MS), point))
        ms += period_ms
    return samples


def _as_byte(value):
    return round(min(max(value, -1), 1) * 127) / 127


def as_reports(samples, side="left", pad="pad"):
    return [Report(time_ns, pad, {f"{side}_x": x, f"{side}_y": y}) for time_ns, (x, y) in samples]


def run_filter(reports, sticks, *, found=None, tick_hz=60, every_tick=False):
    """The readings of a pad plugged in at 0, stepped on the ticks it needs or on every one."""
    pad = PadFilter(Plug(0, "pad", Identity("Pad"), 1, found or {}), sticks, {})
    waiting, readings, tick = deque(reports), [], -1
    while waiting or pad.next_ns is not None:
        wanted = [waiting[0].time_ns] if waiting else []
        wanted += [] if pad.next_ns is None else [pad.next_ns]
        tick = max(tick + 1, 0 if every_tick else -(-min(wanted) * tick_hz // SECOND_NS))
        tick_ns = tick * SECOND_NS // tick_hz
        due = []
        while waiting and waiting[0].time_ns <= tick_ns:
            due.append(waiting.popleft())
        readings += pad.step(tick_ns, due)
    return readings


def shown(samples, stick, tick_hz=60):
    """The left stick after a filter with these settings: (time_ns, point) at each change."""
    x = y = 0.0
    path = []
    for reading in run_filter(as_reports(samples), Sticks(left=stick), tick_hz=tick_hz):
        x, y = reading.values.get("left_x", x), reading.values.get("left_y", y)
        path.append((reading.time_ns, (x, y)))
    return path
