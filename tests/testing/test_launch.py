import json
import sys

import pytest

from inputd.server.processes import find_process
from inputd.testing import Daemon
from tests.support.daemon import PATIENCE_S
from tests.support.pytests import run_pytest

GAME = """
import json, os, sys, time
from inputd_client import Client

print(json.dumps([name for name in os.environ if name.startswith("INPUTD_")]))
with Client(player=2, timeout=120) as pad:
    for frame in range(1, 1000):
        edges = pad.step()
        if pad.just_triggered("attack"):
            print("attack on frame", frame)
            pad.finish("attack")
        if pad.just_triggered("dodge"):
            pad.close()
            time.sleep(0.1)
            sys.exit("a dodge is too much")
        if pad.just_triggered("jump"):
            os.abort()
        if any(edge.control == "north" for edge in edges):
            time.sleep(600)
"""
COMMAND = [sys.executable, "-c", GAME]


def has_ended(pid):
    try:
        return find_process(pid)(PATIENCE_S)
    except ProcessLookupError:
        return True


def test_a_game_finds_the_daemon_lags_exactly_and_is_ended(monkeypatch):
    monkeypatch.setenv("INPUTD_LISTEN", "127.0.0.1:1")
    with Daemon(args=["--impair", "p2:lag=4t"]) as daemon:
        game = daemon.launch(COMMAND)
        daemon.play("3t p2 tap west")
        daemon.until(lambda: "attack on frame 7" in game.output)
        assert daemon.tick == 7
        assert daemon.wait_for("attack", "end").tick == 12
        assert json.loads(game.output.splitlines()[0]) == ["INPUTD_ADDRESS"]
        assert "attack on frame 7" in daemon.report()
    assert game.returncode is not None


@pytest.mark.parametrize(
    ("control", "death"),
    [("east", "exited with 1 by tick 5\n(.*\n)*a dodge is too much"), ("south", "SIGABRT")],
)
def test_a_game_that_dies_fails_the_very_tick(inputd_daemon, control, death, tmp_path):
    daemon = inputd_daemon()
    daemon.launch(COMMAND, cwd=tmp_path)
    daemon.play(f"5t p2 tap {control}")
    daemon.step(4)
    with pytest.raises(AssertionError, match=death):
        daemon.step(40)
    assert daemon.tick == 5


def test_a_game_that_hangs_is_named_with_its_tick(inputd_daemon, monkeypatch):
    daemon = inputd_daemon()
    game = daemon.launch(COMMAND)
    daemon.step(4)
    monkeypatch.setattr("inputd.testing.daemon._MAX_FRAME_S", 0.1)
    daemon.play("1t p2 tap north")
    with pytest.raises(AssertionError, match="game of player 2 did not step on from tick 5"):
        daemon.step(40)
    assert game.returncode is None


def test_the_report_tells_who_lags_and_since_when(inputd_daemon):
    daemon = inputd_daemon()
    daemon.client(2, lag="6t")
    daemon.step(3)
    daemon.lag(2, "0t")
    assert daemon.report().splitlines()[1:3] == [
        "from tick 0, the game of player 2 lags by 6t",
        "from tick 3, the game of player 2 lags by 0t",
    ]


@pytest.mark.parametrize(
    ("command", "cause"), [("true", "exited before it joined"), ("sh -c 'exit 3'", "exited with 3")]
)
def test_a_game_that_never_joins_is_not_waited_for(inputd_daemon, command, cause):
    with pytest.raises(AssertionError, match=cause):
        inputd_daemon().launch(command)


def test_stopping_a_game_ends_its_children_and_is_no_failure(inputd_daemon):
    daemon = inputd_daemon(clock="real")
    game = daemon.launch(["sh", "-c", "sleep 600 & echo $!; wait"], players=0)
    child = int(daemon.until(lambda: game.output, within=6000))
    game.stop()
    assert has_ended(child)


def test_a_daemon_that_dies_says_so():
    with Daemon() as daemon:
        daemon._process.process.kill()
        assert has_ended(daemon._process.process.pid)
        with pytest.raises(RuntimeError, match="inputd serve has exited with -9"):
            daemon.step()


@pytest.mark.system
def test_nothing_outlives_a_pytest_that_is_killed(tmp_path):
    done = run_pytest(
        tmp_path,
        """
import os, pathlib

def test_crash(inputd_daemon):
    daemon = inputd_daemon(clock="real")
    game = daemon.launch(["sh", "-c", "sleep 600 & echo $$ $!; wait"], players=0)
    fork = daemon._process.process
    pids = f"{fork.pid} {fork._server._process.pid} "
    pathlib.Path("pids").write_text(pids + daemon.until(lambda: game.output, within=6000))
    os.kill(os.getpid(), 9)
""",
    )
    assert done.returncode == -9, done.stdout
    assert [has_ended(int(pid)) for pid in (tmp_path / "pids").read_text().split()] == [True] * 4
