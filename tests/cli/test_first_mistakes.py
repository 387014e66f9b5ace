"""What people get wrong in their first minutes, and what they are told."""

import pytest
from click.testing import CliRunner

import inputd
from inputd.cli import main
from inputd_client import Client


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_with(files, *arguments):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return CliRunner().invoke(main, arguments)

    return run_with


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        ('axes.move = ["key_w", "key_a", "key_s", "key_d"]', "left = "),
        ('actions.jump = { bind = "south", buffer = "150s" }', "Did you mean ms?"),
        (r'serve.record = "C:\temp\run"', "single quotes"),
        (r'serve.record = "C:\Users\me"', "single quotes"),
        ('actions.jump = "mouse"', "Bind it to an axis"),
        ('actions.jump = "up"', "dpad_up"),
        ("[sticks]\ntick_hz = 30", "above the first"),
    ],
)
def test_check_says_what_to_do_about_a_config(run, config, advice):
    assert advice in run({"game.toml": config}, "check", "-c", "game.toml").output


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("pad.script", "1s press attack", '"attack" is an action'),
        ("pad.script", "1s hold west", "press, release, tap"),
        ("game.toml", "tick_hz = 60", "with -c"),
    ],
)
def test_replay_says_what_to_do_about_a_file(run, name, text, advice):
    done = run({name: text}, "replay", name)
    assert done.exit_code == 2
    assert advice in done.stderr


def test_a_timeline_does_not_replace_a_file_that_is_no_page(run, tmp_path):
    files = {"pad.script": "1t tap south", "run.journal": "precious"}
    assert run(files, "replay", "--timeline", "run.journal", "pad.script").exit_code == 2
    assert (tmp_path / "run.journal").read_text() == "precious"


def test_arguments_of_the_wrong_kind_are_refused():
    with pytest.raises(ValueError, match='Did you mean "events"'):
        inputd.Local(source="event")
    with pytest.raises(TypeError, match="True or False"):
        inputd.Local(source="none").flag("grounded", "off")
    with pytest.raises(TypeError, match="an address is text"):
        Client(("127.0.0.1", 0))
