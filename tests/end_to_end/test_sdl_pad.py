"""A virtual SDL pad, through `inputd serve --source pygame`, to a client."""

import os
import sys
from pathlib import Path

import pygame
import pytest

from inputd import Local
from inputd_client import Client
from inputd_protocol.lines import PadChange
from tests.support import sdl
from tests.support.daemon import PATIENCE_S, Seen, serve, wait_until

CONFIG = """
max_catch_up = "600s"

[axes.move]
bind = "left_stick"

[actions]
jump = "south"
felt = "north"
heavy = { bind = "right_trigger", trigger = "release" }

[pads.ours]
name = "Virtual pad"

[pads.real]
ignore = true
"""


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="the pad is driven through a FIFO")
def test_a_virtual_sdl_pad_drives_a_client(tmp_path):
    config, fifo = tmp_path / "inputd.toml", tmp_path / "pad"
    config.write_text(CONFIG)
    os.mkfifo(fifo)
    program = sys.executable, "-m", "tests.support.serve_with_sdl_pad", str(fifo)
    env = {"PYTHONPATH": str(Path(__file__).parents[2])}
    with (
        serve("-c", config, "--source", "pygame", program=program, env=env) as daemon,
        Client(daemon.address, player=1, timeout=PATIENCE_S) as client,
        fifo.open("w", buffering=1) as pad,
    ):
        seen = Seen(client)
        print("plug", file=pad)
        seen.until_line(PadChange)
        print("tap", sdl.SOUTH, file=pad)
        seen.until_edge("jump end")
        client.rumble(0.5, 1, 30)
        print("feel", 0x8000, 0xFFFF, file=pad)
        seen.until_edge("felt trigger")
        print("release", sdl.NORTH, file=pad)
        seen.until_edge("felt end")
        print("move", sdl.LEFT_X, -32768, file=pad)
        seen.until(lambda _: client.axis("move") == (-1, 0))
        print("move", sdl.RIGHT_TRIGGER, 32767, file=pad)
        seen.until_edge("heavy begin")
        print("unplug", file=pad)
        seen.until(lambda _: client.axis("move") == (0, 0))
        assert daemon.stop() == 0
        seen.until_goodbye()
    assert seen.words == [
        *("jump begin", "jump trigger", "jump end"),
        *("felt begin", "felt trigger", "felt end"),
        *("heavy begin", "heavy cancel unplugged"),
    ]


def test_a_virtual_sdl_pad_rumbles_in_a_games_own_loop_until_local_closes(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    try:
        with Local(toml=CONFIG, source="events") as game:
            pad, seen = sdl.VirtualPad(motors=True, vendor=0x054C), Seen(game)

            def frame():
                for event in pygame.event.get():
                    game.handle(event)
                return seen.poll()

            wait_until(lambda: any(isinstance(line, PadChange) for line in frame().lines))
            assert game.prompt("jump") == "Cross"
            game.rumble(1, 0, 30)
            wait_until(lambda: frame() and not pad.rumbles.empty())
        assert [pad.rumbles.get_nowait() for _ in range(2)] == [(0xFFFF, 0), (0, 0)]
    finally:
        pygame.quit()
