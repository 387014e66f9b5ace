"""For each correction, whether the run behind a `Difference` holds what it corrects."""

import contextlib
from collections import defaultdict
from functools import cache
from itertools import product, zip_longest
from typing import NamedTuple
from unittest import mock

from click.testing import CliRunner

from inputd.cli import main
from inputd.core.config import Config
from inputd.core.controls import BUTTONS, KEYS
from inputd.core.engine import Player
from inputd.core.events import GameLost, Reading, Unplug
from inputd_protocol.commands import Context, Flag, Listen, Rebind


class Given(NamedTuple):
    """What the engine was given for one player on one tick."""

    tick: int
    config: Config
    commands: list
    inputs: list

    @property
    def readings(self):
        return [each for each in self.inputs if isinstance(each, Reading)]


@cache
def _given_by_player(folder):
    given, configs = defaultdict(list), {}
    start, reconfigure, step = Player.__init__, Player.reconfigure, Player.step

    def noting_start(player, number, config, *more):
        configs[number] = config
        start(player, number, config, *more)

    def noting_reconfigure(player, tick, config):
        configs[player.number] = config
        return reconfigure(player, tick, config)

    def noting_step(player, tick, commands, inputs):
        given[player.number].append(Given(tick, configs[player.number], commands, inputs))
        return step(player, tick, commands, inputs)

    spies = {"__init__": noting_start, "reconfigure": noting_reconfigure, "step": noting_step}
    with contextlib.chdir(folder), mock.patch.multiple(Player, **spies):
        assert CliRunner().invoke(main, ["replay", "--json", "input"]).exit_code == 0
    return given


def _story(difference):
    """The first player whose lines differ: their new lines, and what they were given."""
    players = {line["player"] for line in difference.old + difference.new if "player" in line}
    for player in sorted(players):
        old, new = ([e for e in side if e.get("player") == player] for side in difference[2:])
        pairs = zip_longest(old, new, fillvalue={})
        if any(not before or not before.items() <= after.items() for before, after in pairs):
            given = _given_by_player(difference.folder)[player]
            return new, [each for each in given if each.tick <= difference.tick]
    return [], []


def _still_matters(control, since, story, tick):
    """Whether a control pressed on that tick is still down, or went up in the last second."""
    ups = (g for g in story if g.tick >= since and any(control in r.released for r in g.readings))
    up = next(ups, None)
    return up is None or tick - up.tick <= up.config.tick_hz


def a_heard_press_had_company(difference):
    lines, story = _story(difference)
    bound = {(e["tick"], e["action"], *e["bind"]) for e in lines if e.get("event") == "rebound"}
    asked = set()
    for given in story:
        asked |= {each.action for each in given.commands if isinstance(each, Listen)}
        for reading in given.readings:
            heard = [c for c in reading.pressed for a in asked if (given.tick, a, c) in bound][:1]
            others = given.config.controls.union(*(line[2:] for line in bound)) - set(heard)
            if heard and any(
                _still_matters(control, given.tick, story, difference.tick)
                for control in others.intersection(reading.pressed)
            ):
                return True
    return False


def a_name_that_the_game_set_was_absent(difference):
    _, story = _story(difference)
    wanted, absent = {("context", given.config.first_context) for given in story[:1]}, set()
    for given in story:
        table = given.config.table
        declared = {("action", action.name) for action in table.actions}
        declared |= {("flag", name) for name in table.flags}
        declared |= {("context", name) for name in table.contexts}
        if absent & declared:
            return True
        for command in given.commands:
            match command:
                case Flag(name):
                    wanted.add(("flag", name))
                case Context(name):
                    wanted = {each for each in wanted if each[0] != "context"} | {("context", name)}
                case Rebind(name) | Listen(str(name)):
                    wanted.add(("action", name))
                case GameLost():
                    wanted = {each for each in wanted if each[0] == "action"}
        absent = wanted - declared
    return False


def a_button_came_just_before_its_direction(difference):
    _, story = _story(difference)
    for given in story:
        sequences = (action.sequence for action in given.config.actions if action.sequence)
        endings = [(m[-2][0], m[-1][0]) for each in sequences for m in each.motions]
        directions, readings = given.config.sequence_axis.controls, given.readings
        for (way, button), (index, reading) in product(endings, enumerate(readings)):
            # Within one report, only a charge of nothing came too late.
            is_instant = way.kind == "hold" and not way.hold_ticks
            later = readings[index + (not is_instant) :]
            if (
                way.direction
                and any(directions.intersection(each.pressed + each.released) for each in later)
                and any(
                    _still_matters(control, given.tick, story, difference.tick)
                    for control in button.controls.intersection(reading.pressed)
                )
            ):
                return True
    return False


def opposite_buttons_were_in_two_bindings(difference):
    """On the tick that differs or, where sequences see it, in the second before."""
    _, story = _story(difference)
    down = set()
    for given, following in zip_longest(story, story[1:]):
        config, states = given.config, [down]
        for event in given.inputs:
            if isinstance(event, Unplug):
                down = {key for key in down if key[0] != event.pad}
            else:
                down = down - {(event.pad, control) for control in event.values}
                down |= {(event.pad, c) for c, strength in event.values.items() if strength == 1}
            states.append(down)
        if following is None and any(
            _pull_apart(axis, down) for axis in _changed(difference, config)
        ):
            return True
        is_recent = following is None or difference.tick - following.tick <= config.tick_hz
        is_seen = is_recent and any(action.sequence for action in config.actions)
        merged = ({("", control) for _, control in each} for each in states)
        if is_seen and any(_pull_apart(config.sequence_axis, each) for each in merged):
            return True
    return False


def _changed(difference, config):
    def values(lines, name):
        last = [line for line in lines if line["tick"] == difference.tick]
        moves = [(line["player"], line["value"]) for line in last if line.get("axis") == name]
        return moves, [line["axes"].get(name) for line in last if line.get("edge") == "trigger"]

    old, new = difference[2:]
    return [axis for axis in config.axes if values(old, axis.name) != values(new, axis.name)]


def all_but_axes(lines):
    return [line | {"axes": {}} if "edge" in line else line for line in lines if "axis" not in line]


def _pull_apart(axis, down):
    buttons = [key for key in down if key[1] in BUTTONS + KEYS or key[1].startswith("button_")]
    return any(
        (pad, one) != (other_pad, other) and (ends[0], other_ends[1]) == (negative, positive)
        for (pad, negative), (other_pad, positive) in product(buttons, buttons)
        for one, other in product(axis.bind, axis.bind)
        for ends, other_ends in zip(one, other, strict=True)
    )
