"""The socket of docs/web.md, as a client in any language meets it."""

import hmac
import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from inputd.bridges.web import limits
from tests.support.bridge import bridge
from tests.support.daemon import PATIENCE_S, inputd, serve, wait_until
from tests.support.web import dialled, get, samples

KEY = bytes(range(32))
MANUAL = Path(__file__).parents[3] / "docs" / "web.md"


def edges(frames):
    return [(each["action"], each["edge"]) for each in frames if "edge" in each]


def rejection(address, query):
    with dialled(address, query) as socket:
        frame = socket.until(event="rejected")
    return frame["reason"], frame["text"]


def test_a_socket_gets_the_table_and_then_just_the_lines_of_a_replay(config, tmp_path):
    script = tmp_path / "pads.script"
    script.write_text("2t tap south\n5t set left_x 0.7\n9t p2 tap north 20t")
    replayed = inputd("replay", "--json", "-c", config, script).stdout.splitlines()
    with (
        serve("-c", config, "--clock", "stepped", "--play", script) as daemon,
        bridge("web", daemon.address) as web,
        dialled(web.address, "watch=1") as socket,
    ):
        assert socket.until()["event"] == "table"
        assert socket.step_to(100) == list(map(json.loads, replayed))


def test_the_client_in_the_manual_plays(web):
    code = re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1]
    code = code.replace("127.0.0.1:7478", web.address).replace("player=1", "player=7")
    # Its player needs a press and a tick, which it is given where it sets its flag.
    more = '{"type": "input", "values": {"key_space": 1}}', '{"type": "step", "tick": 1}'
    with dialled(web.address, "watch=1") as watcher:
        sends = "".join(f"    socket.send({each!r})\n" for each in more)
        sends = sends.replace('"tick": 1', f'"tick": {watcher.until()["tick"] + 1}')
    command = [sys.executable, "-c", code.replace("    for line", f"{sends}    for line")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as game:
        assert game.stdout.readline() == "jump\n"
        game.kill()


def test_a_socket_that_closes_leaves_no_key_down(web):
    with dialled(web.address, "watch=1&player=2") as watcher:
        with dialled(web.address, "player=2") as game:
            tick = game.until()["tick"]
            game.send("input", values={"key_h": 1})
            assert edges(game.step_to(tick + 1)) == [("heavy", "begin")]
        wait_until(lambda: samples(web.address)["clients"] == 1)
        assert edges(watcher.step_to(tick + 3)) == [("heavy", "begin"), ("heavy", "cancel")]


def test_bad_frames_are_refused_and_counted_and_the_socket_goes_on(web):
    bad = {
        "": "JSON",
        "[1]": "object",
        b"{}": "binary",
        '{"type": "flga"}': 'Did you mean "flag"',
        '{"type": "call", "method": "status"}': 'no type "call"',
        '{"type": "flag", "name": 1, "on": true}': "$.name",
        '{"type": "pause", "ticks": -1}': "ticks",
        '{"type": "pause", "ticks": 18446744073709551616}': "ticks",
        '{"type": "time_scale", "scale": 5}': "from 0 to 4",
        '{"type": "input", "values": {"south": 1}}': "south",
        '{"type": "context", "name": "\\ud800"}': "JSON",
        '{"type": "clear", "a": ' + "[" * 100_000: "",
        json.dumps({"type": "context", "name": "x" * 3000}): "2,048 bytes",
    }
    before = samples(web.address)
    with dialled(web.address, "player=3") as game:
        tick = game.until()["tick"]
        for frame, words in bad.items():
            game.websocket.send(frame)
            assert words in game.until(event="refused")["text"]
        game.send("input", values={"key_space": 1}, at_tick=None, unknown={"a": []})
        assert ("jump", "trigger") in edges(game.step_to(tick + 1))
    assert dropped_since(before, web) == {"malformed": len(bad) - 1, "oversized": 1}


def dropped_since(before, web):
    rises = {name: value - before.get(name, 0) for name, value in samples(web.address).items()}
    return {name.split('"')[1]: rise for name, rise in rises.items() if rise and "web_drop" in name}


PAST_A_LIMIT = {
    "too large": ("oversized", lambda socket: socket.send("x" * (limits.MAX_FRAME_BYTES + 1))),
    "not UTF-8": ("malformed", lambda socket: socket.send(b"\xff", text=True)),
    "no frame": ("malformed", lambda socket: socket.socket.sendall(b"\xff" * 32)),
    "too many fragments": ("rate", lambda socket: socket.send([""] * (limits.MAX_FRAGMENTS + 1))),
    # Pongs, each empty and with a mask of zeros.
    "too fast": ("rate", lambda socket: socket.socket.sendall(b"\x8a\x80\0\0\0\0" * 100_000)),
}


@pytest.mark.parametrize("fault", PAST_A_LIMIT)
def test_a_socket_past_a_limit_is_closed_and_counted(web, fault):
    (cause, send), before = PAST_A_LIMIT[fault], samples(web.address)
    with dialled(web.address, "watch=1") as socket:
        socket.until()
        with pytest.raises((ConnectionClosed, OSError)):
            send(socket.websocket), socket.until(event="none")
    assert wait_until(lambda: dropped_since(before, web)) == {cause: 1}


def test_a_game_that_waits_for_its_steps_may_take_them_as_fast_as_it_likes(web):
    pongs = b"\x8a\x80\0\0\0\0" * (limits.MAX_FRAMES_A_SECOND // 2)  # the cheapest frames
    with dialled(web.address, "player=6") as game:
        tick = game.until()["tick"]
        for ahead in range(1, 6):
            game.websocket.socket.sendall(pongs)
            game.step_to(tick + ahead)
        assert game.frames[-1] == {"event": "stepped", "tick": tick + 5}


def test_the_extras_tell_of_the_legend_the_session_and_the_flags(web):
    with dialled(web.address, "player=5&with=legend,session,flags") as game:
        game.until(event="ready")
        _, welcome, _, legend = game.frames[:4]
        assert (welcome["player"], welcome["stepped"], legend["players"]) == (5, True, [5])
        assert "key_space" in legend["passed"]
        game.send("rebind", action="jump", bind=["key_j"])
        game.send("flag", name="grounded", on=False)
        game.send("step", tick=welcome["tick"] + 1)
        game.until(event="flags", player=5, on=[])
        told = {each.get("event"): each for each in game.frames}
        assert told["legend"]["actions"]["jump"]["bindings"] == ["key_j"]
        settled = told.get("settled") or game.until(event="settled")
        assert [(each["type"], "key_j" in each["text"]) for each in settled["commands"]] == [
            ("load_bindings", True)
        ]
        game.send("flag", name="grounded", on=True)
        game.send("step", tick=welcome["tick"] + 2)
        assert game.until(event="flags")["on"] == ["grounded"]


def test_a_watcher_can_give_no_commands(web):
    with dialled(web.address, "watch=1") as watcher:
        watcher.send("clear")
        assert "only watches" in watcher.until(event="refused")["text"]


@pytest.mark.parametrize(
    ("query", "reason", "words"),
    [
        ("player=65", "player", "1 to 64"),
        ("player=one", "setting", '"one"'),
        ("palyer=1", "setting", 'Did you mean "player"'),
        ("watch=true", "setting", "1 or 0"),
        ("with=all", "setting", "session"),
        ("config=1", "config", "--allow-config"),
    ],
)
def test_an_address_that_cannot_be_served_is_told_why(web, query, reason, words):
    given, text = rejection(web.address, query)
    assert (given, words in text) == (reason, True), text


def test_a_foreign_origin_or_host_is_refused_on_every_path_and_logged_once(web):
    for path in ("/", "/metrics", "/ws"):
        assert get(web.address, path, Host="rebound.example")[0] == 403
        assert get(web.address, path, Origin="null")[0] == 403
    with (
        pytest.raises(InvalidStatus, match="403"),
        dialled(web.address, origin="https://a.example"),
    ):
        pass
    with dialled(web.address, "watch=1", origin="https://game.example") as socket:
        assert socket.until()["event"] == "table"
    wait_until(lambda: "a.example" in web.log)
    assert (web.log.count("rebound.example"), "--origin" in web.log) == (1, True)
    assert get(web.address, "/absent")[0] == 404


def test_with_a_key_nothing_is_told_before_the_right_answer():
    def answered(mac_of):
        with dialled(web.address, "watch=1") as socket:
            nonces.append(socket.until()["nonce"])
            socket.send("answer", mac=mac_of(nonces[-1]))
            frame = socket.until()
        return frame.get("reason", frame["event"])

    def right(nonce):
        return hmac.digest(KEY, f"websocket {nonce}".encode(), "sha256").hex()

    env, nonces = {"INPUTD_KEY": KEY.hex()}, []
    with serve(env=env) as daemon, bridge("web", daemon.address, env=env) as web:
        assert answered(right) == "table"
        for wrong in (lambda _: right(nonces[0]), lambda _: KEY.hex(), lambda _: None):
            assert answered(wrong) == "key"
        assert samples(web.address)['web_refused_total{cause="key"}'] == 3
        assert KEY.hex() not in get(web.address, "/")[1]


def test_a_socket_reads_neutral_when_the_daemon_is_lost_and_when_the_bridge_stops(config):
    def hold():
        game.send("input", values={"key_space": 1})
        game.until(edge="trigger")

    with (
        serve("-c", config) as first,
        bridge("web", first.address, "--allow-config") as web,
        dialled(web.address, "config=1") as game,
    ):
        game.send("config", text='\ufeffactions.leap = "key_space"\r\n')
        game.until(event="table")
        hold()
        first.process.kill()
        assert game.until(edge="interrupt", action="leap", synthetic=True)
        assert game.until() == {"event": "gap", "reason": "silence"}
        with serve("--listen", first.address):
            game.until(event="gap", reason="restart")
            hold()
            assert web.stop() == 0
            assert game.until(edge="interrupt", action="leap", synthetic=True)
        assert "Traceback" not in web.log


def test_the_metrics_pass_promtool_and_keep_names_as_text(web):
    with dialled(web.address, "player=4") as game:
        tick = game.until()["tick"]
        game.send("flag", name="grounded", on=False)
        game.send("input", values={"key_q": 1, "key_space": 1})
        game.step_to(tick + 2)
        found, text = samples(web.address), get(web.address, "/metrics")[1]
    assert found['action_triggers_total{action="a\\\\\\"}<b>é"}'] == 1
    assert found['misses_total{reason="requires"}'] == found["up"] == 1
    assert 'game_round_trip_seconds{player="4"}' in found
    documented = set(re.findall(r"`(\w+)`", MANUAL.read_text("utf-8")))
    assert set(re.findall(r"# TYPE inputd_(\w+)", text)) <= documented
    try:
        command = ["promtool", "check", "metrics"]
        done = subprocess.run(command, input=text.encode(), capture_output=True, timeout=PATIENCE_S)
    except FileNotFoundError:
        pytest.skip("needs promtool, of Debian's prometheus")
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_taken_port_a_missing_extra_and_an_open_address_each_give_one_message(web):
    taken = inputd("bridge", "web", "--listen", web.address)
    exposed = inputd("bridge", "web", "--listen", "0.0.0.0:0")
    code = "import sys; sys.modules['websockets'] = None; from inputd.cli import main; main()"
    command = [sys.executable, "-c", code, "bridge", "web"]
    lacking = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    for done, status, fix in (
        (taken, 1, "--listen"),
        (exposed, 2, "--insecure"),
        (lacking, 1, "pip"),
    ):
        assert (done.returncode, done.stderr.count("\n"), fix in done.stderr) == (status, 1, True)


def test_a_websockets_that_is_too_old_gives_the_extras_own_requirement(tmp_path):
    (tmp_path / "websockets").mkdir()
    (tmp_path / "websockets/__init__.py").touch()
    (tmp_path / "websockets/version.py").write_text('version = "9.1"')
    project = tomllib.loads((MANUAL.parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    (needed,) = project["optional-dependencies"]["web"]
    command = [sys.executable, "-m", "inputd", "bridge", "web", "--listen", "127.0.0.1:0"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f'pip install "{needed}"' in done.stderr
