"""A pad under the kernel's real driver, which pairs, scales and stamps as it does for hardware."""

import math
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pygame
import pytest
from msgspec.structs import replace

from inputd.core.config import parse_config
from inputd.core.events import Movement, Plug, Report
from inputd.io.sources.live import open_source
from inputd.io.sources.pygame import gyro as sdl_gyro
from inputd.io.sources.pygame.events import PygameEvents
from inputd_protocol.ticks import SECOND_NS
from tests.support.daemon import wait_until
from tests.support.dualsense import DualSense
from tests.support.sources import PATIENCE_S, next_event, read_until
from tests.support.uinput import needs_root

pytestmark = [pytest.mark.kernel, needs_root]

CONFIG = replace(parse_config("", "test.toml"), controls=frozenset({"gyro"}))


@contextmanager
def plugged_in():
    from inputd.io.sources.evdev.survey import scan

    with DualSense() as pad:
        wait_until(lambda: any(node.sensor for node in scan(CONFIG)))
        yield pad


@pytest.mark.parametrize("name", ["evdev", "pygame"])
def test_it_is_one_playstation_pad_that_turns_and_rumbles(name, monkeypatch):
    monkeypatch.setenv("SDL_JOYSTICK_HIDAPI", "0")  # which takes only pads on a real bus
    with plugged_in() as pad, closing(open_source(name, CONFIG)) as source:
        plug = next_event(source, Plug)
        assert plug.identity.family == "playstation"
        pad.report()
        pad.report()
        for _ in range(10):
            pad.report(up_dps=50, left_dps=-100)
            time.sleep(0.03)  # SDL's queue in the kernel is short too, and the guest is slow
        moves = []
        while sum(move.dx for move in moves) < 9.9:
            events = read_until(source, lambda event: isinstance(event, Movement))
            moves += [event for event in events if isinstance(event, Movement)]
        assert {move.pad for move in moves} == {plug.pad}
        assert sum(complex(move.dx, move.dy) for move in moves) == pytest.approx(10 - 5j, abs=0.01)
        pad.report(cross=True)
        read_until(source, lambda event: isinstance(event, Report) and event.values.get("south"))
        source.rumble(plug.pad, 1, 0.5, 30 * SECOND_NS)
        assert pad.rumbles.get(timeout=PATIENCE_S) == (255, 128)
    assert pad.rumbles.get_nowait() == (0, 0)


def test_in_a_games_own_loop_the_latest_rate_stands_for_the_frame(monkeypatch):
    monkeypatch.setenv("SDL_JOYSTICK_HIDAPI", "0")
    monkeypatch.setenv("SDL_JOYSTICK_DISABLE_UDEV", "1")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    clock = SimpleNamespace(now_s=0.0)
    monkeypatch.setattr(sdl_gyro, "monotonic_s", lambda: clock.now_s)

    def frame(left_dps=-120):
        pad.report(left_dps=left_dps)
        clock.now_s += 1 / 60
        events = game.translate(pygame.event.get(), 0)
        return math.fsum(event.dx for event in events if isinstance(event, Movement))

    with plugged_in() as pad:
        pygame.display.init()
        try:
            with closing(PygameEvents(CONFIG)) as game:
                wait_until(lambda: frame(0) == 0 and game.reads_a_gyro)
                assert frame() == pytest.approx(2, abs=0.01)
                game.configure(replace(CONFIG, controls=frozenset()))
                assert (frame(), game.reads_a_gyro) == (0, False)
        finally:
            pygame.quit()
