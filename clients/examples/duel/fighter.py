"""One fighter. There is no timer for a buffer, cooldown or charge here: inputd.toml has them."""

from collections import deque

from player import Player
from pygame import Vector2

from inputd_client import Edge

ARENA_WIDTH = 960
# In pixels and frames.
WALK, DASH, JUMP, GRAVITY = 5, 12, 17, 1
REACH = {"attack": 100, "heavy": 150}

FULL_CHARGE_TICKS = 90
FULL_HEALTH = 100
_REELING_FRAMES = 10
_NOTICEABLE_MS = 25  # longer than a tick, for which any press may wait


class Fighter:
    """It lasts for one round."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.facing = 1 if player.number == 1 else -1
        self.place = Vector2(ARENA_WIDTH / 2 - 120 * self.facing, 0)  # y is up from the floor
        self.speed = Vector2()
        self.health = FULL_HEALTH
        self.reeling = 0.0  # frames for which the last hit still shows
        self.notes: deque[tuple[str, str]] = deque(maxlen=3)  # what became of a press, and how
        self._pad, self._number = player.pad, player.number
        self.set_grounded(True)

    @property
    def charge(self) -> float:
        """Of the heavy attack, from 0 to 1."""
        is_charging = self._pad.is_charging("heavy", player=self._number)
        return is_charging * self._pad.charge("heavy", player=self._number) / FULL_CHARGE_TICKS

    def act(self, rival: "Fighter") -> None:
        for line in self.player.lines:
            # A synthetic edge is made by the client around a gap, and not by the player.
            if isinstance(line, Edge) and not line.synthetic:
                self._act(line, rival)
                self._note(line)
        if not self.player.buffered:
            self._pad.clear(player=self._number)  # drops each press that could not begin at once

    def move(self, frames: float) -> None:
        is_doing = self.player.is_doing
        is_planted = self.grounded and (is_doing("attack") or is_doing("heavy"))
        if self.health and is_doing("dodge"):
            self.place.x += DASH * self.facing * frames
        elif self.health and not is_planted:
            self._face(push := self._pad.axis("move", player=self._number))
            self.place.x += push * (WALK / 3 if self.charge else WALK) * frames
        self.place += self.speed * frames
        self.place.update(max(40, min(self.place.x, ARENA_WIDTH - 40)), max(0, self.place.y))
        self.speed.x *= 0.85**frames
        self.speed.y = self.speed.y - GRAVITY * frames if self.place.y else 0
        self.reeling = max(0, self.reeling - frames)
        if self.grounded != (self.place.y == 0):
            self.set_grounded(not self.grounded)

    def set_grounded(self, grounded: bool) -> None:
        self.grounded = grounded
        self._pad.flag("grounded", grounded, player=self._number)

    def _act(self, edge: Edge, rival: "Fighter") -> None:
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

    def _face(self, move: float | tuple[float, float]) -> None:
        if isinstance(move, float) and move:
            self.facing = 1 if move > 0 else -1

    def _strike(self, rival: "Fighter", reach: int, damage: int) -> None:
        ahead, above = rival.place - self.place
        is_in_reach = 0 <= ahead * self.facing <= reach and abs(above) < 70
        if is_in_reach and not rival.player.is_doing("dodge"):
            rival._take_hit(damage, self.facing)

    def _take_hit(self, damage: int, direction: int) -> None:
        self.health = max(0, self.health - damage)
        self.speed.x, self.reeling = direction * damage / 2, _REELING_FRAMES
        self._pad.rumble(min(1, damage / 30), 0.5, 0.1 + damage / 200, player=self._number)
