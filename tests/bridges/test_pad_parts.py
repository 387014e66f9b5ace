"""What `inputd bridge pad` does that needs no kernel."""

import errno
import os
import re
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from msgspec.structs import replace

from inputd.bridges.pad.effects import (
    FULL,
    EffectPlayed,
    EffectUploaded,
    GainSet,
    Mixer,
    RumbleEffect,
)
from inputd.bridges.pad.rumble import RumbleReturn
from inputd.core.config import parse_config
from inputd.core.events import Plug
from inputd.core.pads import codes
from inputd.core.pads.quirks import BRIDGE_PAD
from inputd.core.pads.usage import why_unused
from inputd.errors import RunError
from inputd.io.sources.pygame.headless import HeadlessSdl
from inputd.io.sources.threads import Inbox
from inputd_client import Client, RumbleChange
from tests.support.daemon import PATIENCE_S, Seen, serve, wait_until
from tests.support.sdl import VirtualPad

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uinput is Linux's")

MS = 1_000_000
RULES = 'actions.jump = "south"\n[pads.all]\nname = "inputd*"\n[pads.real]\nignore = true'


def playing(*effects, times=1):
    mixer = Mixer()
    for number, effect in enumerate(effects):
        mixer.apply(0, EffectUploaded(number, effect))
        mixer.apply(0, EffectPlayed(number, times))
    return mixer


