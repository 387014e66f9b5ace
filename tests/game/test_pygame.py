"""`handle`, with pygame's own events."""

import pytest

from inputd_client import PadChange
from tests.support.stepped import Sim

pygame = pytest.importorskip("pygame")

from tests.support.sdl import VirtualPad  # noqa: E402

CONFIG = """
axes.look = "mouse"
actions.shot = { bind = ["key_w", "mouse_back"], trigger = "release" }
actions.next = "wheel_down"
"""


@pytest.fixture
def window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    yield
    pygame.display.quit()


@pytest.fixture
def sim(window):
    with Sim(CONFIG, source="events") as sim:
        sim.post = lambda kind, **fields: sim.handle(pygame.event.Event(kind, **fields))
        yield sim


def test_the_mouse_its_buttons_and_its_wheel_are_passed_on(sim):
    sim.post(pygame.MOUSEMOTION, rel=(3, -2))
    sim.post(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_X1)
    sim.post(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_WHEELDOWN)  # pygame tells it twice
    sim.post(pygame.MOUSEWHEEL, x=0, y=-1)
    sim.post(pygame.USEREVENT)
    assert (sim.words(), sim.delta("look")) == (["next trigger"], (3, -2))
    assert sim.is_charging("shot")


def test_the_keys_that_sdl_lets_go_with_the_focus_fire_nothing_even_a_tick_ahead(sim, monkeypatch):
    monkeypatch.setattr(pygame.key, "get_focused", lambda: True)
    sim.post(pygame.KEYDOWN, scancode=pygame.KSCAN_W)
    sim.step()
    monkeypatch.setattr(pygame.key, "get_focused", lambda: False)
    sim.post(pygame.KEYUP, scancode=pygame.KSCAN_W)
    assert sim.words() == ["shot cancel focus"]


def test_losing_the_focus_voids_a_mouse_button(sim):
    sim.post(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_X1)
    sim.step()
    sim.post(pygame.WINDOWFOCUSLOST)
    assert sim.words() == ["shot cancel focus"]


def test_labels_follow_a_change_of_layout(sim, monkeypatch):
    us = pygame.key.ScancodeWrapper(range(512))
    assert us[pygame.K_w] == pygame.KSCAN_W

    class Azerty:
        def __getitem__(self, code):
            return us[{pygame.K_z: pygame.K_w, pygame.K_w: pygame.K_z}.get(code, code)]

    sim.post(pygame.USEREVENT)
    sim.step()
    assert sim.prompt("shot") == "W"
    monkeypatch.setattr(pygame.key, "ScancodeWrapper", lambda _: Azerty())
    sim.post(pygame.KEYMAPCHANGED)
    sim.step()
    assert sim.prompt("shot") == "Z"


def test_a_config_with_keys_still_plugs_in_a_keyboard_which_a_rule_may_seat(window):
    with Sim(f"{CONFIG}\npads.keys = {{ keyboard = true, seat = 3 }}", source="events") as sim:
        sim.handle(pygame.event.Event(pygame.KEYDOWN, scancode=pygame.KSCAN_W))
        assert [(line.player, line.name) for line in sim.told(PadChange)] == [(3, "Keyboard")]
        assert [sim.is_charging("shot", player=each) for each in (1, 3)] == [False, True]


def test_a_rule_can_ignore_the_keyboard(window):
    with Sim(f"{CONFIG}\npads.keys = {{ keyboard = true, ignore = true }}", source="events") as sim:
        sim.handle(pygame.event.Event(pygame.KEYDOWN, scancode=pygame.KSCAN_W))
        assert sim.told(object) == []


def test_a_rumble_reaches_the_pad_in_that_seat(sim):
    pad = VirtualPad(motors=True)
    try:
        sim.post(pygame.JOYDEVICEADDED)
        sim.step()
        sim.rumble(1, 1, 1, player=2)
        sim.rumble(1, 0, 1)
        sim.step()
        assert pad.rumbles.get_nowait() == (0xFFFF, 0)
        assert pad.rumbles.empty()
    finally:
        pad.unplug()
