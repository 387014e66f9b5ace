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
from inputd.core.config.model import FACING_FLAG
from inputd.core.controls import BUTTONS, KEYS
from inputd.core.engine import Player
from inputd.core.engine.axes import AxisReader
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


def _differing(difference):
    """The lines of that tick that one version has and the other lacks. Ids may have shifted."""
    old, new = ([e for e in side if e["tick"] == difference.tick] for side in difference[2:])

    def is_same(before, after):
        return (before | {"id": 0}).items() <= (after | {"id": 0}).items()

    gone = [before for before in old if not any(is_same(before, after) for after in new)]
    come = [after for after in new if not any(is_same(before, after) for before in old)]
    return gone + come or old + new  # else it is their order or their number


def a_name_that_the_game_set_was_absent(difference):
    """It has come back, the game has not set it since, and what differs depends on it."""
    _, story = _story(difference)
    wanted = {("context", given.config.first_context) for given in story[:1]}
    absent, returned = set(), set()
    for given in story:
        table = given.config.table
        declared = {("action", action.name) for action in table.actions}
        declared |= {("flag", name) for name in table.flags}
        declared |= {("context", name) for name in table.contexts}
        returned |= absent & declared
        for command in given.commands if given.tick < difference.tick else ():
            match command:
                case Flag(name):
                    wanted.add(("flag", name))
                    returned -= {("flag", name)} & declared
                case Context(name):
                    wanted = {each for each in wanted if each[0] != "context"} | {("context", name)}
                    if name in table.contexts:
                        returned = {each for each in returned if each[0] != "context"}
                case Rebind(name) | Listen(str(name)):
                    wanted.add(("action", name))
                case GameLost():
                    wanted = {each for each in wanted if each[0] == "action"}
                    returned = {each for each in returned if each[0] == "action"}
        absent = wanted - declared
    names = {line.get("action") or line.get("axis") for line in _differing(difference)}
    return any(not names.isdisjoint(_dependents(story[-1].config, *each)) for each in returned)


def _dependents(config, kind, name):
    """The actions and axes that go by this name, and those that a sequence of theirs can rob."""
    if kind == "action":
        return {name}
    if kind == "flag":
        specs = [
            action
            for action in config.actions
            if any(flag == name for condition in action.requires for flag, _ in condition)
            or (name == FACING_FLAG and action.sequence)
        ]
    else:
        specs = [each for each in (*config.actions, *config.axes) if each.contexts]
    sequences = filter(None, (getattr(each, "sequence", None) for each in specs))
    buttons = {control for each in sequences for c in each.choices() for control in c.controls}
    robbed = [action for action in config.actions if any(buttons & chord for chord in action.bind)]
    return {each.name for each in specs + robbed}


def a_button_came_just_before_its_direction(difference):
    """What differs is that sequence's action, or is what became of that very press."""
    _, story = _story(difference)
    lines, down = _differing(difference), []
    for given in story:
        axis, ways = AxisReader(given.config.sequence_axis), []
        for event in given.inputs:
            if isinstance(event, Unplug):
                down = [key for key in down if key[0] != event.pad]
            elif isinstance(event, Reading):
                down = [(pad, c) for pad, c in down if pad != event.pad or c not in event.released]
                down += [(event.pad, control) for control in event.pressed]
                held = [control for _, control in down]
                turns = axis.sides.keys() & {*event.pressed, *event.released}
                ways.append(axis.vector([dict.fromkeys(held, 1.0)], held) if turns else (0, 0))
        endings = [
            (action.name, motion[-2][0], motion[-1][0])
            for action in given.config.actions
            for motion in (action.sequence.motions if action.sequence else ())
        ]
        for (name, step, button), (index, reading) in product(endings, enumerate(given.readings)):
            # Within one report, only a charge of nothing came too late.
            is_instant = step.kind == "hold" and not step.hold_ticks
            if (
                any(_points(step, way) for way in ways[index + (not is_instant) :])
                and any(
                    _still_matters(control, given.tick, story, difference.tick)
                    for control in button.controls.intersection(reading.pressed)
                )
                and any(
                    difference.tick == given.tick
                    or line.get("action") == name
                    or line.get("input_ns") == reading.time_ns
                    for line in lines
                )
            ):
                return True
    return False


def _points(step, way):
    """Whichever way the player faces. A charge also goes by either side of a diagonal."""
    if step.direction is None:
        return False
    x, y = map(round, way)
    wanted_x, wanted_y = step.direction.x, step.direction.y
    if step.direction.relative:
        x, wanted_x = abs(x), abs(wanted_x)
    return (wanted_x, wanted_y) in ([(x, y), (x, 0), (0, y)] if step.kind == "hold" else [(x, y)])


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
