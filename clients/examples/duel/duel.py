"""A duel for two, on one keyboard or on pads."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path

import pygame
from art import SIZE
from draw import Painter
from player import Pad, Player
from screens import Lobby, Screen

from inputd import Local
from inputd_client import Client, ConnectError

CONFIG = Path(__file__).with_name("inputd.toml")


def open_pads(address: str | None, stack: ExitStack) -> list[Pad]:
    """The one switch. A `Local` has both players, and a `Client` has one."""
    if address is None:
        return [stack.enter_context(Local(CONFIG, source="events", sync=True))]
    return [stack.enter_context(Client(address, n, sync=True, config=CONFIG)) for n in (1, 2)]


class Duel:
    def __init__(self, pads: list[Pad], saves: Path) -> None:
        self._pads = pads
        self.players = Player(1, pads[0], saves), Player(2, pads[-1], saves)
        self.screen: Screen | None = Lobby(self.players)

    def update(self) -> None:
        """One frame. `screen` is None once the game is over."""
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                self.screen = None
            for pad in self._pads:
                pad.handle(event)
        for player in self.players:
            player.lines.clear()
        for pad in self._pads:
            pad.poll()
        if screen := self.screen and self.screen.update():
            for player in self.players:
                player.enter(screen.context, screen.speed)
        self.screen = screen


def play(address: str | None, saves: Path) -> None:
    pygame.display.init()
    pygame.font.init()
    with ExitStack() as stack:
        duel = Duel(open_pads(address, stack), saves)
        pygame.display.set_caption("inputd duel")
        painter, clock = Painter(pygame.display.set_mode(SIZE)), pygame.time.Clock()
        while duel.screen:
            painter.paint(duel.screen)
            pygame.display.flip()
            clock.tick(60)
            duel.update()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--connect", nargs="?", const="127.0.0.1:7477", metavar="HOST:PORT", help="use a daemon"
    )
    parser.add_argument("--saves", type=Path, metavar="FOLDER", help="where controls are kept")
    options = parser.parse_args()
    try:
        play(options.connect, options.saves or Path(pygame.system.get_pref_path("inputd", "duel")))
    except KeyboardInterrupt:
        pass
    except ConnectError as error:
        sys.exit(str(error))