def course(mixer, now_ns=0):
    """The low motor's strength from each millisecond at which it may change."""
    low, _, until_ns = mixer.strengths(now_ns)
    return {now_ns // MS: low} | (course(mixer, until_ns) if until_ns else {})


def test_an_effect_waits_for_its_delay_each_time_that_it_is_played():
    mixer = playing(RumbleEffect(FULL, 0, 100, 50), times=2)
    assert course(mixer) == {0: 0, 50: 1, 150: 0, 200: 1, 300: 0}
    assert course(playing(RumbleEffect(FULL, 0, 100), times=3)) == {0: 1, 300: 0}


def test_effects_add_up_under_the_gain_and_one_of_no_length_goes_on():
    mixer = playing(RumbleEffect(FULL, 0, 100), RumbleEffect(FULL, 0, 0))
    assert course(mixer) == {0: 1, 100: 1}
    mixer.apply(0, GainSet(FULL // 5))
    assert course(mixer) == {0: 0.4, 100: 0.2}


@pytest.mark.parametrize("end", [EffectPlayed(0, 0), EffectUploaded(0, None)], ids=str)
def test_an_effect_ends_when_it_is_stopped_or_erased(end):
    mixer = playing(RumbleEffect(FULL, FULL, 0))
    mixer.apply(MS, end)
    mixer.apply(MS, EffectPlayed(9, 1))
    assert mixer.strengths(MS) == (0, 0, None)


@pytest.mark.parametrize(("at_ms", "expected"), [(60, {60: 0.2, 160: 0}), (100, {100: 0})])
def test_an_upload_starts_an_effect_over_only_while_it_plays(at_ms, expected):
    mixer = playing(RumbleEffect(FULL, 0, 100))
    mixer.apply(at_ms * MS, EffectUploaded(0, RumbleEffect(FULL // 5, 0, 100)))
    assert course(mixer, at_ms * MS) == expected


def test_a_rumble_reaches_the_daemon_once_no_game_owns_its_player(caplog, monkeypatch):
    monkeypatch.setattr("inputd.bridges.pad.rumble._RETRY_NS", 0)
    monkeypatch.setattr("inputd_client.base._TAKEOVER_NS", 0)
    errors = []
    with serve() as daemon, Client(daemon.address, watch=True, timeout=PATIENCE_S) as watcher:
        seen, connect = Seen(watcher), partial(Client, daemon.address, timeout=PATIENCE_S)

        def rumbles():
            lines = (line for line in seen.poll().lines if isinstance(line, RumbleChange))
            return [(line.player, line.low, line.high, line.duration_ms) for line in lines]

        with closing(RumbleReturn(2, connect, errors.append)) as motors:
            with connect(2):
                motors.apply(EffectUploaded(0, RumbleEffect(FULL, FULL // 5, 0)))
                motors.apply(EffectPlayed(0, 1))
                wait_until(lambda: "player 2 gets no rumble" in caplog.text)
            assert wait_until(rumbles) == [(2, 1, 0.2, 30_000)]
            motors.apply(EffectPlayed(0, 0))
            wait_until(lambda: rumbles()[-1] == (2, 0, 0, 0))
            motors.apply(EffectPlayed(0, 1))
            wait_until(lambda: rumbles()[-1] == (2, 1, 0.2, 30_000))
        wait_until(lambda: rumbles()[-1] == (2, 0, 0, 0))
    assert (errors, caplog.text.count("gets no rumble")) == ([], 1)


class EnoughError(Exception):
    pass


@pytest.mark.parametrize(("players", "made"), [(0, [5]), (3, [1, 2, 3, 5]), (5, [1, 2, 3, 4, 5])])
def test_the_first_players_get_pads_at_once_and_any_other_on_joining(
    players, made, monkeypatch, tmp_path
):
    from inputd.bridges.pad import bridge

    names, pressed = [], []

    class Device(Inbox):
        """Stands in for the kernel's, and no game asks anything of it."""

        def __init__(self, device):
            super().__init__()
            names.append(device.name)
            self.name = device.name

        def node(self):
            return None

        def write(self, events):
            if (codes.EV_KEY, codes.BTN_SOUTH, 1) in events:
                pressed.append(self.name)
                raise EnoughError

    monkeypatch.setattr(bridge.uinput, "UINPUT", os.devnull)
    monkeypatch.setattr(bridge.uinput, "UinputDevice", Device)
    (tmp_path / "config").write_text('max_catch_up = "600s"\nactions.south = "south"')
    (tmp_path / "script").write_text("1t p5 press south\n1000s p5 unplug")
    with (
        serve("-c", tmp_path / "config", "--play", tmp_path / "script") as daemon,
        pytest.raises(EnoughError),
    ):
        bridge.serve_pads(daemon.address, None, players)
    assert (names, pressed) == ([f"inputd player {n}" for n in made], ["inputd player 5"])


def test_no_rule_has_the_evdev_source_use_a_bridges_pad():
    from inputd.bridges.pad.layout import device_for

    rules = parse_config(RULES, "test.toml").pads
    assert "inputd bridge pad" in why_unused(device_for(1), rules)
    assert why_unused(replace(device_for(1), product=1), rules) is None


def test_no_rule_has_the_pygame_source_use_a_bridges_pad():
    with closing(HeadlessSdl(parse_config(RULES, "test.toml"))) as source:
        VirtualPad("inputd player 1", vendor=BRIDGE_PAD[0], product=BRIDGE_PAD[1])
        VirtualPad("inputd's namesake")
        plugs = [event.identity.name for event in source.read() if isinstance(event, Plug)]
    assert plugs == ["inputd's namesake"]


@pytest.mark.parametrize(
    ("code", "facts", "fix"),
    [
        (errno.ENOENT, {}, "sudo modprobe uinput"),
        (errno.EACCES, {}, """'KERNEL=="uinput", TAG+="uaccess", OPTIONS"""),
        (errno.EACCES, {"is_system_user": True}, 'OWNER="kiosk"'),
        (errno.EACCES, {"has_udev": False}, "sudo chown kiosk /dev/uinput"),
        (errno.EPERM, {}, "DeviceAllow=/dev/uinput rw"),
        (errno.ENOENT, {"in_container": True}, "--device /dev/uinput"),
    ],
)
def test_a_uinput_that_cannot_be_written_gives_one_message_with_the_fix(
    code, facts, fix, monkeypatch
):
    from inputd.bridges.pad import bridge

    def refuse(*_):
        raise OSError(code, "No")

    desktop = {"user": "kiosk", "is_system_user": False, "has_udev": True, "in_container": False}
    machine = replace(bridge.this_machine(), **desktop | facts)
    with monkeypatch.context() as patch:
        patch.setattr(bridge, "this_machine", lambda: machine)
        patch.setattr("os.open", refuse)
        with pytest.raises(RunError, match=r"^/dev/uinput cannot be written: No\. .*$") as raised:
            bridge.serve_pads("127.0.0.1:1", None, 1)
    assert fix in str(raised.value)


def test_the_script_of_the_manual_fails_and_does_not_hang_when_the_bridge_cannot_start(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/testing.md").read_text("utf-8")
    script = re.search(r"## A game that cannot be changed\n.*?```sh\n(.*?)```", manual, re.S)[1]
    command = ["sh", "-c", f'inputd() {{ [ "$1" != bridge ]; }}\n{script}']
    assert subprocess.run(command, cwd=tmp_path, timeout=PATIENCE_S).returncode == 1
