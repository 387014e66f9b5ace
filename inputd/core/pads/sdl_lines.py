"""SDL's mapping lines: `GUID,name,a:b0,leftx:a0,dpup:h0.1,platform:Linux,`."""

import re
import struct
from collections.abc import Iterable

from msgspec import Struct

from inputd.core.controls import STICK_AXES
from inputd.core.pads.codes import EV_ABS, EV_KEY
from inputd.core.pads.device import Device
from inputd.core.pads.layout import Input, Route
from inputd.core.pads.numbering import Numbering, numbering_of
from inputd.errors import printable, quote

_CONTROLS = {
    **{"a": "south", "b": "east", "x": "west", "y": "north"},
    **{"back": "back", "start": "start", "guide": "guide"},
    **{f"dp{way}": f"dpad_{way}" for way in ("up", "down", "left", "right")},
    **{
        f"{side}{word}": f"{side}_{control}"
        for side in ("left", "right")
        for word, control in (
            ("shoulder", "shoulder"),
            ("trigger", "trigger"),
            ("stick", "stick_click"),
            ("x", "x"),
            ("y", "y"),
        )
    },
}
_WORDS = {control: word for word, control in _CONTROLS.items()}
_BY_LABEL = {"south": "east", "east": "south", "west": "north", "north": "west"}
_LABELS_HINT = "SDL_GAMECONTROLLER_USE_BUTTON_LABELS"

_HALVES = {"": 0, "+": 1, "-": -1}
_SIGNS = {half: sign for sign, half in _HALVES.items()}
# A hat's directions as bits: the offset of the axis from the hat's first, and the half.
HAT_BITS = {1: (1, -1), 2: (0, 1), 4: (1, 1), 8: (0, -1)}

_GUID = re.compile(r"[0-9a-f]{32}|xinput|default|hidapi")
_SOURCE = re.compile(r"([+-]?)([abh])([0-9]{1,4})(?:\.([1248]))?(~?)")
_PLATFORM = re.compile(r",\s?platform:([^,]*)")
_CRC = re.compile(r"[0-9a-fA-F]{1,4}")


class Element(Struct, frozen=True):
    """One `lefty:a1~` of a line."""

    control: str
    control_half: int
    kind: str  # "a" for an axis, "b" for a button, "h" for a hat
    number: int
    half: int = 0
    inverted: bool = False
    hat_bit: int = 0

    @property
    def source(self) -> str:
        """The input as a line spells it."""
        direction = f".{self.hat_bit}" if self.hat_bit else ""
        return f"{_SIGNS[self.half]}{self.kind}{self.number}{direction}{'~' * self.inverted}"


class MappingLine(Struct, frozen=True):
    origin: str
    guid: str  # with its crc taken out
    name: str
    elements: tuple[Element, ...]
    crc: int = 0  # of the device's name, where pads that share their ids differ
    faults: tuple[str, ...] = ()  # for each field that was left out, the cause


def is_for(system: str, text: str) -> bool:
    """Each system numbers a pad's inputs in its own way. A line that names none is for all."""
    platform = _PLATFORM.search(text)
    return platform is None or platform[1].strip().lower() == system.lower()


def parse_line(text: str, origin: str) -> MappingLine:
    """Raises ValueError with the cause. Fields that name no control of ours are passed over."""
    guid, *parts = (part.strip() for part in text.split(","))
    guid = guid.lower()
    if not _GUID.fullmatch(guid):
        raise ValueError(f"{quote(guid)} is not a GUID of 32 hex digits")
    # A name may have commas in it.
    first = next((at for at, part in enumerate(parts) if at and ":" in part), 1)
    name, fields = ",".join(parts[:first]), [_field(part) for part in parts[first:] if part]
    by_label = any(
        key == "hint" and (value or "").startswith(_LABELS_HINT) for key, value in fields
    )
    guid, crc = _split_crc(guid)
    elements, faults = [], []
    for key, value in fields:
        try:
            if value is None:
                raise ValueError(f"{quote(key)} is not a field like a:b0")
            if key == "crc":
                crc = _crc(value)
            elif value and key.lstrip("+-") in _CONTROLS:
                elements.append(_element(key, value, by_label))
        except ValueError as error:
            faults.append(str(error))
    if not elements:
        raise ValueError([*faults, "it maps no control. Expected GUID,name,a:b0,b:b1,..."][0])
    return MappingLine(origin, guid, name, tuple(elements), crc, tuple(faults))


def _field(text: str) -> tuple[str, str | None]:
    key, colon, value = text.partition(":")
    return (key.strip().lower(), value.strip()) if colon else (text, None)


def _element(key: str, value: str, by_label: bool) -> Element:
    match = _SOURCE.fullmatch(value)
    if match is None or (match[2] == "h") != bool(match[4]):
        raise ValueError(f"{key}: {quote(value)} is not an input like b0, a2, -a1, a3~ or h0.4")
    control = _CONTROLS[key.lstrip("+-")]
    return Element(
        control=_BY_LABEL.get(control, control) if by_label else control,
        control_half=_HALVES.get(key[0], 0) if control in STICK_AXES else 0,
        kind=match[2],
        number=int(match[3]),
        half=_HALVES[match[1]],
        inverted=bool(match[5]),
        hat_bit=int(match[4] or 0),
    )


def format_line(device: Device, elements: Iterable[Element]) -> str:
    name = printable(device.name).replace(",", " ").strip() or "pad"
    fields = ",".join(map(_format_element, elements))
    return f"{guid_of(device)},{name},crc:{crc_of(device):04x},{fields},platform:Linux,"


def _format_element(element: Element) -> str:
    return f"{_SIGNS[element.control_half]}{_WORDS[element.control]}:{element.source}"


def _split_crc(guid: str) -> tuple[str, int]:
    if len(guid) < 32:
        return guid, 0
    return f"{guid[:4]}0000{guid[8:]}", int(guid[6:8] + guid[4:6], 16)


def _crc(field: str) -> int:
    if not _CRC.fullmatch(field):
        raise ValueError(f"crc: {quote(field)} is not four hex digits")
    return int(field, 16)


def guid_of(device: Device) -> str:
    """The GUID without its crc. A device with no ids is known by the start of its name."""
    if device.vendor:
        words = (device.bus, 0, device.vendor, 0, device.product, 0, device.version, 0)
        return struct.pack("<8H", *words).hex()
    return struct.pack("<2H11sx", device.bus, 0, _name_bytes(device)).hex()


def crc_of(device: Device) -> int:
    """CRC-16/ARC of the name."""
    crc = 0
    for byte in _name_bytes(device):
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0xA001 if crc & 1 else 0)
    return crc


def _name_bytes(device: Device) -> bytes:
    return device.name.encode(errors="replace")


def routes_of(line: MappingLine, device: Device) -> tuple[Route, ...]:
    """The line's elements on this device, without those whose inputs it lacks."""
    numbering = numbering_of(device)
    return tuple(
        Route(source, element.control, element.control_half)
        for element in line.elements
        if (source := _input_of(element, numbering)) and source.is_on(device)
    )


def _input_of(element: Element, numbering: Numbering) -> Input | None:
    codes = {"a": numbering.axes, "b": numbering.buttons, "h": numbering.hats}[element.kind]
    if element.number >= len(codes):
        return None
    code = codes[element.number]
    if element.kind == "b":
        return Input(EV_KEY, code)
    if element.kind == "a":
        return Input(EV_ABS, code, element.half, element.inverted)
    offset, half = HAT_BITS[element.hat_bit]
    return Input(EV_ABS, code + offset, half)
