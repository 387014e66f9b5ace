"""Gathers the lines of one player's tick."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Concatenate, ParamSpec

from inputd.core.engine.clock import PlayerClock
from inputd.core.engine.strokes import Activation, Stroke
from inputd_protocol.commands import Rumble
from inputd_protocol.lines import AxisChange, AxisValue, Edge, EdgeKind, Line, Moved, RumbleChange
from inputd_protocol.ticks import MILLISECOND_NS, SECOND_NS

if TYPE_CHECKING:
    from inputd.core.engine.witness import Witness

Amount = tuple[float, float]

_WHOLE = (0.0, 1.0, -1.0)  # as most are, and rounding is slow
_P = ParamSpec("_P")
_BEGIN, _TRIGGER = EdgeKind.BEGIN, EdgeKind.TRIGGER  # looking a member up costs as much as a call


def rounded(strength: float) -> float:
    """To four decimals. Adding 0.0 turns -0.0 into 0.0."""
    return (strength if strength in _WHOLE else round(strength, 4)) + 0.0


class Output:
    def __init__(self, player: int, tick_hz: int, clock: PlayerClock) -> None:
        self.witness: Witness | None = None
        self._player = player
        self._tick_hz = tick_hz
        self._clock = clock
        self._lines: list[Line] = []
        self._rumbles_until_ns = 0

    def drain(self) -> list[Line]:
        lines, self._lines = self._lines, []
        return lines

    def begin(self, action: str, activation: Activation) -> None:
        stroke, origin = activation.stroke, activation.stroke.origin
        tick, time_ns, player = self._stamp()
        edge = Edge(
            tick,
            time_ns,
            player,
            action,
            _BEGIN,
            activation.id,
            origin.time_ns,
            control=origin.binding,
        )
        self._lines.append(edge)
        if self.witness is not None:
            self.witness.on_edge(edge, stroke)

    def trigger(self, action: str, activation: Activation, axes: Mapping[str, AxisValue]) -> None:
        stroke, origin = activation.stroke, activation.stroke.origin
        tick, time_ns, player = self._stamp()
        strength = stroke.strength()
        edge = Edge(
            tick, time_ns, player, action, _TRIGGER, activation.id, origin.time_ns,
            activation.charge(), 1.0 if strength == 1 else rounded(strength), axes,
            control=origin.binding,
        )  # fmt: skip
        self._lines.append(edge)
        if self.witness is not None:
            self.witness.on_edge(edge, stroke)

    def stop(
        self, action: str, activation: Activation, kind: EdgeKind, why: str | None, by: str | None
    ) -> None:
        tick, time_ns, player = self._stamp()
        edge = Edge(tick, time_ns, player, action, kind, activation.id, reason=why, by=by)
        self._lines.append(edge)
        if self.witness is not None:
            self.witness.on_edge(edge, activation.stroke)

    def missed(self, action: str, stroke: Stroke, reason: str, by: str | None = None) -> None:
        origin = stroke.origin
        start = *self._stamp(), action, EdgeKind.MISSED, None, origin.time_ns
        edge = Edge(*start, reason=reason, by=by, control=origin.binding)
        self._lines.append(edge)
        if self.witness is not None:
            self.witness.on_edge(edge, stroke)

    def axis(self, axis: str, value: AxisValue, input_ns: int | None) -> None:
        tick, time_ns, player = self._stamp()
        caused_ns = time_ns if input_ns is None else input_ns
        self._lines.append(AxisChange(tick, time_ns, player, axis, value, caused_ns))

    def moved(self, axis: str, delta: Amount, total: Amount, input_ns: int | None) -> None:
        caused_ns = self._stamp()[1] if input_ns is None else input_ns
        self._lines.append(Moved(*self._stamp(), axis, delta, total, caused_ns))

    def notice(
        self,
        kind: Callable[Concatenate[int, int, int, _P], Line],
        *args: _P.args,
        **kwargs: _P.kwargs,
    ) -> None:
        self._lines.append(kind(*self._stamp(), *args, **kwargs))

    def rumble(self, rumble: Rumble) -> None:
        if rumble.duration_ms and (rumble.low or rumble.high):
            self._rumbles_until_ns = self._stamp()[1] + rumble.duration_ms * MILLISECOND_NS
            self.notice(RumbleChange, float(rumble.low), float(rumble.high), rumble.duration_ms)
        else:
            self._rumbles_until_ns = 0
            self.notice(RumbleChange, 0.0, 0.0, 0)

    def is_rumbling(self) -> bool:
        return self._stamp()[1] < self._rumbles_until_ns

    def stop_rumble(self) -> None:
        if self.is_rumbling():
            self.rumble(Rumble(0, 0, 0))

    def _stamp(self) -> tuple[int, int, int]:
        tick = self._clock.tick
        return tick, tick * SECOND_NS // self._tick_hz, self._player
