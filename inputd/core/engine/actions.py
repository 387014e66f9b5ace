"""A player's actions together: which stop, which start, and at whose expense."""

import math
from bisect import insort
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from inputd.core.config.model import Config
from inputd.core.engine.action import Action, Shared
from inputd.core.engine.axes import Axes
from inputd.core.engine.clock import NEVER, PlayerClock
from inputd.core.engine.flags import Flags
from inputd.core.engine.gestures import Gesture, Press
from inputd.core.engine.guards import Guards
from inputd.core.engine.obstacles import GUARD, REJECTED, Obstacles, by_rank
from inputd.core.engine.output import Output
from inputd.core.engine.rulebook import shared_rulebook
from inputd.core.engine.strokes import Activation, Obstacle, Stroke
from inputd.core.events import Resume


class _MadeOnDemand(dict[str, Action]):
    """An action that nothing has touched has no state, and so costs a reload nothing."""

    def __init__(self, make: Callable[[str], Action]) -> None:
        self._make = make

    def __missing__(self, name: str) -> Action:
        action = self[name] = self._make(name)
        return action


class Actions:
    def __init__(
        self,
        config: Config,
        flags: Flags,
        guards: Guards,
        axes: Axes,
        clock: PlayerClock,
        output: Output,
    ) -> None:
        self.by_name: dict[str, Action] = _MadeOnDemand(self._make)
        # Those that time or another action can move on, in visiting order. A tick sees no others.
        self.engaged: list[Action] = []
        self._shared = Shared()
        self._last_id = 0
        self._changed_at: int | None = None  # when a start last changed what others may do
        self._flags = flags
        self._guards = guards
        self._axes = axes
        self._clock = clock
        self._output = output
        self._rules = shared_rulebook(config)
        self.configure(config)

    def configure(self, config: Config) -> None:
        rules = shared_rulebook(config)
        changed = rules.changed_since(self._rules) if rules is not self._rules else frozenset()
        for name in sorted(
            changed.intersection(self.by_name), key=self._rules.config.ranks.__getitem__
        ):
            self.by_name[name].close("reloaded")
            if name in rules.specs:
                self.by_name[name].respecify(rules.specs[name])
            else:
                del self.by_name[name]
        self._rules = rules
        self.engaged = self._in_order(_engaged(self.engaged))
        for gone in self._shared.cooled_parts.keys() - rules.cooldown_groups:
            del self._shared.cooled_parts[gone]
        self._obstacles = Obstacles(
            *(self.by_name, self._shared.busy, rules),
            *(self._flags, self._guards, self._clock),
        )

    def with_strokes(self) -> list[Action]:
        """Those that are engaged or held, in visiting order."""
        actions = self.by_name.values()
        return self._in_order(
            [each for each in actions if each.held or each.activation or each.pending()]
        )

    def retime(self) -> None:
        """The time scale has changed."""
        for action in self.engaged:
            if action.activation is not None:
                action.activation.retime(self._clock.now)
        self.hold_still()

    def hold_still(self) -> None:
        for action in self.engaged:
            if not action.timer.rate:
                action.stand_still()

    def _make(self, name: str) -> Action:
        return Action(self._rules.specs[name], self._shared, self._clock, self._output)

    def _in_order(self, actions: list[Action]) -> list[Action]:
        for action in actions:
            action.rank = self._rules.config.ranks[action.name]
        return sorted(actions, key=by_rank)

    # Input

    def press(self, gesture: Gesture) -> None:
        groups = set()
        for name in gesture.actions:
            action = self.by_name[name]
            if not action.press(gesture):
                continue
            if (group := action.spec.group) is not None and group not in groups:
                groups.add(group)
                self._replace_older(group)
            if action not in self.engaged:
                self._engage(action)

    def release(self, gesture: Gesture) -> None:
        for name in gesture.actions:
            if (action := self.by_name.get(name)) is not None:  # a reload may have removed it
                action.release(gesture)
                if action.activation is not None and action not in self.engaged:
                    self._engage(action)

    def _engage(self, action: Action) -> None:
        action.rank = self._rules.config.ranks[action.name]
        insort(self.engaged, action, key=by_rank)

    def repeat_held(self) -> None:
        for action in self.engaged:
            if action.repeat_at is not None:
                action.repeat_if_due()

    def void(self, reason: str, pad: str | None = None) -> None:
        for action in self.with_strokes():
            action.void(reason, pad)

    def drop_excluded(self) -> None:
        """Miss the strokes whose press has become part of a sequence in their `unless`."""
        for action in self.engaged if self._rules.any_unless else ():
            for stroke in tuple(action.undecided):
                winners = (name for press in stroke.origin.presses for name in press.part_of)
                if by := next((name for name in winners if name in action.spec.unless), None):
                    action.lose(stroke.origin, by)

    def decide_unless(self, could_use: Callable[[str, Sequence[Press]], float]) -> int | None:
        """Free the strokes that no sequence can use any more. Gives when to ask again."""
        if not self._rules.any_unless:
            return None

        def wanted_until(stroke: Stroke) -> float:
            return max(could_use(name, stroke.origin.presses) for name in stroke.spec.unless)

        self.drop_excluded()
        moments = [action.decide(wanted_until) for action in self.engaged if action.undecided]
        again_at = min(moments, default=math.inf)
        return None if again_at == math.inf else int(again_at)

    def _replace_older(self, group: str) -> None:
        for action in self.engaged:
            stroke = action.waiting
            if stroke and action.spec.group == group and stroke.yields_to_press(self._clock.tick):
                action.miss(stroke, "replaced")

    # Stops

    def stop_finished(self) -> None:
        for action in self.engaged:
            if action.activation is not None:
                self._stop_if_over(action, action.activation)
            if action.waiting is not None or action.undecided:
                for stroke in action.pending():
                    self._miss_if_dead(action, stroke)

    def _stop_if_over(self, action: Action, activation: Activation) -> None:
        now = self._clock.now
        stops_at = activation.stops_at()
        is_active = activation.triggered_at is not None
        if stops_at is not None and stops_at <= now:
            if is_active:
                action.end()
            else:
                action.abort(activation.cancel_reason())
        elif action.spec.resume and (is_active or now > activation.handed_over_at):
            obstacle = self._obstacles.unmet_condition(action)
            if obstacle is REJECTED:
                action.abort(obstacle.reason)
            elif obstacle is not None:
                action.suspend(obstacle.reason)

    def _miss_if_dead(self, action: Action, stroke: Stroke) -> None:
        is_dead = stroke.dies_at is not None and stroke.dies_at <= self._clock.now
        if is_dead or stroke.falls_short(charge=0):
            untried = Obstacle("held" if stroke.awaits_release() else "released")
            reason, by, _ = stroke.obstacle or untried
            action.miss(stroke, reason, by)

    # Starts

    def start_ready(self) -> None:
        for action in self.engaged:
            if not action.timer.rate:
                continue
            if action.waiting is not None and not action.waiting.awaits_release():
                self._try_to_begin(action, action.waiting)
            if action.activation is not None and action.activation.triggered_at is None:
                self._try_to_trigger(action, action.activation)
        if not self._clock.scaled.rate:
            self.hold_still()
        self.engaged = _engaged(self.engaged)

    def _try_to_begin(self, action: Action, stroke: Stroke) -> None:
        stroke.obstacle = self._obstacles.first(action, stroke, self.engaged)
        if stroke.obstacle is None:
            self._begin(action, stroke)
        elif stroke.obstacle is REJECTED:
            action.miss(stroke, REJECTED.reason)

    def _begin(self, action: Action, stroke: Stroke) -> None:
        if action.spec.after:
            for leader in self._obstacles.leaders(action):
                leader.may_be_followed = False
        victims = self._obstacles.victims(action)
        for victim in victims:
            victim.suspend("interrupted", by=action.name)
        self._last_id += 1
        action.begin(stroke, self._last_id, action.spec.handover_ticks if victims else 0)
        self._changed_at = self._clock.now

    def _try_to_trigger(self, action: Action, activation: Activation) -> None:
        if not activation.is_ready(self._clock.now):
            return
        obstacle = activation.stroke.obstacle = self._obstacles.unmet_condition(action)
        if obstacle is None:
            self.trigger(action, activation)
        elif obstacle is REJECTED:
            action.abort(obstacle.reason)
            self._changed_at = self._clock.now

    def trigger(self, action: Action, activation: Activation) -> None:
        spec = action.spec
        action.trigger(activation, self._axes.values())
        self._changed_at = self._clock.now
        if spec.rumble is not None:
            self._output.rumble(spec.rumble)
        if spec.requires or spec.sets:
            self._flags.note_trigger(spec.requires, spec.sets)
        if self._rules.any_consumes:
            self._consume(activation.stroke.origin, action)

    def _consume(self, gesture: Gesture, winner: Action) -> None:
        for action in self.engaged:
            if action is not winner and (winner.spec.consume or action.spec.consume):
                action.lose(gesture, by=winner.name)

    # From one part of a journal to the next

    def remember(self, memory: Resume) -> Resume:
        """Even a stop long ago may count, as a reload can lengthen a cooldown that has run out."""
        stopped = tuple(
            (name, action.timer.parts() - action.stopped_parts, action.may_be_followed)
            for name, action in self.by_name.items()
            if action.stopped_at is not None
        )
        cooling = tuple(
            (group, unscaled, left)
            for (group, unscaled), parts in self._shared.cooled_parts.items()
            if group is not None and (left := parts - self._parts(unscaled)) > 0
        )
        return replace(memory, last_id=self._last_id, stopped=stopped, cooling=cooling)

    def resume(self, memory: Resume) -> None:
        self._last_id = max(self._last_id, memory.last_id)
        for name, age, may_be_followed in memory.stopped:
            if name in self._rules.specs:
                action = self.by_name[name]
                action.stopped_at, action.may_be_followed = self._clock.now, may_be_followed
                action.stopped_parts = action.timer.parts() - age
        for group, unscaled, left in memory.cooling:
            self._shared.cooled_parts[group, unscaled] = self._parts(unscaled) + left

    def _parts(self, unscaled: bool) -> int:
        return (self._clock.plain if unscaled else self._clock.scaled).parts()

    # Timers

    def timer_at(self) -> int | None:
        """The first moment at which a tick with no input could change anything."""
        if not self.engaged and not (self._shared.busy and self._flags.lingers_until):
            return None  # a replay that leaves an action open has always ended after the lingers
        now = self._clock.now
        moments = [*self._flags.lingers_until.values()]
        for action in self.engaged:
            if self._needs_next_tick(action):
                return now + 1
            moments += action.deadlines()
            if action.waiting is not None:
                moments += self._obstacles.window_edges(action)
            elif action.repeat_at is not None and not action.undecided:
                moments.append(max(action.repeat_at, now + 1))
        first = NEVER
        for at in moments:
            if now < at < first:
                first = at
        return None if first == NEVER else first

    def is_settled(self) -> bool:
        """Whether no timer is left, but for those of a repeat or guard, which may never end."""
        if not any(each.repeat_at or each.name in self._guards.by_action for each in self.engaged):
            return self.timer_at() is None
        by_hand = (each for each in self.engaged if not (each.held and each.held.renewed))
        return not any(self._clock.now < at < NEVER for each in by_hand for at in each.deadlines())

    def _needs_next_tick(self, action: Action) -> bool:
        """Whether it may have been judged before a later start, or is for a guard to judge."""
        now, waiting, activation = self._clock.now, action.waiting, action.activation
        if waiting is not None and (self._changed_at == now or waiting.obstacle is GUARD):
            return True
        if activation is None:
            return False
        if action.spec.resume:
            is_guarded = action.name in self._guards.by_action
            return is_guarded or not self._flags.hold(action.spec.requires)
        if activation.triggered_at is not None:
            return False
        return (
            activation.is_ready(now)
            and action.timer.rate > 0
            and self._flags.hold(action.spec.requires)
        )


def _engaged(actions: Iterable[Action]) -> list[Action]:
    return [
        each
        for each in actions
        if each.waiting
        or each.undecided
        or each.repeat_at
        or (each.activation and not each.activation.only_waits())
    ]
