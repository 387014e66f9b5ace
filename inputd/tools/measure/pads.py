"""Follows a stream of events, keeping counts and not the events, so that any length will do."""

from collections import Counter
from collections.abc import Mapping

from msgspec import Struct

from inputd.core.controls import STICK_AXES, is_signed
from inputd.core.events import Event, Identity, Plug, Report, Unplug
from inputd.tools.measure.pedals import PedalMeter
from inputd.tools.measure.sticks import StickMeter, quantile

_GAP_STEP_NS = 10_000
_MAX_GAP_NS = 50_000_000  # a longer one is a pause, since a still pad sends nothing
_MIN_GAPS = 20


class Rate(Struct, frozen=True):
    hz: float
    at_least: bool  # the pad mostly had nothing new to say, so it may be able to go faster


class PadMeter:
    def __init__(self, identity: Identity) -> None:
        self.identity = identity
        self.sticks = {side: StickMeter(side) for side in ("left", "right")}
        self.raw_axes: dict[str, PedalMeter] = {}
        self.reports = 0
        self._gaps: Counter[float] = Counter()  # in steps of _GAP_STEP_NS
        self._latest_ns = 0

    def plug(self, time_ns: int, values: Mapping[str, float]) -> None:
        self._latest_ns = time_ns - _MAX_GAP_NS
        for stick in self.sticks.values():
            stick.plug(time_ns, values)
        self._report_raw_axes(time_ns, values)

    def report(self, time_ns: int, values: Mapping[str, float]) -> None:
        self.reports += 1
        if _GAP_STEP_NS <= (gap_ns := time_ns - self._latest_ns) < _MAX_GAP_NS:
            self._gaps[round(gap_ns / _GAP_STEP_NS)] += 1
        self._latest_ns = time_ns
        for stick in self.sticks.values():
            stick.report(time_ns, values)
        self._report_raw_axes(time_ns, values)

    def unplug(self, time_ns: int) -> None:
        for stick in self.sticks.values():
            stick.unplug(time_ns)
        for axis in self.raw_axes.values():
            axis.unplug(time_ns)

    def rate(self) -> Rate | None:
        """From the shortest common gap. Longer ones are reports left out for lack of news."""
        if not self._gaps:
            return None
        period = quantile(self._gaps, 0.1)
        for _ in range(3):  # jitter spreads the gaps, and this walks to their middle
            near = {gap: n for gap, n in self._gaps.items() if 0.6 < gap / period < 1.45}
            count = sum(near.values())
            period = sum(gap * n for gap, n in near.items()) / count
        if count < _MIN_GAPS:
            return None
        return Rate(1e9 / (period * _GAP_STEP_NS), at_least=count < self._gaps.total() / 2)

    def _report_raw_axes(self, time_ns: int, values: Mapping[str, float]) -> None:
        for control, value in values.items():
            if control in self.raw_axes:
                self.raw_axes[control].report(time_ns, value)
            elif is_signed(control) and control not in STICK_AXES:
                self.raw_axes[control] = PedalMeter(time_ns, value)


class Meter:
    def __init__(self) -> None:
        self.pads: list[PadMeter] = []
        self._plugged: dict[str, PadMeter] = {}
        self._now_ns = 0

    def note(self, event: Event) -> None:
        self._now_ns = max(self._now_ns, event.time_ns)
        match event:
            case Report() if event.pad in self._plugged:
                self._plugged[event.pad].report(event.time_ns, event.values)
            case Plug() if not (event.identity.keyboard or event.identity.mouse):
                self._unplug(event.pad)
                self._plugged[event.pad] = self._meter_for(event.identity)
                self._plugged[event.pad].plug(event.time_ns, event.values)
            case Unplug():
                self._unplug(event.pad)

    def finish(self, time_ns: int = 0) -> None:
        """End the measurement at this time, or at the last event's if that is later."""
        self._now_ns = max(self._now_ns, time_ns)
        for pad in list(self._plugged):
            self._unplug(pad)

    def _unplug(self, pad: str) -> None:
        if pad in self._plugged:
            self._plugged.pop(pad).unplug(self._now_ns)

    def _meter_for(self, identity: Identity) -> PadMeter:
        """A pad that comes back carries on where it left off."""
        for pad in self.pads:
            if pad.identity == identity and pad not in self._plugged.values():
                return pad
        self.pads.append(PadMeter(identity))
        return self.pads[-1]
