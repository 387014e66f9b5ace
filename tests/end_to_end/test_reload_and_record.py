import json
import os
import signal
import subprocess
import threading
import time

import pytest

from inputd_client import Client, TableChange
from tests.support.daemon import INPUTD, PATIENCE_S, Seen, inputd, serve, wait_until
from tests.support.scripts import as_printed, mashing, replayed
from tests.support.slow_daemon import SLOW

CONFIG = """
flags.grounded = true
actions.jump = { bind = "south", requires = "grounded" }
actions.attack = { bind = "west", duration = "300ms" }
"""


def test_saving_the_config_closes_changed_actions_and_leaves_the_others_running(write):
    config = write("game.toml", 'actions = { run = "south", aim = "west" }')
    script = write("hold.script", "1t press south west")
    with serve("-c", config, "--play", script) as daemon, Client(daemon.address) as client:
        seen = Seen(client).until_edge("aim trigger")
        write("new.toml", 'actions = { run = "south", aim = "east", duck = "north" }').replace(
            config
        )
        seen.until_line(TableChange)
        assert "aim interrupt reloaded" in seen.words
        assert client.is_active("run")
        assert not client.is_active("duck")


def test_a_mistake_in_a_saved_config_is_logged_and_the_old_one_stays(write):
    config = write("game.toml", CONFIG)
    with serve("-c", config) as daemon:
        for text, message in [
            ('actions.jump = "sooth"', 'Did you mean "south"'),
            ("tick_hz = 30\n" + CONFIG, "needs a restart"),
        ]:
            write("game.toml", text)
            wait_until(lambda message=message: message in daemon.log)
        with Client(daemon.address) as client:
            assert [action.name for action in client.table.actions] == ["jump", "attack"]


@pytest.mark.parametrize("text", ["", "# generated\n\n"])
def test_a_config_with_no_keys_is_not_loaded(write, text):
    config = write("game.toml", CONFIG)
    with serve("-c", config) as daemon, Client(daemon.address) as client:
        seen = Seen(client)
        write("game.toml", text)
        wait_until(lambda: "has no keys" in daemon.log)
        write("game.toml", CONFIG + 'actions.duck = "east"')
        seen.until_line(TableChange)
        assert [len(line.table.actions) for line in seen.lines] == [3]


def test_a_config_that_is_saved_while_the_daemon_starts_is_loaded(write):
    config, hang = write("game.toml", ""), write("hang", "")

    def finish_writing():
        wait_until(hang.with_suffix(".met").exists)
        write("game.toml", CONFIG)
        hang.unlink()

    threading.Thread(target=finish_writing).start()
    env = {"SLOW_CALLS": "inputd.server.lifecycle:open_source", "SLOW_WHILE": "hang"}
    with serve("-c", config, env=env, program=SLOW) as daemon, Client(daemon.address) as client:
        Seen(client).until(lambda _: len(client.table.actions) == 2)


def test_a_leap_of_years_records_a_journal_that_replays():
    with serve("--clock", "stepped", "--record", "run.journal") as daemon:
        with Client(daemon.address) as client:
            client.step(99 * 365 * 86_400 * 60, timeout=PATIENCE_S)
            client.pause(1)
            client.step(2, timeout=PATIENCE_S)
        assert daemon.stop() == 0
    assert '"event": "paused"' in inputd("replay", "--json", "run.journal").stdout


def test_sighup_reloads_a_change_that_left_no_other_trace(write):
    config = write("game.toml", 'actions.aaa = "south"')
    with serve("-c", config) as daemon, Client(daemon.address) as client:
        before = config.stat()
        with config.open("r+") as file:
            file.write("actions.bbb")
        os.utime(config, ns=(before.st_atime_ns, before.st_mtime_ns))
        daemon.process.send_signal(signal.SIGHUP)
        Seen(client).until(lambda _: client.table.actions[0].name == "bbb")


def test_a_live_run_with_all_that_can_happen_replays_to_the_same_edges(write):
    config = write("game.toml", CONFIG)
    script = write("four.script", mashing(3, players=4, length_ms=2500) + "\n0.7s p3 unplug")
    with (
        serve("-c", config, "--allow-feed", "--record", "run.journal") as daemon,
        Client(daemon.address, watch=True) as watcher,
        Client(daemon.address, 1) as game,
        subprocess.Popen([*INPUTD, "feed", script, "--to", daemon.address]) as feeder,
    ):
        seen = Seen(watcher).until_edge("jump trigger")
        game.flag("grounded", False)
        game.pause(5)
        daemon.process.send_signal(signal.SIGSTOP)
        time.sleep(0.6)
        daemon.process.send_signal(signal.SIGCONT)
        write("game.toml", CONFIG.replace("300ms", "100ms"))
        seen.until_line(TableChange).until(lambda _: feeder.poll() is not None)
        daemon.process.terminate()
        seen.until_goodbye()
        assert (daemon.process.wait(60), feeder.returncode) == (0, 0)
    with open("run.journal") as journal:  # noqa: PTH123
        records = list(map(json.loads, journal))[1:]
    kinds = [record["type"] for record in records]
    assert (kinds.count("config"), kinds.count("command")) == (2, 2)
    assert kinds.count("unplug") >= 1
    assert any(record.get("dropped_ns") for record in records)
    assert {edge.player for edge in seen.edges} == {1, 2, 3, 4}
    assert as_printed(seen.edges) == replayed("run.journal")


def test_a_journal_replays_after_kill_9_with_a_warning(write):
    script = write("pad.script", "1t tap south\n1s tap west")
    with serve("--play", script, "--record", "run.journal") as daemon:
        with Client(daemon.address) as client:
            Seen(client).until_edge("attack end")
            wait_until(
                lambda: "west" in (script.parent / "run.journal").read_text().split("}\n", 2)[2]
            )
            daemon.process.kill()
        done = inputd("replay", "run.journal", "--json")
    assert done.returncode == 0
    assert '"action": "attack", "edge": "trigger"' in done.stdout
    assert "run.journal" in done.stderr


def test_a_full_disk_ends_the_recording_and_not_the_daemon(write):
    script = write("pad.script", "1t tap south\n0.5s tap west")
    with serve("--play", script, "--record", "/dev/full") as daemon:
        wait_until(lambda: "No space left" in daemon.log)
        with Client(daemon.address) as client:
            Seen(client).until_edge("attack end")
        assert daemon.stop() == 0


def test_a_played_journal_keeps_its_config_and_its_pads_beside_live_ones(write, inputd_daemon):
    with inputd_daemon(toml='actions.hop = "south"', args=["--record", "run.journal"]) as first:
        first.play("0 set left_x 0\n10t tap south")
        first.step(20)
    write("inputd.toml", CONFIG)
    second = inputd_daemon(args=["--play", "run.journal"])
    second.step(2)
    second.play("p2 set left_x 0")
    assert second.wait_for("hop").player == 1
    refused = inputd("seat", 1, 3, "--to", second.address)
    assert "belongs to the played file" in refused.stderr
