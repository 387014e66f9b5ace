"""Runs a page's game with one tick to each poll, so that the machine's speed changes nothing.

    python frames.py GAME PRESSES USUAL_ADDRESS ADDRESS

A game on `Local` gets the presses as SDL's key events. After three seconds of game time its
window is closed or, if it has none, it gets Ctrl-C.
"""

import re
import sys
from contextlib import suppress
from pathlib import Path

import inputd
import inputd_client

FRAMES = 180
TAP_FRAMES = 3


class Frames:
    def __init__(self):
        self.count = 0

    def now_ns(self):
        return -(-self.count * 10**9 // 60)

    def end_one(self):
        self.count += 1
        assert self.count < 2 * FRAMES, "the game does not quit when its window is closed"
        if self.count == FRAMES:
            pygame = sys.modules.get("pygame")
            if not (pygame and pygame.display.get_init()):
                raise KeyboardInterrupt
            pygame.event.post(pygame.event.Event(pygame.QUIT))


def local_at_the_keyboard(frames, presses):
    class Local(inputd.Local):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options, now_ns=frames.now_ns)

        def poll(self):
            edges = super().poll()
            frames.end_one()
            for line in presses.splitlines():
                tap = re.fullmatch(r"(\d+)t +tap +key_(\w+)", line)
                assert tap, f"write a key's press as `30t tap key_space`, not `{line}`"
                _post_key(tap[2], frames.count - int(tap[1]))
            return edges

    return Local


def _post_key(name, age):
    import pygame

    if kind := {0: pygame.KEYDOWN, TAP_FRAMES: pygame.KEYUP}.get(age):
        scancode = getattr(pygame, f"KSCAN_{name.upper()}")
        pygame.event.post(pygame.event.Event(kind, scancode=scancode))


def stepping_client(frames, usual_address, real_address):
    class Client(inputd_client.Client):
        _is_stepping = False

        def __init__(self, address=usual_address, *arguments, **options):
            assert address == usual_address, "that is not where `inputd serve` listens"
            assert real_address, "the page has started no daemon"
            super().__init__(real_address, *arguments, **options | {"timeout": 120})

        def wait(self, timeout=None):
            return True

        def poll(self):
            if self._is_stepping:  # step() ends in a poll
                return super().poll()
            frames.end_one()
            self._is_stepping = True
            edges = self.step(timeout=120)
            self._is_stepping = False
            return edges

    return Client


class ClockThatNeverWaits:
    def tick(self, _rate=0):
        return 17


def main(game, presses, usual_address, real_address):
    frames, source = Frames(), Path(game).read_text()
    inputd.Local = local_at_the_keyboard(frames, Path(presses).read_text())
    inputd_client.Client = stepping_client(frames, usual_address, real_address)
    if "pygame" in source:
        import pygame

        pygame.time.Clock = ClockThatNeverWaits
    with suppress(KeyboardInterrupt):
        exec(compile(source, game, "exec"), {"__name__": "__main__"})


if __name__ == "__main__":
    main(*sys.argv[1:])
