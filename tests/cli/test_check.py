import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from inputd.cli import main

EVERY_KEY = Path(__file__).parents[1] / "core" / "config" / "every_key.toml"

TWINS = """
    contexts = ["foot", "car"]
    flags.on = true
    actions.first = {{ sequence = ["down", "west|north"], {} }}
    actions.second = {{ sequence = ["down", "west"], {} }}
"""
PADS = 'actions.jump = "a"\n[pads.first]\n{}\n[pads.later]\n{}'


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(text=None, *arguments):
    if text is not None:
        Path("inputd.toml").write_text(text, encoding="utf-8")
    return CliRunner().invoke(main, ["check", *arguments])


def hints(text):
    result = check(text)
    assert result.exit_code == 0
    return [line for line in result.stdout.splitlines() if line.startswith("hint: ")]


def test_with_no_file_it_shows_the_builtin_actions_in_ticks():
    result = check()
    rows = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert rows[0] == "The built-in config is valid. At 60 Hz a tick is 16.67 ms."
    assert "dodge east press 9t 15t 30t" in rows
    assert "heavy north release 24t to 90t 9t 30t 0t" in rows
    assert "hint" not in result.stdout


def test_every_time_of_an_action_is_shown_in_ticks():
    shown = check(None, str(EVERY_KEY)).stdout
    assert "west, back 60t > forward > west" in shown
    assert "handover 1t; steps within 10t; within 5t after dodge" in shown
    assert "interrupted by run, dodge from 1t until 9t; blocked by run" in shown
    assert "grounded (on, lingers 12t)" in shown


def test_bad_config_exits_2_with_one_line():
    result = check('actions.jump = "soth"')
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == 'inputd.toml: actions.jump: no control "soth". Did you mean "south"?\n'


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("", "nothing is bound"),
        (
            'actions.hit = { bind = "x", interrupted_by = "dodge" }\nactions.dodge = "b"',
            '"hit" outranks "dodge", which interrupts it',
        ),
        ('tick_hz = 61\npads.p.sticks.left.bounce = "jump"\naxes.a = "dpad"', "above 60 Hz"),
        ('actions.run = { bind = "a", hold = 0 }', "actions.run.hold makes no difference"),
        (
            'actions.one = { bind = "x", priority = 1 }\n'
            'actions.two = { bind = "x", after = "one" }',
            "presses of its combo",
        ),
        (
            'actions.roll = { bind = "b", trigger = "tap" }\n'
            'actions.run = { bind = "b", trigger = "hold", hold = "100ms" }',
            "one press can fire both",
        ),
        ('flags.facing_right = true\nactions.block = "back"', '"back" here is the button'),
        (TWINS.format('group = "g"', 'group = "g"'), '"second" can never win with down > west'),
        ('actions.a = []\nactions.b.sequence = ["up", "@a"]', '"b" can never win'),
        (TWINS.format('group = "g", requires = "on"', 'group = "g"'), "the loser stays buffered"),
        (TWINS.format('requires = "on"', 'requires = "!on"'), "the loser stays buffered"),
        (
            'actions.a = { sequence = ["down", "north"], group = "g" }\n'
            'actions.b = { sequence = ["right", "north"], group = "g" }',
            "the loser stays buffered",
        ),
        (TWINS.format("consume = true", "priority = 0"), '"second" can never win'),
        ('actions.a.sequence = ["up", "x"]\nactions.b = "@a"', "a sequence and no bind"),
        ('actions.a = "x+y"\nactions.b = "@a+east"', "is bound only to chords"),
        ('actions.a = "x+y"\nactions.b.sequence = ["up", "b|release @a"]', "only to chords"),
        ('actions.a = { sequence = ["up", "x"], fall_through = true }', "a sequence and requires"),
        (
            'actions.a = "x"\nactions.b = { extends = "a", sequence = ["up", "y"] }',
            '"b" also gets a bind through extends',
        ),
        (PADS.format("seat = 1", 'name = "Pad"'), 'the rule "later" under [pads] is never used'),
        (PADS.format('name = "*pad*"', 'name = "My Pad ?"\nserial = "1"'), "never used"),
    ],
)
def test_doubtful_setting_earns_one_hint(text, hint):
    (line,) = hints(text)
    assert hint in line


def test_actions_that_interrupt_each_other_and_jump_at_60_hz_earn_none():
    text = """
        sticks.bounce = "jump"
        actions.hit = { bind = "x", interrupted_by = "dodge" }
        actions.dodge = { bind = "b", interrupted_by = "hit" }
    """
    assert hints(text) == []


@pytest.mark.parametrize(
    "text",
    [
        'actions.map = "back"',
        'flags.facing_right = true\nactions.map = "select"',
        TWINS.format("priority = 0", "priority = 0"),
        TWINS.format('group = "g", requires = "on", consume = true', 'group = "g"'),
        TWINS.format('group = "g", context = "foot"', 'group = "g", context = "car"'),
        TWINS.format('consume = true, duration = "60t"', "priority = 0"),
        TWINS.format('consume = true, cooldown = "9t"', 'cooldown = "9t"'),
        TWINS.format('consume = true, group = "g"', "priority = 0")
        + 'actions.third = { bind = "b", group = "g" }',
        'actions.jump = "key_space"',
        'actions.a = "x"\nactions.b = { extends = "a", sequence = ["up", "y"], bind = [] }',
        PADS.format('name = "Pad"', "seat = 1"),
        PADS.format('name = "Pad ?"', 'name = "Pad *"'),
        PADS.format("seat = 1", "keyboard = true"),
    ],
)
def test_settings_that_are_meant_earn_none(text):
    assert hints(text) == []


def test_every_mistake_is_reported_once_and_none_that_only_follows_from_another():
    result = check("""
        tick_hz = 0
        sequence_axis = "move"
        sticks = { deadzone = 7, curve = "x" }
        flags.wet = "yes"
        axes.move = { bind = "dpda", opposites = "lats" }
        actions.a = { bnid = "south", buffer = 150, requires = ["wet", "dry"] }
        actions.b = { extends = "a" }
        actions.c = { sequence = ["dwon", "wets"], after = "e" }
        actions.d = "@d"
        serve.clock = 1
    """)
    assert (result.exit_code, result.stdout) == (2, "")
    assert [line.split(": ")[1] for line in result.stderr.splitlines()] == [
        *("tick_hz", "flags.wet", "axes.move.bind", "axes.move.opposites", "actions.a.bnid"),
        *("actions.a.buffer", "actions.a.requires", "actions.c.after", "actions.c.sequence"),
        *("actions.c.sequence", "actions.d", "sticks.deadzone", "sticks.curve", "serve.clock"),
    ]


def test_list_of_mistakes_stops_at_a_limit_and_says_so():
    *listed, last = check("".join(f"key{n} = 1\n" for n in range(5000))).stderr.splitlines()
    assert (len(listed), last) == (50, "inputd.toml: there may be more than these 50 mistakes")


def test_schema_is_printed_as_json():
    assert "actions" in json.loads(check(None, "--schema").stdout)["properties"]
