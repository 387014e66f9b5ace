"""Gathers the lines of one player's tick."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from inputd.core.engine.clock import PlayerClock
from inputd.core.engine.strokes import Activation, Stroke
from inputd_protocol.lines import AxisChange, AxisValue, Edge, EdgeKind, Line, Paused, Rebound
from inputd_protocol.ticks import tick_time_ns

if TYPE_CHECKING:
    from inputd.core.engine.witness import Witness


def rounded(strength: float) -> float:
    """To four decimals. Adding 0.0 turns -0.0 into 0.0."""
    return round(strength, 4) + 0.0


class Output:
    def __init__(self, player: int, tick_hz: int, clock: PlayerClock) -> None:
        self.witness: Witness | None = None
        self._player = player
        self._tick_hz = tick_hz
        self._clock = clock
        self._lines: list[Line] = []

    def drain(self) -> list[Line]:
        lines, self._lines = self._lines, []
        return lines

    def begin(self, action: str, activation: Activation) -> None:
        kind, stroke = EdgeKind.BEGIN, activation.stroke
        edge = Edge(*self._stamp(), action, kind, activation.id, stroke.origin.time_ns)
        self._lines.append(edge)
        if self.witness is not None:
            self.witness.on_edge(edge, stroke)

    def trigger(self, action: str, activation: Activation, axes: Mapping[str, AxisValue]) -> None:
        kind, id, stroke = EdgeKind.TRIGGER, activation.id, activation.stroke
        charge, strength = activation.charge(self._clock.now), rounded(stroke.strength())
        edge = Edge(*self._stamp(), action, kind, id, stroke.origin.time_ns, charge, strength, axes)
        self._lines.append(edge)
        if self.witness is not None:
            self.witness.on_edge(edge, stroke)

    def stop(
        self, action: str, activation: Activation, kind: EdgeKind, why: str | None, by: str | None
    ) -> None:
        edge = Edge(*self._stamp(), action, kind, activation.id, reason=why, by=by)
        self._lines.append(edge)
        if self.witness is not None:
            self.witness.on_edge(edge, activation.stroke)

    def missed(self, action: str, stroke: Stroke, reason: str, by: str | None = None) -> None:
        kind, input_ns = EdgeKind.MISSED, stroke.origin.time_ns
        edge = Edge(*self._stamp(), action, kind, None, input_ns, reason=reason, by=by)
        self._lines.append(edge)
        if self.witness is not None:
            self.witness.on_edge(edge, stroke)

    def axis(self, axis: str, value: AxisValue, input_ns: int | None) -> None:
        tick, time_ns, player = self._stamp()
        caused_ns = time_ns if input_ns is None else input_ns
        self._lines.append(AxisChange(tick, time_ns, player, axis, value, caused_ns))

    def paused(self, ticks: int) -> None:
        self._lines.append(Paused(*self._stamp(), ticks))

    def rebound(self, action: str, bind: tuple[str, ...]) -> None:
        self._lines.append(Rebound(*self._stamp(), action, bind))

    def _stamp(self) -> tuple[int, int, int]:
        tick = self._clock.tick
        return tick, tick_time_ns(tick, self._tick_hz), self._player
