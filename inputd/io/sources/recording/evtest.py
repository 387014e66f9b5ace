"""What evtest prints, as people paste it: among prompts, fences and remarks, and cut off."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from inputd.core.pads.codes import EV_ABS, EV_KEY, EV_REL, EV_SYN, SYN_DROPPED, SYN_REPORT
from inputd.core.pads.device import AxisRange, Device
from inputd.errors import InputError, quote
from inputd.io.sources.recording.common import (
    KernelEvent,
    Numbered,
    Recording,
    Timeline,
    as_pasted,
    check_description_length,
    checked_code,
)
from inputd_protocol.ticks import MILLISECOND_NS, SECOND_NS

_IDS_START, _NAME_START, _EVENT_START = "Input device ID:", "Input device name:", "Event: time"
_HEX = "0x([0-9a-fA-F]{1,4})"
_IDS = re.compile(f"{_IDS_START} bus {_HEX} vendor {_HEX} product {_HEX} version {_HEX}")
_HEADING = re.compile(r"(Event type|Event code|Property type|Repeat type) ([0-9]{1,5})\b")
_MEASURES = ("Min", "Max", "Value", "Fuzz", "Flat", "Resolution")  # in the order of AxisRange
_MEASURE = re.compile(rf"({'|'.join(_MEASURES)}) (-?[0-9]{{1,10}})\b")
_EVENT = re.compile(
    rf"{_EVENT_START} ([0-9]{{1,12}})\.([0-9]{{6}}), (?:[-+>\u2013\u2014]+ ?(\w[\w ]*)"
    r"|type ([0-9]{1,5}) \([^()]*\), code ([0-9]{1,5}) \([^()]*\), value (-?[0-9a-f]{1,10})\b)"
)
_EXAMPLE = f"{_EVENT_START} 5.250000, type 1 (EV_KEY), code 304 (BTN_SOUTH), value 1"
_SYNS = {"SYN_REPORT": SYN_REPORT, "Report Sync": SYN_REPORT, "SYN_DROPPED": SYN_DROPPED}
_SECOND_DEVICE = "a second device begins here. Give each a file of its own"
_MAX_REPORT_NS = MILLISECOND_NS  # old kernels stamp each event of a report by itself


def looks_like_evtest(first_lines: Iterable[str]) -> bool:
    starts = _IDS_START, _NAME_START, _EVENT_START
    return any(text.startswith(starts) for _, text in as_pasted(first_lines))


def parse_evtest(lines: Iterable[str], origin: str) -> Recording:
    numbered, description = as_pasted(lines), _Description()
    number = 1
    for number, text in numbered:
        if text.startswith(_EVENT_START):
            events = _in_reports(_events(chain([(number, text)], numbered), origin))
            return description.device(f"{origin}:{number}"), events
        try:
            check_description_length(number)
            description.read(text)
        except ValueError as error:
            raise InputError(f"{origin}:{number}", str(error)) from None
    return description.device(f"{origin}:{number}"), iter(())


class _Description:
    def __init__(self) -> None:
        self._name: str | None = None
        self._ids: list[int] = []
        self._codes: dict[int | None, set[int]] = defaultdict(set)  # None for the properties
        self._measures: dict[int, dict[str, int]] = defaultdict(dict)
        self._type = EV_SYN
        self._axis: int | None = None

    def read(self, text: str) -> None:
        if text.startswith(_IDS_START):
            self._read_ids(text)
        elif text.startswith(_NAME_START):
            if self._name is not None:
                raise ValueError(_SECOND_DEVICE)
            self._name = text.removeprefix(_NAME_START).strip().strip('"\u201c\u201d')
        elif heading := _HEADING.match(text):
            self._read_heading(heading[1], checked_code(int(heading[2])))
        elif (measure := _MEASURE.match(text)) and self._axis is not None:
            self._measures[self._axis][measure[1]] = int(measure[2])

    def _read_ids(self, text: str) -> None:
        if self._ids:
            raise ValueError(_SECOND_DEVICE)
        if not (match := _IDS.match(text)):
            raise ValueError(
                f"{quote(text)} is broken. Expected a bus, vendor, product and version"
            )
        self._ids = [int(field, 16) for field in match.groups()]

    def _read_heading(self, heading: str, number: int) -> None:
        self._axis = None
        if heading == "Event type":
            self._type = number
        elif heading == "Property type":
            self._codes[None].add(number)
        elif heading == "Event code":
            self._codes[self._type].add(number)
            self._axis = number if self._type == EV_ABS else None

    def device(self, place: str) -> Device:
        if not self._codes:
            raise InputError(
                place,
                "no device is described before the events. "
                'Paste all that evtest printed, from "Input driver version" on',
            )
        bus, vendor, product, version = self._ids or (0, 0, 0, 0)
        return Device(
            *(self._name or "Unknown", bus, vendor, product, version),
            keys=frozenset(self._codes[EV_KEY]),
            axes={code: self._range(code, place) for code in sorted(self._codes[EV_ABS])},
            relative_axes=frozenset(self._codes[EV_REL]),
            properties=frozenset(self._codes[None]),
        )

    def _range(self, code: int, place: str) -> AxisRange:
        measures = self._measures[code]
        if not measures.keys() >= {"Min", "Max"}:
            cause = f"axis {code} has no Min or no Max above this. Paste all that evtest printed"
            raise InputError(place, cause)
        rest = (measures.get(name, 0) for name in _MEASURES[3:])  # evtest leaves out those of 0
        return AxisRange(measures["Min"], measures["Max"], measures.get("Value"), *rest)


def _events(numbered: Numbered, origin: str) -> Iterator[KernelEvent]:
    timeline = Timeline()
    broken: InputError | None = None  # no fault if it is the last, where the paste was cut off
    for number, text in numbered:
        if text.startswith((_IDS_START, _NAME_START)):
            raise InputError(f"{origin}:{number}", _SECOND_DEVICE)
        if not text.startswith("Event:"):
            continue
        if broken is not None:
            raise broken
        if not (match := _EVENT.match(text)):
            cause = f'{quote(text)} is broken. Expected a line like "{_EXAMPLE}"'
            broken = InputError(f"{origin}:{number}", cause)
            continue
        try:
            yield from _event(match, timeline)
        except ValueError as error:
            raise InputError(f"{origin}:{number}", str(error)) from None


def _event(match: re.Match[str], timeline: Timeline) -> Iterator[KernelEvent]:
    seconds, microseconds, syn, type, code, value = match.groups()
    time_ns = timeline.place(int(seconds) * SECOND_NS + int(microseconds) * 1000)
    if syn is not None:
        if syn.strip() in _SYNS:
            yield KernelEvent(time_ns, EV_SYN, _SYNS[syn.strip()], 0)
    elif int(type) in (EV_SYN, EV_KEY, EV_REL, EV_ABS):  # scan codes are in hexadecimal
        if not value.lstrip("-").isdigit():
            raise ValueError(f"the value {quote(value)} is not a number")
        yield KernelEvent(time_ns, int(type), int(code), int(value))


def _in_reports(events: Iterable[KernelEvent]) -> Iterator[KernelEvent]:
    """End the reports whose SYN_REPORT was left out, as by `evtest | grep value`."""
    open_ns: int | None = None  # of the last event of a report that has not ended
    has_syns = False
    for event in events:
        is_end = event[1:3] == (EV_SYN, SYN_REPORT)
        if open_ns is not None and not is_end and event.time_ns - open_ns > _MAX_REPORT_NS:
            yield KernelEvent(open_ns, EV_SYN, SYN_REPORT, 0)
        yield event
        open_ns, has_syns = None if is_end else event.time_ns, has_syns or is_end
    if open_ns is not None and not has_syns:
        yield KernelEvent(open_ns, EV_SYN, SYN_REPORT, 0)
