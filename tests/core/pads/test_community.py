"""For each line of the community's file, a made-up device with its ids and its inputs."""

import struct

import pytest

from inputd.core.controls import STICK_AXES, TRIGGERS
from inputd.core.pads.codes import EV_ABS, EV_KEY
from inputd.core.pads.device import AxisRange
from inputd.core.pads.kinds import DeviceKind, kind_of
from inputd.core.pads.mappings import Mappings
from inputd.core.pads.sdl_lines import parse_line
from inputd.core.pads.translator import Translator
from inputd.core.pads.wiring import wiring_for
from inputd.io.sources.pygame.library import library_lines
from tests.support.devices import device

JOYSTICK, GAMEPAD = 288, 304  # where hid-generic begins to count, by what the device calls itself
MEDIA_KEYS = range(352, 544)  # for pads that claim more buttons than the kernel has codes
AXIS_CODES = (*range(16), *range(24, 64))  # between them are the hats


def made_up(line, first_code):
    """Gives the device before its first report, and that report."""

    def count(kind):
        return max((e.number + 1 for e in line.elements if e.kind == kind), default=0)

    keys = [*range(first_code, first_code + 16), *range(704, 744), *MEDIA_KEYS][: count("b")]
    at_rest = dict.fromkeys(AXIS_CODES[: count("a")], 128)
    for e in line.elements:
        is_pulled = e.control not in STICK_AXES or e.control_half
        if e.kind == "a" and is_pulled and not e.half:
            at_rest[AXIS_CODES[e.number]] = 255 if e.inverted else 0
    for e in line.elements:  # two lines take a stick's axis for a button as well
        if e.kind == "a" and e.control in STICK_AXES and not e.control_half:
            at_rest[AXIS_CODES[e.number]] = 128
    axes = dict.fromkeys(at_rest, AxisRange(0, 255, 0, flat=15))
    axes |= dict.fromkeys(range(16, 16 + 2 * count("h")), AxisRange(-1, 1, 0))
    raw = bytes.fromhex(line.guid)
    bus, _, vendor, gap, product, _, version, _ = struct.unpack("<8H", raw)
    if gap or not vendor:  # it is known by its name
        return device(keys, axes, (bus, 0, 0, 0), raw[4:].rstrip(b"\0").decode("latin-1")), at_rest
    return device(keys, axes, (bus, vendor, product, version), line.name), at_rest


def reported(pad, at_rest):
    axes = {code: AxisRange(0, 255, value, flat=15) for code, value in at_rest.items()}
    return device(
        pad.keys, pad.axes | axes, (pad.bus, pad.vendor, pad.product, pad.version), pad.name
    )


def faults_of(pad, report, mappings, must_work):
    wiring = wiring_for(pad, mappings)
    if kind_of(pad) not in (DeviceKind.GAMEPAD, DeviceKind.JOYSTICK):
        yield "it is no pad"
    translator = Translator(wiring, frozenset())
    found = translator.flush()
    for code, value in report.items():
        if value:  # the kernel passes on only what differs from its 0
            translator.feed(EV_ABS, code, value)
    if held := [name for name in found | translator.flush() if not name.startswith("axis_")]:
        yield f"{held} at rest"
    raw = Translator(wiring, frozenset(f"button_{n}" for n in range(len(pad.keys))))
    raw.flush()
    if dead := [code for code in sorted(must_work) if not tap(translator, code)]:
        yield f"buttons {dead} are dead"
    if unbindable := [code for code in pad.keys if not tap(raw, code)]:
        yield f"buttons {unbindable} cannot be bound"


def tap(translator, code):
    translator.feed(EV_KEY, code, 1)
    pressed = translator.flush()
    translator.feed(EV_KEY, code, 0)
    return pressed and translator.flush()


@pytest.mark.system
@pytest.mark.parametrize("first_code", [JOYSTICK, GAMEPAD])
@pytest.mark.parametrize("source", ["the file", "pygame's lines", "no lines"])
def test_no_button_is_dead_and_every_pad_rests_at_neutral(data, source, first_code):
    texts = (data / "devices" / "gamecontrollerdb-linux.txt").read_text("utf-8").splitlines()
    lines = [parse_line(text, "db") for text in texts if not text.startswith("xinput")]
    assert len(lines) == 733
    with_lines = {"the file": Mappings(lines), "pygame's lines": Mappings((), library_lines)}
    mappings, faults = with_lines.get(source, Mappings()), []
    for line in lines:
        silent, at_rest = made_up(line, first_code)
        keys = sorted(silent.keys)
        buttons = [(keys[e.number], e.control) for e in line.elements if e.kind == "b"]
        # These must work with nothing bound, and any other once it is.
        must_work = {code for code, _ in buttons}
        if source != "the file":
            must_work = silent.keys - set(MEDIA_KEYS)
            must_work -= {code for code, control in buttons if control in TRIGGERS}
        for pad, report in (silent, at_rest), (reported(silent, at_rest), {}):
            found = faults_of(pad, report, mappings, must_work)
            faults += [f"{line.guid} {line.name}: {fault}" for fault in found]
    assert not faults, "\n".join(dict.fromkeys(faults))
