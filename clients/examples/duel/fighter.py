"""One fighter. There is no timer for a buffer, cooldown or charge here: inputd.toml has them."""

from collections import deque

from pygame import Vector2

from inputd import Local
from inputd_client import Client, Edge

ARENA_WIDTH = 960
# In pixels and frames.
WALK, DASH, JUMP, GRAVITY = 5, 12, 17, 1
REACH = {"attack": 100, "heavy": 150}

FULL_CHARGE_TICKS = 90
FULL_HEALTH = 100
_NOTICEABLE_MS = 25  # longer than a tick, for which any press may wait


class Fighter:
    def __init__(self, pad: Local | Client) -> None:
        self.pad = pad
        self.facing = 1 if pad.player == 1 else -1
        self.place = Vector2(ARENA_WIDTH / 2 - 120 * self.facing, 0)  # y is up from the floor
        self.speed = Vector2()
        self.grounded = True
        self.health = FULL_HEALTH
        self.wins = 0
        self.notes: deque[tuple[str, str]] = deque(maxlen=5)  # what became of a press, and how

    def update(self, rival: "Fighter", buffered: bool) -> None:
        for edge in self.pad.poll():
            if edge.player == self.pad.player:  # a Local gives the edges of every seat
                self._act(edge, rival)
                self._note(edge)
        self._move()
        if not buffered:
            self.pad.clear()  # drops each press that could not begin at once

    def _act(self, edge: Edge, rival: "Fighter") -> None:
        if edge.synthetic:
            return  # made by the client around a gap in the connection, not by the player
        match edge.action, edge.kind:
            case "jump", "trigger":
                self.speed.y = JUMP
            case "jump", "end":
                self.speed.y = min(self.speed.y, JUMP / 3)  # a short press is a short hop
            case "dodge", "trigger" if edge.axes:
                self._face(edge.axes["move"])  # where the stick pointed on that very tick
            case "attack", "trigger":
                self._strike(rival, REACH["attack"], damage=8)
            case "heavy", "trigger" if edge.charge:
                self._strike(rival, REACH["heavy"], damage=10 + edge.charge // 3)

    def _note(self, edge: Edge) -> None:
        if edge.kind == "begin" and edge.input_ns is not None:
            early_ms = (edge.time_ns - edge.input_ns) // 1_000_000
            if early_ms > _NOTICEABLE_MS:
                self.notes.append(("buffered", f"{edge.action} pressed {early_ms} ms early"))
        elif edge.kind == "missed":
            self.notes.append(("lost", f"{edge.action} pressed too early"))
        elif edge.reason == "interrupted":
            self.notes.append(("cancelled", f"{edge.action} by {edge.by}"))

    def _move(self) -> None:
        pad = self.pad
        if pad.is_active("dodge"):
            self.place.x += DASH * self.facing
        elif not (self.grounded and (pad.is_active("attack") or pad.is_active("heavy"))):
            self._face(pad.axis("move"))
            self.place.x += pad.axis("move")[0] * (WALK / 3 if pad.is_charging("heavy") else WALK)
        self.place += self.speed
        self.place.update(max(30, min(self.place.x, ARENA_WIDTH - 30)), max(0, self.place.y))
        self.speed.update(self.speed.x * 0.85, self.speed.y - GRAVITY if self.place.y else 0)
        if self.grounded != (self.place.y == 0):
            self.grounded = not self.grounded
            pad.flag("grounded", self.grounded)

    def _face(self, move: float | tuple[float, float]) -> None:
        if isinstance(move, tuple) and move[0]:
            self.facing = 1 if move[0] > 0 else -1

    def _strike(self, rival: "Fighter", reach: int, damage: int) -> None:
        ahead, above = rival.place - self.place
        is_in_reach = 0 <= ahead * self.facing <= reach and abs(above) < 70
        if is_in_reach and not rival.pad.is_active("dodge"):
            rival.speed.x = self.facing * damage / 2
            rival.health -= damage
            if rival.health <= 0:
                self.wins += 1
                self.health = rival.health = FULL_HEALTH
