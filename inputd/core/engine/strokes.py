"""Strokes and activations: how long they live and when they are ready, by config/triggers.py."""

from typing import NamedTuple

from inputd.core.config.model import ActionSpec, Condition
from inputd.core.config.triggers import TRIGGER_RULES
from inputd.core.engine.clock import Timer
from inputd.core.engine.gestures import Gesture
from inputd_protocol.table import TICK_PARTS


class Obstacle(NamedTuple):
    reason: str
    by: str | None = None
    unmet: Condition | None = None  # of `requires`


class Stroke:
    """One press of an action's input, up to its release."""

    __slots__ = (
        *("_peak", "dies_at", "free_at", "gestures", "made_at", "obstacle", "origin"),
        *("pressed_tick", "released_at", "released_parts", "renewed", "rule", "spec", "timer"),
    )

    def __init__(
        self,
        spec: ActionSpec,
        timer: Timer,
        origin: Gesture,
        pressed_tick: int,
        now: int,
        renewed: bool = False,
    ) -> None:
        self.spec = spec
        self.rule = TRIGGER_RULES[spec.trigger]
        self.timer = timer
        self.origin = origin
        self.gestures = [origin]  # those that hold it down; once released, the one that did last
        self.pressed_tick = pressed_tick
        self.renewed = renewed  # made by `repeat` or `resume`, and not by a new press
        self.made_at = now
        # When it starts to age: None while `unless` holds it for another action's sequence.
        self.free_at = None if spec.unless and not renewed else now
        self.released_at: int | None = None
        self.released_parts: int | None = None
        self.obstacle: Obstacle | None = None  # met on its last try
        self.dies_at = self._dies_at()  # the first moment at which it is not alive, if known
        self._peak = 0.0

    def lift(self, gesture: Gesture, now: int) -> None:
        """One of its gestures has gone up."""
        if len(self.gestures) > 1:
            self.gestures.remove(gesture)
            self._peak = max(self._peak, gesture.peak())
        else:
            self.release(now)

    def release(self, now: int) -> None:
        self.released_at, self.released_parts = now, self.timer.parts()
        self.dies_at = self._dies_at()

    def free(self, at: int) -> None:
        self.free_at = at
        self.dies_at = self._dies_at()

    def renew(self, now: int) -> "Stroke":
        """End this stroke, and give the one that goes on from the same press."""
        successor = Stroke(self.spec, self.timer, self.origin, self.pressed_tick, now, renewed=True)
        successor.gestures, successor._peak = self.gestures.copy(), self._peak
        self.release(now)
        return successor

    def strength(self) -> float:
        if len(self.gestures) == 1 and not self._peak:
            return self.gestures[0].peak()
        return max(self._peak, *map(Gesture.peak, self.gestures))

    def awaits_release(self) -> bool:
        return self.rule.begins == "release" and self.released_at is None

    def yields_to_press(self, tick: int) -> bool:
        """Whether a press in its group replaces it: not if holding is what keeps it alive."""
        is_kept = self.released_at is None and self._lives_by_holding()
        return self.pressed_tick < tick and not is_kept

    def falls_short(self, charge: int) -> bool:
        """Whether it has been released too soon for its `min_charge`."""
        spec, released = self.spec, self.released_at is not None
        return released and self.rule.fires == "let go" and charge < spec.min_charge_ticks

    def _lives_by_holding(self) -> bool:
        return self.rule.while_held != "buffer" or self.spec.resume or self.renewed

    def _dies_at(self) -> int | None:
        rule, released_at, free_at = self.rule, self.released_at, self.free_at
        if released_at is None and self._lives_by_holding():
            return self.made_at + self.spec.tap_ticks if rule.while_held == "tap" else None
        if free_at is None:
            return None
        buffer_ticks = (rule.buffer_from and self.spec.buffer_ticks) or 1
        if released_at is None or not self._lives_by_holding():
            return free_at + buffer_ticks
        if rule.buffer_from == "release":
            return max(released_at, free_at) + buffer_ticks
        return released_at if self.renewed else max(released_at, free_at + buffer_ticks)


