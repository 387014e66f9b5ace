"""A correction excuses what it corrects, and not a fault that only comes after it."""

import contextlib
import json

import pytest
from click.testing import CliRunner

from inputd.cli import main
from tests.releases.table import CORRECTIONS
from tests.releases.test_stored import first_difference, write

SLAM = 'actions = { jump = "south", slam.sequence = ["down", "west"] }'
PLAIN = "actions.jump = 'south'"
FLAGGED = f"{PLAIN}\nflags.on = false\nactions.duck = {{ bind = 'east', requires = 'on' }}"


def excuses_for_losing(action, folder, config, script):
    write(folder, config=config, input=script)
    with contextlib.chdir(folder):
        output = CliRunner().invoke(main, ["replay", "--json", "input"]).stdout
    lines = [json.loads(line) for line in output.splitlines()]
    rest = [line for line in lines if line.get("action") != action]
    difference = first_difference(folder, lines, rest)
    return [each.name for each in CORRECTIONS if each.fits(difference)]


@pytest.mark.parametrize(
    ("inputs", "jump_tick"),
    [
        ("1t press dpad_up\n5t press west\n5t release dpad_up", 900),
        ("1t press dpad_up\n5t press west\n5t release dpad_up", 5),
        ("5t press west\n5t press dpad_down", 900),
    ],
)
def test_a_button_before_a_direction_excuses_no_other_loss(inputs, jump_tick, tmp_path):
    assert not excuses_for_losing("jump", tmp_path, SLAM, f"{inputs}\n{jump_tick}t tap south")


@pytest.mark.parametrize(("action", "count"), [("duck", 1), ("jump", 0)])
def test_a_flag_that_came_back_excuses_only_what_requires_it(action, count, tmp_path):
    flag = {"type": "command", "ns": 0, "player": 1, "verb": "flag", "name": "on", "on": True}
    records = [
        {"journal": "inputd", "version": 1},
        {"type": "config", "ns": 0, "text": FLAGGED},
        {"type": "plug", "ns": 0, "pad": "p", "player": 1, "name": "Pad"},
        flag,
        {"type": "config", "ns": 10**8, "text": PLAIN},
        {"type": "config", "ns": 2 * 10**8, "text": FLAGGED},
        {"type": "report", "ns": 10**9, "pad": "p", "values": {"south": 1, "east": 1}},
        {"type": "barrier", "ns": 2 * 10**9},
    ]
    journal = "".join(f"{json.dumps(each)}\n" for each in records)
    assert len(excuses_for_losing(action, tmp_path, PLAIN, journal)) == count
