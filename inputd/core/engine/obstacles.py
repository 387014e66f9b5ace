"""What keeps a waiting stroke from beginning."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from inputd.core.engine.action import Action
from inputd.core.engine.clock import PlayerClock
from inputd.core.engine.flags import Flags
from inputd.core.engine.guards import Guards, Verdict
from inputd.core.engine.rulebook import Rulebook
from inputd.core.engine.strokes import Obstacle, Stroke

BUSY = Obstacle("busy")
COOLDOWN = Obstacle("cooldown")
AFTER = Obstacle("after")
GUARD = Obstacle("guard")
REJECTED = Obstacle("rejected")

_VERDICTS = {Verdict.ACCEPT: None, Verdict.RETRY: GUARD, Verdict.REJECT: REJECTED}

by_rank = attrgetter("rank")


class Obstacles:
    """Judges, and changes nothing."""

    def __init__(
        self,
        actions: Mapping[str, Action],
        busy: Mapping[str, Action],
        rules: Rulebook,
        flags: Flags,
        guards: Guards,
        clock: PlayerClock,
    ) -> None:
        self._actions = actions
        self._busy = busy
        self._rivals = rules.config.rivals
        self._ranks = rules.config.ranks
        self._has_combos = rules.any_after
        self._flags = flags
        self._guards = guards
        self._clock = clock

    def first(self, action: Action, stroke: Stroke, engaged: Sequence[Action]) -> Obstacle | None:
        if action.activation is not None:
            return BUSY
        if self._clock.now < action.cooled_at():
            return COOLDOWN
        for rival in self._busy_rivals(action):
            if self._blocks(rival, stroke):
                return Obstacle("blocked", rival.name)
        if action.spec.after and not self.leaders(action):
            return AFTER
        if self._has_combos and not action.spec.after:
            for follower in engaged:
                if follower.spec.after and self._claims_press(follower, action, stroke):
                    return Obstacle("blocked", follower.name)
        return self.unmet_condition(action)

    def unmet_condition(self, action: Action) -> Obstacle | None:
        if action.spec.requires and (unmet := self._flags.first_unmet(action.spec.requires)):
            return Obstacle("requires", None, unmet)
        if action.name in self._guards.by_action:
            return _VERDICTS[self._guards.ask(action.name)]
        return None

    def victims(self, action: Action) -> list[Action]:
        """The busy actions that it interrupts by beginning."""
        rivals = self._busy_rivals(action)
        return rivals and [each for each in rivals if action.name in each.spec.interrupted_by]

    def leaders(self, action: Action) -> list[Action]:
        """The actions of its `after` that it may follow now."""
        named = (self._actions[name] for name in action.spec.after)
        return [
            leader
            for leader in named
            if leader.may_be_followed
            and (leader.activation is not None or self._clock.now < _closes_at(leader, action))
        ]

    def window_edges(self, action: Action) -> Iterator[int]:
        """The moments, past or to come, at which a cancel or combo window opens or shuts to it."""
        for rival in self._busy_rivals(action):
            assert rival.activation is not None
            if rival.activation.triggered_at is not None:
                start_parts = rival.activation.triggered_parts
                for window in rival.spec.interrupted_by.get(action.name, ()):
                    yield rival.timer.after(start_parts, window.from_tick)
                    if window.until_tick is not None:
                        yield rival.timer.after(start_parts, window.until_tick)
        for name in action.spec.after:
            yield _closes_at(self._actions[name], action)

    def _busy_rivals(self, action: Action) -> list[Action]:
        rivals = self._rivals[action.name]
        if not rivals or not self._busy:
            return []
        names = rivals.intersection(self._busy)
        in_order = sorted(names, key=self._ranks.__getitem__) if len(names) > 1 else names
        return [*map(self._busy.__getitem__, in_order)]

    def _claims_press(self, follower: Action, action: Action, stroke: Stroke) -> bool:
        """Whether this press is about to continue a combo, whatever the order of the file."""
        twin = follower.waiting
        return (
            twin is not None
            and twin.origin is stroke.origin
            and not twin.awaits_release()
            and follower.spec.consume
            and follower.spec.priority == action.spec.priority
            and follower.rank > action.rank
            and self.first(follower, twin, ()) is None
        )

    def _blocks(self, rival: Action, stroke: Stroke) -> bool:
        activation, now = rival.activation, self._clock.now
        assert activation is not None
        windows = rival.spec.interrupted_by.get(stroke.spec.name, ())
        may_interrupt = windows and any(window.covers(activation.age()) for window in windows)
        return (
            rival.name in stroke.spec.blocked_by
            or not may_interrupt
            or activation.began_at == now
            or activation.stroke.pressed_tick > stroke.pressed_tick
            or stroke.renewed
        )


def _closes_at(leader: Action, follower: Action) -> int:
    if leader.stopped_at is None:
        return 0
    ticks = follower.spec.after_window_ticks
    return leader.timer.after(leader.stopped_parts, ticks) if ticks else leader.stopped_at + 1
