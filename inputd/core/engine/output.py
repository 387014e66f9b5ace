"""Gathers the lines of one player's tick."""

from collections.abc import Mapping

from inputd.core.engine.clock import PlayerClock
from inputd_protocol.lines import AxisChange, AxisValue, Edge, EdgeKind, Line, Paused, Rebound
from inputd_protocol.ticks import tick_time_ns


def rounded(strength: float) -> float:
    """To four decimals. Adding 0.0 turns -0.0 into 0.0."""
    return round(strength, 4) + 0.0


class Output:
    def __init__(self, player: int, tick_hz: int, clock: PlayerClock) -> None:
        self._player = player
        self._tick_hz = tick_hz
        self._clock = clock
        self._lines: list[Line] = []

    def drain(self) -> list[Line]:
        lines, self._lines = self._lines, []
        return lines

    def begin(self, action: str, id: int, input_ns: int) -> None:
        self._lines.append(Edge(*self._stamp(), action, EdgeKind.BEGIN, id, input_ns))

    def trigger(
        self,
        action: str,
        id: int,
        input_ns: int,
        charge: int,
        strength: float,
        axes: Mapping[str, AxisValue],
    ) -> None:
        kind, strength = EdgeKind.TRIGGER, rounded(strength)
        self._lines.append(Edge(*self._stamp(), action, kind, id, input_ns, charge, strength, axes))

    def stop(
        self, action: str, id: int, kind: EdgeKind, reason: str | None, by: str | None
    ) -> None:
        self._lines.append(Edge(*self._stamp(), action, kind, id, reason=reason, by=by))

    def missed(self, action: str, input_ns: int, reason: str, by: str | None = None) -> None:
        kind = EdgeKind.MISSED
        self._lines.append(Edge(*self._stamp(), action, kind, None, input_ns, reason=reason, by=by))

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
