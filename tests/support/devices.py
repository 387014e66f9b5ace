"""Devices as their drivers describe them, and ways to press their controls."""

import json

from msgspec.structs import replace

from inputd.core.pads.codes import EV_ABS, EV_KEY, EV_REL
from inputd.core.pads.device import AxisRange, Device
from inputd.core.pads.mappings import Mappings
from inputd.core.pads.sdl_lines import parse_line
from inputd.core.pads.translator import Translator
from inputd.core.pads.wiring import wiring_for

USB, BLUETOOTH = 3, 5
WIDE = AxisRange(-32768, 32767, 0)
UNSIGNED = AxisRange(0, 65535, 32768)
BYTE = AxisRange(0, 255, 128)
TRIGGER = AxisRange(0, 255, 0)
HAT = dict.fromkeys((16, 17), AxisRange(-1, 1, 0))

XPAD_KEYS = (304, 305, 307, 308, 310, 311, 314, 315, 316, 317, 318)
XPAD_AXES = {0: WIDE, 1: WIDE, 2: TRIGGER, 3: WIDE, 4: WIDE, 5: TRIGGER}


def device(keys=(), axes=None, ids=(USB, 0x1234, 0x5678, 1), name="Test pad", **more):
    return Device(name, *ids, keys=frozenset(keys), axes=axes or {}, **more)


XBOX = device(XPAD_KEYS, XPAD_AXES | HAT, (USB, 0x045E, 0x028E, 0x0110))
XBOX_GUID = "030000005e0400008e02000010010000"
FLIGHT_STICK = device(range(288, 300), {0: BYTE, 1: BYTE, 5: BYTE, 6: TRIGGER} | HAT)
FLIGHT_STICK_GUID = "03000000341200007856000001000000"
KEYBOARD = device(range(1, 128), name="Test keyboard")

MOUSE = device(range(0x110, 0x115), name="Test mouse", relative_axes=frozenset({0, 1, 8, 11}))
RECEIVER = replace(MOUSE, name="Test receiver", keys=MOUSE.keys | KEYBOARD.keys)  # it is both


def sensor_of(pad, units_a_degree=1024):
    span = AxisRange(-(2**25), 2**25, 0, resolution=units_a_degree)
    more = {"name": f"{pad.name} Motion Sensors", "properties": frozenset({6})}
    nothing = dict.fromkeys(("keys", "effects"), frozenset())
    return replace(pad, axes=dict.fromkeys(range(6), span), **more, **nothing)


def mappings(user=(), library=()):
    return Mappings(
        [parse_line(text, "user") for text in user],
        lambda _: [parse_line(text, "library") for text in library],
    )


class Bench:
    """A translator whose every call is one report."""

    def __init__(self, pad, user=(), library=(), bound=()):
        wiring = wiring_for(pad, mappings(user, library))
        self.translator = Translator(wiring, frozenset(bound))
        self.origin = wiring.origin
        self.found = self.translator.flush()

    def key(self, code, value=1):
        self.translator.feed(EV_KEY, code, value)
        return self.translator.flush()

    def axis(self, code, value):
        self.translator.feed(EV_ABS, code, value)
        return self.translator.flush()


def public_devices(data):
    """Each entry of SDL's list, with its Device. The list has no ranges, so these are made up."""
    entries = json.loads((data / "devices" / "device-capabilities.json").read_text("utf-8"))
    return [(entry, _public_device(entry)) for entry in entries]


def _public_device(entry):
    has_trackpads = 0x14 in (entry["abs"] or ()) and entry["vendor"] == 0x28DE
    analog = AxisRange(0, 255, resolution=1)
    return device(
        entry["key"] or (),
        {code: analog if has_trackpads else HAT.get(code, analog) for code in entry["abs"] or ()},
        [entry[key] or 0 for key in ("bus", "vendor", "product", "version")],
        entry["kernel_name"] or entry["name"],
        relative_axes=frozenset(entry["rel"] or ()),
        properties=frozenset(entry["prop"] or ()),
    )


def describe(pad):
    """The text that evemu-describe would write."""
    lines = ["# EVEMU 1.3"]
    for code, span in pad.axes.items():
        if span.value is not None:
            lines += [f"#     Event code {code} (ABS)", f"#       Value {span.value}"]
    lines += [f"N: {pad.name}", f"I: {pad.bus:x} {pad.vendor:x} {pad.product:x} {pad.version:x}"]
    masks = [(EV_KEY, pad.keys, 96), (EV_ABS, pad.axes, 8)]
    for type, codes, size in masks + [(EV_REL, pad.relative_axes, 8)] * bool(pad.relative_axes):
        mask = sum(1 << code for code in codes).to_bytes(size, "little")
        lines += [f"B: {type:02x} {mask[at : at + 8].hex(' ')}" for at in range(0, size, 8)]
    lines += [f"A: {code:02x} {a.minimum} {a.maximum} 0 {a.flat} 0" for code, a in pad.axes.items()]
    return "\n".join(lines) + "\n"
