"""The YAML that `libinput record` writes: one or more devices, each followed by its events.

It is read by the line, since a paste often loses the indentation that a YAML parser needs, a file
may be too long to hold, and only the comments tell where the axes stood.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from inputd.core.pads.codes import EV_ABS, EV_KEY, EV_REL
from inputd.core.pads.device import AxisRange, Device
from inputd.core.pads.kinds import DeviceKind, kind_of
from inputd.errors import InputError, quote
from inputd.io.sources.recording.common import (
    AxisComments,
    KernelEvent,
    Numbered,
    Recording,
    Timeline,
    as_pasted,
    check_description_length,
    checked_code,
)
from inputd_protocol.ticks import SECOND_NS

_DEVICE_START = "- node:"
_VERSION = re.compile(r"version: ([0-9]{1,9})")  # libinput's own, further down, is in quotes
_ENTRY = re.compile(r"(\w{1,20}):(?: (.*))?")
_LIST = re.compile(r"\[([-+0-9, ]*)\](?: ?#.*)?")
_NUMBER = re.compile(r"[-+]?[0-9]{1,12}")
_EXAMPLE = "[0, 250000, 1, 304, 1]"
_PADS = (DeviceKind.GAMEPAD, DeviceKind.JOYSTICK)


def looks_like_libinput(first_lines: Iterable[str]) -> bool:
    starts = _DEVICE_START, "ndevices:", "- evdev:"
    return any(text.startswith(starts) for _, text in as_pasted(first_lines))


def parse_libinput(lines: Iterable[str], origin: str) -> Recording:
    """Of several devices it takes the pad, which is often recorded beside its sensors."""
    numbered = as_pasted(lines)
    count = _read_header(numbered, origin)
    blocks = _blocks(numbered)
    for block in blocks:
        device = _describe(block, origin)
        if count == 1 or kind_of(device) in _PADS:
            return device, _events(block, blocks, origin)
    raise InputError(origin, "none of its devices is a pad. Record the one that you want by itself")


def _read_header(numbered: Numbered, origin: str) -> int:
    """Up to the first device. Gives the number of devices."""
    count = 1
    for number, text in numbered:
        if text.startswith(_DEVICE_START):
            return count
        if (version := _VERSION.fullmatch(text)) and int(version[1]) != 1:
            raise InputError(f"{origin}:{number}", "only version 1 of libinput's format is known")
        if text.startswith("ndevices: ") and _NUMBER.fullmatch(given := text.split()[1].strip('"')):
            count = int(given)
    raise InputError(origin, 'no device is described. Paste all of it, from "devices:" on')


def _blocks(numbered: Numbered) -> Iterator[Numbered]:
    """The lines of each device in turn."""
    passed = 0

    def index(line: tuple[int, str]) -> int:
        nonlocal passed
        passed += line[1].startswith(_DEVICE_START)
        return passed

    return (block for _, block in groupby(numbered, index))


def _describe(block: Numbered, origin: str) -> Device:
    description = _Description()
    number = 1
    for count, (number, text) in enumerate(block, 1):
        if text in ("events:", "- evdev:"):
            break
        try:
            check_description_length(count)
            description.read(text)
        except ValueError as error:
            raise InputError(f"{origin}:{number}", str(error)) from None
    return description.device(f"{origin}:{number}")


class _Description:
    def __init__(self) -> None:
        self._name = "Unknown"
        self._ids = [0, 0, 0, 0]
        self._codes: dict[int | None, frozenset[int]] = {}  # None for the properties
        self._ranges: dict[int, list[int]] = {}
        self._comments = AxisComments()
        self._section = ""

    def read(self, text: str) -> None:
        self._comments.read(text)
        if not (entry := _ENTRY.fullmatch(text)):
            return
        key, value = entry[1], entry[2] or ""
        if key.isascii() and key.isdigit():
            self._read_numbered(checked_code(int(key)), value)
            return
        self._section = key
        if key == "name":
            self._name = value.strip('"\u201c\u201d')
        elif key == "id":
            self._ids = _numbers(value, "[3, 1118, 654, 272]", 4)
            if not all(0 <= each <= 0xFFFF for each in self._ids):
                raise ValueError("an id runs from 0 to 65535")
        elif key == "properties" and value:  # udev's are a list of lines
            self._codes[None] = frozenset(map(checked_code, _numbers(value, "[0, 2]")))

    def _read_numbered(self, number: int, value: str) -> None:
        if self._section == "codes":
            self._codes[number] = frozenset(map(checked_code, _numbers(value, "[304, 305]")))
        elif self._section == "absinfo":
            self._ranges[number] = _numbers(value, "[0, 255, 0, 15, 0]", 5)

    def device(self, place: str) -> Device:
        axes = sorted(self._codes.get(EV_ABS, ()))
        if not self._codes or not self._ranges.keys() >= set(axes):
            cause = "the device's codes or absinfo are missing above this. Paste all of the file"
            raise InputError(place, cause)
        bus, vendor, product, version = self._ids
        return Device(
            *(self._name, bus, vendor, product, version),
            keys=self._codes.get(EV_KEY, frozenset()),
            axes={code: self._axis(code) for code in axes},
            relative_axes=self._codes.get(EV_REL, frozenset()),
            properties=self._codes.get(None, frozenset()),
        )

    def _axis(self, code: int) -> AxisRange:
        minimum, maximum, *rest = self._ranges[code]
        return AxisRange(minimum, maximum, self._comments.values.get(code), *rest)


def _numbers(text: str, example: str, count: int | None = None) -> list[int]:
    match = _LIST.fullmatch(text)
    items = [item.strip() for item in match[1].split(",")] if match and match[1].strip() else []
    if not match or not all(map(_NUMBER.fullmatch, items)) or count not in (None, len(items)):
        raise ValueError(f'{quote(text)} is broken. Expected something like "{example}"')
    return list(map(int, items))


def _events(block: Numbered, later: Iterator[Numbered], origin: str) -> Iterator[KernelEvent]:
    timeline = Timeline()
    broken: InputError | None = None  # no fault if it is the last, where the file was cut off
    for number, text in block:
        if not text.startswith("- ["):  # what libinput made of the events, or a HID report
            continue
        if broken is not None:
            raise broken
        try:
            seconds, microseconds, type, code, value = _numbers(text[2:], _EXAMPLE, 5)
            time_ns = timeline.place(seconds * SECOND_NS + microseconds * 1000)
        except ValueError as error:
            broken = InputError(f"{origin}:{number}", str(error))
            if "]" in text:
                raise broken from None
        else:
            yield KernelEvent(time_ns, type, code, value)
    for other in later:
        number, _ = next(other)
        if kind_of(_describe(other, origin)) in _PADS:
            raise InputError(
                f"{origin}:{number}", "a second pad begins here. Record each by itself"
            )
