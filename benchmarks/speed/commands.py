"""Whole commands by the wall clock: a replay to its exit, and the daemon to its first line."""

import subprocess
import sys
import time
from statistics import median

from benchmarks.speed.results import Result, Target, compare, times
from benchmarks.speed.rig import INPUTD
from inputd.core.config import builtin_config
from tests.support.journals import mashing, write_four_pads


def replay(rig):
    seconds = 5 if rig.quick else 600
    script, journal = rig.file(mashing(1, players=4, seconds=seconds)), rig.file()
    write_four_pads(journal, seconds)
    config = rig.file(builtin_config().text)
    cases = {
        "four players mashing": (
            (script, "--config", config),
            Target("at least 150", at_least=150),
        ),
        "four sticks that move on every tick": ((journal,), None),
    }
    _replay_s(rig, rig.file("0 tap south"))  # writes the bytecode
    for name, (arguments, target) in cases.items():
        speed = seconds / median(_replay_s(rig, *arguments) for _ in rig.rounds(3))
        yield Result(f"Replay of {name}, with --json", "s/s", speed, "real time", 1, target)


def start(rig):
    config = rig.file(builtin_config().text)
    daemon = (
        INPUTD,
        "serve",
        "--config",
        config,
        "--listen",
        "127.0.0.1:0",
        "--log-level",
        "error",
    )
    imports = (sys.executable, "-c", "import uvloop, msgpack; print('imported', flush=True)")
    pairs = [
        (_first_line_ns(rig, daemon, "listening on"), _first_line_ns(rig, imports, "imported"))
        for _ in range(2 if rig.quick else 32)
    ]
    ours, theirs = zip(*pairs[1:], strict=True)  # the first pair wrote the bytecode
    against = "Python importing uvloop and msgpack"
    yield compare("Start to `listening on`", 50, "ms", ours, against, theirs, times(2))


def _replay_s(rig, *arguments):
    began_s = time.monotonic()
    with rig.running(INPUTD, "replay", *arguments, "--json", stdout=subprocess.DEVNULL) as process:
        assert process.wait() == 0, "the replay failed"
        return time.monotonic() - began_s


def _first_line_ns(rig, command, expected):
    began_ns = time.monotonic_ns()
    with rig.running(*command) as process:
        line = process.stdout.readline()
        passed_ns = time.monotonic_ns() - began_ns
    assert line.startswith(expected), line
    return passed_ns
