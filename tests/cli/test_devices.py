import json
import os
import select
import subprocess
import sys

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from inputd.cli import main
from inputd.core.pads.interview import QUESTIONS
from inputd.io.sources.mappings import saved_lines_path
from tests.support.devices import (
    FLIGHT_STICK,
    KEYBOARD,
    MOUSE,
    XBOX,
    XBOX_GUID,
    describe,
    device,
    sensor_of,
)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(*devices):
        for number, pad in enumerate(devices):
            (tmp_path / f"{number}.desc").write_text(describe(pad), encoding="utf-8")
        return [f"{number}.desc" for number in range(len(devices))]

    return write


def devices(*arguments):
    return CliRunner().invoke(main, ["devices", *arguments])


def entries(*arguments):
    result = devices("--json", *arguments)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_files_are_described_in_order_and_seated_as_if_plugged_in(files):
    found = entries(*files(KEYBOARD, XBOX, device([272]), FLIGHT_STICK))
    assert [(entry["kind"], entry["used"], entry["seat"], entry["reason"]) for entry in found] == [
        ("keyboard", False, None, "a keyboard that the config does not name"),
        ("gamepad", True, 1, None),
        ("other", False, None, "not a pad or a keyboard"),
        ("joystick", True, 2, None),
    ]
    assert (found[1]["name"], found[1]["guid"]) == ("Test pad", XBOX_GUID)


def test_the_config_pins_and_ignores(files, tmp_path):
    (tmp_path / "c.toml").write_text(
        '[actions]\njump = "south"\n'
        '[pads.one]\nname = "Test pad"\nseat = 4\n[pads.two]\nname = "Wheel"\nignore = true\n'
    )
    pinned, ignored = entries("-c", "c.toml", *files(XBOX, replace(FLIGHT_STICK, name="Wheel")))
    assert (pinned["seat"], ignored["reason"]) == (4, "ignored by the config")


def test_a_mouse_is_used_once_a_rule_names_it_and_each_device_has_its_family(files, tmp_path):
    (tmp_path / "c.toml").write_text("[pads.mice]\nmouse = true\n")
    assert entries(*files(MOUSE))[0]["reason"] == "a mouse that the config does not name"
    found = entries("-c", "c.toml", *files(XBOX, MOUSE))
    assert [(entry["kind"], entry["family"]) for entry in found] == [
        ("gamepad", "xbox"),
        ("mouse", "keyboard"),
    ]


@pytest.mark.kernel
def test_a_live_pad_is_listed_with_its_motors_and_gyro_and_its_sensor_gets_no_seat():
    from tests.support.uinput import RUMBLING_PAD, XBOX_PAD, VirtualDevice

    full = replace(RUMBLING_PAD, name="Full pad", port="usb-1")
    with VirtualDevice(full) as pad, VirtualDevice(sensor_of(full)), VirtualDevice(XBOX_PAD):
        found, words = {entry["name"]: entry for entry in entries()}, devices().stdout
    assert (found["Full pad"]["rumble"], found["Full pad"]["gyro"]) == (True, True)
    assert (found["Test pad"]["rumble"], found["Test pad"]["gyro"]) == (False, False)
    assert found["Full pad Motion Sensors"]["reason"] == f"the gyro of {pad.path.name}"
    assert "  family: xbox\n  rumble: yes\n  gyro: yes\n" in words
    assert "  rumble: no, its driver knows of no motor\n" in words


def test_the_mapping_is_named_by_its_place(files, monkeypatch):
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG", f"{XBOX_GUID},Pad,a:b1")
    assert entries(*files(XBOX))[0]["mapping"] == "SDL_GAMECONTROLLERCONFIG:1"


def test_a_joystick_is_shown_with_what_can_be_bound(files):
    assert devices(*files(FLIGHT_STICK)).stdout.splitlines() == [
        "0.desc  Test pad",
        "  joystick in seat 1",
        "  mapping: none. Bind its raw controls, or run `inputd devices --map`",
        "  raw controls: button_0 to button_11, axis_0 to axis_3",
    ]


def test_a_name_cannot_steer_the_terminal(files):
    assert r"Pad\x1b[2J" in devices(*files(replace(XBOX, name="Pad\x1b[2J"))).stdout


def test_a_bad_file_is_one_message_and_no_listing(files, tmp_path):
    (tmp_path / "notes.txt").write_text("100ms press south\n")
    result = devices(*files(XBOX), "notes.txt")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("notes.txt:1: ")


def test_map_takes_no_files(files):
    assert devices("--map", *files(XBOX)).exit_code == 2


def wait_for(process, words):
    seen = b""
    while words.encode() not in seen:
        assert select.select([process.stdout], [], [], 120)[0], seen
        more = os.read(process.stdout.fileno(), 1)
        assert more, seen
        seen += more


@pytest.fixture
def mapper():
    """A live joystick, and `devices --map` at its first question."""
    from tests.support.uinput import VirtualDevice

    command = [sys.executable, "-m", "inputd", "devices", "--map"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with VirtualDevice(FLIGHT_STICK) as pad, subprocess.Popen(command, bufsize=0, **pipes) as run:
        try:
            wait_for(run, "press any button")
            pad.tap(299)
            wait_for(run, QUESTIONS[0].prompt)
            yield pad, run
        finally:
            run.kill()


@pytest.mark.kernel
def test_map_saves_a_line_that_the_live_pad_then_goes_by(mapper):
    from inputd.core.config import builtin_config
    from inputd.io.sources.live import open_source, wait_and_read

    pad, run = mapper
    pad.tap(290)
    wait_for(run, QUESTIONS[1].prompt)
    run.stdin.write(b"\n" * 9)
    wait_for(run, "left stick right")
    pad.report((3, 5, 0))
    pad.report((3, 5, 128))
    wait_for(run, "left stick down")
    run.stdin.write(b"\n" * len(QUESTIONS))
    assert run.wait(120) == 0
    assert ",a:b2,leftx:a2~," in saved_lines_path().read_text()

    (entry,) = (entry for entry in entries() if entry["path"] == str(pad.path))
    assert (entry["seat"], entry["mapping"]) == (1, f"{saved_lines_path()}:1")
    source = open_source("evdev", builtin_config())
    try:
        assert wait_and_read(source, 60)
        pad.press(290)
        assert wait_and_read(source, 60)[0].values == {"south": 1.0, "button_2": 1.0}
    finally:
        source.close()


@pytest.mark.kernel
def test_unplugging_while_mapping_saves_nothing(mapper):
    pad, run = mapper
    pad.unplug()
    wait_for(run, "Nothing was saved")
    assert run.wait(120) == 1
    assert not saved_lines_path().exists()


@pytest.mark.kernel
@pytest.mark.parametrize("command", ["devices", "measure", "replay"])
def test_a_live_node_given_as_a_file_is_refused_and_not_waited_on(command):
    from tests.support.uinput import VirtualDevice

    with VirtualDevice(FLIGHT_STICK) as pad:
        result = CliRunner().invoke(main, [command, str(pad.path)])
    assert result.exit_code == 2
    assert "is a live device" in result.output
