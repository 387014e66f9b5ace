import os
import select
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing

import pygame
import pytest

from inputd.core.config import parse_config
from inputd.core.events import Plug, Report, Unplug
from inputd.errors import RunError
from inputd.io.sources.live import open_source
from inputd.io.sources.mappings import save_line
from inputd.io.sources.pygame import source as threaded_source
from inputd.io.sources.pygame.events import PygameEvents
from inputd.io.sources.pygame.headless import HeadlessSdl
from inputd.io.sources.pygame.sdl import Joystick, library
from inputd.io.sources.pygame.source import IDLE_POLL_NS, POLL_NS, PygameSource
from inputd_client.clock import monotonic_ns
from tests.support import sdl
from tests.support.sdl import VirtualPad
from tests.support.sources import (
    PATIENCE_S,
    Hang,
    SystemCalls,
    changes,
    kinds,
    next_event,
    read_until,
)

ONLY_VIRTUAL_PADS = '[pads.ours]\nname = "Virtual*"\n[pads.real]\nignore = true'


def config(bind="south", rules=""):
    return parse_config(f"[actions]\njump = {bind!r}\n{rules}\n{ONLY_VIRTUAL_PADS}", "test.toml")


@pytest.fixture
def source():
    """SDL on the test's own thread, so that each read has all that came before it."""
    with closing(HeadlessSdl(config())) as source:
        yield source


@pytest.fixture
def threaded():
    with closing(open_source("pygame", config())) as source:
        yield source


@pytest.fixture
def pad(source):
    pad = VirtualPad()
    next_event(source, Plug)
    return pad


def run_python(code):
    prelude = "from inputd.core.config import builtin_config\n"
    prelude += "from inputd.io.sources.live import open_source\n"
    environment = {name: value for name, value in os.environ.items() if "PYGAME" not in name}
    command = [sys.executable, "-c", prelude + code]
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)


def test_every_button_of_a_gamepad_has_its_position(source, pad):
    pressed = []
    for number in range(15):
        pad.press(number)
        pressed += changes(source.read())[0]
    assert " ".join(pressed) == (
        "south east west north back guide start left_stick_click right_stick_click "
        "left_shoulder right_shoulder dpad_up dpad_down dpad_left dpad_right"
    )


def test_sticks_and_triggers_reach_their_ends(source, pad):
    for axis, raw in enumerate((-32768, 32767, 32767, -32768, 32767, 32767)):
        pad.move(axis, raw)
    sticks = {"left_x": -1, "left_y": 1, "right_x": 1, "right_y": -1}
    assert changes(source.read()) == [{**sticks, "left_trigger": 1, "right_trigger": 1}]


def test_two_taps_between_two_reads_are_both_kept(source, pad):
    pad.tap(sdl.SOUTH)
    pad.tap(sdl.SOUTH)
    assert changes(source.read()) == [{"south": 1}, {"south": 0}] * 2


def test_events_are_stamped_on_arrival(source, pad):
    pad.press(sdl.SOUTH)
    before_ns = monotonic_ns()
    assert before_ns <= next_event(source, Report).time_ns <= monotonic_ns()


def test_a_button_down_at_open_is_found_and_not_pressed(source):
    pad = VirtualPad()
    pad.press(sdl.EAST)
    assert next_event(source, Plug).values == {"east": 1}


def test_a_trigger_that_reads_half_way_rests_until_it_is_moved(source):
    pad = VirtualPad()
    pad.move(sdl.LEFT_TRIGGER, 0)
    assert next_event(source, Plug).values == {}
    pad.move(sdl.LEFT_TRIGGER, 32767)
    pad.move(sdl.LEFT_TRIGGER, 0)
    assert changes(source.read()) == [
        {"left_trigger": 1},
        {"left_trigger": pytest.approx(0.5, abs=0.001)},
    ]


def test_unplugging_mid_press_is_no_release(source, pad):
    pad.press(sdl.SOUTH)
    pad.move(sdl.RIGHT_TRIGGER, 32767)
    source.read()
    pad.tap(sdl.EAST)
    pad.unplug()
    events = source.read()
    assert changes(events) == [{"east": 1}]
    assert kinds(events)[-1] is Unplug


def test_a_joystick_has_numbered_controls_and_a_dpad(source):
    stick = VirtualPad(gamepad=False)
    next_event(source, Plug)
    stick.press(3)
    stick.move(2, -32768)
    stick.hat(sdl.HAT_UP | sdl.HAT_RIGHT)
    assert changes(source.read()) == [{"button_3": 1, "axis_2": -1, "dpad_up": 1, "dpad_right": 1}]


