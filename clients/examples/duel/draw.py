"""Lays each screen out. Poses and prompts come straight from the pad: the game keeps no copy."""

import pygame
from art import (
    BAD,
    COLOURS,
    DIM,
    EDGE,
    FLOOR_Y,
    GOLD,
    GOOD,
    INK,
    PANEL,
    SIZE,
    TEXT,
    backdrop,
    button,
    figure,
    lettering,
)
from fighter import FULL_HEALTH, Fighter
from player import Player
from pygame import Rect, Surface
from screens import MOVES, ROUNDS_TO_WIN, Controls, Fight, Lobby, Menu, Screen

_MIDDLE = SIZE[0] // 2
_COLUMNS = {1: 245, 2: 715}  # the middle of each player's side
_NOTES = {"buffered": GOOD, "lost": BAD, "cancelled": GOLD}
_DEVICES = {"keyboard": "Keyboard", "xbox": "Xbox pad", "playstation": "PlayStation pad"}
_DEVICES |= {"nintendo": "Nintendo pad", "generic": "Pad"}


class Painter:
    def __init__(self, window: Surface) -> None:
        self._window = window
        self._backdrop = backdrop().convert()

    def paint(self, screen: Screen) -> None:
        self._window.blit(self._backdrop, (0, 0))
        if isinstance(screen, Lobby):
            self._lobby(screen)
        elif isinstance(screen, Fight):
            self._arena(screen)
            self._fight_hints(screen)
        elif isinstance(screen, Menu):
            self._arena(screen.fight)
            self._menu(screen)
        if any(player.is_cut_off for player in screen.players):  # over prompts that are now dead
            strip = self._window.fill(INK, Rect(0, FLOOR_Y + 16, *SIZE))
            self._text("Waiting for the daemon to come back", GOLD, 28, center=strip.center)

    def _lobby(self, lobby: Lobby) -> None:
        self._text("DUEL", TEXT, 132, center=(_MIDDLE, 100))
        self._text(f"The first to win {ROUNDS_TO_WIN} rounds", TEXT, 24, center=(_MIDDLE, 160))
        is_full = all(map(lobby.has_joined, lobby.players))
        for player in lobby.players:
            x, has_joined = _COLUMNS[player.number], lobby.has_joined(player)
            colour = COLOURS[player.number]
            body = figure(colour if has_joined else EDGE, "stand", 1 if x < _MIDDLE else -1)
            self._window.blit(body, body.get_rect(midbottom=(x, FLOOR_Y)))
            device = f":  {_DEVICES[_family(player)]}" if has_joined else ""
            self._text(f"{player}{device}", colour, 28, center=(x, FLOOR_Y + 36))
            accept = _button(player, "accept")
            if not has_joined:
                self._row(x, FLOOR_Y + 74, "Press", accept, "or any button of a pad to join")
            else:
                self._row(
                    x, FLOOR_Y + 74, *(("Press", accept, "to fight") if is_full else ["Ready"])
                )

    def _arena(self, fight: Fight) -> None:
        for fighter in fight.fighters:
            self._score(fighter, fight.wins[fighter.player])
        for fighter in sorted(fight.fighters, key=lambda each: _pose(each) in ("attack", "heavy")):
            colour = TEXT if fighter.reeling > 5 else COLOURS[fighter.player.number]
            body = figure(colour, _pose(fighter), fighter.facing)
            x, y = round(fighter.place.x), round(FLOOR_Y - fighter.place.y)
            self._window.blit(body, body.get_rect(midbottom=(x, y)))
            if fighter.charge:
                self._bar(Rect(x - 40, y - 146, 80, 10), fighter.charge, GOLD)

    def _score(self, fighter: Fighter, wins: int) -> None:
        colour = COLOURS[fighter.player.number]
        bar = Rect(_COLUMNS[fighter.player.number] - 205, 50, 410, 20)
        self._text(str(fighter.player), colour, 28, bottomleft=(bar.left, 44))
        self._bar(bar, fighter.health / FULL_HEALTH, colour)
        for count in range(ROUNDS_TO_WIN):
            mark = Rect(bar.right - 26 - 32 * count, 28, 26, 10)
            pygame.draw.rect(self._window, GOLD if count < wins else EDGE, mark, border_radius=3)

    def _fight_hints(self, fight: Fight) -> None:
        for fighter in fight.fighters:
            player, x = fighter.player, _COLUMNS[fighter.player.number]
            for row, (fate, how) in enumerate(reversed(fighter.notes)):
                self._text(fate, _NOTES[fate], 22, topleft=(x - 205, 82 + 22 * row))
                self._text(how, DIM if row else TEXT, 22, topleft=(x - 125, 82 + 22 * row))
            self._hints(x, FLOOR_Y + 38, player, move="move", jump="jump", dodge="dodge")
            self._hints(x, FLOOR_Y + 76, player, attack="attack", heavy="charge", pause="pause")
        if fight.knockout_frames:
            self._text("K.O.", TEXT, 132, center=(_MIDDLE, 180))

    def _menu(self, menu: Menu) -> None:
        self._window.fill((110, 105, 130), special_flags=pygame.BLEND_MULT)
        items, colour = menu.items(), COLOURS[menu.player.number]
        panel = Rect(0, 0, 420, 96 + 38 * len(items))
        panel.center = _MIDDLE, 250
        pygame.draw.rect(self._window, PANEL, panel, border_radius=14)
        pygame.draw.rect(self._window, EDGE, panel, 2, border_radius=14)
        self._text(menu.title, TEXT, 42, center=(_MIDDLE, panel.top + 42))
        rows = [Rect(panel.left + 18, panel.top + 78 + 38 * n, 384, 36) for n in range(len(items))]
        pygame.draw.rect(self._window, colour, rows[menu.row], border_radius=8)
        for number, (row, (text, _)) in enumerate(zip(rows, items, strict=True)):
            shade = INK if number == menu.row else TEXT
            self._text(text, shade, 27, midleft=(row.left + 16, row.centery + 1))
        if menu.notice:
            self._text(menu.notice, GOLD, 24, center=(_MIDDLE, 474))
        if isinstance(menu, Controls):
            self._bindings(menu, rows)
        if isinstance(menu, Controls) and menu.listening:
            self._hints(_MIDDLE, 508, menu.player, pause="keep the old one")
        else:
            back = {} if menu.leave() is menu else {"cancel": "back"}
            self._hints(
                _MIDDLE, 508, menu.player, previous="up", next="down", accept="choose", **back
            )

    def _bindings(self, menu: Controls, rows: list[Rect]) -> None:
        for name, row in zip(MOVES, rows, strict=False):
            is_asked = name == menu.listening
            image = (
                lettering("Press the new one", INK, 22) if is_asked else _button(menu.player, name)
            )
            self._window.blit(image, image.get_rect(midright=(row.right - 10, row.centery)))

    def _hints(self, x: int, y: int, player: Player, **texts: str) -> None:
        pairs = ((_button(player, name), f"{text}   ") for name, text in texts.items())
        self._row(x, y, *(part for pair in pairs for part in pair))

    def _row(self, x: int, y: int, *parts: str | Surface) -> None:
        images = [lettering(each, DIM, 22) if isinstance(each, str) else each for each in parts]
        left = x - sum(image.get_width() + 7 for image in images) // 2
        for image in images:
            left = self._window.blit(image, image.get_rect(midleft=(left, y))).right + 7

    def _bar(self, rect: Rect, share: float, colour: str) -> None:
        pygame.draw.rect(self._window, INK, rect, border_radius=5)
        filled = rect.inflate(-4, -4)
        filled.width = round(filled.width * share)
        pygame.draw.rect(self._window, colour, filled, border_radius=3)

    def _text(self, text: str, colour: str, size: int, **anchor: tuple[int, int]) -> None:
        image = lettering(text, colour, size)
        self._window.blit(image, image.get_rect(**anchor))


def _family(player: Player) -> str:
    return player.pad.family(player=player.number)


def _button(player: Player, name: str) -> Surface:
    return button(player.prompt(name), _family(player))


def _pose(fighter: Fighter) -> str:
    if not fighter.health:
        return "down"
    active = filter(fighter.player.is_doing, ("dodge", "attack", "heavy"))
    return next(active, "charge" if fighter.charge else "stand")
