"""Files made up after public bug reports, through the commands that a user would run."""

import json
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

from inputd.cli import main
from tests.support.devices import USB, XPAD_KEYS, describe, device

FOLDER = Path(__file__).with_name("faults")
EVERY_POSITION = (FOLDER / "inputd.toml").read_text("utf-8")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr("inputd.io.sources.mappings._library_lines", lambda _: ())

    def run(command, name, *options, config=EVERY_POSITION):
        (tmp_path / "inputd.toml").write_text(config)
        if (lines := (FOLDER / name).with_suffix(".mapping")).exists():
            monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG_FILE", str(lines))
        words = [command, FOLDER / name, "-c", tmp_path / "inputd.toml", *options]
        result = CliRunner().invoke(main, list(map(str, words)))
        assert result.exit_code == 0, result.output
        return [*map(json.loads, result.stdout.splitlines())] if options else result.stdout

    return run


def triggered(lines):
    return [line["action"] for line in lines if line.get("edge") == "trigger"]


def values(lines, axis):
    return [line["value"] for line in lines if line.get("axis") == axis]


def test_axes_that_were_never_reported_move_nobody(run):
    lines = run("replay", "unset-axes.events", "--json")
    assert (values(lines, "move"), triggered(lines)) == ([], ["south"])


def test_counted_buttons_are_placed_by_a_guess_that_is_called_one(run):
    assert " ".join(triggered(run("replay", "counted-buttons.events", "--json"))) == (
        "south east west north left_shoulder right_shoulder left_trigger right_trigger "
        "back start left_stick_click right_stick_click"
    )
    assert "mapping: a guess" in run("devices", "counted-buttons.events")


def test_buzzers_are_a_joystick(run):
    (entry,) = run("devices", "buzzers.events", "--json")
    assert (entry["kind"], entry["buttons"], entry["seat"]) == ("joystick", 20, 1)


def test_pedals_are_used_once_a_rule_names_them(run):
    assert run("devices", "pedals.events", "--json")[0]["kind"] == "other"
    rule = '[pads.feet]\nname = "Test pedals"\nseat = 2'
    (entry,) = run("devices", "pedals.events", "--json", config=rule)
    assert (entry["kind"], entry["axes"], entry["seat"]) == ("joystick", 3, 2)
    assert run("replay", "pedals.events", "--json", config=rule)[0]["player"] == 2


def test_a_comma_in_a_name_does_not_cost_the_line(run):
    assert triggered(run("replay", "comma-in-name.events", "--json")) == ["south", "east"]


def test_tilting_a_pad_moves_no_stick(run):
    lines = [line for line in run("replay", "tilt-as-stick.events", "--json") if "axis" in line]
    assert [(line["tick"], line["value"]) for line in lines] == [(66, [0, 1]), (78, [0, 0])]


def test_with_what_measure_prints_a_short_stick_presses_its_diagonals(run):
    ways = ("left", "right", "up", "down")
    actions = "[actions]\n" + "".join(f'{way} = "left_stick_{way}"\n' for way in ways)
    settings = run("measure", "short-travel.events")
    assert "outer = 0.64" in settings
    presses = triggered(run("replay", "short-travel.events", "--json", config=actions + settings))
    assert Counter(presses) == dict.fromkeys(ways, 3)


def test_a_pedal_has_its_whole_travel(run):
    config = '[axes]\ngas = "axis_2"\nmove = "left_stick"\n[raw.axis_2]\nfrom = 1\nto = -1'
    lines = run("replay", "pedal-travel.events", "--json", config=config)
    assert values(lines, "gas") == pytest.approx([0.25, 0.5, 0.75, 1, 0], abs=0.005)
    assert values(lines, "move") == []


def test_a_joystick_with_no_line_moves_the_player(run):
    moves = values(run("replay", "no-mapping-line.events", "--json"), "move")
    assert moves == [pytest.approx(each, abs=0.01) for each in ([0, -1], [0, 0], [1, 0], [0, 0])]


def test_with_the_settings_that_measure_prints_a_pedal_reads_its_whole_travel(run):
    config = 'axes.gas = "axis_2"\n'
    advice = run("measure", "pedal-travel.events", config=config)
    lines = run("replay", "pedal-travel.events", "--json", config=config + advice)
    assert values(lines, "gas") == pytest.approx([0.25, 0.5, 0.75, 1, 0], abs=0.01)


def test_a_raw_axis_rests_at_0_within_the_devices_flat_zone(run):
    lines = run("replay", "no-mapping-line.events", "--json", config='axes.steer = "axis_0"')
    assert values(lines, "steer") == [1, 0]


@pytest.mark.parametrize("name", ["evtest.log", "libinput.yml"])
def test_what_people_attach_to_bug_reports_is_replayed(run, name):
    assert triggered(run("replay", name, "--json")) == ["south"]
    assert run("devices", name, "--json")[0]["name"] == "Test pad"


def test_a_steam_deck_is_listed_with_how_to_wake_it(run, tmp_path):
    (tmp_path / "deck").write_text(describe(device(XPAD_KEYS, ids=(USB, 0x28DE, 0x1205, 1))))
    assert "note: its driver sends nothing until Start" in run("devices", tmp_path / "deck")
