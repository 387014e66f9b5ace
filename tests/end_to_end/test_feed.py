import os
import subprocess
import sys
from pathlib import Path

import pytest

from inputd_client import Client, PadChange
from tests.support import sdl
from tests.support.daemon import INPUTD, Seen, inputd, serve, wait_until
from tests.support.scripts import as_printed, mashing, replayed


def feeder(daemon, *arguments):
    command = [*INPUTD, "feed", "--to", daemon.address, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, text=True, bufsize=1)


def seats(daemon):
    return inputd("seat", "--to", daemon.address).stdout


def test_without_allow_feed_it_exits_1_and_names_the_option(write):
    with serve() as daemon:
        done = inputd("feed", write("pad.script", "1t tap south"), "--to", daemon.address)
    assert done.returncode == 1
    assert "--allow-feed" in done.stderr


def test_a_script_is_checked_against_the_config_of_the_daemon(write):
    config = write("game.toml", "flags.wet = true")
    with serve("--allow-feed", "-c", config) as daemon:
        done = inputd("feed", write("a.script", "\n1t flag wett on"), "--to", daemon.address)
    assert done.returncode == 2
    assert 'a.script:2: no flag "wett". Did you mean "wet"?' in done.stderr


def test_a_script_fed_over_a_lossy_link_keeps_every_press_and_its_timing(write):
    script = write("mash.script", mashing(4, players=2, length_ms=500))
    expected = replayed(script)
    with serve("--allow-feed", "--wait-clients", 1, "--impair", "loss=25%,jitter=5ms") as daemon:
        with feeder(daemon, script) as feeding:
            wait_until(lambda: "feeds pads" in inputd("status", daemon.address).stdout)
            with Client(daemon.address, watch=True, timeout=60) as client:
                seen = Seen(client).until(lambda _: feeding.poll() is not None)
                seen.until(lambda _: len(as_printed(seen.edges)) >= len(expected))
        assert feeding.returncode == 0
    assert as_printed(seen.edges) == expected


def test_a_stepped_clock_waits_for_its_feeder_so_the_edges_are_those_of_a_replay(write):
    script = write("mash.script", mashing(5, length_ms=8000))
    with (
        serve("--allow-feed", "--clock", "stepped") as daemon,
        Client(daemon.address) as game,
        feeder(daemon, script) as feeding,
    ):
        wait_until(lambda: "feeds pads" in inputd("status", daemon.address).stdout)
        edges = game.step(700, timeout=120)
        assert feeding.wait(60) == 0
    assert as_printed(edges) == replayed(script)


def test_steps_are_played_as_they_are_typed():
    with serve("--allow-feed") as daemon, Client(daemon.address, 3) as client:
        seen = Seen(client)
        with feeder(daemon, "--player", "3") as feeding:
            feeding.stdin.write("press south\n")
            seen.until_edge("jump trigger")
            feeding.stdin.write("0 release south\n")
            seen.until_edge("jump end")
        assert feeding.returncode == 0


def test_a_bad_line_on_standard_input_is_named():
    with serve("--allow-feed") as daemon:
        done = inputd("feed", "-", "--to", daemon.address, input="1t tap south\n2t tab south\n")
    assert done.returncode == 2
    assert "standard input:2: " in done.stderr


@pytest.mark.parametrize("how", ["kill", "terminate"])
def test_a_feeder_that_dies_is_an_unplugged_pad(how):
    with (
        serve("--allow-feed") as daemon,
        Client(daemon.address) as client,
        feeder(daemon) as feeding,
    ):
        feeding.stdin.write("press south\n")
        seen = Seen(client).until_edge("jump trigger")
        getattr(feeding, how)()
        seen.until_edge("jump interrupt unplugged")


def test_a_forwarded_pad_plays_and_finds_a_restarted_daemon():
    os.mkfifo("pad")
    program = [sys.executable, "-m", "tests.support.serve_with_sdl_pad", "pad", "feed"]
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with serve("--allow-feed") as daemon, Client(daemon.address, 2) as client:
        seen = Seen(client)
        options = ["--to", daemon.address, "--source", "pygame", "--player", "2"]
        feeding = subprocess.Popen(program + options, env=env)
        try:
            with Path("pad").open("w", buffering=1) as pad:
                print("plug", file=pad)
                seen.until_line(PadChange)
                print("tap", sdl.SOUTH, file=pad)
                seen.until_edge("jump end")
                print("move", sdl.LEFT_X, -32768, file=pad)
                seen.until(lambda _: client.axis("move") == (-1, 0))
                daemon.stop()
                seen.until_goodbye()
                with serve("--allow-feed", "--listen", daemon.address):
                    seen.until(lambda _: client.connected and client.axis("move") == (-1, 0))
                    feeding.terminate()
                    assert feeding.wait(60) == 0
        finally:
            feeding.kill()


def test_seat_swaps_two_pads_and_what_they_hold_presses_nothing(inputd_daemon):
    daemon = inputd_daemon()
    one, two = daemon.pad(1), daemon.pad(2)
    one.press("south")
    two.set(left_x=0)
    daemon.wait_for("jump", player=1)
    assert inputd("seat", 1, 2, "--to", daemon.address).returncode == 0
    assert [(edge.player, edge.reason) for edge in daemon.step(5)] == [(1, "unplugged")]
    one.tap("west")
    two.tap("east")
    assert daemon.wait_for("attack").player == 2
    assert daemon.wait_for("dodge").player == 1


def test_seat_lists_pads_and_refuses_an_empty_seat(inputd_daemon):
    daemon = inputd_daemon()
    daemon.pad(1).tap("south")
    daemon.step()
    assert inputd("seat", 1, 4, "--to", daemon.address).stdout == "seat 4: Scripted pad\n"
    daemon.step()
    assert seats(daemon) == "seat 4: Scripted pad\n"
    refused = inputd("seat", 1, 2, "--to", daemon.address)
    assert (refused.returncode, refused.stderr) == (1, "no pad is in seat 1\n")


def test_the_commands_of_a_feeder_end_with_it(inputd_daemon):
    daemon = inputd_daemon(clock="real")
    assert inputd("feed", "--to", daemon.address, input="flag grounded off\n").returncode == 0
    wait_until(lambda: all(each["role"] != "feed" for each in daemon.status()["clients"]))
    daemon.pad().tap("south")
    assert daemon.wait_for("jump", within=6000).player == 1
