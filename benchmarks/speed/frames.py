"""Press to frame: from the moment a report is made until the game's frame has it."""

import json
import os
import signal
import sys
import time
from contextlib import ExitStack, closing
from itertools import count, pairwise, takewhile
from statistics import mean
from typing import NamedTuple

from benchmarks.speed.piped_pad import REPORT
from benchmarks.speed.results import Result, Target, percentile
from benchmarks.speed.rig import ONE_BUTTON
from benchmarks.speed.timing import WARM_UP_S
from benchmarks.speed.traffic import sleep_until
from inputd_client import Client
from tests.support.daemon import serve

RATES = (59.94, 62.5, 30, 144)
WAYS = {
    "Client sync": "through the daemon",
    "Client with keys sync": "through the daemon, with keys bound,",  # so every poll must ask
    "Local sync": "in Local",
}
DIRECT = "reading the pad itself"

_GOLDEN = (5**0.5 - 1) / 2


class Run(NamedTuple):
    direct_ms: list  # for each report
    inputd_ms: list
    poll_ms: list  # for each frame
    ticks: list


def frames(rig):
    for fps in RATES[:1] if rig.quick else RATES:
        for way, words in WAYS.items():
            run = _pooled(rig, way, fps)
            near_60 = abs(fps - 60) < 3
            limit_ms = 0.2 if way.startswith("Local") else 2
            target = Target(f"at most {limit_ms} ms more", at_most=mean(run.direct_ms) + limit_ms)
            yield _lag(f"{words} at {fps} fps", run, target if near_60 else None)
            if near_60:
                yield from _steadiness(f"{words} at {fps} fps", way, run)
    yield _lag("through the daemon at 59.94 fps, without sync", _pooled(rig, "Client", 59.94))
    yield _hung(rig)


def _lag(what, run, target=None):
    lags_ms = mean(run.inputd_ms), DIRECT, mean(run.direct_ms)
    return Result(f"Press to frame {what}, mean", "ms", *lags_ms, target)


def _steadiness(what, way, run):
    least = 100 if way.startswith("Local") else 99
    share = 100 * run.ticks.count(1) / len(run.ticks)
    target = Target(f"at least {least}", at_least=least)
    yield Result(f"Frames with one tick {what}, of {len(run.ticks):,}", "%", share, target=target)
    target = Target("at most 1", at_most=1)
    yield Result(f"Time in poll() {what}, mean", "ms", mean(run.poll_ms), target=target)
    yield Result(f"Time in poll() {what}, 99th percentile", "ms", percentile(run.poll_ms, 99))


def _pooled(rig, way, fps):
    runs = [_run(rig, way, fps) for _ in rig.rounds(2 if abs(fps - 60) < 3 else 1)]
    return Run(*([sample for each in part for sample in each] for part in zip(*runs, strict=True)))


def _run(rig, way, fps):
    seconds = WARM_UP_S + rig.seconds(5)
    pipes = direct, ours = rig.pipe(), rig.pipe()
    with ExitStack() as stack:
        target = ours
        if way.startswith("Client"):
            program = (sys.executable, "-m", "benchmarks.speed.piped_pad", str(ours))
            config = rig.file(ONE_BUTTON.format(60) + 'actions.duck = "key_c"' * ("keys" in way))
            target = stack.enter_context(serve("-c", config, env=rig.env, program=program)).address
        command = (sys.executable, "-m", "benchmarks.speed.framed_game", way, fps, seconds + 0.3)
        game = stack.enter_context(rig.running(*command, direct, target))
        game.stdout.readline()
        made_ns = _press([stack.enter_context(each.open("wb", 0)) for each in pipes], fps, seconds)
        return _compare(made_ns, json.loads(game.stdout.readline()), round(WARM_UP_S * fps))


def _press(pipes, fps, seconds):
    """Presses and releases some 75 ms apart, which fall evenly on every part of a frame."""
    frame_ns, made_ns = 1e9 / fps, []
    apart = round(75e6 / frame_ns) + (_GOLDEN if fps > 40 else _GOLDEN - 0.5)
    start_ns = time.monotonic_ns() + WARM_UP_S * 1e9
    times_ns = (start_ns + number * apart * frame_ns for number in count())
    for number, at_ns in enumerate(
        takewhile(lambda ns: ns < start_ns + (seconds - WARM_UP_S) * 1e9, times_ns)
    ):
        sleep_until(at_ns)
        made_ns.append(time.monotonic_ns())
        for pipe in pipes:
            pipe.write(REPORT.pack(made_ns[-1], number % 2 == 0))
    return made_ns


def _compare(made_ns, seen, warm_up_frames):
    def lags_ms(at, how_many):
        times_ns = [frame[at] for frame in seen for _ in range(frame[how_many])]
        return [(seen_ns - ns) / 1e6 for ns, seen_ns in zip(made_ns, times_ns, strict=True)]

    warm = seen[warm_up_frames:]
    poll_ms = [(frame[2] - frame[0]) / 1e6 for frame in warm]
    return Run(lags_ms(0, 1), lags_ms(2, 3), poll_ms, [b[4] - a[4] for a, b in pairwise(warm)])


def _hung(rig):
    longest_ms = []
    for _ in rig.rounds(5):
        with rig.serve("") as daemon, closing(Client(daemon.address, sync=True)) as pad:
            _polls_ms(pad, 30)
            os.kill(daemon.process.pid, signal.SIGSTOP)
            longest_ms.append(max(_polls_ms(pad, 20)))
            os.kill(daemon.process.pid, signal.SIGCONT)
    what = "Longest poll() as the daemon hangs"
    return Result(what, "ms", max(longest_ms), target=Target("at most 4", at_most=4))


def _polls_ms(pad, frames):
    took_ms = []
    for _ in range(frames):
        time.sleep(1 / 62)
        start_ns = time.monotonic_ns()
        pad.poll()
        took_ms.append((time.monotonic_ns() - start_ns) / 1e6)
    return took_ms
