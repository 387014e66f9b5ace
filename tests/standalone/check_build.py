"""The folder that `make standalone` built for this system. `make test-standalone` runs this."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from inputd.cli import main
from inputd_client import Client
from standalone.contents import FOLDER_NAME
from tests.support.bridge import bridge
from tests.support.daemon import PATIENCE_S, Seen, serve, wait_until
from tests.support.dsu import last_pad_after_a_kill

MAX_GLIBC = (2, 28)  # as docs/shipping.md says

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it is about the Linux build")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games") / "My Gäme" / "inputd"
    shutil.copytree(Path(__file__).parents[2] / "dist" / FOLDER_NAME, folder, symlinks=True)
    return folder / ("inputd.exe" if sys.platform == "win32" else "inputd")


@pytest.fixture
def game():
    waits = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(waits, stdin=subprocess.PIPE) as process:
        yield process


@pytest.fixture(autouse=True)
def _with_no_python(game, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("PYTHON", "WINEPATH", "LD_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    Path("hold").write_text("1t press south\n3600s release south")
    Path("inputd.toml").write_text('actions.jump = "south"')


def run(program, *arguments):
    options = {"capture_output": True, "encoding": "utf-8", "input": "", "timeout": PATIENCE_S}
    done = subprocess.run([program, *arguments], **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_it_starts_sdl_serves_a_client_and_ends_with_the_game(program, game):
    options = "--source", "pygame", "--play", "hold", "--exit-with", game.pid
    with (
        serve(*options, "--log-format", "json", program=[program]) as daemon,
        Client(daemon.address, player=1, timeout=PATIENCE_S) as client,
    ):
        seen = Seen(client).until_edge("jump trigger")
        wait_until(lambda: re.search('"no_pad"|has the pad "(?!Scripted)', daemon.log))
        if sys.platform == "linux":
            maps = Path(f"/proc/{daemon.process.pid}/maps").read_text()
            loaded = set(re.findall(r" (/.*(?:python|SDL).*)", maps))
            assert loaded
            assert all(each.startswith(str(program.parent)) for each in loaded)
        game.kill()
        assert seen.until_goodbye().words[-1] == "jump interrupt shutdown"
        assert daemon.process.wait(PATIENCE_S) == 0


def test_it_detaches_records_and_stops(program, game):
    options = "--listen", "127.0.0.1:0", "--record", "runs/", "--exit-with", str(game.pid)
    address = run(program, "serve", "--detach", "--play", "hold", *options).split()[-1]
    with Client(address, player=1, timeout=PATIENCE_S) as client:
        seen = Seen(client).until_edge("jump trigger")
        assert json.loads(run(program, "status", address, "--json", "--timeout", "60"))["triggers"]
        run(program, "stop", address, "--timeout", str(PATIENCE_S))
        seen.until_goodbye()
    (journal,) = Path("runs").iterdir()
    run(program, "replay", journal, "--timeline", "run.html")
    assert "jump" in Path("run.html").read_text("utf-8")


def test_it_has_every_command_but_service_and_its_data(program):
    listed = re.findall(r"^  ([a-z]+)  ", run(program, "--help"), re.MULTILINE)
    assert listed == [name for name in main.list_commands(None) if name != "service"]
    assert "dsu" in run(program, "bridge", "--help")
    assert "actions" in json.loads(run(program, "check", "--schema"))["properties"]


@on_linux
def test_its_dsu_bridge_lets_go_when_it_is_killed(program):
    Path("inputd.toml").write_text('max_catch_up = "600s"\nactions.south = "south"')
    with (
        serve("-c", "inputd.toml", "--play", "hold", program=[program]) as daemon,
        bridge("dsu", daemon.address, program=[program]) as running,
    ):
        assert last_pad_after_a_kill(running, slot=0).is_at_rest


def test_it_has_the_licences_of_what_it_bundles(program):
    packages = {path.name.rsplit("-", 1)[0] for path in (program.parent / "licenses").iterdir()}
    assert packages >= {"inputd", "python", "pygame-ce", "click", "msgspec", "msgpack", "openssl"}
    assert ("libuv" in packages) == ("uvloop" in packages)
    texts = [path.read_bytes()[:200] for path in program.parent.glob("licenses/*/*")]
    assert not [text for text in texts if b"GNU GENERAL PUBLIC" in text]


def test_it_has_one_sdl(program):
    libraries = program.parent.rglob("SDL2*.dll" if sys.platform == "win32" else "libSDL2*")
    assert len({path.resolve() for path in libraries}) == 1


@on_linux
def test_it_has_sdls_mapping_lines_and_needs_no_new_glibc(program):
    (lines,) = program.parent.rglob("sdl_lines.txt")
    assert "PS4 Controller" in lines.read_text("utf-8")
    binaries = [program, *program.parent.rglob("*.so*")]
    data = b"".join(path.read_bytes() for path in binaries)
    versions = {(2, int(minor)) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", data)}
    assert max(versions) <= MAX_GLIBC
