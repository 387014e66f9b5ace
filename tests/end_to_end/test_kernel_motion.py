"""A mouse, a gyro and motors made with uinput, between the kernel and a game."""

from contextlib import ExitStack

import pytest
from msgspec.structs import replace

from inputd import Local
from inputd_client import Client
from inputd_protocol.lines import PadChange
from tests.support.daemon import PATIENCE_S, Seen, serve, wait_until
from tests.support.devices import MOUSE, sensor_of
from tests.support.uinput import (
    BTN_SOUTH,
    EV_ABS,
    EV_MSC,
    EV_REL,
    MSC_TIMESTAMP,
    RUMBLING_PAD,
    VirtualDevice,
)

pytestmark = pytest.mark.kernel

BTN_LEFT, REL_X, REL_Y, REL_WHEEL, REL_WHEEL_HI_RES, ABS_RY = 0x110, 0, 1, 8, 11, 4
PAD = replace(RUMBLING_PAD, vendor=0x054C, port="test/pad")
CONFIG = """
max_catch_up = "600s"
axes.look = { bind = ["mouse", "gyro"], scale = 0.5 }

[actions]
fire = "mouse_left"
next = "wheel_up"
jump = { bind = "south", rumble = { high = 1, duration = "20s" } }

[pads]
mouse = { mouse = true, port = "test/*", seat = 1 }
ours = { port = "test/*", seat = 1 }
real = { ignore = true }
"""


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(params=["serve", "Local"])
def join(request, stack, tmp_path):
    """Gives the game, once it has seen a device arrive."""
    (config := tmp_path / "inputd.toml").write_text(CONFIG, encoding="utf-8")

    def join(*devices):
        if request.param == "Local":
            game = stack.enter_context(Local(config, source="evdev"))
        else:
            daemon = stack.enter_context(serve("--source", "evdev", "--config", config))
            game = stack.enter_context(Client(daemon.address, timeout=PATIENCE_S))
        seen = Seen(game)
        plugged = [stack.enter_context(VirtualDevice(device)) for device in devices]
        return seen.until_line(PadChange), *plugged

    return join


class Looking:
    def __init__(self, seen):
        self._seen, self.total = seen, 0j

    def poll(self):
        self.total += complex(*self._seen.poll().client.delta("look"))
        return self.total


def test_a_mouse_moves_clicks_and_scrolls(join):
    seen, mouse = join(replace(MOUSE, port="test/mouse"))
    look = Looking(seen)
    for _ in range(20):
        mouse.report((EV_REL, REL_X, 12), (EV_REL, REL_Y, -3))
    mouse.tap(BTN_LEFT)
    mouse.report((EV_REL, REL_WHEEL, 1), (EV_REL, REL_WHEEL_HI_RES, 120))
    wait_until(lambda: look.poll() and "next end" in seen.words)
    assert look.total == 120 - 30j
    assert sorted(word for word in seen.words if "trigger" in word) == [
        "fire trigger",
        "next trigger",
    ]
    assert seen.client.family() == "keyboard"


def test_a_pad_turns_rumbles_and_is_still_when_the_game_has_gone(join):
    seen, sensor, pad = join(sensor_of(PAD), PAD)
    game, look, stamps_us = seen.client, Looking(seen), iter(range(0, 2**31, 10_000))

    def turn(right_dps):
        sensor.report((EV_ABS, ABS_RY, -1024 * right_dps), (EV_MSC, MSC_TIMESTAMP, next(stamps_us)))

    wait_until(lambda: turn(100) or look.poll())  # the sensor is opened after its pad
    pad.press(BTN_SOUTH)
    wait_until(lambda: look.poll() and "jump trigger" in seen.words)
    look.total = 0
    for _ in range(10):
        turn(200)
    wait_until(lambda: look.poll().real > 9.99)
    assert look.total == pytest.approx(10)
    assert (game.family(), game.prompt("jump")) == ("playstation", "Cross")

    assert pad.rumbles.get(timeout=PATIENCE_S) == (0, 0xFFFF, 20_000)
    game.rumble(1, 0, 30)
    wait_until(lambda: look.poll() and not pad.rumbles.empty())
    assert pad.rumbles.get() == (0xFFFF, 0, 30_000)
    game.close()
    assert pad.rumbles.get(timeout=20) is None
