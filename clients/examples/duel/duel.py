"""A duel for two, to feel what an input buffer does."""

import argparse
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pygame
from draw import SIZE, Painter
from fighter import Fighter

from inputd import Local
from inputd_client import Client, ConnectError

CONFIG = Path(__file__).with_name("inputd.toml")
PLAYER_2_KEYS = {"a": "left", "d": "right", "w": "up", "s": "down", "f": "k", "g": "l"}

PAD_HINT = "Pad:  stick move,  south jump,  east dodge,  west attack,  hold north heavy"
KEY_HINTS = [
    "Player 1:  A D move,  W jump,  S dodge,  F attack,  hold G heavy",
    "Player 2:  Left Right move,  Up jump,  Down dodge,  K attack,  hold L heavy",
]


def open_pad(player: int, address: str | None) -> Local | Client:
    """The rest of the game is the same with either."""
    if address:
        return Client(address, player, sync=True)
    # A keyboard sits in one seat, so each half of it gets an engine of its own.
    toml = CONFIG.read_text() + f"[pads.keys]\nkeyboard = true\nseat = {player}\n"
    if player == 2:
        for key, other in PLAYER_2_KEYS.items():
            toml = toml.replace(f'"key_{key}"', f'"key_{other}"')
    return Local(toml=toml, player=player, source="events", sync=True)


class Duel:
    def __init__(self, pads: list[Local | Client]) -> None:
        self.fighters = [Fighter(pad) for pad in pads]
        self.buffered = True
        self.running = True

    def handle(self, event: pygame.event.Event) -> None:
        key = event.key if event.type == pygame.KEYDOWN else None
        if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
            self.running = False
        elif key == pygame.K_TAB:
            self.buffered = not self.buffered
        for fighter in self.fighters:
            if isinstance(fighter.pad, Local):
                fighter.pad.handle(event)

    def update(self) -> None:
        one, two = self.fighters
        one.update(two, self.buffered)
        two.update(one, self.buffered)


def play(address: str | None) -> None:
    pygame.display.init()
    pygame.font.init()
    with ExitStack() as stack:
        duel = Duel([stack.enter_context(closing(open_pad(n, address))) for n in (1, 2)])
        pygame.display.set_caption("inputd duel")
        painter = Painter(pygame.display.set_mode(SIZE), [PAD_HINT] if address else KEY_HINTS)
        clock = pygame.time.Clock()
        while duel.running:
            for event in pygame.event.get():
                duel.handle(event)
            duel.update()
            painter.paint(duel.fighters, duel.buffered)
            pygame.display.flip()
            clock.tick(60)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--connect", nargs="?", const="127.0.0.1:7477", metavar="HOST:PORT", help="use a daemon"
    )
    try:
        play(parser.parse_args().connect)
    except KeyboardInterrupt:
        pass
    except (ConnectError, ValueError) as error:  # a ValueError: the daemon has another config
        sys.exit(str(error))
