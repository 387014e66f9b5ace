"""`serve --exit-with`: the daemon ends with another process."""

import os
import subprocess
import sys

import pytest

from inputd.server import processes
from inputd_client import Client
from tests.support.daemon import PATIENCE_S, Seen, inputd, serve


@pytest.fixture
def game():
    waits = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(waits, stdin=subprocess.PIPE) as process:
        yield process


def test_a_killed_game_stops_the_daemon_cleanly(game):
    with serve("--exit-with", game.pid) as daemon, Client(daemon.address, player=1) as client:
        seen = Seen(client)
        game.kill()  # and it is not reaped
        seen.until_goodbye()
        assert daemon.process.wait(PATIENCE_S) == 0


def test_a_process_that_is_not_there_is_an_error(game):
    game.kill()
    game.wait()
    result = inputd("serve", "--exit-with", game.pid)
    assert result.returncode == 2
    assert result.stderr.strip() == f"--exit-with: no process {game.pid} is running"


@pytest.mark.parametrize("has_pidfd", [True, False])
def test_a_process_has_ended_before_its_parent_notices(game, has_pidfd, monkeypatch):
    if not has_pidfd:
        monkeypatch.delattr(os, "pidfd_open", raising=False)
    has_ended = processes.find_process(game.pid)
    assert not has_ended(0.01)
    game.stdin.close()
    assert has_ended(PATIENCE_S)
    with pytest.raises(ProcessLookupError):
        processes.find_process(game.pid)
