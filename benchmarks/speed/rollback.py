"""What saving, restoring and rolling back cost, for two players of the fighter in a `Local`."""

import time
from collections import defaultdict
from random import Random
from statistics import median

import inputd
from benchmarks.speed.results import Result, times
from benchmarks.speed.rig import ROOT

ROLLED_BACK = 8  # ticks
FRAME_US = 1e6 / 60
QUICK_CHANGES = 20  # presses and releases a second, of each player: a quarter circle takes 5

_CONTROLS = ("dpad_left", "dpad_right", "dpad_down", "west", "south")


def rollback(rig):
    ticks, busy, quick = max(30, round(rig.seconds(5) * 60)), defaultdict(list), defaultdict(list)
    for _ in rig.rounds(3):
        _measure(_inputs(ticks, 60), busy)
        _measure(_inputs(ticks, QUICK_CHANGES), quick)
    tick_us = median(busy["tick"])
    for call in ("save", "restore"):
        what = f"CPU time of {call}() for two fighters"
        yield Result(what, "µs", median(busy[call]), "a busy tick", tick_us, times(10))
    what = f"A rollback of {ROLLED_BACK} ticks"
    for how, costs in (f"{QUICK_CHANGES} inputs a second each", quick), ("all busy", busy):
        spent_us = median(costs["rollback"])
        yield Result(f"{what}, {how}", "µs", spent_us, "a frame", FRAME_US, times(1 / 10))


def _inputs(ticks, changes_a_second):
    """For each tick, the calls on the two pads. On a busy tick, both press or release something."""
    rng, down, inputs = Random(1), set(), []
    for _ in range(ticks):
        inputs.append([])
        for player in (1, 2):
            if rng.random() < changes_a_second / 60:
                key = player, rng.choice(_CONTROLS)
                down ^= {key}
                inputs[-1].append((*key, key in down))
    return inputs


def _measure(inputs, costs_us):
    """As a game with rollback would: it saves on each tick, and then goes back and on again."""
    sim = inputd.Local(ROOT / "examples/fighter/inputd.toml", source="none", clock="stepped")
    pads, states, edges = {player: sim.pad(player) for player in (1, 2)}, [], []

    def timed(name, call, *arguments):
        before_ns = time.thread_time_ns()
        result = call(*arguments)
        costs_us[name].append((time.thread_time_ns() - before_ns) / 1e3)
        return result

    def give(tick):
        for player, control, is_down in inputs[tick]:
            (pads[player].press if is_down else pads[player].release)(control)

    def roll_back(first):
        timed("restore", sim.restore, states[first])
        return [give(tick) or sim.step() for tick in range(first, first + ROLLED_BACK)]

    for tick in range(len(inputs)):
        states.append(timed("save", sim.save))
        give(tick)
        edges.append(timed("tick", sim.step))
        if (first := tick + 1 - ROLLED_BACK) >= 0:
            assert timed("rollback", roll_back, first) == edges[first:]
    assert any(edges)
