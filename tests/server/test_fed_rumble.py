"""A game's rumble, through the daemon and a feeder, to a pad in a real SDL."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from inputd_client import Client, PadChange
from tests.support.daemon import PATIENCE_S, Seen, serve

FEEDER = """
import sys, threading, time
from inputd.cli import main

def attach():
    while not (pygame := sys.modules.get("pygame")) or not hasattr(pygame, "joystick"):
        time.sleep(0.01)
    while not pygame.joystick.get_init():
        time.sleep(0.01)
    from tests.support.sdl import VirtualPad

    pad = VirtualPad(motors=True)
    while True:
        print("motors", *pad.rumbles.get(), flush=True)

threading.Thread(target=attach, daemon=True).start()
main()
"""


@pytest.mark.system
def test_a_forwarded_pad_rumbles_until_the_game_leaves_or_the_daemon_dies():
    def next_setting(after):
        settings = (line.split()[1:] for line in feeder.stdout if line.startswith("motors"))
        return next(each for each in settings if each != after)

    still, env = ["0", "0"], os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with serve("--allow-feed") as daemon:
        command = [
            sys.executable,
            "-c",
            FEEDER,
            "feed",
            "--to",
            daemon.address,
            "--source",
            "pygame",
        ]
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as feeder:
            try:
                for dies in (False, True):
                    with Client(daemon.address, timeout=PATIENCE_S) as game:
                        Seen(game).until_line(PadChange)
                        game.rumble(1, 0, 30)
                        assert next_setting(after=still) == ["65535", "0"]
                        start_s = time.monotonic()
                        if dies:
                            daemon.process.kill()
                    assert next_setting(after=["65535", "0"]) == still
                    assert time.monotonic() - start_s < 29, "it only ran out"
            finally:
                feeder.kill()
