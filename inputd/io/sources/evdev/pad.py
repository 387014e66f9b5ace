"""Turns the events of one open node into whole reports of named controls."""

import time
from collections.abc import Iterable, Sequence

from inputd.core.events import Identity, Movement, Plug, Report, Unplug
from inputd.core.pads.codes import EV_ABS, EV_FF, EV_KEY, EV_REL, EV_SYN, SYN_DROPPED, SYN_REPORT
from inputd.core.pads.mouse import Mouse
from inputd.core.pads.translator import Translator
from inputd.core.pads.wiring import Wiring
from inputd.io.sources.evdev.node import OpenNode, RawEvent, RawState
from inputd_protocol.ticks import SECOND_NS

_MADE_BY_THE_KERNEL = 1  # the value of a SYN_REPORT that no driver sent


class EvdevPad:
    """Before an unplug or a suspend the kernel releases every key, which would fire a charged
    attack. That report is withheld, and `was_let_go` says to treat the pad as unplugged.
    """

    def __init__(
        self, name: str, identity: Identity, node: OpenNode, wiring: Wiring, bound: frozenset[str]
    ) -> None:
        self.name = name
        self._identity = identity
        self._mouse = Mouse(node.device) if identity.mouse else None
        self._sends_motion = "mouse" in bound
        self._moved_ns: int | None = None  # when the motion that is being summed began
        self.node = node
        self._flat_zones = wiring.flat_zones
        self.was_let_go = False
        self.has_lost_events = False  # and needs `catch_up`
        self.reports_read = 0  # those that changed no control too
        self._latest_ns = 0
        self._is_fed = False  # a mouse's reports mostly give the translator nothing
        self._raw: RawState = {(EV_KEY, code): 1 for code in node.keys_found_down}
        self._translator = Translator(wiring, bound)
        self._values = self._held()

    def plug(self) -> Plug:
        self._latest_ns = time.monotonic_ns()
        return Plug(
            self._latest_ns, self.name, self._identity, None, dict(self._values), self._flat_zones
        )

    def unplug(self) -> Unplug:
        return Unplug(max(self._latest_ns, time.monotonic_ns()), self.name)

    def read(self) -> list[Report | Movement]:
        """Raises OSError when the device has gone or fails."""
        events = self.node.read()
        if any(event[3] == SYN_DROPPED and event[2] == EV_SYN for event in events):
            self.has_lost_events = True
            events = _without_torn_reports(events)
        return self._reports(events)

    def catch_up(
        self, events: list[RawEvent], state: RawState, state_ns: int
    ) -> list[Report | Movement]:
        """Go on from what `OpenNode.catch_up` gave. Where the state differs, that counts."""
        self.has_lost_events = False
        reports = self._reports(_without_torn_reports(events))
        if self.was_let_go:
            return reports
        for (kind, code), value in state.items():
            if value != self._raw_value(kind, code):
                self._feed(kind, code, value)
        return [*reports, *self._report(state_ns, self._translator.flush())]

    def rebind(self, bound: frozenset[str]) -> list[Report]:
        """Release what is no longer let through. What is newly bound needs a fresh press."""
        self._sends_motion = "mouse" in bound
        self._translator.bind(bound)
        held = self._held()
        gone = {name: 0.0 for name, value in self._values.items() if value and name not in held}
        return self._report(time.monotonic_ns(), gone)

    def _reports(self, events: Sequence[RawEvent]) -> list[Report | Movement]:
        reports: list[Report | Movement] = []
        mouse, start = self._mouse, 0
        for end, (seconds, microseconds, kind, code, value) in enumerate(events, 1):
            if kind == EV_REL and mouse:
                mouse.feed(code, value)
                if self._moved_ns is None:
                    self._moved_ns = seconds * SECOND_NS + microseconds * 1000
            elif kind in (EV_ABS, EV_KEY):
                self._feed(kind, code, value)
            elif kind == EV_SYN and code == SYN_REPORT:
                by_kernel = value == _MADE_BY_THE_KERNEL
                # The kernel cuts a report of many events into parts, which share their stamp.
                if by_kernel and end < len(events) and events[end][:2] == (seconds, microseconds):
                    continue
                self.reports_read += 1
                if self._is_fed or not mouse or mouse.has_scrolled:
                    self._is_fed, changes = False, self._translator.flush()
                    if by_kernel and changes and self._only_releases_all(events[start:end]):
                        self.was_let_go = True
                        break
                    reports += self._end_report(seconds * SECOND_NS + microseconds * 1000, changes)
                start = end
        return [*reports, *self._movement()] if mouse else reports

    def _end_report(self, time_ns: int, changes: dict[str, float]) -> Sequence[Report | Movement]:
        if self._mouse is None:
            return self._report(time_ns, changes)
        # What led up to a click comes before it, since that is where it was aimed.
        reports: list[Report | Movement] = [*self._movement()]
        for values in (changes, *self._mouse.taps()):
            reports += self._report(time_ns, values)
        return reports

    def _movement(self) -> list[Movement]:
        """It has the stamp of its start, so that none of it is kept for a later tick."""
        moved = self._mouse.flush() if self._mouse else None
        began_ns, self._moved_ns = self._moved_ns or 0, None
        if not (moved and self._sends_motion):
            return []
        self._latest_ns = max(self._latest_ns, began_ns)
        return [Movement(self._latest_ns, self.name, "mouse", *moved)]

    def _only_releases_all(self, report: Iterable[RawEvent]) -> bool:
        """A HID device's own releases come with scan codes, and the kernel's with nothing.

        A rumble is echoed in whichever report comes next.
        """
        is_bare = all(kind in (EV_KEY, EV_SYN, EV_FF) for _, _, kind, _, _ in report)
        return is_bare and not any(down for (kind, _), down in self._raw.items() if kind == EV_KEY)

    def _report(self, time_ns: int, values: dict[str, float]) -> list[Report]:
        if not values:
            return []
        self._values.update(values)
        self._latest_ns = max(self._latest_ns, time_ns)
        return [Report(self._latest_ns, self.name, values)]

    def _feed(self, kind: int, code: int, value: int) -> None:
        self._raw[kind, code] = min(value, 1) if kind == EV_KEY else value  # 2 is auto-repeat
        self._translator.feed(kind, code, value)
        self._is_fed = True

    def _raw_value(self, kind: int, code: int) -> int | None:
        at_open = self.node.device.axes[code].value if kind == EV_ABS else 0
        return self._raw.get((kind, code), at_open)

    def _held(self) -> dict[str, float]:
        """Every control that is not at rest, after the translator has been given its bindings."""
        for (kind, code), value in self._raw.items():
            self._translator.feed(kind, code, value)
        return self._translator.flush()


def _without_torn_reports(events: Iterable[RawEvent]) -> list[RawEvent]:
    """Leave out the reports in which the kernel marked a loss."""
    whole: list[RawEvent] = []
    report: list[RawEvent] = []
    torn = False
    for event in events:
        report.append(event)
        torn = torn or event[2:4] == (EV_SYN, SYN_DROPPED)
        if event[2:4] == (EV_SYN, SYN_REPORT):
            whole += [] if torn else report
            report, torn = [], False
    return whole
