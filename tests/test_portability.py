"""What differs between systems. `make test-windows` runs this under Wine too."""

import asyncio
import json
import socket
import sys
from contextlib import ExitStack
from itertools import pairwise

import pytest

from inputd.cli import main
from inputd_client import AsyncClient, Client
from inputd_client.clock import monotonic_ns
from tests.support.daemon import PATIENCE_S, Seen, inputd, serve, wait_until
from tests.support.devices import XBOX, describe

NAME = "Геймпад"
IN_A_CODE_PAGE = {} if sys.platform == "win32" else {"PYTHONIOENCODING": "cp1252"}
AS_PRINTED = NAME if sys.platform == "win32" else NAME.encode("ascii", "backslashreplace").decode()

WITHOUT_UVLOOP = "import sys; sys.modules['uvloop'] = None; from inputd.cli import main; main()"
# Windows too gives a signal to a thread of its own, while the main one sleeps on.
SIGNALLED_WHEN_IDLE = """
import signal, sys, threading, time
from inputd.cli import main
def signal_later(number):
    while not callable(signal.getsignal(signal.SIGTERM)):
        time.sleep(0.05)
    time.sleep(1)
    signal.raise_signal(number)
threading.Thread(target=signal_later, args=[signal.Signals[sys.argv.pop(1)]], daemon=True).start()
main()
"""
STOPPING_SIGNALS = ["SIGINT", "SIGBREAK"] if sys.platform == "win32" else ["SIGINT"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def recording(tmp_path):
    description = describe(XBOX).replace(XBOX.name, NAME)
    events = "E: 0.1 0001 0130 1\nE: 0.1 0000 0000 0\nE: 600.0 0000 0000 0\n"
    (tmp_path / "pad.events").write_text(f"{description}\n{events}", encoding="utf-8")
    return tmp_path / "pad.events"


def piped(*arguments):
    done = inputd(*arguments, env=IN_A_CODE_PAGE, encoding="utf-8")
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def test_help_loads_every_command():
    assert set(main.list_commands(None)) <= set(piped("--help").split())


def test_a_recording_is_mapped_and_replayed(recording):
    lines = [json.loads(row) for row in piped("replay", recording, "--json").splitlines()]
    assert ("jump", "trigger") in [(line.get("action"), line.get("edge")) for line in lines]


def test_the_name_of_a_file_goes_into_a_pipe():
    assert f"wrote {AS_PRINTED}.toml" in piped("init", f"{NAME}.toml")
    assert AS_PRINTED in piped("check", f"{NAME}.toml")
    assert f"{AS_PRINTED}.toml: already exists" in piped("init", f"{NAME}.toml")


def test_the_name_of_a_pad_goes_into_a_pipe(recording):
    with serve("--play", recording) as daemon, Client(daemon.address, timeout=PATIENCE_S) as game:
        Seen(game).until_edge("jump trigger")
        assert f"seat 1: {AS_PRINTED}" in piped("status", daemon.address, "--timeout", PATIENCE_S)
        assert f"seat 1: {AS_PRINTED}" in piped("seat", "--to", daemon.address)


@pytest.mark.parametrize("name", STOPPING_SIGNALS)
def test_a_signal_stops_an_idle_daemon(name):
    with serve(program=(sys.executable, "-c", SIGNALLED_WHEN_IDLE, name)) as daemon:
        assert daemon.process.wait(PATIENCE_S) == 0
        assert "stopping" in daemon.log


def test_the_daemon_serves_without_uvloop(recording):
    with (
        serve("--play", recording, program=(sys.executable, "-c", WITHOUT_UVLOOP)) as daemon,
        Client(daemon.address, timeout=PATIENCE_S) as game,
    ):
        assert Seen(game).until_edge("jump trigger").words == ["jump begin", "jump trigger"]


@pytest.mark.parametrize("sync", [False, True], ids=["unsynced", "synced"])
async def test_an_async_game_may_start_before_the_daemon(recording, sync):
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{free.getsockname()[1]}"

    async def play():
        async with AsyncClient(address, sync=sync, timeout=PATIENCE_S) as game:
            while not (game.is_active("jump") and game.synced == sync):
                await asyncio.sleep(0.016)
                game.poll()
            return game.player

    game = asyncio.create_task(play())
    await asyncio.sleep(0.2)
    with ExitStack() as stack:
        daemon = serve("--play", recording, "--listen", address)
        await asyncio.to_thread(stack.enter_context, daemon)
        assert await asyncio.wait_for(game, PATIENCE_S) == 1


def test_with_coarse_timers_a_synced_poll_does_not_sleep(monkeypatch):
    waits_ns = []
    monkeypatch.setattr("inputd_client.base.HAS_FINE_TIMERS", False)
    monkeypatch.setattr("inputd_client.base.wait_readable", lambda _, ns: waits_ns.append(ns))
    with serve() as daemon, Client(daemon.address, sync=True, timeout=PATIENCE_S) as game:
        wait_until(lambda: (game.poll(), waits_ns)[1])
    assert set(waits_ns) == {0}


def test_the_clock_moves_in_steps_far_below_a_tick():
    readings_ns = sorted({monotonic_ns() for _ in range(200_000)})
    assert min(after - before for before, after in pairwise(readings_ns)) < 10_000
