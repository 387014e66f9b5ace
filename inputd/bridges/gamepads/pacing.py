"""Paces one pad's changes for a game that reads only its state, once a frame. It is pure.

Edges can come closer together than frames do: an action ends and begins again on one tick, or
several ticks arrive at once after a lost datagram. Such a game would see neither, so they queue:

    given    south ▔|▁|▔▔▔▔▔▔▔▔▔▔▔▔▔▔▔▔▔▔      shown    south ▔|▁▁▁▁▁▁▁▁|▔▔▔▔▔▔▔▔▔▔▔
             east  ▁▁▁▁▁|▔▔▔▔▔▔▔▔▔▔▔▔▔▔▔▔               east  ▁▁▁▁▁▁▁▁▁▁▁▁|▔▔▔▔▔▔▔▔▔

A step is shown at once unless a control that it flips has not stood for `HOLD_NS`, or it would
follow the step before more closely than it did in game time. None overtakes another. An axis flips
as it passes half way, so a flick or a pulled trigger stands as a press does.
"""

import math
from collections import Counter, deque
from collections.abc import Mapping
from itertools import chain

from msgspec import Struct, field

from inputd.core.controls import TRIGGERS
from inputd_protocol.lines import AxisValue
from inputd_protocol.ticks import MILLISECOND_NS

HOLD_NS = 20 * MILLISECOND_NS  # a frame at 50 Hz, or one at 60 that comes 3 ms late
MAX_WAITING_STEPS = 32  # more than a pad has controls, so in a full queue one of them flips twice

AT_REST: Mapping[str, AxisValue] = {
    **dict.fromkeys(("left_stick", "right_stick"), (0.0, 0.0)),
    **dict.fromkeys(TRIGGERS, 0.0),
}
_PUSHED_FROM, _PUSHED_UNTIL = 0.5, 0.375  # apart, so that noise flips nothing


class GamepadState(Struct, frozen=True):
    buttons: frozenset[str] = frozenset()
    left_stick: tuple[float, float] = (0.0, 0.0)  # right and down are positive
    right_stick: tuple[float, float] = (0.0, 0.0)
    left_trigger: float = 0.0
    right_trigger: float = 0.0


NEUTRAL = GamepadState()


class _Step(Struct, eq=False):
    time_ns: int | None  # in game time. None for what a gap closes and a snapshot opens
    flips: set[str] = field(default_factory=set)
    axes: dict[str, AxisValue] = field(default_factory=dict)


class Pacer:
    def __init__(self) -> None:
        self.dropped_taps = 0
        self._steps: deque[_Step] = deque()
        self._pushed: set[str] = set()  # the axes that are past half way, after the last step
        self._down: set[str] = set()  # as shown, as is all below
        self._axes = dict(AT_REST)
        self._flipped_ns: dict[str, int] = {}
        self._last = _Step(None)  # that flipped anything
        self._last_ns = 0
        self._just_flipped: set[str] = set()

    def flip(self, time_ns: int | None, control: str) -> None:
        """Press a button or trigger that is up, or release one that is down."""
        if self._steps and time_ns is None and self._steps[-1].time_ns is None:
            self._steps[-1].flips ^= {control}  # what was held all through a gap is no new press
        else:
            self._step_for(time_ns, control).flips.add(control)

    def move(self, time_ns: int | None, axis: str, value: AxisValue) -> None:
        length = math.hypot(*value) if isinstance(value, tuple) else value
        was_pushed = axis in self._pushed
        if was_pushed != (length >= (_PUSHED_UNTIL if was_pushed else _PUSHED_FROM)):
            self._pushed ^= {axis}
            self.flip(time_ns, f"{axis} axis")
        self._step_for(time_ns).axes[axis] = value

    @property
    def due_ns(self) -> int | None:
        """When the next step may be shown, if there is one."""
        if not self._steps:
            return None
        step, last = self._steps[0], self._last
        flipped = (self._flipped_ns[each] for each in step.flips if each in self._flipped_ns)
        due_ns = max((at_ns + HOLD_NS for at_ns in flipped), default=0)
        if step.flips and step.time_ns is not None and last.time_ns is not None:
            due_ns = max(due_ns, self._last_ns + min(step.time_ns - last.time_ns, HOLD_NS))
        return due_ns

    def advance(self, now_ns: int) -> GamepadState | None:
        """The state to show now, if any step is due. Call `note_shown` once it is."""
        self._just_flipped.clear()
        waiting = len(self._steps)
        while (due_ns := self.due_ns) is not None and due_ns <= now_ns:
            step = self._steps.popleft()
            self._axes |= step.axes
            if step.flips:
                self._down ^= step.flips
                self._just_flipped |= step.flips
                self._last = step
                self.note_shown(now_ns)
        return self._state() if len(self._steps) < waiting else None

    def note_shown(self, now_ns: int) -> None:
        """Holds count from here, so a bridge that was held up on the way shortens none."""
        for control in self._just_flipped:
            self._flipped_ns[control] = self._last_ns = now_ns

    def _state(self) -> GamepadState:
        pulled = dict.fromkeys(self._down.intersection(TRIGGERS), 1.0)
        buttons = frozenset(each for each in self._down if " " not in each).difference(pulled)
        return GamepadState(buttons, **self._axes | pulled)  # type: ignore[arg-type]

    def _step_for(self, time_ns: int | None, control: str | None = None) -> _Step:
        """One tick's changes are one step, but for a control that flips twice."""
        if self._steps and not self._steps[-1].flips:
            self._steps[-1].time_ns = time_ns  # it only moves axes, and would not have stood
        elif (
            not self._steps
            or self._steps[-1].time_ns != time_ns
            or control in self._steps[-1].flips
        ):
            while len(self._steps) >= MAX_WAITING_STEPS:
                self._drop_a_tap()
            self._steps.append(_Step(time_ns))
        return self._steps[-1]

    def _drop_a_tap(self) -> None:
        """The last of the busiest control, so that turbo costs no other button its press."""
        flips = Counter(chain.from_iterable(sorted(step.flips) for step in self._steps))
        [(busiest, _)] = flips.most_common(1)
        self.dropped_taps += 1
        for step in [step for step in self._steps if busiest in step.flips][-2:]:
            step.flips.remove(busiest)
            if not step.flips and step is not self._steps[-1]:
                following = self._steps[self._steps.index(step) + 1]
                following.axes = step.axes | following.axes
                self._steps.remove(step)
        if not self._steps[-1].flips and len(self._steps) > 1:
            self._steps[-2].axes |= self._steps[-1].axes
            self._steps.pop()
