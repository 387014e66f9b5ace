"""The real daemon, and the thread that parses what games send."""

from pathlib import Path

import pytest

from inputd_client import Client, ConnectError, Rebound, Warned
from tests.end_to_end.test_never_waits import assert_serves
from tests.support.daemon import PATIENCE_S, Seen, serve, wait_until
from tests.support.slow_daemon import SLOW

GAME = 'axes.look = "mouse"\nactions.jump = ["south", "key_space"]\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game.toml").write_text(GAME)


def test_a_parse_that_hangs_holds_up_neither_a_press_nor_the_stop():
    env = {"SLOW_CALLS": "tomllib:loads", "SLOW_WHILE": "hang"}
    with serve("--allow-feed", env=env, program=SLOW) as daemon:
        Path("hang").touch()
        with Client(daemon.address, timeout=PATIENCE_S) as game:
            game.load_bindings("version = 1")
            wait_until(Path("hang.met").exists)
            assert_serves(daemon.address)
        assert daemon.stop() == 0


def test_the_ticks_thread_opens_and_imports_nothing_for_a_game():
    Path("bad.toml").write_bytes('actions.jump = "sooth"'.encode("utf-16"))
    with serve("--record", "run.journal", env={"TICK_THREAD_LOG": "calls"}, program=SLOW) as daemon:
        with pytest.raises(ConnectError):
            Client(daemon.address, config="bad.toml", timeout=PATIENCE_S)
        with Client(daemon.address, config="game.toml", timeout=PATIENCE_S) as game:
            seen = Seen(game)
            game.load_bindings('version = 1\nactions.jumb = ["north"]')
            seen.until_line(Warned)
            game.key_labels({"key_w": "Z"})
            game.tune("look", scale=2)
            game.move("mouse", 5, 5)
            game.rumble(1, 1, 0.1)
            game.listen("jump", keep=True, swap=True)
            game.input(key_w=1)
            seen.until_line(Rebound)
    assert Path("calls").read_text() == ""
