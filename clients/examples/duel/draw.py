"""The picture. Poses come from the pad's state, so the game keeps no copy of it."""

import pygame
from fighter import ARENA_WIDTH, FULL_CHARGE_TICKS, FULL_HEALTH, REACH, Fighter

SIZE = ARENA_WIDTH, 540
_FLOOR_Y = 450
_BACK, _PANEL, _DIM, _TEXT = "#161a23", "#272e3d", "#8f9ab0", "#eef1f6"
_GOOD, _BAD, _GOLD = "#6fdc8c", "#ff7b72", "#ffd166"
_PLAYERS = {1: "#58a6ff", 2: "#ff9e64"}
_NOTES = {"buffered": _GOOD, "lost": _BAD, "cancelled": _GOLD}


class Painter:
    def __init__(self, screen: pygame.Surface, hints: list[str]) -> None:
        self._screen = screen
        self._font = pygame.font.Font(None, 24)
        self._hints = hints

    def paint(self, fighters: list[Fighter], buffered: bool) -> None:
        self._screen.fill(_BACK)
        self._screen.fill(_PANEL, (0, _FLOOR_Y, *SIZE))
        state, colour = ("on", _GOOD) if buffered else ("off", _BAD)
        self._text(f"Buffer {state} (Tab)", colour, midtop=(ARENA_WIDTH // 2, 24))
        for row, hint in enumerate(self._hints):
            self._text(hint, _DIM, midtop=(ARENA_WIDTH // 2, _FLOOR_Y + 22 + 28 * row))
        for fighter in fighters:
            self._panel(fighter, left=30 if fighter.pad.player == 1 else ARENA_WIDTH - 360)
            self._body(fighter)
        for fighter in fighters:
            self._weapon(fighter)

    def _panel(self, fighter: Fighter, left: int) -> None:
        colour = _PLAYERS[fighter.pad.player]
        self._text(f"Player {fighter.pad.player}", colour, topleft=(left, 24))
        self._text(f"Wins {fighter.wins}", _DIM, topright=(left + 330, 24))
        self._bar(pygame.Rect(left, 48, 330, 14), fighter.health / FULL_HEALTH, colour)
        for row, (fate, how) in enumerate(reversed(fighter.notes)):
            self._text(fate, _NOTES[fate], topleft=(left, 78 + 24 * row))
            self._text(how, _DIM if row else _TEXT, topleft=(left + 90, 78 + 24 * row))

    def _body(self, fighter: Fighter) -> None:
        body, outline = _rect_of(fighter), 4 if fighter.pad.is_active("dodge") else 0
        eye = body.centerx + 12 * fighter.facing, body.top + 20
        pygame.draw.rect(self._screen, _PLAYERS[fighter.pad.player], body, outline, 14)
        pygame.draw.circle(self._screen, _TEXT, eye, 5)

    def _weapon(self, fighter: Fighter) -> None:
        pad, body = fighter.pad, _rect_of(fighter)
        for action, colour, width in (("attack", _TEXT, 6), ("heavy", _GOLD, 16)):
            if pad.is_active(action):
                hand = body.centerx + 25 * fighter.facing, body.centery
                tip = body.centerx + (REACH[action] - 20) * fighter.facing, body.centery
                pygame.draw.line(self._screen, colour, hand, tip, width)
        if pad.is_charging("heavy"):
            meter = pygame.Rect(body.centerx - 40, body.top - 22, 80, 10)
            self._bar(meter, pad.charge("heavy") / FULL_CHARGE_TICKS, _GOLD)

    def _bar(self, rect: pygame.Rect, share: float, colour: str) -> None:
        self._screen.fill(_PANEL, rect)
        self._screen.fill(colour, (rect.x, rect.y, round(rect.width * share), rect.height))

    def _text(self, text: str, colour: str, **anchor: tuple[int, int]) -> None:
        image = self._font.render(text, True, colour)
        self._screen.blit(image, image.get_rect(**anchor))


def _rect_of(fighter: Fighter) -> pygame.Rect:
    body = pygame.Rect(0, 0, 50, 50 if fighter.pad.is_active("dodge") else 90)
    body.midbottom = round(fighter.place.x), round(_FLOOR_Y - fighter.place.y)
    return body
