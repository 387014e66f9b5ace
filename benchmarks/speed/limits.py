"""The daemon at its stated limits, and the most that one core holds."""

import json
import signal
import subprocess
import time
from contextlib import contextmanager

from benchmarks.speed.ackers import ackers
from benchmarks.speed.costs import actions_config, circling
from benchmarks.speed.results import Result, Target
from benchmarks.speed.rig import INPUTD, cpu_ns, peak_mb
from benchmarks.speed.timing import WARM_UP_S
from inputd_client.tool import Tool
from tests.releases.versions import RELEASED
from tests.support.journals import FACE_BUTTONS, mashing

_NONE = Target("none", at_most=0)
_MAX_SHARE = 0.8  # of a core, for a load to count as held


@contextmanager
def _loaded(rig, config, script, owners, watchers, **options):
    arguments = ("--play", rig.file(script), "--wait-clients", owners + watchers)
    with (
        rig.serve(config, *arguments, **options) as daemon,
        ackers(daemon.address, owners, watchers) as crowd,
    ):
        yield daemon, crowd
        daemon.process.kill()  # or it would wait for their goodbyes


def _status(rig, daemon, crowd):
    with rig.running(INPUTD, "status", "--json", daemon.address) as asking:
        crowd.run(60, until=lambda: asking.poll() is not None)
        assert asking.wait() == 0, "status did not answer"
        return json.load(asking.stdout)


def overload(rig):
    seconds = 2 if rig.quick else 15
    script = mashing(1, players=64, seconds=seconds)
    with _loaded(rig, actions_config(256), script, 64, 448) as (daemon, crowd):
        crowd.run(seconds)
        status, mb = _status(rig, daemon, crowd), peak_mb(daemon.process.pid)
    what = "With 64 players mashing 256 actions for 512 clients"
    silences_ms = [each.longest_silence_ns / 1e6 for each in crowd.members]
    yield Result(f"{what}: clients dropped", "", 512 - status["client_count"], target=_NONE)
    yield Result(
        f"{what}: longest silence", "ms", max(silences_ms), target=Target("under 500", at_most=500)
    )
    yield Result(f"{what}: peak memory", "MB", mb, target=Target("under 100", at_most=100))
    yield Result(f"{what}: ticks run in {seconds} s", "", status["tick"])


def capacity(rig):
    """Players with a game each, who mash 16 actions and circle a stick that reports at 125 Hz."""
    for tick_hz in (60, 1000):
        held = 0, 0.0
        for players in (4,) if rig.quick else (4, 8, 16, 24, 32, 48, 64):
            if (share := _share_if_held(rig, tick_hz, players)) is None:
                break
            held = players, share
        yield Result(f"Players that one core holds at {tick_hz} Hz", "", held[0])
        yield Result(f"Share of a core for those at {tick_hz} Hz", "%", 100 * held[1])


def _share_if_held(rig, tick_hz, players):
    seconds = rig.seconds(2)
    total_s = WARM_UP_S + seconds + 1
    script = f"{mashing(1, players, total_s)}\n{circling(players, total_s, 125)}"
    config = f"tick_hz = {tick_hz}\n{actions_config(16)}"
    with _loaded(rig, config, script, players, 0) as (daemon, crowd):
        crowd.run(WARM_UP_S)
        before_ns = cpu_ns(daemon.process.pid)
        crowd.run(seconds)
        share = (cpu_ns(daemon.process.pid) - before_ns) / seconds / 1e9
        status = _status(rig, daemon, crowd)
    is_held = share < _MAX_SHARE and not (status["behind"] or status["stalled_ns"])
    return share if is_held or rig.quick else None


def hiccups(rig):
    """How long others wait for the daemon, with 64 players who hold all of 256 actions."""
    for what, disturb in ("a reload", _reload), ("a watcher's join", _join):
        ours, theirs = (
            _longest_wait_ms(rig, disturb, **each) for each in ({}, {"program": RELEASED[0].inputd})
        )
        yield Result(
            f"Longest wait during {what} at the limits", "ms", ours, str(RELEASED[0]), theirs
        )


def _longest_wait_ms(rig, disturb, **options):
    config = rig.file("".join(f'actions.a{n} = "{FACE_BUTTONS[n % 4]}"\n' for n in range(256)))
    script = "\n".join(
        f"{player}t p{player} press {' '.join(FACE_BUTTONS)}" for player in range(1, 65)
    )
    arguments = ("--config", config, "--play", rig.file(script), "--wait-clients", 0)
    with rig.serve("", *arguments, **options) as daemon, Tool(daemon.address) as tool:
        while tool.call("status")["tick"] < 80:
            time.sleep(0.1)
        longest_ms = []
        for _ in rig.rounds(3):
            with disturb(rig, daemon, config):
                longest_ms.append(max(_answer_ms(tool) for _ in range(250)))
    return sorted(longest_ms)[len(longest_ms) // 2]


def _answer_ms(tool):
    time.sleep(0.004)  # within a client's rate
    start_ns = time.monotonic_ns()
    tool.call("status")
    return (time.monotonic_ns() - start_ns) / 1e6


@contextmanager
def _reload(rig, daemon, config):
    config.write_text(config.read_text() + "# saved\n")
    daemon.process.send_signal(signal.SIGHUP)
    yield


@contextmanager
def _join(rig, daemon, config):
    with rig.running(INPUTD, "watch", "--json", daemon.address, stdout=subprocess.DEVNULL):
        yield
