"""The common pads, with no mapping line and no library."""

from typing import NamedTuple

import pytest
from msgspec.structs import replace

from inputd.core.pads.conventions import conventional_layout
from inputd.core.pads.device import AxisRange, Device
from inputd.core.pads.kinds import DeviceKind, kind_of
from inputd.core.pads.mappings import Mappings
from inputd.core.pads.sdl_lines import guid_of, parse_line, routes_of
from inputd.io.sources.pygame.library import library_lines
from tests.support.devices import (
    BLUETOOTH,
    BYTE,
    HAT,
    TRIGGER,
    UNSIGNED,
    USB,
    WIDE,
    XBOX,
    XPAD_AXES,
    XPAD_KEYS,
    Bench,
    device,
    public_devices,
)


class Pad(NamedTuple):
    device: Device
    face: tuple[int, ...]  # south, east, west, north
    start: int
    right_stick: tuple[int, int]
    left_trigger: tuple[str, int]
    dpad_up: tuple[str, int] = ("axis", 17)


XBOX_FACE, POSITIONS, COUNTED = (304, 305, 307, 308), (304, 305, 308, 307), (305, 306, 304, 307)
NAMED = (*XPAD_KEYS, 312, 313)
DPAD = (544, 545, 546, 547)
SONY_AXES = {0: BYTE, 1: BYTE, 2: TRIGGER, 3: BYTE, 4: BYTE, 5: TRIGGER}
OLD_SONY_AXES = {0: BYTE, 1: BYTE, 2: BYTE, 3: TRIGGER, 4: TRIGGER, 5: BYTE} | HAT
TWO_STICKS = dict.fromkeys((0, 1, 3, 4), WIDE)
ON_Z = dict.fromkeys((0, 1, 2, 5), UNSIGNED)
ANDROID_AXES = ON_Z | {9: TRIGGER, 10: TRIGGER} | HAT
DECK_AXES = (
    TWO_STICKS
    | dict.fromkeys(range(16, 20), AxisRange(-32767, 32767, 0, fuzz=256))
    | dict.fromkeys((20, 21), AxisRange(0, 32767, 0, resolution=5461))
)
Z, HAT2Y, TL2 = ("axis", 2), ("axis", 21), ("key", 312)

PADS = {
    "Xbox over USB": Pad(XBOX, XBOX_FACE, 315, (3, 4), Z),
    "first Xbox": Pad(
        device([*range(304, 310), 314, 315, 317, 318], XPAD_AXES | HAT, (USB, 0x45E, 0x289, 1)),
        *(XBOX_FACE, 315, (3, 4), Z),
    ),
    "Xbox 360 wireless": Pad(
        device([*XPAD_KEYS, *range(704, 708)], XPAD_AXES, (USB, 0x45E, 0x719, 0x100)),
        *(XBOX_FACE, 315, (3, 4), Z, ("key", 706)),
    ),
    "Xbox arcade stick": Pad(device(NAMED, TWO_STICKS | HAT), XBOX_FACE, 315, (3, 4), TL2),
    "Xbox over Bluetooth": Pad(
        device([167, *range(304, 319)], ANDROID_AXES, (BLUETOOTH, 0x45E, 0xB13, 0x515)),
        *(XBOX_FACE, 315, (2, 5), ("axis", 10)),
    ),
    "Xbox over Bluetooth, first firmware": Pad(
        device([139, *range(304, 314)], XPAD_AXES | HAT, (BLUETOOTH, 0x45E, 0x2E0, 0x903)),
        *((304, 305, 306, 307), 311, (3, 4), Z),
    ),
    "DualShock 3": Pad(
        device([*NAMED, *DPAD], SONY_AXES, (USB, 0x54C, 0x268, 0x8111)),
        *(POSITIONS, 315, (3, 4), Z, ("key", 544)),
    ),
    "DualShock 3, old driver": Pad(
        device(
            [*range(288, 304), 704, 705, 706],
            ON_Z | dict.fromkeys(range(40, 63), TRIGGER),
            (USB, 0x54C, 0x268, 0x111),
        ),
        *((302, 301, 303, 300), 291, (2, 5), ("axis", 48), ("key", 292)),
    ),
    **{
        f"{name} on bus {bus}{age}": Pad(device(keys, axes, (bus, 0x54C, product, version)), *rest)
        for name, product in (("DualShock 4", 0x9CC), ("DualSense", 0xCE6))
        for bus, base in ((USB, 0x111), (BLUETOOTH, 0x100))
        for age, keys, axes, version, rest in (
            ("", NAMED, SONY_AXES | HAT, base | 0x8000, (POSITIONS, 315, (3, 4), Z)),
            (", old", range(304, 318), OLD_SONY_AXES, base, (COUNTED, 313, (2, 5), ("axis", 3))),
        )
    },
    **{
        f"Switch Pro on bus {bus}": Pad(
            device([*NAMED, 309], TWO_STICKS | HAT, (bus, 0x57E, 0x2009, version)),
            *(POSITIONS, 315, (3, 4), TL2),
        )
        for bus, version in ((USB, 0x8111), (BLUETOOTH, 0x8001))
    },
    "Switch Pro without its driver": Pad(
        device(range(304, 320), TWO_STICKS | HAT, (BLUETOOTH, 0x57E, 0x2009, 1)),
        *((304, 305, 306, 307), 313, (3, 4), ("key", 310)),
    ),
    "Switch Pro as a joystick": Pad(
        device([*range(288, 304), 704, 705], ON_Z | HAT, (USB, 0x57E, 0x2009, 0x111)),
        *((288, 289, 290, 291), 297, (2, 5), ("key", 294)),
    ),
    "Wii U Pro, with no ids": Pad(
        device([*NAMED, *DPAD], TWO_STICKS, (0, 0, 0, 0)),
        *(POSITIONS, 315, (3, 4), TL2, ("key", 544)),
    ),
    "wired pad for the Switch": Pad(
        device(range(304, 318), ON_Z | HAT, (USB, 0xE6F, 0x180, 0x111)),
        *(COUNTED, 313, (2, 5), ("key", 310)),
    ),
    "8BitDo SN30 Pro": Pad(
        device(range(304, 320), ANDROID_AXES, (BLUETOOTH, 0x2DC8, 0x6101, 0x100)),
        *((305, 304, 308, 307), 315, (2, 5), TL2),
    ),
    "Steam Deck": Pad(
        device([289, 290, 294, *NAMED, *DPAD, 704], DECK_AXES, (USB, 0x28DE, 0x1205, 0x111)),
        *(XBOX_FACE, 315, (3, 4), HAT2Y, ("key", 544)),
    ),
}


