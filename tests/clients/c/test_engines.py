"""The samples of docs/engines.md, on the shared library and a daemon that has no config."""

import os
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager

import pytest

from inputd_client import Client
from tests.support.c_client import LIBRARY, ROOT, need, run, shared_library
from tests.support.daemon import PATIENCE_S, Seen, serve

EXAMPLE = LIBRARY / "example"


@pytest.mark.parametrize(("language", "sample"), [("lua", "love/main.lua"), ("rust", "main.rs")])
def test_the_page_quotes_the_sample(language, sample):
    page = (ROOT / "docs" / "engines.md").read_text("utf-8")
    (quoted,) = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
    lines = (EXAMPLE / sample).read_text("utf-8").splitlines()
    assert set(map(str.strip, quoted.splitlines())) <= set(map(str.strip, lines))


@pytest.fixture
def daemon(monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(shared_library()))
    with serve() as served:
        monkeypatch.setenv("INPUTD_ADDRESS", served.address)
        yield served


@contextmanager
def running(*command, **options):
    """Gives the lines that it prints."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        deadline = threading.Timer(PATIENCE_S, process.kill)
        deadline.start()
        try:
            yield map(str.strip, process.stdout)
        finally:
            process.terminate()
            process.wait()
            deadline.cancel()


@pytest.fixture
def display(monkeypatch):
    need("love", "Xvfb", "xdotool")
    with running("Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24") as printed:
        monkeypatch.setenv("DISPLAY", f":{next(printed)}")
        yield


@pytest.mark.system
def test_the_love_sample_plays_by_real_keys_and_mouse(display, daemon, tmp_path):
    game = shutil.copytree(EXAMPLE / "love", tmp_path / "game")
    shutil.copy(LIBRARY / "include" / "inputd.h", game)
    # Drawn in software, a small window is much cheaper.
    (game / "conf.lua").write_text(
        "function love.conf(t) t.window.width = 64; t.window.height = 64 end"
    )
    env = os.environ | {
        "XDG_DATA_HOME": str(tmp_path),
        "SDL_VIDEODRIVER": "x11",
        "ALSOFT_DRIVERS": "null",
    }
    with (
        Client(daemon.address, watch=True, timeout=PATIENCE_S) as watcher,
        running("love", game, env=env) as printed,
    ):
        seen = Seen(watcher).until(lambda _: "look" in [axis.name for axis in watcher.table.axes])
        window = run("xdotool", "search", "--sync", "--onlyvisible", "--class", "love").split()[-1]

        def after(keys):
            run("xdotool", *keys.split())
            return next(printed)

        assert after(f"windowfocus --sync {window} key space") == "jump by key_space"
        seen.until_edge("jump end")
        assert after(f"mousemove --window {window} 30 30 click 1") == "shoot by mouse_left"
        run("xdotool", "mousemove_relative", 5, 0)
        seen.until(lambda _: watcher.delta("look")[0] != 0)

        assert after("key Tab") == "change_jump by key_tab"
        assert after("key semicolon") == "jump is now ;"
        assert after("key semicolon") == "jump by key_semicolon"

        run("xdotool", "keydown", "f")
        seen.until(lambda _: watcher.is_charging("shoot"))
        root = run("xdotool", "search", "--maxdepth", 0, "--name", "").split()[0]
        assert after(f"mousemove 0 0 windowfocus {root}") == "no shoot: focus"


@pytest.mark.system
def test_the_rust_sample_jumps(daemon, tmp_path):
    need("rustc")
    build = ("--edition", 2021, "-Dwarnings", "-L", shared_library(), "-o", tmp_path / "jump")
    run("rustc", EXAMPLE / "main.rs", *build)
    assert run(tmp_path / "jump") == "jumped with Space\n" * 3
