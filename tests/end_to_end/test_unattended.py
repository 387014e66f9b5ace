"""What a daemon that nobody watches tells of itself, and how its key is changed."""

import json
import signal
import sys

import pytest

from inputd.cli._connect import find_daemon
from inputd.errors import InputError
from inputd.server.key_file import read_keys
from inputd_client import Client, ConnectError
from inputd_client.tool import Tool
from tests.support.daemon import PATIENCE_S, Seen, inputd, serve, wait_until

OLD, NEW, THIRD = "a1" * 32, "b2" * 32, "c3" * 32
CONFIG = 'actions.jump = { bind = "south", duration = "open", buffer = "0t" }\n'


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def status(daemon, key=None):
    with Tool(daemon.address, key=key, timeout=PATIENCE_S) as tool:
        return tool.call("status", timeout=PATIENCE_S)


def logged(daemon, event):
    entries = map(json.loads, daemon.log.split("\n")[:-1])
    return [entry for entry in entries if entry["event"] == event]


def test_status_counts_edges_and_shows_a_rejected_config_until_it_is_mended(tmp_path):
    config = tmp_path / "inputd.toml"
    config.write_text(CONFIG)
    (tmp_path / "taps").write_text("1t tap south 1t\n4t tap south 1t\n7t tap south 1t")
    with serve("--play", "taps", "--wait-clients", 0, "--log-format", "json") as daemon:
        wait_until(lambda: status(daemon)["misses"] == 2)
        first = status(daemon)
        assert (first["triggers"], first["miss_reasons"]) == (1, {"busy": 2})
        assert first["actions"] == {"jump": {"triggers": 1, "misses": 2}}
        in_force = {"name": "inputd.toml", "from_game": False, "since_tick": 0, "rejected": None}
        assert (first["config"], first["last_error"]) == (in_force, None)

        config.write_text('actions.jump = "suoth"')
        error = wait_until(lambda: status(daemon)["last_error"])
        assert (error["event"], "suoth" in error["message"]) == ("config_rejected", True)
        shown = inputd("status", "--timeout", 60, env={"INPUTD_ADDRESS": daemon.address}).stdout
        assert "\nrejected  inputd.toml: actions.jump" in shown
        assert "\ntriggers  1\nmisses    2: 2 busy\n" in shown

        config.write_text('actions.hop = "south"')
        wait_until(lambda: status(daemon)["config"]["since_tick"])
        last = status(daemon)
        assert (last["config"]["rejected"], last["actions"], last["triggers"]) == (None, {}, 1)
        assert first["uptime_ns"] < last["uptime_ns"] > last["last_error"]["age_ns"] > 0
    assert [each["address"] for each in logged(daemon, "started")] == [daemon.address]
    assert "suoth" in logged(daemon, "config_rejected")[0]["cause"]


def test_a_key_is_changed_with_no_restart_and_only_its_connections_end(tmp_path):
    def save(text, event):
        before = len(logged(daemon, event))
        (tmp_path / "key").write_text(text)
        if sys.platform != "win32":
            daemon.process.send_signal(signal.SIGHUP)
        return wait_until(lambda: logged(daemon, event)[before:])[0]

    (tmp_path / "key").write_text(OLD)
    with (
        serve("--key-file", "key", "--log-format", "json") as daemon,
        Client(daemon.address, player=1, key=OLD, timeout=PATIENCE_S) as old,
    ):
        assert save(f"{OLD}\n{NEW}\n", "keys_reloaded")["added"] == 1
        with Client(daemon.address, player=2, key=NEW, timeout=PATIENCE_S):
            assert "key:2: a key is 64" in save(f"{NEW}\n{OLD[1:]}", "keys_rejected")["cause"]
            assert status(daemon, OLD)["client_count"] == 2

            assert save(NEW, "keys_reloaded")["removed"] == 1
            Seen(old).until(lambda _: not old.connected)
            assert [each["player"] for each in status(daemon, NEW)["clients"]] == [2]
            (left,) = wait_until(lambda: logged(daemon, "client_left"))
            assert (left["player"], left["reason"]) == (1, "its key was removed")
            with pytest.raises(ConnectError, match="key"):
                status(daemon, OLD)
    assert OLD[1:] not in daemon.log


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_two_keys_are_read_however_they_were_saved(tmp_path, encoding):
    (tmp_path / "key").write_bytes(f"{OLD} \r\n\r\n{NEW.upper()}\r\n{OLD}".encode(encoding))
    assert [key.hex() for key in read_keys(tmp_path / "key")] == [OLD, NEW]


@pytest.mark.parametrize(
    ("text", "cause"), [("\n", "key: a key is 64"), (f"{OLD}\n{NEW}\n{THIRD}", "key:3: .* 2 keys")]
)
def test_a_key_file_with_no_key_or_three_is_refused(tmp_path, text, cause):
    (tmp_path / "key").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_keys(tmp_path / "key")


def test_commands_go_where_games_do_and_use_the_configs_key_only_there(tmp_path, monkeypatch):
    (tmp_path / "inputd.toml").write_text('serve = { listen = "0.0.0.0:1", key_file = "key" }')
    (tmp_path / "key").write_text(f"{OLD}\n{NEW}")
    assert find_daemon(None, None) == ("127.0.0.1:1", OLD)
    monkeypatch.setenv("INPUTD_ADDRESS", "127.0.0.1:1")
    assert find_daemon(None, None) == ("127.0.0.1:1", OLD)
    monkeypatch.setenv("INPUTD_ADDRESS", "127.0.0.1:2")
    monkeypatch.setenv("INPUTD_LISTEN", "0.0.0.0:3")
    assert find_daemon(None, None) == ("127.0.0.1:2", None)
    assert find_daemon("127.0.0.1:4", None) == ("127.0.0.1:4", None)
    monkeypatch.setenv("INPUTD_ADDRESS", "nowhere:port")
    with pytest.raises(InputError, match=r"^INPUTD_ADDRESS: "):
        find_daemon(None, None)