def test_a_gamepads_numbered_control_passes_only_while_it_is_bound(source, pad):
    source.configure(config("button_1"))
    pad.press(sdl.EAST)
    assert changes(source.read()) == [{"east": 1, "button_1": 1}]
    source.configure(config())
    assert changes(source.read()) == [{"button_1": 0}]


def test_a_reload_ignores_a_pad_and_another_takes_it_back(source, pad):
    source.configure(config(rules="[pads.all]\nignore = true"))
    pad.press(sdl.SOUTH)
    next_event(source, Unplug)
    source.configure(config())
    assert next_event(source, Plug).values == {"south": 1}


def test_steams_pad_is_used_only_while_no_real_one_is(source):
    steams = VirtualPad("Virtual Steam pad", vendor=0x28DE, product=0x11FF)
    next_event(source, Plug)
    real = VirtualPad()
    assert kinds(source.read()) == [Unplug, Plug]
    steams.tap(sdl.SOUTH)
    assert source.read() == []
    real.unplug()
    assert source.read()[-1].identity.name == "Virtual Steam pad"


@pytest.mark.skipif(sys.platform != "linux", reason="lines are saved on Linux only")
@pytest.mark.parametrize("line", ["Mapped,a:b7,platform:Linux,", "Mapped,a:b7", "Co.,Ltd.,a:b7"])
def test_a_saved_mapping_line_makes_a_joystick_a_gamepad(line):
    with closing(HeadlessSdl(config())):
        VirtualPad(gamepad=False)
        guid = pygame.joystick.Joystick(pygame.joystick.get_count() - 1).get_guid()
    save_line(f"{guid},{line}")
    save_line(f"{guid},For another system,b:b7,platform:Android,")
    with closing(HeadlessSdl(config())) as source:
        pad = VirtualPad(gamepad=False)
        source.read()
        pad.press(7)
        assert changes(source.read()) == [{"south": 1}]


def test_the_descriptor_is_readable_just_while_there_is_something_to_read(threaded):
    pad = VirtualPad()
    next_event(threaded, Plug)
    pad.press(sdl.SOUTH)
    assert select.select([threaded], [], [], PATIENCE_S)[0]
    assert next_event(threaded, Report).values.keys() == {"south"}
    assert threaded.next_read_ns() is None or sys.platform == "darwin"


@pytest.mark.parametrize(
    ("owner", "call"), [(HeadlessSdl, "read"), (Joystick, "__init__"), (Joystick, "close")]
)
def test_no_call_waits_while_sdl_hangs(threaded, owner, call):
    wanted, settings = frozenset({"button_1"}), config("button_2")
    with Hang(owner, call) as hang:
        VirtualPad("An ignored pad")
        threaded.configure(config())
        hang.wait_for_it()
        threaded.configure(settings)
        with SystemCalls() as calls:
            threaded.want(wanted)
            threaded.next_read_ns()
            assert threaded.read() == []
    assert calls.names == {"socket.recv"}
    pad = VirtualPad()
    next_event(threaded, Plug)
    pad.press(sdl.EAST)
    read_until(threaded, lambda event: "button_1" in event.values)


def test_what_nobody_reads_stops_piling_up(threaded, monkeypatch):
    monkeypatch.setattr(threaded_source, "MAX_UNREAD_POLLS", 1)
    pad = VirtualPad()
    assert select.select([threaded], [], [], PATIENCE_S)[0]
    pad.tap(sdl.SOUTH)
    time.sleep(0.02)
    assert kinds(threaded.read()) == [Plug]
    assert changes(read_until(threaded, lambda _: True)) == [{"south": 1}, {"south": 0}]


def test_a_main_run_loop_is_run_by_the_reader_and_often_only_while_there_is_a_pad(monkeypatch):
    threads = set()
    monkeypatch.setattr(
        threaded_source, "main_run_loop", lambda: lambda: threads.add(threading.current_thread())
    )

    def period_is(period_ns):
        before_ns = monotonic_ns()
        source.read()
        return before_ns <= source.next_read_ns() - period_ns <= monotonic_ns()

    with closing(PygameSource(config())) as source:
        assert period_is(IDLE_POLL_NS)
        pad = VirtualPad()
        next_event(source, Plug)
        assert period_is(POLL_NS)
        pad.unplug()
        next_event(source, Unplug)
        assert period_is(IDLE_POLL_NS)
    assert threads == {threading.current_thread()}


@pytest.mark.kernel
def test_a_kernel_pad_comes_and_goes_with_no_udev_and_no_window(threaded):
    from tests.support.uinput import BTN_SOUTH, XBOX_PAD, VirtualDevice  # not on Windows

    source = threaded
    with VirtualDevice(XBOX_PAD) as pad:
        source.configure(config(rules=f'[pads.this]\nport = "{pad.path}"'))
        assert next_event(source, Plug).values == {}
        pad.press(BTN_SOUTH)
        assert next_event(source, Report).values == {"south": 1}
        pad.release(BTN_SOUTH)  # or the kernel would, and SDL might read that before the removal
        assert next_event(source, Report).values == {"south": 0}
    next_event(source, Unplug)


