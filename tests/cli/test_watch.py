import json
import os
import select
import signal
import socket
import subprocess
import sys

import pytest

from inputd_protocol.keys import generate_key
from tests.support.daemon import INPUTD, PATIENCE_S, inputd, serve

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a terminal")


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    (tmp_path / "taps").write_text("0 tap west\n50ms tap west 10ms\n2t p2 tap south")
    return tmp_path / "taps"


def watched(script, *arguments):
    with serve("--play", script, "--exit-when-done") as daemon:
        result = inputd("watch", daemon.address, *arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.splitlines()


def test_json_lines_are_those_of_replay_and_then_a_goodbye(script):
    replayed = inputd("replay", script, "--json").stdout.splitlines()
    assert watched(script, "--json") == [*replayed, '{"event": "goodbye"}']


def test_one_player_is_followed_in_plain_lines_when_there_is_no_terminal(script):
    assert [row.split()[2:] for row in watched(script, "--player", 2)[1:-1]] == [
        ["p2", "jump", edge] for edge in ("begin", "trigger", "end")
    ]


def test_lines_are_flushed_and_ctrl_c_is_status_0(script):
    with serve("--play", script) as daemon:
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([*INPUTD, "watch", daemon.address, "--json"], **pipes) as watch:
            assert json.loads(watch.stdout.readline())["event"] == "plug"
            watch.send_signal(signal.SIGINT)
            assert watch.communicate(timeout=PATIENCE_S)[1] == b""
    assert watch.returncode == 0


@pytest.mark.parametrize("ending", ["goodbye", "terminate"])
def test_a_terminal_gets_the_live_view_and_is_put_back_afterwards(script, ending):
    def read_until(words):
        shown = b""
        while words not in shown:
            assert select.select([ours], [], [], PATIENCE_S)[0]
            shown += os.read(ours, 65536)

    ours, theirs = os.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24", "PYTHONUTF8": "1"}
    with serve("--play", script) as daemon:
        watch = subprocess.Popen([*INPUTD, "watch", daemon.address], stdout=theirs, env=env)
        try:
            read_until(b"the previous one was still going")
            (daemon.process if ending == "goodbye" else watch).terminate()
            read_until(b"\x1b[?1049l")
            assert watch.wait(PATIENCE_S) == 0
        finally:
            watch.kill()
            os.close(ours)
            os.close(theirs)


def test_a_key_comes_from_a_file_and_a_wrong_one_is_status_1(script):
    for name in ("right", "wrong"):
        script.with_name(name).write_text(generate_key())
    with serve("--play", script, "--exit-when-done", "--key-file", "right") as daemon:
        refused = inputd("watch", daemon.address, "--key-file", "wrong")
        assert (refused.returncode, refused.stdout) == (1, "")
        assert "wrong key" in refused.stderr
        assert "attack" in inputd("watch", daemon.address, "--key-file", "right").stdout


def test_nobody_listening_is_status_1_and_one_message(script):
    with socket.socket(type=socket.SOCK_DGRAM) as silent:
        silent.bind(("127.0.0.1", 0))
        result = inputd("watch", f"127.0.0.1:{silent.getsockname()[1]}")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "nobody is listening" in result.stderr
