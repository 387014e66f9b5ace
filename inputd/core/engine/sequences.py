"""Recognises motions, double taps and charge moves."""

from collections.abc import Collection, Iterable, Sequence

from inputd.core.config.model import FACING_FLAG, ActionSpec, AxisSpec, Direction, SequenceSpec
from inputd.core.engine.axes import strongest
from inputd.core.engine.flags import Flags

_CENTRE = Direction(0, 0)


class _Progress:
    """How far one sequence has got. No history is kept, since a later match is always better."""

    def __init__(self, action: str, spec: SequenceSpec) -> None:
        self.action = action
        self.spec = spec
        self._reached_at: dict[int, int] = {}  # when the steps up to this one were last done
        self._charging_at: int | None = None

    def charge(self, held: bool, now: int) -> None:
        """Note whether the first step is held. Once charged, it counts as done until let go."""
        if self.spec.charge_ticks is None:
            return
        if self._charging_at is not None and now - self._charging_at >= self.spec.charge_ticks:
            self._reached_at[0] = now
        if not held or self._charging_at is None:
            self._charging_at = now if held else None

    def enter(self, names: Collection[Direction | str], afresh: bool, now: int) -> bool:
        """Take a step, known by any of these names. Gives whether it completes the sequence."""
        steps = self.spec.steps
        # Backwards, so that one input is never two steps.
        for index in reversed(range(len(steps))):
            if steps[index] in names and self._may_take(index, afresh, now):
                self._reached_at[index] = now
        if len(steps) - 1 not in self._reached_at:
            return False
        self._reached_at.clear()
        self._charging_at = None if self._charging_at is None else now
        return True

    def _may_take(self, index: int, afresh: bool, now: int) -> bool:
        if index == 0:
            return self.spec.charge_ticks is None
        before_at = self._reached_at.get(index - 1)
        is_repeat = self.spec.steps[index] == self.spec.steps[index - 1]
        in_time = before_at is not None and now - before_at <= self.spec.window_ticks
        return in_time and (afresh or not is_repeat)


class Sequences:
    def __init__(
        self, actions: Iterable[ActionSpec], axis: AxisSpec, flags: Flags, down: Iterable[str]
    ) -> None:
        self.controls = axis.controls
        self._axis = axis
        self._flags = flags
        self._progress = [_Progress(each.name, each.sequence) for each in actions if each.sequence]
        self._direction = self._point(down)

    def turn(self, down: Sequence[str], now: int) -> list[str]:
        """Take the controls that are down now. Gives the actions that their direction completes."""
        before, self._direction = self._direction, self._point(down)
        self.charge(down, now)
        if self._direction == before:
            return []
        x, y = self._direction.x, self._direction.y
        return self._enter(self._names(x, y), before == _CENTRE, now)

    def charge(self, down: Sequence[str], now: int) -> None:
        """Note which first steps are held, as the player now faces."""
        x, y = self._direction.x, self._direction.y
        # A diagonal keeps up the charge of both its sides.
        held = [*down, *self._names(x, y), *self._names(x, 0), *self._names(0, y)]
        for progress in self._progress:
            progress.charge(progress.spec.steps[0] in held, now)

    def press(self, control: str, now: int) -> list[str]:
        """Gives the actions that this press completes."""
        return self._enter((control,), True, now)

    def _enter(self, names: Collection[Direction | str], afresh: bool, now: int) -> list[str]:
        done = [progress for progress in self._progress if progress.enter(names, afresh, now)]
        longest = max((len(progress.spec.steps) for progress in done), default=0)
        return [progress.action for progress in done if len(progress.spec.steps) == longest]

    def _point(self, down: Iterable[str]) -> Direction:
        x, y = strongest(self._axis, [dict.fromkeys(down, 1.0)])
        return Direction(round(x), round(y))

    def _names(self, x: int, y: int) -> tuple[Direction, Direction]:
        forward = x if self._flags.is_on(FACING_FLAG) else -x
        return Direction(x, y), Direction(forward, y, relative=True)
