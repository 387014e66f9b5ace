import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from inputd_client import Client
from tests.support.daemon import wait_until

CONFIG = """
axes.move = "left_stick"
actions.dodge = { bind = "east", duration = "10t", cooldown = "1s" }
actions.attack = { bind = "west", duration = "18t", interrupted_by = "dodge" }
"""


def run_pytest(folder, test):
    (folder / "test_game.py").write_text(test)
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-q"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def test_a_game_in_the_test_polls_what_the_virtual_pads_did(inputd_daemon):
    daemon = inputd_daemon(toml=CONFIG)
    one, two = daemon.client(1), daemon.client(2)
    daemon.pad(1).tap("west")
    daemon.pad(2).set(left_x=1)
    daemon.step(4)
    daemon.pad(1).tap("east")
    assert daemon.wait_for("attack", "interrupt").tick == daemon.tick == 5
    assert [edge.kind for edge in one.poll()][2:] == ["interrupt", "begin", "trigger"]
    assert two.poll() == []
    assert two.axis("move") == (1.0, 0.0)


def test_a_script_counts_from_now_and_each_edge_is_waited_for_once(inputd_daemon):
    daemon = inputd_daemon(toml=CONFIG)
    daemon.step(100)
    daemon.play("5t tap west\n5s tap west")
    daemon.step(400)
    assert [daemon.wait_for("attack").tick for _ in range(2)] == [105, 400]
    with pytest.raises(AssertionError, match="no trigger of attack came within 3 ticks"):
        daemon.wait_for("attack", within=3)


def test_games_that_step_by_themselves_are_held_to_the_ticks_of_the_test(inputd_daemon):
    daemon = inputd_daemon(toml=CONFIG)

    def game():
        with Client(daemon.address) as client:
            return [edge.tick for _ in range(30) for edge in client.step(timeout=120)]

    with ThreadPoolExecutor() as pool:
        ticks = pool.submit(game)
        daemon.wait_for_games(1)
        daemon.step(7)
        daemon.pad().tap("east")
        daemon.step(23)
        assert ticks.result() == [8, 8, 18]


def test_it_works_on_the_real_clock_too(inputd_daemon):
    daemon = inputd_daemon(toml=CONFIG, clock="real")
    daemon.pad(2).tap("west")
    assert daemon.wait_for("attack", "end", within=6000).player == 2


def test_a_failure_prints_the_edges_and_why_presses_were_missed(tmp_path):
    done = run_pytest(
        tmp_path,
        "def test_two_dodges(inputd_daemon):\n"
        "    daemon = inputd_daemon()\n"
        "    daemon.play('1t tap east\\n20t tap east')\n"
        "    daemon.wait_for('dodge')\n"
        "    daemon.wait_for('dodge', within=60)\n",
    )
    assert done.returncode == 1
    assert "4 edges by tick 61, 1 of them missed presses" in done.stdout
    assert "cool" in done.stdout


def test_it_loads_nothing_into_a_run_that_does_not_use_it(tmp_path):
    done = run_pytest(
        tmp_path,
        "import sys\n"
        "def test_nothing():\n"
        "    ours = {name for name in sys.modules if name.startswith(('inputd', 'msg'))}\n"
        "    assert ours == {'inputd', 'inputd.pytest_plugin'}\n",
    )
    assert done.returncode == 0, done.stdout


def test_two_taps_in_a_row_are_two_presses(inputd_daemon):
    daemon = inputd_daemon(toml='actions.jump = "south"')
    daemon.pad().tap("south")
    assert daemon.wait_for("jump").tick == 1
    daemon.pad().tap("south")
    assert daemon.wait_for("jump").tick == 3


def test_a_long_tap_ends_on_the_real_clock_while_the_test_does_nothing(inputd_daemon):
    daemon = inputd_daemon(toml='actions.jump = "south"', clock="real")
    daemon.pad().tap("south", length="1.2s")
    wait_until(lambda: any(edge.kind == "end" for edge in daemon.edges))
