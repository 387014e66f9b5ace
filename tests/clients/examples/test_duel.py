"""Plays the example game with no screen, by its keyboard and by pads: in process and on a daemon.

With DUEL_PICTURES set to a folder, the screens that the tests look at are saved there.
"""

import importlib
import os
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pygame
import pytest

from inputd import Local
from inputd_client import Client, RumbleChange
from inputd_protocol.ticks import tick_time_ns
from tests.support import sdl
from tests.support.daemon import PATIENCE_S, serve, wait_until

FOLDER = Path(__file__).parents[3] / "clients" / "examples" / "duel"


class Couch:
    """The game in made-up time, with a tick for each frame."""

    def __init__(self, module, saves, monkeypatch, daemon=None):
        self._module, self._saves, self._daemon = module, saves, daemon
        self._frames, self._stack = 0, ExitStack()
        clock = partial(Local, now_ns=lambda: tick_time_ns(self._frames, 60) + 1)
        monkeypatch.setattr(module, "Local", clock)
        monkeypatch.setattr(module, "Client", partial(Client, timeout=PATIENCE_S))
        self._window = pygame.display.set_mode(module.SIZE)
        self._painter = module.Painter(self._window)
        self.start()

    def start(self):
        self._pads = self._module.open_pads(self._daemon and self._daemon.address, self._stack)
        self.duel, self.rumbles = self._module.Duel(self._pads, self._saves), []
        self.one, self.two = self.duel.players
        for pad in self._pads:
            pad.on_line(lambda line: isinstance(line, RumbleChange) and self.rumbles.append(line))
            if self._daemon:
                pad.poll = partial(self._step_and_poll, pad, pad.poll)
        self.run(2)

    def close(self):
        self._stack.close()

    def _step_and_poll(self, pad, poll):
        """A stepped daemon does for the first poll of a frame what `sync` has a real one do."""
        if pad is self._pads[0]:
            for each in self._pads:
                each.step(wait=False)
            self._daemon.step()
        assert pad._wait_for(pad._has_stepped, PATIENCE_S)
        return poll()

    @property
    def screen(self):
        return self.duel.screen

    @property
    def health(self):
        return [fighter.health for fighter in self.screen.fighters]

    def run(self, frames):
        for _ in range(frames):
            self.duel.update()
            self._frames += 1

    def shows(self, name):
        """Whether this screen is up. It is painted too."""
        self._painter.paint(self.screen)
        if folder := os.environ.get("DUEL_PICTURES"):
            pygame.image.save(self._window, Path(folder, f"{self._frames:04}-{name}.png"))
        return type(self.screen).__name__ == name

    def key(self, name, kind):
        scancode, key = getattr(pygame, f"KSCAN_{name}"), pygame.key.key_code(name)
        pygame.event.post(pygame.event.Event(kind, scancode=scancode, key=key))

    def hold(self, name, frames, then=1):
        self.key(name, pygame.KEYDOWN)
        self.run(frames)
        self.key(name, pygame.KEYUP)
        self.run(then)

    def type(self, *names):
        for name in names:
            self.hold(name, 1)

    def plug(self):
        """An Xbox pad, as a function that taps its buttons, and one that unplugs it."""
        if self._daemon:
            pad = self._daemon.pad(1)
            pad.plug("xbox")
            press, release = pad.press, pad.release
        else:
            pad = self.sdl_pad = sdl.VirtualPad("Xbox", vendor=0x045E, product=0x028E, motors=True)
            press, release = (
                lambda name, call=call: call(getattr(sdl, name.upper()))
                for call in (pad.press, pad.release)
            )
        self.run(2)

        def tap(*names):
            for call, name in ((call, name) for name in names for call in (press, release)):
                call(name)
                self.run(2)

        return tap, pad.unplug

    def fight(self):
        self.type("SPACE", "RETURN", "SPACE")
        return self.screen.fighters

    def close_in(self):
        one, two = self.screen.fighters
        if frames := round(two.place.x - one.place.x - 70) // 5:
            self.hold("D", frames)

    def win_round(self):
        self.screen.fighters[1].health = 8
        self.close_in()
        self.type("F")
        assert self.shows("Fight")
        self.run(self.screen.knockout_frames + 1)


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
def couch(request, module, tmp_path, monkeypatch, inputd_daemon):
    is_remote = getattr(request, "param", None) == "on a daemon"
    couch = Couch(module, tmp_path / "saves", monkeypatch, inputd_daemon() if is_remote else None)
    yield couch
    couch.close()