def test_closing_leaves_the_environment_as_it_was():
    before = dict(os.environ)
    open_source("pygame", config()).close()
    assert dict(os.environ) == before


def test_it_prints_no_banner_and_leaves_sigterm_alone():
    done = run_python(
        "import signal\n"
        "open_source('pygame', builtin_config()).read()\n"
        "signal.raise_signal(signal.SIGTERM)"
    )
    assert (done.stdout, done.returncode) == ("", 3 if sys.platform == "win32" else -signal.SIGTERM)


def test_without_pygame_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(RunError, match="pip install pygame-ce"):
        open_source("pygame", config())


def test_auto_is_pygame_off_linux_where_evdev_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "freebsd14")
    with closing(open_source("auto", config())) as source:
        assert isinstance(source, PygameSource)
    with pytest.raises(RunError, match="needs Linux"):
        open_source("evdev", config())


class TestInAGamesOwnLoop:
    @pytest.fixture(autouse=True)
    def _game(self, monkeypatch):
        monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
        monkeypatch.setenv("SDL_NO_SIGNAL_HANDLERS", "1")
        pygame.display.init()
        pygame.joystick.init()
        with ExitStack() as self.stack:
            yield
        pygame.quit()

    def start(self, settings):
        return self.stack.enter_context(closing(PygameEvents(settings)))

    def test_the_headless_source_refuses_to_take_the_games_events(self):
        with pytest.raises(RunError, match="already running"):
            open_source("pygame", config())
        assert pygame.display.get_init()

    def test_a_pad_whose_arrival_the_game_has_already_read_is_found(self):
        pad = VirtualPad()
        pygame.event.get()
        translator = self.start(config())
        assert kinds(translator.translate([], 1)) == [Plug]
        pad.press(sdl.WEST)
        (report,) = translator.translate(pygame.event.get(), 2)
        assert (report.time_ns, report.values) == (2, {"west": 1})

    def test_the_games_own_joystick_outlives_the_translator(self):
        pad = VirtualPad()
        games = pygame.joystick.Joystick(pygame.joystick.get_count() - 1)
        environment = dict(os.environ)
        with closing(PygameEvents(config())) as translator:
            translator.translate(pygame.event.get(), 1)
        pad.press(sdl.SOUTH)
        assert games.get_button(sdl.SOUTH)
        assert dict(os.environ) == environment

    def test_it_can_be_closed_after_the_game_has_quit_pygame(self):
        VirtualPad()
        translator = PygameEvents(config())
        translator.translate([], 1)
        pygame.quit()
        translator.close()
        assert not library().SDL_WasInit(0x2200)  # joysticks and game controllers

    def test_a_nintendo_pad_that_sdl_maps_by_its_labels_still_goes_by_position(self):
        pad = VirtualPad()
        guid = pygame.joystick.Joystick(pygame.joystick.get_count() - 1).get_guid()
        line = f"{guid},Virtual labelled,a:b1,b:b0,hint:SDL_GAMECONTROLLER_USE_BUTTON_LABELS:=1,"
        translator = self.start(config())
        assert library().SDL_GameControllerAddMapping(line.encode()) >= 0
        translator.translate(pygame.event.get(), 1)
        pad.press(sdl.SOUTH)
        assert changes(translator.translate(pygame.event.get(), 2)) == [{"south": 1}]

    def test_a_keyboard_is_in_seat_one_while_keys_are_bound(self):
        translator = self.start(config("key_space"))
        (plug,) = translator.translate([], 1)
        assert (plug.player, plug.identity.keyboard) == (1, True)
        translator.configure(config())
        assert kinds(translator.translate([], 2)) == [Unplug]

    def test_a_rule_can_ignore_the_keyboard(self):
        rules = "[pads.keys]\nkeyboard = true\nignore = true"
        assert self.start(config("key_a", rules)).translate([], 1) == []


@pytest.mark.parametrize(
    ("pad", "family"),
    [
        ({"vendor": 0x045E, "product": 0x028E}, "xbox"),
        ({"vendor": 0x0F0D, "product": 0x0084}, "playstation"),  # Hori's, which only SDL knows
        ({"vendor": 0x057E, "product": 0x2009}, "nintendo"),
        ({"name": "Virtual PS4 stick"}, "playstation"),
        ({}, "generic"),
        ({"vendor": 0x045E, "gamepad": False}, "generic"),
    ],
)
def test_a_pad_has_the_family_that_sdl_or_its_name_gives(source, pad, family):
    VirtualPad(**pad)
    assert next_event(source, Plug).identity.family == family
