"""The text that evemu-describe and evemu-record write: a device, then its events."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from inputd.core.pads.codes import EV_ABS, EV_KEY, EV_REL
from inputd.core.pads.device import AxisRange, Device
from inputd.errors import InputError, quote
from inputd.io.sources.recording.common import (
    AxisComments,
    KernelEvent,
    Recording,
    Timeline,
    check_description_length,
)
from inputd_protocol.ticks import SECOND_NS

_MAX_MASK_BYTES = 512  # the kernel's longest, for keys, has 96

_NUMBER = r"\s+([+-]?[0-9]{1,10})"
_HEX = r"\s+([0-9a-fA-F]{1,4})"
_BYTES = r"((?:\s+[0-9a-fA-F]{2}){1,8})"
_END = r"\s*(?:#.*)?"

# Each kind of line: its pattern, and an example for messages.
_FORMS = {
    tag: (re.compile(f"{tag}{pattern}{_END}"), f"{tag} {example}")
    for tag, pattern, example in (
        ("I:", _HEX * 4, "0003 045e 028e 0110"),
        ("P:", _BYTES, "00 00 00 00 00 00 00 00"),
        ("B:", _HEX + _BYTES, "01 00 00 00 00 00 00 db 7c"),
        ("A:", f"{_HEX}{_NUMBER * 4}(?:{_NUMBER})?", "00 -32768 32767 16 128 0"),
        ("L:", _HEX + _NUMBER, "00 1"),
        ("S:", _HEX + _NUMBER, "00 1"),
        ("E:", r"\s+([0-9]{1,12})\.([0-9]{1,9})" + _HEX * 2 + _NUMBER, "0.250000 0001 0130 1"),
    )
}


def looks_like_evemu(first_lines: Iterable[str]) -> bool:
    for line in first_lines:
        text = _clean(line)
        if text.startswith(("# EVEMU", "N:", *_FORMS)):
            return True
        if text and not text.startswith("#"):
            return False
    return False


def parse_evemu(lines: Iterable[str], origin: str) -> Recording:
    numbered = ((number, _clean(line)) for number, line in enumerate(lines, 1))
    description = _Description()
    number = 1
    for number, text in numbered:
        if text.startswith("E:"):
            rest = chain([(number, text)], numbered)
            return description.device(f"{origin}:{number}"), _events(rest, origin)
        try:
            check_description_length(number)
            description.read_line(text)
        except ValueError as error:
            raise InputError(f"{origin}:{number}", str(error)) from None
    return description.device(f"{origin}:{number}"), iter(())


def _clean(line: str) -> str:
    return line.lstrip("\ufeff").strip()


def _fields(text: str) -> tuple[str, ...]:
    if text[:2] not in _FORMS:
        raise ValueError(f"{quote(text)} is not a line of an evemu file")
    pattern, example = _FORMS[text[:2]]
    match = pattern.fullmatch(text)
    if match is None:
        raise ValueError(f'{quote(text)} is broken. Expected a line like "{example}"')
    return match.groups("0")


class _Description:
    def __init__(self) -> None:
        self._name: str | None = None
        self._ids = [0, 0, 0, 0]
        self._masks: dict[int | None, bytes] = defaultdict(bytes)  # None for the properties
        self._ranges: dict[int, list[int]] = {}
        self._comments = AxisComments()

    def read_line(self, text: str) -> None:
        if not text or text.startswith("#"):
            self._comments.read(text)
        elif text.startswith("N:"):
            if self._name is not None:
                raise ValueError("a second device begins here. Give each a file of its own")
            self._name = text[2:].strip()
        else:
            self._read_fields(text[0], _fields(text))

    def _read_fields(self, tag: str, fields: tuple[str, ...]) -> None:
        if tag == "I":
            self._ids = [int(field, 16) for field in fields]
        elif tag == "A":
            self._ranges[int(fields[0], 16)] = [int(field) for field in fields[1:]]
        elif tag in "PB":
            mask = int(fields[0], 16) if tag == "B" else None
            self._masks[mask] += bytes.fromhex("".join(fields[-1].split()))
            if len(self._masks[mask]) > _MAX_MASK_BYTES:
                raise ValueError(f"too many {tag}: lines for one device")

    def device(self, place: str) -> Device:
        if self._name is None:
            raise InputError(
                place,
                "no device is described (there is no N: line before the events). "
                "Put the output of evemu-describe first, or record again with evemu-record",
            )
        bus, vendor, product, version = self._ids
        return Device(
            *(self._name, bus, vendor, product, version),
            keys=self._codes(EV_KEY),
            axes={code: self._axis(code) for code in sorted(self._codes(EV_ABS))},
            relative_axes=self._codes(EV_REL),
            properties=self._codes(None),
        )

    def _codes(self, mask: int | None) -> frozenset[int]:
        bits = int.from_bytes(self._masks[mask], "little")
        return frozenset(code for code in range(bits.bit_length()) if bits >> code & 1)

    def _axis(self, code: int) -> AxisRange:
        minimum, maximum, *rest = self._ranges.get(code, (0, 0))
        return AxisRange(minimum, maximum, self._comments.values.get(code), *rest)


def _events(numbered: Iterable[tuple[int, str]], origin: str) -> Iterator[KernelEvent]:
    timeline = Timeline()
    for number, text in numbered:
        if not text or text.startswith("#"):
            continue
        try:
            if text.startswith("N:") or (text[:2] in _FORMS and text[0] != "E"):
                raise ValueError("a description after the events. Give each recording its own file")
            seconds, fraction, type, code, value = _fields(text)
            time_ns = timeline.place(int(seconds) * SECOND_NS + int(fraction.ljust(9, "0")))
        except ValueError as error:
            raise InputError(f"{origin}:{number}", str(error)) from None
        yield KernelEvent(time_ns, int(type, 16), int(code, 16), int(value))
