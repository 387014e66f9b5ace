"""A pad made with uinput, through the daemon and `inputd bridge pad`, to a game that knows SDL."""

import json
import os
import select
import subprocess
import sys
from contextlib import ExitStack, closing
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace

from inputd.bridges.gamepads.config import PASS_THROUGH_TEXT
from inputd.bridges.gamepads.pacing import HOLD_NS
from inputd.core.config import parse_config
from inputd.io.sources.evdev.node import OpenNode
from inputd.io.sources.script.parse import parse_script
from inputd.tools.feeder.feeder import Feeder
from inputd_client.tool import Tool
from inputd_protocol.lines import AxisChange
from tests.support import sticks
from tests.support.bridge import bridge
from tests.support.daemon import PATIENCE_S, serve, wait_until
from tests.support.play import play
from tests.support.uinput import BTN_SOUTH, EV_ABS, EV_KEY, RUMBLING_PAD, VirtualDevice

pytestmark = pytest.mark.kernel

CONFIG = 'max_catch_up = "600s"\n' + PASS_THROUGH_TEXT.replace(
    "[pads.all]\ngrab = true",
    # The second rule would seat the bridge's pads, and the third keeps the machine's own out.
    '[pads.ours]\nport = "test/*"\ngrab = true\nseat = 1\n[pads.bridge]\nname = "inputd*"\n'
    "[pads.real]\nignore = true",
)
SDL_ALONE = {
    "SDL_VIDEODRIVER": "dummy",
    "SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS": "1",
    "SDL_JOYSTICK_DISABLE_UDEV": "1",
    "SDL_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT": "0x696e/0x7064",  # as the manual has it
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
}
BTN_MODE = 316
# An Xbox 360 pad's events, and what SDL should make of each at the other end.
CONTROLS = {
    **{(EV_KEY, 304, 1): "a", (EV_KEY, 305, 1): "b", (EV_KEY, 307, 1): "x", (EV_KEY, 308, 1): "y"},
    **{(EV_KEY, 310, 1): "leftshoulder", (EV_KEY, 311, 1): "rightshoulder"},
    **{(EV_KEY, 314, 1): "back", (EV_KEY, 315, 1): "start"},
    **{(EV_KEY, 317, 1): "leftstick", (EV_KEY, 318, 1): "rightstick"},
    **{(EV_ABS, 16, -1): "dpleft", (EV_ABS, 16, 1): "dpright"},
    **{(EV_ABS, 17, -1): "dpup", (EV_ABS, 17, 1): "dpdown"},
    **{(EV_ABS, 2, 255): "lefttrigger", (EV_ABS, 5, 255): "righttrigger"},
    **{(EV_ABS, 0, 32767): "leftx", (EV_ABS, 1, 32767): "lefty"},
    **{(EV_ABS, 3, 32767): "rightx", (EV_ABS, 4, 32767): "righty"},
}
TAPS = 8


class Game:
    def __init__(self, stack):
        command = [sys.executable, Path(__file__).with_name("sdl_game.py")]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, bufsize=0, env=os.environ | SDL_ALONE
        )
        self._out = stack.enter_context(process).stdout
        stack.callback(process.kill)

    def next(self):
        assert select.select([self._out], [], [], PATIENCE_S)[0], "the game saw nothing"
        return tuple(json.loads(self._out.readline()))

    def until(self, *last):
        """What it saw before that."""
        return list(iter(self.next, last))


def bouncing_stick():
    """A script of a stick that is held right and let go. Unfiltered, a tick has it far left."""
    samples = sticks.sample(sticks.spring((1, 0), 35, 0.6), 120, 1000, Random(1))
    steps = (f"{time_ns / 1e6:.3f}ms set left_x {x:.4f}\n" for time_ns, (x, _) in samples)
    script = "0.5s set left_x 1\n" + "".join(steps)
    lines = play(CONFIG.replace('"auto"', '"off"'), script)
    assert min(line.value[0] for line in lines if isinstance(line, AxisChange)) < -0.5
    return script


def feed(address, script):
    """As `inputd feed` does, which would take long to start here."""
    with Tool(address, timeout=PATIENCE_S) as tool:
        feeder, events = Feeder(tool), parse_script(script, "test", parse_config(CONFIG, "test"))
        feeder.play(events, feeder.origin_ns(2 * 10**9))
        feeder.finish()


def test_a_game_that_knows_only_sdl_plays_through_the_bridge(tmp_path):
    (tmp_path / "inputd.toml").write_text(CONFIG)
    with ExitStack() as stack:
        real = stack.enter_context(VirtualDevice(replace(RUMBLING_PAD, port="test/1")))
        bystander = stack.enter_context(closing(OpenNode(real.path)))
        arguments = "-c", tmp_path / "inputd.toml", "--source", "evdev", "--allow-feed"
        daemon = stack.enter_context(serve(*arguments))
        running = stack.enter_context(bridge("pad", daemon.address))
        node = Path(running.printed[0].removeprefix("player 1 is "))
        wait_until(lambda: os.access(node, os.R_OK))
        game = Game(stack)
        assert game.next() == ("pads", ["inputd player 1"])

        for (kind, code, value), name in CONTROLS.items():
            real.report((kind, code, value))
            # Before an axis first moves, SDL tells where it was.
            assert game.until(name, 32767 if value > 1 else 1) in ([], [(name, 0)])
            real.report((kind, code, 0))
            assert game.until(name, 0) == []

        real.press(BTN_MODE)
        assert real.rumbles.get(timeout=PATIENCE_S)[:2] == (0xFFFF, 0x3FFF)
        real.release(BTN_MODE)
        wait_until(lambda: real.rumbles.get(timeout=PATIENCE_S) is None)
        game.until("guide", 0)

        virtual = stack.enter_context(closing(OpenNode(node)))
        script = "".join(f"{tick + 1}t tap south 1ms\n" for tick in range(TAPS))
        script += bouncing_stick() + "1.2s p2 tap north\n1.5s tap east\n"
        feed(daemon.address, script)
        seen = game.until("b", 0)
        assert [value for name, value in seen if name == "a"] == [1, 0] * TAPS
        events = (event for event in virtual.read() if event[2:4] == (EV_KEY, BTN_SOUTH))
        times_ns = [seconds * 10**9 + micros * 1000 for seconds, micros, *_ in events]
        assert len(times_ns) == 2 * TAPS
        assert min(after - before for before, after in pairwise(times_ns)) >= HOLD_NS - 1000
        path = [value / 32768 for name, value in seen if name == "leftx"]
        assert max(path) > 0.99
        assert min(path) > -0.05, path

        assert bystander.read() == []
        assert "inputd player" not in daemon.log
        assert [line.split()[1] for line in running.printed] == ["1", "2"]
        assert ("y", 1) not in seen

        real.press(BTN_SOUTH)
        game.until("a", 1)
        running.process.kill()
        assert ("a", 0) in game.until("unplugged", 1)