def fates(fighter):
    return [fate for fate, _ in fighter.notes]


@pytest.mark.parametrize("couch", ["in process", "on a daemon"], indirect=True)
def test_a_whole_evening(couch):
    assert couch.shows("Lobby")
    assert [player.prompt("accept") for player in couch.duel.players] == ["Space", "Enter"]
    couch.type("SPACE", "SPACE")
    tap, unplug = couch.plug()
    assert not couch.screen.has_joined(couch.two)
    tap("south")  # which seats it beside the keyboard's player, and does nothing else
    assert couch.shows("Lobby")
    assert [player.prompt("accept") for player in couch.duel.players] == ["Space", "A"]
    tap("south")
    assert [fighter.grounded for fighter in couch.screen.fighters] == [True, True]

    couch.close_in()
    couch.type("F")
    assert couch.health == [100, 92]
    assert [each.player for each in couch.rumbles] == [2]
    couch.type("ESCAPE")
    couch.run(30)
    assert couch.shows("Pause")
    assert couch.one.is_doing("attack")  # which lasts for 21 ticks

    couch.type("S", "SPACE", "S", "S", "S", "S", "SPACE")
    assert couch.shows("Controls")
    couch.type("ESCAPE")
    assert (couch.screen.listening, couch.one.prompt("attack")) == (None, "F")
    couch.type("SPACE", "G", "W", "SPACE", "Q")
    assert couch.shows("Controls")
    assert [couch.one.prompt(name) for name in ("attack", "heavy", "dodge")] == ["G", "F", "Q"]
    couch.type("ESCAPE")
    tap("south", "dpad_up", "dpad_up", "dpad_up", "dpad_up", "south", "north")
    assert couch.shows("Controls")
    assert couch.two.bindings("attack") == ("north", "key_k")
    tap("east", "east")
    assert couch.shows("Fight")
    assert couch.health == [100, 92]

    unplug()
    couch.run(2)
    assert couch.shows("Pause")
    assert couch.screen.notice == "Player 2's pad was unplugged"
    couch.type("UP")
    assert couch.two.prompt("attack") == "K"
    couch.type("RETURN")
    assert couch.screen is None

    couch.close()
    couch.start()
    assert (couch.one.prompt("attack"), couch.two.bindings("heavy")) == ("G", ("west", "key_l"))
    couch.fight()
    couch.type("ESCAPE", "S", "SPACE", "W", "W", "SPACE", "ESCAPE", "ESCAPE")  # the defaults
    couch.win_round()
    assert couch.health == [100, 100]
    couch.win_round()
    assert couch.shows("Result")
    assert couch.screen.title == "Player 1 wins"
    couch.type("DOWN", "RETURN")
    assert couch.shows("Lobby")


def test_each_half_of_the_keyboard_moves_its_own_fighter(couch):
    one, two = couch.fight()
    couch.hold("A", 10)
    assert (one.place.x, two.place.x) == (310, 600)
    couch.hold("RIGHT", 10)
    assert (one.place.x, two.place.x) == (310, 650)


@pytest.mark.parametrize(("is_on", "health", "fate"), [(True, 84, "buffered"), (False, 92, "lost")])
def test_an_early_attack_lands_only_with_the_buffer_on(couch, is_on, health, fate):
    one, two = couch.fight()
    if not is_on:
        couch.type("ESCAPE", "S", "S", "SPACE", "ESCAPE")
    couch.close_in()
    couch.hold("F", 2, then=13)
    couch.hold("F", 2, then=30)
    assert (two.health, fates(one)) == (health, [fate])


def test_a_jump_pressed_just_before_landing_waits_for_the_ground(couch):
    _, two = couch.fight()
    couch.hold("UP", 25, then=5)
    assert not two.grounded
    couch.hold("UP", 15, then=0)
    assert fates(two) == ["buffered"]
    assert two.speed.y > 0


def test_a_jump_that_a_knockout_ignores_does_not_cost_the_next(couch):
    _, two = couch.fight()
    couch.close_in()
    two.health = 1
    couch.type("F", "W")
    couch.run(90)
    couch.type("W")
    assert couch.screen.fighters[0].place.y > 0


