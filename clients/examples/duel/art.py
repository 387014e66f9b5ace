"""The backdrop, the fighters and the lettering. Shapes are drawn large and shrunk, to be smooth."""

import math
from functools import cache, lru_cache

import pygame
from fighter import ARENA_WIDTH
from pygame import Color, Rect, Surface

SIZE = ARENA_WIDTH, 540
FLOOR_Y = 430
INK, PANEL, EDGE, DIM, TEXT = "#12101f", "#1d1a30", "#3b3658", "#a39fc0", "#f4f1fa"
GOOD, BAD, GOLD = "#7be0a0", "#ff8a80", "#ffd166"
COLOURS = {1: "#5cb3ff", 2: "#ff7a8a"}  # by player

_ZOOM = 3
_SKY = "#191638", "#5a2f68", "#c9566b", "#ffb16b"
_RIDGES = ("#7b3d6c", 320, 46, 1.0), ("#4d2a5c", 362, 30, 4.2), ("#2b1d44", 402, 16, 2.3)
# Face buttons by family and prompt. Any other prompt is drawn as a key.
_FACES = {
    "xbox": {"A": "#6fd36f", "B": "#ff7b72", "X": "#6cb6ff", "Y": GOLD},
    "nintendo": dict.fromkeys("ABXY", TEXT),
}


def _shrunk(large: Surface) -> Surface:
    width, height = large.get_size()
    return pygame.transform.smoothscale(large, (width // _ZOOM, height // _ZOOM))


@cache
def backdrop() -> Surface:
    shades = Surface((1, len(_SKY)), pygame.SRCALPHA)
    for row, colour in enumerate(_SKY):
        shades.set_at((0, row), colour)
    width, floor = ARENA_WIDTH * _ZOOM, FLOOR_Y * _ZOOM
    large = Surface((width, SIZE[1] * _ZOOM), pygame.SRCALPHA)
    large.blit(pygame.transform.smoothscale(shades, (width, floor - 60 * _ZOOM)), (0, 0))
    pygame.draw.circle(large, "#ffe2a8", (width / 2, 300 * _ZOOM), 92 * _ZOOM)
    for colour, level, height, phase in _RIDGES:
        waves = (math.sin(x / 83 + phase) + math.sin(x / 37 + 2 * phase) / 3 for x in range(961))
        ridge = [(x * _ZOOM, (level - height * wave / 2) * _ZOOM) for x, wave in enumerate(waves)]
        pygame.draw.polygon(large, colour, [*ridge, (width, floor), (0, floor)])
    large.fill(INK, (0, floor, width, floor))
    large.fill(EDGE, (0, floor, width, 3 * _ZOOM))
    return _shrunk(large)


@lru_cache(maxsize=128)
def figure(colour: str, pose: str, facing: int) -> Surface:
    """It stands at the middle of the bottom edge."""
    large = Surface((320 * _ZOOM, 150 * _ZOOM), pygame.SRCALPHA)
    large.fill((*Color(colour)[:3], 0))
    dark = Color(colour).lerp(INK, 0.45)

    def box(shade: Color | str, x: float, y: float, width: float, height: float, r: int) -> None:
        rect = [each * _ZOOM for each in (160 + x, 150 - y - height, width, height)]
        pygame.draw.rect(large, shade, rect, border_radius=r * _ZOOM)

    def shape(shade: str, *points: tuple[float, float]) -> None:
        pygame.draw.polygon(
            large, shade, [((160 + x) * _ZOOM, (150 - y) * _ZOOM) for x, y in points]
        )

    if pose == "down":
        box(dark, -45, 0, 90, 36, 16)
        box(TEXT, -28, 0, 8, 36, 0)
        return pygame.transform.flip(_shrunk(large), facing < 0, False)
    top = 54 if pose == "dodge" else 92
    for x in (-19, 4):
        box(dark, x, 0, 16, 18, 5)
    shape(TEXT, (-22, top - 15), (-47, top - 8), (-41, top - 19), (-45, top - 31), (-22, top - 21))
    box(colour, -25, 9, 50, top - 9, 18)
    box(TEXT, -25, top - 22, 50, 7, 0)
    box(dark, -25, 24, 50, 6 * (pose != "dodge"), 0)
    for x in (3, 15):
        box(INK, x, top - 37, 5, 10, 2)
    blade = {
        "attack": (TEXT, (28, 49), (86, 48), (98, 43), (28, 41)),
        "heavy": (GOLD, (28, 53), (126, 56), (148, 44), (126, 35), (28, 38)),
        "charge": (GOLD, (27, 47), (39, 112), (37, 128), (29, 114), (19, 48)),
        "stand": (TEXT, (29, 43), (60, 84), (63, 96), (54, 88), (24, 47)),
    }
    if pose in blade:
        shape(*blade[pose])  # type: ignore[arg-type]
        box(dark, 17, 36, 17, 17, 8)
    return pygame.transform.flip(_shrunk(large), facing < 0, False)


@lru_cache(maxsize=256)
def lettering(text: str, colour: str, size: int) -> Surface:
    return _shrunk(pygame.font.Font(None, size * _ZOOM).render(text, True, colour))


@lru_cache(maxsize=128)
def button(prompt: str, family: str) -> Surface:
    """What to press, as it looks on the device."""
    face = _FACES.get(family, {}).get(prompt)
    label = lettering(prompt or "none", INK if face else TEXT if prompt else BAD, 20)
    width = 26 if face else max(26, label.get_width() + 16)
    large = Surface((width * _ZOOM, 26 * _ZOOM), pygame.SRCALPHA)
    radius = (6 if family == "keyboard" else 13) * _ZOOM
    pygame.draw.rect(large, face or "#5b5582", large.get_rect(), border_radius=radius)
    if not face:
        inner = Rect(_ZOOM, _ZOOM, (width - 2) * _ZOOM, 22 * _ZOOM)
        pygame.draw.rect(large, EDGE, inner, border_radius=radius)
    image = _shrunk(large)
    image.blit(label, label.get_rect(center=(width // 2, 13 + bool(face))))
    return image
