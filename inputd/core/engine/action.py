"""One action of one player: its slot, its activation, and the edges between their states.

press -> undecided -> waiting --begin--> charging --trigger--> active --end or interrupt--> idle
             |           |                   |
           missed      missed              cancel
"""

import math
from collections.abc import Callable, Mapping

from msgspec import Struct, field

from inputd.core.config.model import ActionSpec
from inputd.core.engine.clock import PlayerClock
from inputd.core.engine.gestures import Gesture
from inputd.core.engine.output import Output
from inputd.core.engine.strokes import Activation, Stroke
from inputd_protocol.lines import AxisValue, EdgeKind
from inputd_protocol.table import TICK_PARTS


class Shared(Struct):
    """What a player's actions keep together."""

    busy: dict[str, "Action"] = field(default_factory=dict)
    # By `cooldown_group`, and whether that is unscaled.
    cooled_parts: dict[tuple[str | None, bool], int] = field(default_factory=dict)


class Action:
    def __init__(
        self, spec: ActionSpec, shared: Shared, clock: PlayerClock, output: Output
    ) -> None:
        self.name = spec.name
        self.spec = spec
        self.timer = clock.plain if spec.unscaled else clock.scaled
        self.rank = 0  # its place in the visiting order, kept up while it is engaged
        self.held: Stroke | None = None  # the stroke whose input is down, whatever became of it
        self.undecided: list[Stroke] = []  # kept from the slot by `unless`, oldest first
        self.waiting: Stroke | None = None
        self.activation: Activation | None = None
        self.repeat_at: int | None = None
        self.stopped_at: int | None = None  # its last end or interrupt
        self.stopped_parts = 0
        self.may_be_followed = False
        self._shared = shared
        self._clock = clock
        self._output = output

    def respecify(self, spec: ActionSpec) -> None:
        """A reload has changed it. Its cooldown runs on, unless that was on the other timer."""
        if spec.unscaled != self.spec.unscaled:
            self.timer = self._clock.plain if spec.unscaled else self._clock.scaled
            self.stopped_at, self.may_be_followed = None, False
        self.spec = spec

    def press(self, gesture: Gesture) -> bool:
        """One of its bindings goes down. Gives whether that leaves a new stroke to wait."""
        if self.held is not None:
            self.held.gestures.append(gesture)
            return False
        now = self._clock.now
        self.held = Stroke(self.spec, self.timer, gesture, self._clock.tick, now)
        if gesture.stale or not self.timer.rate:
            self._output.missed(self.name, self.held, "stale" if gesture.stale else "paused")
            return False
        if self.held.rule.again == "repeats":
            self.repeat_at = now + (self.spec.repeat_delay_ticks or 1)
        if self.spec.unless:
            self.undecided.append(self.held)
            return True
        return self._enter_slot(self.held)

    def decide(self, wanted_until: Callable[[Stroke], float]) -> float:
        """Pass on the strokes that no sequence can use any more. Gives when to ask again.

        Those that are freed together keep their spacing, or the last would replace the rest.
        """
        now, again_at, delay = self._clock.now, math.inf, 0
        for stroke in tuple(self.undecided):
            if stroke.free_at is None and (until := wanted_until(stroke)) > now:
                again_at = min(again_at, until)
                continue
            free_at = stroke.free_at
            if free_at is None:
                stroke.free(free_at := max(now, stroke.made_at + delay))
            delay = free_at - stroke.made_at
            if free_at > now:
                again_at = min(again_at, free_at)
            else:
                self.undecided.remove(stroke)
                self._enter_slot(stroke)
        return again_at

    def _enter_slot(self, stroke: Stroke) -> bool:
        if stroke.rule.again == "ends" and self.activation is not None:
            self.end("toggled")
            if self._output.witness is not None:
                self._output.witness.on_toggled_off(stroke)
            return False
        if self.waiting is not None:
            self.miss(self.waiting, "replaced")
        self.waiting = stroke
        return True

    def pending(self) -> list[Stroke]:
        """The strokes that have yet to begin or be missed."""
        return [self.waiting, *self.undecided] if self.waiting else self.undecided.copy()

    def release(self, gesture: Gesture) -> None:
        if self.held is not None and gesture in self.held.gestures:
            self.held.lift(gesture, self._clock.now)
            if self.held.released_at is not None:
                self.held = self.repeat_at = None

    def repeat_if_due(self) -> None:
        now = self._clock.now
        is_due = self.repeat_at is not None and self.repeat_at <= now
        if self.held and is_due and not (self.waiting or self.undecided):
            self.held = self.waiting = self.held.renew(now)
            self.repeat_at = now + (self.spec.repeat_interval_ticks or 1)

    def begin(self, stroke: Stroke, id: int, handover_ticks: int) -> None:
        self.waiting = stroke.obstacle = None
        self.activation = Activation(id, stroke, self._clock.now, handover_ticks)
        self.may_be_followed = False
        self._shared.busy[self.name] = self
        self._output.begin(self.name, self.activation)

    def trigger(self, activation: Activation, axes: Mapping[str, AxisValue]) -> None:
        activation.trigger(self._clock.now)
        self.may_be_followed = True
        self._output.trigger(self.name, activation, axes)

    def end(self, reason: str | None = None) -> None:
        """End it if it is active, and cancel it if it is charging."""
        self._stop(EdgeKind.END, reason)

    def abort(self, reason: str, by: str | None = None) -> None:
        """Interrupt it if it is active, and cancel it if it is charging."""
        self._stop(EdgeKind.INTERRUPT, reason, by)

    def suspend(self, reason: str, by: str | None = None) -> None:
        """Abort it. If it has `resume` and is still held, a new stroke waits to start it again."""
        held, activation = self.held, self.activation
        self.abort(reason, by)
        if self.spec.resume and activation is not None and activation.stroke is held:
            self.held = self.waiting = activation.stroke.renew(self._clock.now)

    def miss(self, stroke: Stroke, reason: str, by: str | None = None) -> None:
        self._output.missed(self.name, stroke, reason, by)
        if stroke is self.waiting:
            self.waiting = None
        else:
            self.undecided.remove(stroke)

    def miss_all(self, reason: str) -> None:
        for stroke in self.pending():
            self.miss(stroke, reason)

    def lose(self, gesture: Gesture, by: str) -> None:
        """Another action has consumed this gesture."""
        activation = self.activation
        if activation and activation.triggered_at is None and activation.stroke.origin is gesture:
            self.abort("consumed", by)
        for stroke in self.pending():
            if stroke.origin is gesture:
                self.miss(stroke, "consumed", by)
        if self.held is not None and self.held.origin is gesture:
            self.repeat_at = None

    def void(self, reason: str, pad: str | None = None) -> None:
        """Void its strokes: all, or those that nothing but this pad is behind."""

        def is_concerned(stroke: Stroke | None) -> bool:
            return stroke is not None and (pad is None or all(g.uses(pad) for g in stroke.gestures))

        activation = self.activation
        if activation is not None and is_concerned(activation.stroke):
            runs_on = activation.triggered_at is not None and self.spec.duration != "held"
            if not runs_on:
                self.abort(reason)
        for stroke in filter(is_concerned, self.pending()):
            self.miss(stroke, reason)
        if is_concerned(self.held):
            self.held = self.repeat_at = None

    def stand_still(self) -> None:
        """Its time does not pass. Keep nothing that would fire as soon as it does again."""
        activation = self.activation
        if (
            activation
            and activation.triggered_at is None
            and activation.stroke.released_at is not None
        ):
            self.abort("paused")
        self.miss_all("paused")
        self.repeat_at = None

    def close(self, reason: str) -> None:
        """Leave nothing open, whatever its duration."""
        self.abort(reason)
        self.void(reason)

    def deadlines(self) -> list[int]:
        """The moments, past or to come, at which its own timers run out."""
        moments, waiting, activation = [], self.waiting, self.activation
        if waiting is not None:
            if self.spec.cooldown_ticks or self.spec.cooldown_group is not None:
                moments.append(self.cooled_at())
            if waiting.dies_at is not None:
                moments.append(waiting.dies_at)
        if self.undecided:
            moments += [each.dies_at for each in self.undecided if each.dies_at is not None]
        if activation is not None:
            if (stops_at := activation.stops_at()) is not None:
                moments.append(stops_at)
            if activation.triggered_at is None and (at := activation.ready_at(self._clock.now)):
                moments.append(at)
        return moments

    def cooled_at(self) -> int:
        if not self.spec.cooldown_ticks and self.spec.cooldown_group is None:
            return 0
        return self.timer.after(self._cooled_parts(), 0)

    def _cooled_parts(self) -> int:
        spec = self.spec
        own = (
            0 if self.stopped_at is None else self.stopped_parts + spec.cooldown_ticks * TICK_PARTS
        )
        return max(own, self._shared.cooled_parts.get((spec.cooldown_group, spec.unscaled), 0))

    def _stop(self, kind: EdgeKind, reason: str | None, by: str | None = None) -> None:
        activation = self.activation
        if activation is None:
            return
        if activation.triggered_at is None:
            kind = EdgeKind.CANCEL
        else:
            self.stopped_at, self.stopped_parts = self._clock.now, self.timer.parts()
            if (group := self.spec.cooldown_group) is not None:
                self._shared.cooled_parts[group, self.spec.unscaled] = self._cooled_parts()
        if kind is not EdgeKind.END:
            self.may_be_followed = False
        self.activation = None
        del self._shared.busy[self.name]
        self._output.stop(self.name, activation, kind, reason, by)
