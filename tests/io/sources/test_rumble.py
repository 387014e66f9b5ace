"""Rumble at the two sources: a uinput pad on a real kernel, and a virtual pad in a real SDL."""

import logging
import os
from contextlib import closing

import pytest
from msgspec.structs import replace

from inputd.core.config import parse_config
from inputd.core.events import Plug, Report, Unplug
from inputd.io.sources.live import open_source
from inputd.io.sources.pygame.headless import HeadlessSdl
from inputd.io.sources.pygame.sdl import Joystick
from inputd.io.sources.rumble import MAX_RUMBLE_MS, STILL, vibration
from inputd_protocol.ticks import SECOND_NS
from tests.support import sdl
from tests.support.daemon import wait_until
from tests.support.sdl import VirtualPad
from tests.support.sources import (
    PATIENCE_S,
    Hang,
    SystemCalls,
    kinds,
    next_event,
    read_until,
)
from tests.support.uinput import (
    BTN_SOUTH,
    EV_KEY,
    RUMBLING_PAD,
    XBOX_PAD,
    VirtualDevice,
    as_nobody,
    needs_root,
)

LONG_NS, LONG_MS = 30 * SECOND_NS, 30_000
FULL = 0xFFFF
RULES = '[pads.a]\nname = "Test*"\n[pads.b]\nname = "Virtual*"\n[pads.real]\nignore = true'


def config(rules=""):
    return parse_config(f'[actions]\njump = "south"\n{rules}\n{RULES}', "test.toml")


def felt(pad):
    return pad.rumbles.get(timeout=PATIENCE_S)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ((0.5, 1, 120_000_000), (0x8000, FULL, 120)),
        ((1, 0, 1), (FULL, 0, 1)),
        ((1, 1, 0), STILL),
        ((0, 0, SECOND_NS), STILL),
        ((1, 1, 3600 * SECOND_NS), (FULL, FULL, MAX_RUMBLE_MS)),
    ],
)
def test_no_rumble_becomes_one_that_lasts_for_ever(given, expected):
    assert vibration(*given) == expected