@pytest.fixture(params=["alone", "with pygame's lines"])
def library(request, monkeypatch):
    """Installing pygame must not make a common pad worse."""
    if request.param != "alone":
        monkeypatch.setattr(
            "tests.support.devices.mappings", lambda *_: Mappings((), library_lines)
        )


@pytest.mark.usefixtures("library")
@pytest.mark.parametrize("name", PADS)
def test_a_common_pad_has_its_controls_in_their_positions(name):
    pad = PADS[name]
    bench, axes = Bench(pad.device), pad.device.axes
    assert kind_of(pad.device) is DeviceKind.GAMEPAD
    assert bench.found == {}
    for code, control in zip(pad.face, ("south", "east", "west", "north"), strict=True):
        assert bench.key(code) == {control: 1.0}
    assert bench.key(pad.start) == {"start": 1.0}
    for code, control in zip(
        (0, 1, *pad.right_stick), ("left_x", "left_y", "right_x", "right_y"), strict=True
    ):
        assert bench.axis(code, axes[code].minimum) == {control: -1.0}
        assert bench.axis(code, axes[code].maximum) == {control: 1.0}
    how, code = pad.left_trigger
    assert getattr(bench, how)(code, axes[code].maximum if how == "axis" else 1) == {
        "left_trigger": 1.0
    }
    assert getattr(bench, how)(code, 0) == {"left_trigger": 0.0}
    how, code = pad.dpad_up
    assert getattr(bench, how)(code, -1 if how == "axis" else 1) == {"dpad_up": 1.0}


def test_a_trigger_with_an_axis_does_not_jump_when_its_button_closes():
    bench = Bench(PADS["DualShock 3"].device)
    assert bench.key(312) == {}
    assert bench.axis(2, 51) == {"left_trigger": 0.2}


def test_the_steam_decks_trackpads_and_paddles_are_no_dpad():
    bench = Bench(PADS["Steam Deck"].device)
    assert bench.axis(16, 32767) == bench.key(704) == {}


def test_an_xbox_pad_over_bluetooth_may_send_back_and_guide_as_media_keys():
    bench = Bench(device([158, 172, *range(304, 319)], ANDROID_AXES, (BLUETOOTH, 0x45E, 0x2FD, 1)))
    assert (bench.key(158), bench.key(172)) == ({"back": 1.0}, {"guide": 1.0})


def test_an_unknown_pad_with_six_centred_axes_pulls_no_trigger():
    six = dict.fromkeys(range(6), BYTE)
    assert Bench(device(range(304, 320), six)).found == {}
    assert Bench(device(range(304, 317), six)).found == {}


def test_the_conventions_agree_with_the_community_on_the_public_gamepads(data):
    text = (data / "devices" / "gamecontrollerdb-linux.txt").read_text("utf-8")
    lines = {line.guid: line for line in (parse_line(t, "db") for t in text.splitlines())}
    compared = 0
    for entry, pad in public_devices(data):
        if kind_of(pad) is DeviceKind.GAMEPAD and guid_of(pad) in lines:
            theirs = set(routes_of(lines[guid_of(pad)], pad))
            ours = {replace(route, is_guess=False) for route in conventional_layout(pad).routes}
            differences = {route.control for route in theirs - ours}
            # These have digital triggers, which they report both as buttons and as axes.
            allowed = {"left_trigger", "right_trigger"} if "8BitDo" in entry["name"] else set()
            assert differences <= allowed, entry["name"]
            compared += 1
    assert compared == 17