@pytest.mark.parametrize(("frames", "health"), [(10, 100), (30, 80), (100, 60)])
def test_a_heavy_hurts_by_its_charge(couch, frames, health):
    couch.fight()
    couch.close_in()
    couch.hold("G", frames, then=2)
    assert couch.health == [100, health]


def test_a_dodge_cancels_a_charge(couch):
    one, two = couch.fight()
    couch.close_in()
    couch.key("G", pygame.KEYDOWN)
    couch.run(40)
    couch.hold("S", 2, then=100)
    assert (two.health, list(one.notes)) == (100, [("cancelled", "heavy by dodge")])


def test_a_hit_reaches_the_motors_of_a_pad(couch):
    couch.type("SPACE")
    tap, _ = couch.plug()
    tap("south", "south")
    couch.close_in()
    couch.hold("F", 2, then=13)
    couch.hold("F", 2, then=2)
    couch.hold("F", 2, then=30)
    assert all(couch.sdl_pad.rumbles.get_nowait())
    couch.key("G", pygame.KEYDOWN)
    couch.sdl_pad.press(sdl.SOUTH)
    couch.run(57)
    couch.sdl_pad.release(sdl.SOUTH)
    couch.run(1)
    couch.sdl_pad.press(sdl.SOUTH)
    couch.run(9)
    tap("west")
    assert couch.shows("Fight")  # as in docs/images/duel.png


def test_the_controls_screen_tells_of_a_shared_key_and_of_a_failure_to_save(couch, tmp_path):
    couch.fight()
    couch.type("BACKSPACE", "DOWN", "RETURN", "RETURN", "F")
    assert couch.screen.notice == "That key is also Player 1's Attack"
    (tmp_path / "saves" / "player-2.new").mkdir()
    couch.type("RETURN", "J")
    assert couch.screen.notice.startswith("Not saved: ")


def test_a_mouse_button_is_shared_as_a_key_is(couch):
    couch.two.pad.rebind("dodge", "mouse_left", player=2)
    couch.fight()
    couch.type("ESCAPE", "S", "SPACE", "SPACE")
    pygame.event.post(pygame.event.Event(pygame.MOUSEBUTTONDOWN, button=1))
    couch.run(2)
    assert couch.screen.notice == "That key is also Player 2's Dodge"


def test_the_lobby_says_so_while_the_daemon_is_away(module, tmp_path, monkeypatch):
    painter, texts = module.Painter(pygame.display.set_mode(module.SIZE)), []
    monkeypatch.setattr(painter, "_text", lambda text, *_, **__: texts.append(text))
    monkeypatch.setattr(module, "Client", partial(Client, timeout=PATIENCE_S))

    def says_so():
        texts.clear()
        duel.update()
        painter.paint(duel.screen)
        return any("Waiting for the daemon" in text for text in texts)

    with serve() as daemon, ExitStack() as stack:
        duel = module.Duel(module.open_pads(daemon.address, stack), tmp_path)
        wait_until(lambda: not says_so())
        daemon.stop()
        wait_until(says_so)


def test_a_damaged_file_of_controls_gives_what_it_still_has(couch, tmp_path):
    couch.close()
    (tmp_path / "saves").mkdir()
    (tmp_path / "saves" / "player-1.toml").write_bytes(b'actions.jump = ["key_j"]\n\xff\xfe[')
    (tmp_path / "saves" / "player-2.toml").write_bytes(bytes(300_000))
    couch.start()
    assert [player.prompt("jump") for player in couch.duel.players] == ["J", "Up"]


def test_the_program_joins_a_daemon_with_no_config_and_leaves_when_closed(module, tmp_path):
    with serve() as daemon:
        pygame.event.post(pygame.event.Event(pygame.QUIT))
        module.play(daemon.address, tmp_path)
        wait_until(lambda: daemon.log.count("left: it said goodbye") == 2)


def test_a_daemon_that_serves_another_game_is_one_message(module, tmp_path):
    with serve() as daemon, Client(daemon.address, 3, timeout=PATIENCE_S):
        command = [sys.executable, FOLDER / "duel.py", "--connect", daemon.address]
        command += ["--saves", tmp_path]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].endswith("Close that game first")
    assert "Traceback" not in done.stderr
