"""What the Godot addon's poll takes out of a frame."""

import json
import shutil
import sys
from pathlib import Path

from benchmarks.speed.costs import actions_config, circling
from benchmarks.speed.results import Result, percentile, times
from benchmarks.speed.timing import WARM_UP_S
from tests.support.godot import MISSING, PROGRAMS, godot, make_project
from tests.support.journals import mashing

FRAME_US = 1e6 / 60
PADS = actions_config(4)
KEYS = PADS + 'actions.fire = "key_space"\n'


def poll(rig):
    if not shutil.which("godot"):
        print(f"the row godot is left out: {MISSING}", file=sys.stderr)
        return
    seconds = WARM_UP_S + max(rig.seconds(6), 1)
    masher = mashing(1, 1, seconds)
    circler = f"{masher}\n{circling(1, seconds, 60)}"
    cases = [
        ("one player mashing", PADS, masher, "sync", times(1 / 50)),
        ("the same without sync", PADS, masher, "own", times(1 / 50)),
        ("with the stick moving on every tick", PADS, circler, "sync", None),
        ("with keys bound, so that it waits for each tick", KEYS, masher, "sync", None),
    ]
    for what, config, script, role, target in cases[:1] if rig.quick else cases:
        polls_us = _time_polls(rig, config, script, role)[round(WARM_UP_S * 60) :]
        median_us = percentile(polls_us, 50)
        what = f"Godot's poll, {what}, median"
        yield Result(what, "µs", median_us, "a 60 Hz frame", FRAME_US, target)


def _time_polls(rig, config, script, role):
    (folder := rig.file().with_suffix(".godot")).mkdir()
    options = "--headless", "--path", make_project(folder, PROGRAMS)
    game = godot(folder, *options, "--script", Path(__file__).with_name("timed_game.gd"))
    with (
        rig.play(config, script) as daemon,
        rig.running(*game, "--", daemon.address, role) as process,
    ):
        report = json.loads(process.stdout.readline())
    assert report["triggers"] > 0
    return report["polls_us"]