@pytest.mark.kernel
class TestEvdev:
    @pytest.fixture
    def pad(self):
        with VirtualDevice(RUMBLING_PAD) as pad:
            yield pad

    @pytest.fixture
    def source(self, pad):
        with closing(open_source("evdev", config())) as source:
            next_event(source, Plug)
            yield source

    def test_a_new_rumble_replaces_the_last_and_zero_stops_it(self, source, pad):
        source.rumble(pad.path.name, 0.5, 1, LONG_NS)
        assert felt(pad) == (0x8000, FULL, LONG_MS)
        source.rumble(pad.path.name, 1, 0, LONG_NS)
        assert felt(pad) == (FULL, 0, LONG_MS)
        assert len(pad.effects) == 1
        source.rumble(pad.path.name, 0, 0, LONG_NS)
        assert pad.rumbles.get(timeout=20) is None

    def test_a_rumble_is_stopped_when_its_time_is_up(self, source, pad):
        source.rumble(pad.path.name, 1, 1, SECOND_NS // 20)
        assert [felt(pad), felt(pad)] == [(FULL, FULL, 50), None]

    def test_closing_stops_a_grabbed_pad_and_leaves_no_effect_or_descriptor(self, pad):
        before = len(os.listdir("/proc/self/fd"))  # noqa: PTH208
        grabbing = config('[pads.mine]\nname = "Test pad"\ngrab = true')
        with closing(open_source("evdev", grabbing)) as source:
            source.rumble(pad.path.name, 1, 1, LONG_NS)
            assert felt(pad)
        assert (pad.rumbles.get_nowait(), pad.effects) == (None, {})
        assert len(os.listdir("/proc/self/fd")) == before  # noqa: PTH208

    def test_only_the_pad_that_is_named_rumbles(self, source, pad, caplog):
        with VirtualDevice(replace(XBOX_PAD, name="Test pad with no motor")) as other:
            next_event(source, Plug)
            source.rumble(other.path.name, 1, 1, LONG_NS)
            source.rumble("script:1", 1, 1, LONG_NS)
            source.rumble(pad.path.name, 0, 1, LONG_NS)
            assert felt(pad) == (0, FULL, LONG_MS)
        assert not caplog.records

    def test_a_driver_that_hangs_holds_up_no_press_and_gets_the_newest_rumble(self, source, pad):
        pad.is_answering.clear()
        with SystemCalls() as calls:
            for step in range(1, 101):
                source.rumble(pad.path.name, step / 100, 0, LONG_NS)
        assert calls.names == {"socket.send"}
        pad.press(BTN_SOUTH)
        assert next_event(source, Report).values == {"south": 1}
        pad.is_answering.set()
        assert (FULL, 0, LONG_MS) in (felt(pad) for _ in range(2))

    @needs_root
    def test_a_read_only_pad_plays_and_rumbles_once_it_may_be_written(self, pad, caplog):
        pad.path.chmod(0o444)
        with as_nobody(), closing(open_source("evdev", config())) as source:
            next_event(source, Plug)
            source.rumble(pad.path.name, 1, 1, LONG_NS)
            wait_until(lambda: any(each.levelno == logging.WARNING for each in caplog.records))
            assert "cannot rumble: Permission denied" in caplog.text
            pad.press(BTN_SOUTH)
            assert next_event(source, Report).values == {"south": 1}
            os.seteuid(0)
            source.rumble(pad.path.name, 0, 1, LONG_NS)
            assert felt(pad) == (0, FULL, LONG_MS)

    def test_keys_that_the_kernel_lets_go_of_after_a_rumble_are_no_releases(self, source, pad):
        pad.press(BTN_SOUTH)
        next_event(source, Report)
        source.rumble(pad.path.name, 1, 1, LONG_NS)
        assert felt(pad)
        pad.play([(EV_KEY, BTN_SOUTH, 0), (0, 0, 1)])
        assert kinds(read_until(source, lambda _: True))[0] is Unplug

    def test_a_pad_may_leave_while_it_rumbles(self, source, pad, caplog):
        source.rumble(pad.path.name, 1, 1, LONG_NS)
        assert felt(pad)
        pad.unplug()
        source.rumble(pad.path.name, 0, 1, LONG_NS)
        next_event(source, Unplug)
        with VirtualDevice(RUMBLING_PAD) as successor:
            next_event(source, Plug)
            source.rumble(successor.path.name, 1, 0, LONG_NS)
            assert felt(successor) == (FULL, 0, LONG_MS)
        assert not caplog.records


class TestSdl:
    @pytest.fixture
    def source(self):
        with closing(open_source("pygame", config())) as source:
            yield source

    def test_a_new_rumble_replaces_the_last_and_zero_or_time_stops_it(self, source):
        pad = VirtualPad(motors=True)
        name = next_event(source, Plug).pad
        assert source.pads_with_motors == {name}
        source.rumble(name, 0.5, 1, LONG_NS)
        assert felt(pad) == (0x8000, FULL)
        source.rumble(name, 0, 0, LONG_NS)
        assert felt(pad) == (0, 0)
        source.rumble(name, 1, 0, SECOND_NS // 100)
        assert [felt(pad), felt(pad)] == [(FULL, 0), (0, 0)]

    def test_a_pad_with_no_motor_ignores_it_and_plays_on(self, source):
        pad = VirtualPad()
        name = next_event(source, Plug).pad
        assert not source.pads_with_motors
        with Hang(Joystick, "rumble") as hang:
            source.rumble(name, 1, 1, LONG_NS)
            hang.wait_for_it(source)
        pad.press(sdl.SOUTH)
        assert next_event(source, Report).values == {"south": 1}

    def test_it_stops_when_the_pad_is_let_go_though_the_game_has_it_open(self):
        with closing(HeadlessSdl(config())) as source:
            pad = VirtualPad(motors=True)
            source.rumble(source.read()[0].pad, 1, 1, LONG_NS)
            source.configure(config('[pads.no]\nname = "Virtual pad"\nignore = true'))
            assert kinds(source.read()) == [Unplug]
            assert [pad.rumbles.get_nowait() for _ in range(2)] == [(FULL, FULL), (0, 0)]
