"""One pad's reports in, readings out."""

from collections.abc import Mapping, Sequence

from inputd.core.config.devices import Sticks, Travels
from inputd.core.controls import BUTTONS, KEYS, STICK_AXES, STICK_DIRECTIONS
from inputd.core.events import Plug, Reading, Report
from inputd.core.filters.stick import StickFilter
from inputd.core.filters.thresholds import Thresholds
from inputd.core.filters.travel import TravelFilter, thresholds_of

_DIGITAL = frozenset((*BUTTONS, *KEYS))
_STICKS = frozenset(STICK_AXES)


class PadFilter:
    """Step it once on its plug's tick, on ticks with reports, and on the first from `next_ns`.

    Readings come in order, and their times never run backwards.
    """

    def __init__(self, plug: Plug, sticks: Sticks, travels: Travels) -> None:
        self.next_ns: int | None = plug.time_ns
        self._now_ns = plug.time_ns
        self._sticks = (
            StickFilter("left", sticks.left, plug),
            StickFilter("right", sticks.right, plug),
        )
        self._travels = TravelFilter(travels, plug.flat_zones)
        self._thresholds = Thresholds(plug.pad, thresholds_of(travels))
        self._readings: list[Reading] = []
        found = self._travels.apply(plug.values)
        for stick in self._sticks:
            found.update(stick.strengths())
        self._read(found, stale=False, found=True)
        self._reconfigured: list[StickFilter] = []
        self._has_new_travels = False

    def configure(self, sticks: Sticks, travels: Travels) -> None:
        """Go by new settings from the next step. They can release a control, but press none."""
        for stick, settings in zip(self._sticks, (sticks.left, sticks.right), strict=True):
            if settings != stick.settings:
                stick.configure(self._now_ns, settings)
                self._reconfigured.append(stick)
                self.next_ns = self._now_ns
        if travels != self._travels.settings:
            self._travels.settings, self._has_new_travels = travels, True
            self.next_ns = self._now_ns

    def as_it_stands(self, time_ns: int, pad: str) -> Reading:
        """Every strength, for a player who gets the pad. It presses nothing."""
        return Reading(time_ns, pad, dict(self._thresholds.strengths))

    def is_at_rest(self, since_ns: int) -> bool:
        """Whether the pad, had it been plugged in at that time with `values`, would do the same."""
        return (
            self.next_ns is None
            and self._thresholds.is_as_found()
            and all(stick.bounce.is_at_rest(since_ns) for stick in self._sticks)
        )

    def values(self) -> dict[str, float]:
        """How the pad stands, unfiltered, as a plug gives it."""
        buttons = {
            control: strength
            for control, strength in self._thresholds.strengths.items()
            if control not in STICK_DIRECTIONS and not control.endswith("_negative")
            if control not in _STICKS
        }
        return buttons | self._travels.raw | self._sticks[0].raw | self._sticks[1].raw

    def step(
        self, tick_ns: int, reports: Sequence[Report], ends_tick: bool = True
    ) -> list[Reading]:
        if self._reconfigured or self._has_new_travels:
            self._show_new_settings(min(tick_ns, reports[0].time_ns) if reports else tick_ns)
        # Sticks that neither move nor wait for a time cost a button nothing.
        sticks_are_busy = self.next_ns is not None
        for report in reports:
            if sticks_are_busy:
                self._expire(report.time_ns)
            if report.time_ns > self._now_ns:
                self._now_ns = report.time_ns
            if _DIGITAL.issuperset(report.values):
                self._read(report.values, report.stale)
            else:
                self._read(self._filter(report), report.stale)
                sticks_are_busy = True
        if sticks_are_busy and ends_tick:
            self._end_tick(tick_ns)
        elif sticks_are_busy:
            self.next_ns = self._now_ns
        readings, self._readings = self._readings, []
        return readings

    def _show_new_settings(self, time_ns: int) -> None:
        self._now_ns = max(self._now_ns, time_ns)
        for stick in self._reconfigured:
            self._read(stick.strengths(), stale=False, found=True)
        self._reconfigured.clear()
        if self._has_new_travels:
            self._has_new_travels = False
            strengths = self._travels.apply(dict(self._travels.raw))
            self._thresholds.configure(thresholds_of(self._travels.settings))
            self._read(strengths, stale=False, found=True)

    def _filter(self, report: Report) -> dict[str, float]:
        is_sticks = _STICKS.issuperset(report.values)
        strengths = {} if is_sticks else self._travels.apply(report.values)
        for stick in self._sticks:
            if stick.apply(self._now_ns, report.values, report.stale):
                strengths.update(stick.strengths())
        return strengths

    def _expire(self, time_ns: int) -> None:
        """A still pad sends nothing, so what was hidden is shown at the moment its wait ends."""
        while (deadline_ns := self._deadline_ns()) is not None and deadline_ns <= time_ns:
            self._now_ns = max(self._now_ns, deadline_ns)
            for stick in self._sticks:
                if stick.bounce.deadline_ns == deadline_ns:
                    stick.bounce.expire()
                    self._read(stick.strengths(), stick.stale)

    def _end_tick(self, tick_ns: int) -> None:
        self.next_ns = self._deadline_ns()
        if self.next_ns is not None:
            self._expire(tick_ns)
            self.next_ns = self._deadline_ns()
        for stick in self._sticks:
            shown = stick.bounce.shown
            if stick.bounce.end_tick():
                self.next_ns = tick_ns + 1
            if stick.bounce.shown != shown:
                self._now_ns = max(self._now_ns, tick_ns)
                self._read(stick.strengths(), stick.stale)

    def _deadline_ns(self) -> int | None:
        left_ns, right_ns = self._sticks[0].bounce.deadline_ns, self._sticks[1].bounce.deadline_ns
        if left_ns is None or right_ns is None:
            return right_ns if left_ns is None else left_ns
        return min(left_ns, right_ns)

    def _read(self, strengths: Mapping[str, float], stale: bool, *, found: bool = False) -> None:
        if reading := self._thresholds.read(self._now_ns, strengths, stale, found=found):
            self._readings.append(reading)
