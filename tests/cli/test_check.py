import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from inputd.cli import main

EVERY_KEY = Path(__file__).parents[1] / "core" / "config" / "every_key.toml"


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


def test_schema_is_printed_as_json():
    assert "actions" in json.loads(check(None, "--schema").stdout)["properties"]
