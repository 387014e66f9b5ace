"""What must run on Windows and macOS, run here without the modules that Windows lacks."""

import subprocess
import sys

import pytest

from tests.support.daemon import PATIENCE_S, serve
from tests.support.devices import XBOX, describe

WITHOUT_LINUX = """
import select, selectors, sys
vars(select).pop("epoll", None)
sys.modules.update(dict.fromkeys("evdev fcntl grp pwd resource termios tty uvloop".split()))
"""
COMMAND = "from inputd.cli import main; main()"
ASYNC_GAME = """
import asyncio, inputd_client
async def game():
    async with inputd_client.AsyncClient(sys.argv[1], timeout=120) as pad:
        print(pad.player)
asyncio.run(game())
"""
SDL_GAME = "import inputd\nwith inputd.Local(source='pygame') as pad: pad.poll(); print(pad.player)"


def output_of(code, *arguments):
    command = [sys.executable, "-c", WITHOUT_LINUX + code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_help_loads_every_command():
    assert "replay" in output_of(COMMAND, "--help")


def test_a_recording_is_mapped_and_replayed(tmp_path):
    recording = tmp_path / "pad.events"
    recording.write_text(f"{describe(XBOX)}\nE: 0.1 0001 0130 1\nE: 0.1 0000 0000 0\n")
    assert '"edge": "trigger"' in output_of(COMMAND, "replay", recording, "--json")


def test_both_clients_connect(tmp_path):
    (tmp_path / "taps").write_text("0 tap south")
    with serve() as daemon:
        assert output_of(ASYNC_GAME, daemon.address) == "1\n"
    with serve("--play", "taps", "--exit-when-done") as daemon:
        assert "jump" in output_of(COMMAND, "watch", daemon.address)


def test_the_pygame_source_starts():
    pytest.importorskip("pygame")
    assert output_of(SDL_GAME) == "1\n"
