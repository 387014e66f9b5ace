"""A game that starts the daemon that ships with it."""

import json
import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from inputd_client import Client
from tests.support.daemon import PATIENCE_S, serve, wait_until
from tests.support.netns import lan
from tests.support.puppet import ThrownError, puppet

pytestmark = pytest.mark.system

INPUTD = Path(sys.executable).with_name("inputd")
KEY = bytes(range(32)).hex()


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


class Shipped:
    """A game's folder. Its program is the real one, behind a script that notes each start."""

    def __init__(self, folder):
        folder.mkdir()
        self.program, self.config = folder / "inputd", folder / 'the "game".toml'
        self._starts = folder / "starts"
        self._starts.touch()
        self.config.write_text('actions.leap = "key_space"\nserve.source = "none"')
        self.wrap()
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            self.address = f"127.0.0.1:{probe.getsockname()[1]}"

    @property
    def starts(self):
        """Of each: the daemon's process, the game's, and the arguments."""
        return [json.loads(line) for line in self._starts.read_text().splitlines()]

    def wrap(self, first=":"):
        note = f'echo "[$$, $PPID, \\"$*\\"]" >> "{self._starts}"'
        new = self.program.with_name("new")  # since the old one may be running
        new.write_text(f'#!/bin/sh\n{note}\n{first}\nexec "{INPUTD}" "$@"\n')
        new.chmod(0o755)
        new.replace(self.program)

    def wrap_to_start_together(self):
        self.wrap(f'until [ $(wc -l < "{self._starts}") -ge 2 ]; do sleep 0.05; done')

    def connect(self, game, player=1, key=None, timeout_s=PATIENCE_S):
        options = (False, None, None, self.program, self.config)
        return game.InputdClient.Connect(self.address, player, key, timeout_s, *options)


@pytest.fixture
def shipped(tmp_path):
    return Shipped(tmp_path / "my gäme")


@pytest.fixture
def start_game(runtime):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(puppet(runtime))


def gaps_of(game, seen):
    seen += game.Poll()
    return [line["reason"] for line in seen if line.get("event") == "gap"]


def test_the_daemon_gets_the_key_and_the_config_and_ends_with_a_killed_game(shipped, start_game):
    pad = shipped.connect(start_game(), key=KEY)
    ((daemon, game, arguments),) = shipped.starts
    assert arguments == f"serve --listen {shipped.address} --exit-with {game}"
    pad.Input("key_space", 1)
    wait_until(lambda: pad.Poll() or pad.IsActive("leap"))
    Client(shipped.address, watch=True, key=KEY, timeout=PATIENCE_S).close()
    os.kill(game, signal.SIGKILL)
    wait_until(lambda: not is_running(daemon))


def test_the_daemon_outlives_a_client_but_not_a_game_that_ends(shipped, runtime):
    with puppet(runtime) as game:
        shipped.connect(game).Dispose()
        shipped.connect(game)
    ((daemon, _, _),) = shipped.starts
    wait_until(lambda: not is_running(daemon))


def test_two_games_that_start_at_once_both_connect_and_one_outlives_the_other(shipped, start_game):
    shipped.wrap_to_start_together()
    games = [start_game(), start_game()]
    pids = [game.Game.ProcessId() for game in games]
    with ThreadPoolExecutor() as pool:
        pads = list(pool.map(shipped.connect, games, (1, 2)))
    assert [pad.Player() for pad in pads] == [1, 2]
    wait_until(lambda: sum(is_running(daemon) for daemon, _, _ in shipped.starts) == 1)
    (winner,) = (game for daemon, game, _ in shipped.starts if is_running(daemon))
    other = 1 - pids.index(winner)
    survivor, seen = games[other].Game.Follow(pads[other]), []
    os.kill(winner, signal.SIGKILL)
    wait_until(lambda: "restart" in gaps_of(survivor, seen))
    assert shipped.starts[-1][1] == pids[other]
    assert [line for line in seen if "warning" in line] == []


def test_the_daemons_own_error_is_thrown(shipped, csharp):
    shipped.config.write_text('actions.leap = "sooth"')
    with pytest.raises(ThrownError, match=r"status 2: .*gäme.*actions\.leap.*sooth") as info:
        shipped.connect(csharp)
    assert (info.value.reason, len(shipped.starts)) == ("unreachable", 2)


def test_an_error_later_in_the_game_is_a_warning_and_the_client_keeps_trying(shipped, start_game):
    game = start_game()
    followed, seen = game.Game.Follow(shipped.connect(game)), []
    shipped.wrap("echo out of order >&2; exit 3")
    os.kill(shipped.starts[0][0], signal.SIGKILL)
    wait_until(lambda: len(shipped.starts) > 3)
    shipped.wrap()
    wait_until(lambda: "restart" in gaps_of(followed, seen))
    (warning,) = (line["warning"] for line in seen if "warning" in line)
    assert warning.endswith("inputd ended with status 3: out of order")


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.chmod(0o644)], ids=["gone", "x"])
def test_a_program_that_cannot_be_run_is_named(shipped, csharp, spoil):
    spoil(shipped.program)
    with pytest.raises(ThrownError, match=f"{shipped.program} (cannot be started|ended with)"):
        shipped.connect(csharp)


def test_a_port_that_another_program_holds_is_named(shipped, csharp):
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:
        stranger.bind(("127.0.0.1", int(shipped.address.partition(":")[2])))
        with pytest.raises(ThrownError, match=r"ended with status 1: .* in use"):
            shipped.connect(csharp)


def test_nothing_is_started_beside_a_daemon_that_refuses_the_game(shipped, csharp):
    with serve(env={"INPUTD_KEY": KEY}) as daemon:
        shipped.address = daemon.address
        # A machine that stalls for 0.5 s does start one, so it has some tries.
        for _ in range(10):
            before = shipped.starts
            with pytest.raises(ThrownError, match="needs a key"):
                shipped.connect(csharp)
            if shipped.starts == before:
                return
    pytest.fail("it started a daemon every time")


def test_nothing_is_started_for_another_machines_address(shipped, runtime):
    shipped.address = "192.0.2.1:7477"
    with lan() as network:
        _, games = network.host("192.0.2.1/24"), network.host("192.0.2.10/24")
        with games.entered(), puppet(runtime) as game, pytest.raises(ThrownError, match="nobody"):
            shipped.connect(game, timeout_s=1)
    assert shipped.starts == []
