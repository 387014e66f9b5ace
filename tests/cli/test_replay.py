import json
import shlex
import signal
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from inputd.cli import main
from inputd.core.config import builtin_config
from inputd_client import Client
from inputd_protocol.json_lines import to_json
from tests.support.daemon import INPUTD, PATIENCE_S, Seen, inputd, serve, wait_until
from tests.support.journals import SAMPLE, mashing

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and /dev/stdin")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taps").write_text("0 tap west\n50ms tap west 10ms\n")
    (tmp_path / "long.toml").write_text(builtin_config().text.replace("150ms", "300ms"))
    return tmp_path


def replay(*arguments):
    return CliRunner().invoke(main, ["replay", *map(str, arguments)], catch_exceptions=False)


def started(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*INPUTD, "replay", *arguments], **pipes)


def edges(result):
    objects = map(json.loads, result.stdout.splitlines())
    return [(each["tick"], each["edge"]) for each in objects if "edge" in each]


def test_json_gives_one_object_a_line_and_nothing_else():
    result = replay("taps", "--json")
    assert edges(result) == [(0, "begin"), (0, "trigger"), (12, "missed"), (18, "end")]
    assert (result.exit_code, result.stderr) == (0, "")


def test_another_config_gives_other_edges():
    assert edges(replay("taps", "--json", "-c", "long.toml"))[-1] == (36, "end")


def test_without_json_it_says_why_a_press_was_missed():
    assert "attack  missed     the previous one was still going" in replay("taps").stdout


def test_a_speed_changes_no_line_and_never_runs_ahead():
    start_s = time.monotonic()
    paced = replay(SAMPLE, "--json", "--speed", 50)
    assert time.monotonic() - start_s >= 5 / 50
    assert paced.stdout == replay(SAMPLE, "--json").stdout


def test_a_script_is_compared_under_the_config_found_and_the_one_given():
    assert "1 of 2 (1 gained, 0 lost)" in replay("taps", "--diff", "-c", "long.toml").stdout


def test_a_journal_is_compared_under_its_own_config_and_the_one_given(here):
    own = json.loads(SAMPLE.read_text(encoding="utf-8").splitlines()[1])["text"]
    (here / "other.toml").write_text(own.replace('cooldown = "20t"', 'cooldown = "8t"'))
    result = replay(SAMPLE, "--diff", "-c", "other.toml", "--json")
    first = json.loads(result.stdout.splitlines()[0])
    assert (first["before"]["reason"], first["after"]["outcome"]) == ("cooldown", "trigger")


def test_another_tick_rate_alone_is_no_difference(here):
    (here / "fast.toml").write_text(builtin_config().text.replace("= 60", "= 1000"))
    (here / "taps").write_text("1ms tap west\n1016ms tap east")
    assert "No press fares differently" in replay("taps", "--diff", "-c", "fast.toml").stdout


def test_explain_tells_each_press_in_place_of_the_lines(here):
    busy = {"action": "attack", "reason": "busy"}
    result = replay("taps", "--explain", "--json", "--timeline", "out.html")
    assert list(map(json.loads, result.stdout.splitlines())) == [
        {"tick": 0, "player": 1, "control": "west", "triggered": ["attack"], "why_not": []},
        {"tick": 3, "player": 1, "control": "west", "triggered": [], "why_not": [busy]},
    ]
    assert (here / "out.html").exists()
    assert replay("taps", "--explain").stdout.endswith("Presses that did nothing: 1 of 2.\n")


def test_a_timeline_is_written_in_place_of_the_lines(here):
    result = replay("taps", "--timeline", "out.html")
    assert (result.exit_code, result.stdout) == (0, "")
    assert '"title":"taps"' in (here / "out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tap", 'Did you mean "taps"'),
        (".", "is a folder"),
        ("long.toml", "Give a config with -c"),
        ("taps -c taps", "taps:1"),
        ("taps --diff", "Add -c"),
        ("taps --explain --speed 2", "cannot be used with --speed"),
        ("taps --explain --diff -c long.toml", "cannot be used with --diff"),
        ("taps --speed 0", "--speed takes"),
        ("taps --speed nan", "--speed takes"),
        ("taps --timeline taps", "is an input"),
        ("taps --timeline no/out.html", "folder that exists"),
    ],
)
def test_bad_usage_is_status_2_and_a_message(arguments, message):
    result = replay(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_mistake_on_the_last_line_comes_before_any_output(here):
    (here / "taps").write_text("0 tap west\n1s tap wets")
    result = replay("taps", "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == 'taps:2: no control "wets". Did you mean "west"?\n'


@posix
@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_cut_journal_on_standard_input_replays_with_a_warning_in_any_encoding(name):
    cut = SAMPLE.read_text(encoding="utf-8")[:3000]
    result = inputd("replay", name, input=cut, encoding="utf-8", env={"PYTHONIOENCODING": "ascii"})
    assert result.returncode == 0
    assert r"Manette \xab Pro \xbb plugged in" in result.stdout
    assert result.stderr.count("\n") == 1
    assert "cut off" in result.stderr


@posix
def test_the_journal_of_a_killed_daemon_replays_what_its_client_got(here):
    (here / "taps").write_text("0 tap west\n50ms tap west 10ms\n400ms press south")
    with serve("--play", "taps", "--record", "run") as daemon:
        with Client(daemon.address, watch=True) as client:
            got = Seen(client).until_edge("jump trigger").edges
        wait_until(lambda: '"barrier","ns":400000000' in (here / "run").read_text())
        daemon.process.kill()
    result = inputd("replay", "run", "--json")
    *lines, closing = (line for line in result.stdout.splitlines() if '"edge"' in line)
    assert lines == list(map(to_json, got))
    assert json.loads(closing)["reason"] == "shutdown"
    assert (result.returncode, "cut off at 0.400 s" in result.stderr) == (0, True)


@posix
@pytest.mark.parametrize(("arguments", "status"), [("- <&-", 2), ("taps >&-", 0)])
def test_a_standard_stream_that_is_closed_is_no_crash(arguments, status):
    command = f"{shlex.join(INPUTD)} replay {arguments}"
    assert subprocess.run(command, shell=True, timeout=PATIENCE_S).returncode == status


@posix
def test_a_closed_pipe_ends_it_quietly(here):
    (here / "taps").write_text(mashing(1, players=4, seconds=30))
    with started("taps", "--json") as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@posix
def test_lines_come_as_they_are_due_and_ctrl_c_ends_it_quietly(here, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    (here / "taps").write_text("0 tap west\n3600s tap west")
    with started("taps", "--speed", "1") as process:
        assert b"plugged in" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=PATIENCE_S)[1] == b""
    assert process.returncode == 130
