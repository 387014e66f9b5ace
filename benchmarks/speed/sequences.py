"""What a tick of the engine costs as a config gains sequences."""

import time
from collections import defaultdict
from itertools import cycle, islice, product
from random import Random
from statistics import median

from benchmarks.speed.results import Result, times
from inputd.core.config import parse_config
from inputd.core.engine import Player
from inputd.core.events import Reading
from tests.support.toml import inline

FEW, MANY = 20, 200

_FIRST_STEPS = ("down", "forward", "back|down_back", "back 20t", "down 20t")
_WAYS = ("down", "down_forward", "forward", "back")
_LAST_STEPS = ("@punch", "@punch|@kick", "@punch+@kick", "release @kick")
_CONTROLS = ("dpad_left", "dpad_right", "dpad_down", "west", "south")


def sequences(rig):
    readings = list(_mashing(round(rig.seconds(5) * 1000)))
    costs_us = defaultdict(list)
    for _ in rig.rounds(5):
        for count in (FEW, MANY):
            costs_us[count].append(_tick_us(_config(count), readings))
    what = f"CPU time of the engine for a tick with {MANY} sequences"
    few_us, many_us = median(costs_us[FEW]), median(costs_us[MANY])
    yield Result(what, "µs", many_us, f"{FEW} sequences", few_us, times(MANY // FEW))


def _config(count):
    """Every kind of step, in the same shares at any count, on the controls that are mashed."""
    ends = cycle(product(_FIRST_STEPS, _LAST_STEPS))
    rows = ["flags.facing_right = true", 'actions.punch = "west"', 'actions.kick = "south"']
    for number, (first, last) in enumerate(islice(ends, count)):
        middle = Random(number).choices(_WAYS, k=2)
        keys = {"sequence": [first, *middle, last], "sequence_strict": number % 10 == 0}
        rows.append(f"actions.move{number} = {inline(keys)}")
    return parse_config("\n".join(rows), "sequences.toml")


def _mashing(ticks):
    """A control goes down or up on every tick."""
    rng, down = Random(1), set()
    for control in rng.choices(_CONTROLS, k=ticks):
        down ^= {control}
        edges = ((control,), ()) if control in down else ((), (control,))
        yield Reading(0, "pad", {control: float(control in down)}, *edges)


def _tick_us(config, readings):
    player = Player(1, config, {})
    before_ns = time.process_time_ns()
    lines = [player.step(tick, (), [reading]) for tick, reading in enumerate(readings)]
    spent_ns = time.process_time_ns() - before_ns
    assert any(line.action.startswith("move") for each in lines for line in each)
    return spent_ns / len(readings) / 1e3
