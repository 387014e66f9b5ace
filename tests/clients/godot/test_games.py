"""Whole games, with the autoload and a real daemon."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.conformance.driver import Driver
from tests.support.daemon import PATIENCE_S, serve, wait_until
from tests.support.godot import EXAMPLE, PROGRAMS, ROOT, godot

pytestmark = pytest.mark.system

INPUTD = Path(sys.executable).with_name("inputd")
KEY = bytes(range(32)).hex()
CONFIG = 'tick_hz = 30\nactions.wave = "south"\n'
AUTOLOAD = '[autoload]\nInputd="*res://addons/inputd/autoload.gd"\n'
PRESET = """
[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
binary_format/embed_pck=false
"""
ENABLER = """@tool
extends EditorPlugin

func _enter_tree() -> void:
	EditorInterface.set_plugin_enabled("inputd", true)
"""


@contextmanager
def running(folder, name, *options, arguments=(), **env):
    options = "--headless", *options, "--script", PROGRAMS / f"{name}.gd", "--", *arguments
    driver = Driver(godot(folder, *options), [], env)
    try:
        yield driver
    finally:
        driver.stop()


def new_project(folder, settings):
    project = folder / "project"
    shutil.copytree(EXAMPLE / "addons", project / "addons")
    (project / "inputd.toml").write_text(CONFIG)
    (project / "project.godot").write_text(f"config_version=5\n{settings}")
    return project


def shipping(folder, program):
    return new_project(
        folder,
        f"{AUTOLOAD}[inputd]\ndaemon/program={json.dumps(str(program))}\n"
        'daemon/arguments=PackedStringArray("--source", "none")\n',
    )


def free_address():
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        return "{}:{}".format(*udp.getsockname())


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_script_plays_the_platformer_with_a_late_jump_and_an_early_one(tmp_path):
    played = "--clock", "stepped", "--play", EXAMPLE / "platformer/play.script"
    options = "--path", EXAMPLE, "--fixed-fps", 60
    with (
        serve("-c", EXAMPLE / "inputd.toml", *played) as daemon,
        running(
            tmp_path, "play_level", *options, arguments=[260], INPUTD_ADDRESS=daemon.address
        ) as game,
    ):
        late, early, _, last = game.finish()
    assert late == {"jumped": 76, "on_floor": False}
    assert (early["jumped"] > 109, early["on_floor"]) == (True, True)
    assert last["hud"] == "Left stick: run    A: jump    B: dash    Menu: pause\nYou made it!"


def test_the_hero_of_the_manual_cannot_jump_in_the_air_when_there_is_no_daemon(tmp_path):
    code = re.search(r"```gdscript\n(.*?)```", (ROOT / "docs/godot.md").read_text("utf-8"), re.S)[1]
    project = new_project(tmp_path, AUTOLOAD)
    (project / "hero.gd").write_text(f"extends CharacterBody2D\n{code}")
    with running(tmp_path, "jump_in_air", "--path", project, INPUTD_ADDRESS=free_address()) as game:
        assert game.finish() == [{"was_pressed": True, "is_falling": True}]


def test_a_shipped_daemon_has_the_games_config_and_key_and_ends_with_the_game(tmp_path):
    project = shipping(tmp_path, "bin/inputd")
    (project / "bin").mkdir()
    (project / "bin/inputd").write_text(f'#!/bin/sh\necho $$ >>"$0.pids"\nexec {INPUTD} "$@" >&2\n')
    (project / "bin/inputd").chmod(0o755)
    env = {"INPUTD_ADDRESS": free_address(), "INPUTD_KEY": KEY}

    def pids():
        return list(map(int, (project / "bin/inputd.pids").read_text().split()))

    with running(tmp_path, "wait_for_daemon", "--path", project, **env) as game:
        table = game.read_until("table")["table"]
        assert (table["tick_hz"], table["actions"][0]["name"]) == (30, "wave")
        (first,) = pids()
        assert KEY not in Path(f"/proc/{first}/cmdline").read_text()
        os.kill(first, signal.SIGTERM)
        while len(pids()) < 2:
            game.read_until("table")
        assert is_running(pids()[1])
    wait_until(lambda: not is_running(pids()[1]))


def test_a_daemon_that_is_missing_or_keeps_ending_is_named(tmp_path):
    for number, (program, words) in enumerate([("absent", "no file"), ("/bin/false", "3 times")]):
        project, address = shipping(tmp_path / str(number), program), free_address()
        with running(
            tmp_path, "wait_for_daemon", "--path", project, INPUTD_ADDRESS=address
        ) as game:
            text = game.read_until("warned")["warned"]
        assert (program in text, words in text) == (True, True)


def test_enabling_the_copied_folder_is_all_that_an_exported_game_needs(tmp_path):
    enabled = '[editor_plugins]\nenabled=PackedStringArray("res://addons/click/plugin.cfg")\n'
    project, pack = new_project(tmp_path, enabled), tmp_path / "game.pck"
    (click := project / "addons/click").mkdir()
    keys = "name", "description", "author", "version", "script"
    (click / "plugin.cfg").write_text("[plugin]" + "".join(f'\n{k}="click.gd"' for k in keys))
    (click / "click.gd").write_text(ENABLER)
    (project / "export_presets.cfg").write_text(PRESET)
    command = godot(tmp_path, "--headless", "--path", project, "--export-pack", "Linux", pack)
    done = subprocess.run(command, capture_output=True, text=True, timeout=5 * PATIENCE_S)
    assert (done.returncode, "ERROR" in done.stderr) == (0, False), done.stderr
    shutil.rmtree(project)
    (tmp_path / "machine.toml").write_text("tick_hz = 30")
    with (
        serve("-c", tmp_path / "machine.toml") as daemon,
        running(
            tmp_path, "wait_for_daemon", "--main-pack", pack, INPUTD_ADDRESS=daemon.address
        ) as game,
    ):
        assert [each["name"] for each in game.read_until("table")["table"]["actions"]] == ["wave"]
