"""Plays the example game with no screen: by its keyboard, by pads, and through a daemon."""

import importlib
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pygame
import pytest

from inputd import Local
from inputd_protocol.ticks import tick_time_ns
from tests.support import sdl
from tests.support.daemon import PATIENCE_S, serve, wait_until

FOLDER = Path(__file__).parents[3] / "clients" / "examples" / "duel"


class Couch:
    """The game, in made-up time."""

    def __init__(self, module, stack, monkeypatch):
        self._frames = 0
        clock = partial(Local, now_ns=lambda: tick_time_ns(self._frames, 60) + 1)
        with monkeypatch.context() as patch:
            patch.setattr(module, "Local", clock)
            pads = [stack.enter_context(module.open_pad(player, None)) for player in (1, 2)]
        self.duel = module.Duel(pads)
        self.one, self.two = self.duel.fighters
        self._painter = module.Painter(pygame.display.set_mode(module.SIZE), module.KEY_HINTS)
        self.run(1)

    def run(self, frames):
        for _ in range(frames):
            for event in pygame.event.get():
                self.duel.handle(event)
            self.duel.update()
            self._frames += 1
        self._painter.paint(self.duel.fighters, self.duel.buffered)

    def key(self, name, kind):
        scancode, key = getattr(pygame, f"KSCAN_{name}"), pygame.key.key_code(name)
        pygame.event.post(pygame.event.Event(kind, scancode=scancode, key=key))

    def hold(self, name, frames, then=0):
        self.key(name, pygame.KEYDOWN)
        self.run(frames)
        self.key(name, pygame.KEYUP)
        self.run(then)

    def close_in(self):
        self.hold("D", 34, then=1)


@pytest.fixture
def module(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    monkeypatch.syspath_prepend(FOLDER)
    pygame.init()
    yield importlib.import_module("duel")
    pygame.quit()


@pytest.fixture
def couch(module, monkeypatch):
    with ExitStack() as stack:
        yield Couch(module, stack, monkeypatch)


def fates(fighter):
    return [fate for fate, _ in fighter.notes]


def test_each_half_of_the_keyboard_moves_its_own_fighter(couch):
    couch.hold("A", 10, then=1)
    assert (couch.one.place.x, couch.two.place.x) == (310, 600)
    couch.hold("RIGHT", 10, then=1)
    assert (couch.one.place.x, couch.two.place.x) == (310, 650)


@pytest.mark.parametrize(("tabs", "health", "fate"), [(0, 84, "buffered"), (1, 92, "lost")])
def test_an_early_attack_lands_only_with_the_buffer_on(couch, tabs, health, fate):
    for _ in range(tabs):
        couch.hold("TAB", 1)
    couch.close_in()
    couch.hold("F", 2, then=13)
    couch.hold("F", 2, then=30)
    assert (couch.two.health, fates(couch.one)) == (health, [fate])


def test_a_jump_pressed_just_before_landing_waits_for_the_ground(couch):
    couch.hold("UP", 25, then=5)
    assert not couch.two.grounded
    couch.hold("UP", 15)
    assert fates(couch.two) == ["buffered"]
    assert couch.two.speed.y > 0


@pytest.mark.parametrize(("frames", "health"), [(10, 100), (30, 80), (100, 60)])
def test_a_heavy_hurts_by_its_charge(couch, frames, health):
    couch.close_in()
    couch.hold("G", frames, then=2)
    assert couch.two.health == health


def test_a_dodge_cancels_a_charge(couch):
    couch.close_in()
    couch.key("G", pygame.KEYDOWN)
    couch.run(40)
    couch.hold("S", 2, then=100)
    assert (couch.two.health, list(couch.one.notes)) == (100, [("cancelled", "heavy by dodge")])


def test_pads_take_the_two_seats_beside_the_keyboard(couch):
    pads = [sdl.VirtualPad(f"Pad {number}") for number in (1, 2)]
    couch.run(2)
    for pad, grounded in zip(pads, ([False, True], [False, False]), strict=True):
        pad.press(sdl.SOUTH)
        couch.run(2)
        assert [fighter.grounded for fighter in couch.duel.fighters] == grounded


def test_a_daemon_is_told_of_each_landing(module, inputd_daemon):
    daemon = inputd_daemon(FOLDER / "inputd.toml")
    duel = module.Duel([daemon.client(1), daemon.client(2)])
    daemon.play("0 p2 tap south 25t\n30t p2 press south")
    for _ in range(45):
        daemon.step()
        duel.update()
    assert [fates(fighter) for fighter in duel.fighters] == [[], ["buffered"]]


def test_the_program_joins_a_daemon_and_leaves_when_closed(module):
    with serve("--config", FOLDER / "inputd.toml") as daemon:
        pygame.event.post(pygame.event.Event(pygame.QUIT))
        module.play(daemon.address)
        wait_until(lambda: daemon.log.count("left: it said goodbye") == 2)


def test_a_daemon_with_other_actions_is_one_message(module, tmp_path):
    (tmp_path / "other.toml").write_text('actions.fire = "south"')
    with serve("--config", tmp_path / "other.toml") as daemon:
        command = [sys.executable, FOLDER / "duel.py", "--connect", daemon.address]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith('no action "dodge"')
    assert "Traceback" not in done.stderr
