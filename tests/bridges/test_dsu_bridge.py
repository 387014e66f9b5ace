"""`inputd bridge dsu` between a real daemon and real sockets."""

import os
import re
import shlex
import signal
import socket
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from inputd.bridges.gamepads.config import PASS_THROUGH_TEXT
from inputd.testing import Daemon
from tests.bridges.dolphin import GameCubePad, dolphin
from tests.support import dsu
from tests.support.bridge import bridge
from tests.support.daemon import PATIENCE_S, inputd, serve, wait_until
from tests.support.netns import lan

ROOT = Path(__file__).parents[2]
MANUAL = ROOT / "docs" / "bridges.md"
AT_REST = GameCubePad(set(), (0, 0), (0, 0), (0, 0))


@pytest.fixture(scope="module")
def holding(tmp_path_factory):
    """A daemon whose player 2 holds south and pushes right, and whose player 5 has no slot."""
    folder = tmp_path_factory.mktemp("holding")
    (folder / "inputd.toml").write_text('max_catch_up = "600s"\n' + PASS_THROUGH_TEXT)
    (folder / "script").write_text(
        "1t p2 press south left_stick_right\n1t p5 press east\n1000s unplug"
    )
    with serve("-c", folder / "inputd.toml", "--play", folder / "script") as daemon:
        yield daemon


def is_holding(pad):
    return (pad.slot, pad.bits, pad.sticks[0]) == (1, {"Cross"}, 255)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_however_the_bridge_ends_an_emulator_is_told_to_let_go_and_the_port_is_freed(holding, name):
    with bridge("dsu", holding.address) as running, closing(dsu.Emulator(running.address, 1)) as it:
        it.until(is_holding)
        it.socket.send(b"noise")
        it.socket.send(bytes(60_000))
        wait_until(lambda: it.read() and "dropped datagrams: 1" in running.log)
        os.kill(running.process.pid, signal.Signals[name])
        it.socket.settimeout(PATIENCE_S)
        while (pad := dsu.read_pad(it.socket.recv(200))).is_connected:
            assert is_holding(pad)
        assert pad.is_at_rest
        if name != "SIGKILL":
            assert running.process.wait(PATIENCE_S) == 0
            assert "dropped datagrams in all: 2" in running.log
        wait_until(lambda: is_free(it.socket.getpeername()))


def test_the_standalone_program_is_its_own_undertaker(holding, tmp_path):
    frozen = tmp_path / "inputd"  # like the real one, it takes none of Python's options
    code = f"import runpy, sys; sys.frozen, sys.executable = True, {str(frozen)!r}; "
    code += f"runpy.run_path({str(ROOT / 'standalone' / 'main.py')!r})"
    frozen.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-c", code])} "$@"\n')
    frozen.chmod(0o755)
    with bridge("dsu", holding.address, program=[frozen]) as running:
        assert dsu.last_pad_after_a_kill(running, slot=1).is_at_rest


def is_free(address):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            probe.bind(address)
        except OSError:
            return False
    return True


def test_the_pads_rest_while_the_daemon_is_lost_and_every_tap_of_the_next_arrives(tmp_path):
    config, script = tmp_path / "inputd.toml", tmp_path / "script"
    config.write_text('max_catch_up = "600s"\nactions = { south = "south", jump = "east" }')
    script.write_text("1t press south\n1000s unplug")
    with ExitStack() as stack:
        first = stack.enter_context(serve("-c", config, "--play", script))
        running = stack.enter_context(bridge("dsu", first.address))
        emulator = stack.enter_context(closing(dsu.Emulator(running.address)))
        emulator.until(lambda pad: pad.bits == {"Cross"})
        first.process.kill()
        assert emulator.until(lambda pad: pad.is_at_rest).is_connected
        script.write_text("".join(f"{tick}t tap south 1ms\n" for tick in range(1, 9)))
        stack.enter_context(serve("-c", config, "--play", script, "--listen", first.address))
        for _ in range(8):
            emulator.until(lambda pad: pad.bits == {"Cross"})
            emulator.until(lambda pad: pad.is_at_rest)
        assert re.search('passed on: "jump".*is lost.*is back', running.log, re.S)


def test_a_taken_port_gives_one_message_with_the_fix(holding):
    done = inputd("bridge", "dsu", holding.address, "--listen", holding.address)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "is in use. Stop what holds it, or choose another with --listen" in done.stderr


@pytest.mark.system
def test_beyond_loopback_it_needs_insecure_and_then_serves_another_host():
    with lan() as network, ExitStack() as stack:
        here, there = network.host("192.0.2.1/24"), network.host("192.0.2.2/24")
        with here.entered():
            daemon = stack.enter_context(serve())
            arguments = daemon.address, "--listen", "0.0.0.0"
            refused = inputd("bridge", "dsu", *arguments)
            running = stack.enter_context(bridge("dsu", *arguments, "--insecure"))
        assert (refused.returncode, "Add --insecure" in refused.stderr) == (2, True)
        assert running.address == "0.0.0.0:26760"
        with there.entered(), closing(dsu.Emulator("192.0.2.1:26760")) as emulator:
            assert emulator.read().is_at_rest
        assert "whoever reaches" in running.log
        assert "inputd init --pad" in running.log


@pytest.mark.system
@pytest.mark.skipif(sys.platform != "linux", reason="needs network namespaces")
def test_a_script_reaches_the_pad_of_the_console_that_dolphin_emulates():
    [settings] = re.findall(r"^\[GCPad1\]\n.*?(?=^```)", MANUAL.read_text("utf-8"), re.M | re.S)
    with (
        lan() as network,
        network.host().entered(),
        Daemon(toml=PASS_THROUGH_TEXT) as daemon,
        bridge("dsu", daemon.address) as running,
        dolphin(running.address, settings) as console,
    ):

        def play(steps, **expected):
            daemon.play(steps)
            daemon.step(6)
            wait_until(lambda: console.states[-1:] == [AT_REST._replace(**expected)])

        play("0 press south", buttons={"A"})
        play("0 release south\n0 press west north start", buttons={"B", "Y", "Start"})
        play("0 release west north start\n0 press east rb dpad_up", buttons={"X", "Z", "Up"})
        play("0 release east rb dpad_up\n0 press dpad_left dpad_down", buttons={"Left", "Down"})
        play("0 unplug")
        play("0 set left_y -1 right_x -1", stick=(0, 127), c_stick=(-127, 0))
        play("0 set left_y 0 right_x 0 left_trigger 1", buttons={"L"}, triggers=(255, 0))
        play("0 set left_trigger 0 right_trigger 0.2", triggers=(0, 51))
        running.process.kill()
        wait_until(lambda: console.states[-1] == AT_REST)
