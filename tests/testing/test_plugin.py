import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from inputd.errors import InputError
from inputd.testing import Daemon
from inputd_client import Client
from inputd_protocol.keys import generate_key
from tests.support.daemon import inputd, wait_until
from tests.support.journals import record_script
from tests.support.pytests import run_pytest

CONFIG = """
axes.move = "left_stick"
actions.dodge = { bind = "east", duration = "10t", cooldown = "1s" }
actions.attack = { bind = "west", duration = "18t", interrupted_by = "dodge" }
"""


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


def test_the_serve_table_is_ignored_and_nothing_else_of_the_config(tmp_path):
    (tmp_path / "real.journal").write_text("precious")
    (tmp_path / "key").write_text(generate_key())
    serve = """
    [serve]
    record = "real.journal"
    overwrite = true
    key_file = "key"
    play = "absent.script"
    wait_clients = 9
    impair = "loss=100%"
    """
    (config := tmp_path / "inputd.toml").write_text(f"tick_hz = 30{CONFIG}{serve}")
    with Daemon(config) as daemon:
        daemon.play("1s tap west")
        assert daemon.wait_for("attack").tick == 30
    assert (tmp_path / "real.journal").read_text() == "precious"


def test_a_developers_variables_reach_no_daemon(inputd_daemon, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    theirs = {"CONFIG": "absent.toml", "PLAY": "absent", "WAIT_CLIENTS": "9", "ADDRESS": "not one"}
    for name, value in theirs.items():
        monkeypatch.setenv(f"INPUTD_{name}", value)
    daemon = inputd_daemon()
    game = daemon.client()
    daemon.pad().tap("south")
    daemon.step()
    assert [edge.action for edge in game.poll()] == ["jump", "jump"]


def test_until_runs_each_frame_and_a_player_who_lags_sees_it_so_much_later(inputd_daemon):
    daemon = inputd_daemon(toml=CONFIG)
    one, two = daemon.client(1), daemon.client("any", lag="100ms")
    daemon.on_tick(one.poll, two.poll)
    daemon.play("3t p1 tap west\n3t p2 tap west")
    assert daemon.until(lambda: one.just_triggered("attack") and daemon.tick) == 3
    assert daemon.until(lambda: two.just_triggered("attack") and daemon.tick) == 9
    two.finish("attack")
    assert daemon.wait_for("attack", "end", player=2).tick == 16
    with pytest.raises(AssertionError, match="did not happen within 2 ticks"):
        daemon.until(lambda: False, within=2)
    with pytest.raises(ValueError, match="lag: 6 needs a unit"):
        daemon.lag(1, "6")


def test_on_the_real_clock_lag_delays_that_players_datagrams(inputd_daemon):
    daemon = inputd_daemon(toml=CONFIG, clock="real")
    game = daemon.client(2, lag="6t")
    start_s = time.monotonic()
    daemon.pad(2).tap("west")
    daemon.until(game.poll, within=6000)
    assert time.monotonic() - start_s >= 0.1


ALIVE = 'flags.alive = true\nactions.jump = { bind = ["south", "key_x"], requires = "alive" }'


@pytest.mark.parametrize("given", [Path, str, Path.read_text])
def test_a_journal_is_played_with_or_without_the_old_games_commands(inputd_daemon, tmp_path, given):
    script = "2t flag alive off\n5t tap south\n20t input key_x 1"
    record_script(journal := tmp_path / "old build.journal", ALIVE, script)
    for pads_only, ticks in (False, []), (True, [15, 30]):
        daemon = inputd_daemon(toml=ALIVE)
        daemon.step(10)
        daemon.play(given(journal), pads_only=pads_only)
        assert [edge.tick for edge in daemon.step(40) if edge.kind == "trigger"] == ticks


def test_a_script_in_a_file_plays_on_the_virtual_pads(inputd_daemon, tmp_path):
    (script := tmp_path / "hold.script").write_text("1t press south\r\n", encoding="utf-16")
    daemon = inputd_daemon(toml=ALIVE)
    daemon.play(script)
    daemon.wait_for("jump")
    daemon.pad().release("south")
    assert daemon.wait_for("jump", "end").tick == 2
    with pytest.raises(InputError, match='Did you mean "hold'):
        daemon.play(str(tmp_path / "hols.script"))


def test_serve_and_feed_play_only_the_pads_too(inputd_daemon, tmp_path):
    record_script(journal := tmp_path / "j", ALIVE, "2t flag alive off\n5t tap south")
    served = inputd_daemon(toml=ALIVE, args=["--play", str(journal), "--pads-only"])
    assert served.wait_for("jump").tick == 5
    fed = inputd_daemon(toml=ALIVE, clock="real")
    assert inputd("feed", journal, "--pads-only", "--to", fed.address).returncode == 0
    assert fed.wait_for("jump").player == 1
