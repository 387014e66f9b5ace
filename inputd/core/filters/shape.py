"""The geometry of a stick, with no memory: its centre, deadzone, curve and inversion."""

from math import sqrt

from inputd.core.config.devices import Stick

Point = tuple[float, float]
CENTER: Point = (0.0, 0.0)


def length(point: Point) -> float:
    # Unlike hypot, sqrt rounds alike everywhere, so a journal replays alike everywhere.
    x, y = point
    return sqrt(x * x + y * y)


def recenter(value: float, rest: float) -> float:
    """Move an axis's rest to 0, and stretch each half so that it still ends at 1."""
    offset = value - rest
    if not offset:
        return 0.0
    return offset / (1 - rest if offset > 0 else 1 + rest)


def shape(point: Point, stick: Stick) -> Point:
    """Keep the direction, and map the distance from deadzone..outer to 0..1 along the curve."""
    distance = length(point)
    if distance <= stick.deadzone:
        return CENTER
    strength = 1.0
    if distance < stick.outer:
        strength = ((distance - stick.deadzone) / (stick.outer - stick.deadzone)) ** stick.curve
    x, y = point[0] / distance * strength, point[1] / distance * strength
    # Unlike negation, subtraction never gives -0.0.
    return (0.0 - x if stick.invert_x else x, 0.0 - y if stick.invert_y else y)