class Activation:
    """One run of an action: charging until `triggered_at` is set, and active from then on."""

    __slots__ = (
        *("_began_parts", "_handover_ticks", "began_at", "handed_over_at", "id", "stroke"),
        *("triggered_at", "triggered_parts"),
    )

    def __init__(self, id: int, stroke: Stroke, now: int, handover_ticks: int) -> None:
        self.id = id
        self.stroke = stroke
        self.began_at = self.handed_over_at = now
        self.triggered_at: int | None = None
        self._began_parts = self.triggered_parts = stroke.timer.parts()
        self._handover_ticks = handover_ticks
        if handover_ticks:
            self.handed_over_at = stroke.timer.after(self._began_parts, handover_ticks)

    def retime(self, now: int) -> None:
        """The time scale has changed."""
        if self.handed_over_at > now:
            self.handed_over_at = self.stroke.timer.after(self._began_parts, self._handover_ticks)

    def trigger(self, now: int) -> None:
        self.triggered_at = now
        if now != self.began_at:
            self.triggered_parts = self.stroke.timer.parts()

    def age(self) -> int:
        """The whole ticks since its trigger: 0 while it is charging."""
        if self.triggered_at is None:
            return 0
        return (self.stroke.timer.parts() - self.triggered_parts) // TICK_PARTS

    def charge(self) -> int:
        stroke = self.stroke
        end_parts = stroke.timer.parts() if stroke.released_parts is None else stroke.released_parts
        if end_parts <= self._began_parts:
            return 0
        charge, limit = (end_parts - self._began_parts) // TICK_PARTS, stroke.spec.max_charge_ticks
        return charge if limit is None else min(charge, limit)

    def only_waits(self) -> bool:
        """Whether it is active, and stays so until a press, a release or the game stops it."""
        spec = self.stroke.spec
        if isinstance(spec.duration, int) or self.triggered_at is None or spec.resume:
            return False
        return self.stops_at() is None

    def is_ready(self, now: int) -> bool:
        ready_at = self.ready_at(now)
        return ready_at is not None and ready_at <= now

    def ready_at(self, now: int) -> int | None:
        """When it may trigger, if the player does nothing more."""
        stroke, spec = self.stroke, self.stroke.spec
        if stroke.rule.fires == "at once":
            return self.handed_over_at
        needed: int | None = 0
        if stroke.rule.fires == "held":
            needed = spec.hold_ticks if stroke.dies_at is None or now < stroke.dies_at else None
        elif stroke.released_at is None:
            needed = spec.max_charge_ticks
        elif stroke.falls_short(self.charge()):
            needed = None
        if needed is None:
            return None
        return max(stroke.timer.after(self._began_parts, needed), self.handed_over_at)

    def stops_at(self) -> int | None:
        """When it ends or is cancelled by itself, if the player does nothing more."""
        stroke, duration = self.stroke, self.stroke.spec.duration
        if self.triggered_at is None:
            stops_at = stroke.released_at if stroke.falls_short(self.charge()) else stroke.dies_at
            return None if stops_at is None else max(stops_at, self.handed_over_at + 1)
        if isinstance(duration, int):
            if not duration:
                return self.triggered_at + 1
            return stroke.timer.after(self.triggered_parts, duration)
        if duration == "open" or stroke.rule.again == "ends" or stroke.released_at is None:
            return None
        return max(stroke.released_at, self.triggered_at + 1)

    def cancel_reason(self) -> str:
        """Why it ran out while charging."""
        stroke = self.stroke
        if stroke.rule.fires == "held" or stroke.falls_short(self.charge()):
            return "released"
        return "requires" if stroke.obstacle is None else stroke.obstacle.reason
