"""Against the real daemon, beyond the conformance run."""

import json
import subprocess

import pytest

from tests.conformance.driver import Driver
from tests.support.bare_daemon import BareDaemon
from tests.support.c_client import PATIENCE_S, answers, programs, run
from tests.support.daemon import serve
from tests.support.lines import edge, press
from tests.support.scripts import mashing, replayed

TIMEOUT_MS = 60_000


def test_the_example_prints_what_the_player_does(tmp_path):
    example = programs() / "inputd" / "inputd_example"
    (tmp_path / "pad.script").write_text("5t tap south")
    with serve("--play", tmp_path / "pad.script", "--exit-when-done") as daemon:
        assert run(example, daemon.address) == "jump on tick 5\n"


def test_one_step_may_bring_more_lines_than_the_inbox_holds(tmp_path):
    programs()
    script = tmp_path / "pad.script"
    script.write_text(mashing(1, length_ms=80_000))
    with serve("--clock", "stepped", "--play", script) as daemon:
        lines = answers("driver", ["step 10000"], daemon.address, "own", 1, TIMEOUT_MS)
    edges = [line for line in lines if "edge" in line and "synthetic" not in line]
    assert len(edges) > 2500
    assert edges == replayed(script)


def test_the_largest_table_and_legend_come_in_parts_to_a_game_that_brought_them(
    tmp_path, monkeypatch
):
    programs()
    bindings = [f"key_numpad_{n}+left_stick_click+right_stick_click" for n in range(10)]
    names = [f"action_{number:025}" for number in range(256)]
    config = "".join(f"actions.{name} = {bindings}\n" for name in names)
    (tmp_path / "game.toml").write_text(config, "utf-8-sig", newline="\r\n")
    monkeypatch.setenv("DRIVER_CONFIG", str(tmp_path / "game.toml"))
    with serve() as daemon:
        lines = answers("driver", [f"caption {names[-1]}"], daemon.address, "own", 1, TIMEOUT_MS)
    assert lines[-1]["bindings"] == bindings


@pytest.mark.parametrize(
    ("listen", "host"), [("[::1]:0", "[::1]"), ("127.0.0.1:0", "localhost")], ids=["IPv6", "name"]
)
def test_it_connects_by(listen, host):
    programs()
    with serve("--listen", listen) as daemon:
        address = f"{host}:{daemon.address.rpartition(':')[2]}"
        assert answers("driver", [], address, "own", 3, TIMEOUT_MS) == [{"connected": 3}]


def test_a_forked_child_reads_neutral_and_leaves_the_connection_to_its_parent(request):
    program = programs() / "forking"
    with BareDaemon() as daemon:
        daemon.publish(press(1))
        parent = Driver([program, daemon.address], [], {})
        request.addfinalizer(parent.stop)
        assert parent.read_until("children") == {"children": 0}
        daemon.publish([edge(2, "end")])
        assert parent.finish()[-1]["edge"] == "end"
        assert daemon.commands == []


def failure(address, *key, role="own", stdin=""):
    command = [programs() / "driver", address, role, "1", str(TIMEOUT_MS), *key]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=PATIENCE_S)
    assert (done.returncode, done.stderr) == (1, "")
    return json.loads(done.stdout.splitlines()[-1])["message"]


def test_a_watcher_cannot_command_and_a_real_clock_cannot_be_stepped():
    programs()
    with serve() as daemon:
        assert "watches" in failure(daemon.address, role="watch", stdin="clear\n")
        assert "--clock stepped" in failure(daemon.address, stdin="step 1\n")


@pytest.mark.parametrize(
    "address",
    ["", ":1", "[::1", "[::1]1", "localhost:", "localhost:65536", "localhost:1x", "x" * 300],
)
def test_a_badly_written_address_is_refused(address):
    assert "an address is" in failure(address)


@pytest.mark.parametrize("key", ["ab" * 31, "ab" * 33, "ab" * 32 + "c", "xy" * 32])
def test_a_badly_written_key_is_refused(key):
    assert "64 hexadecimal" in failure("not an address:", key)
