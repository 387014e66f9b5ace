import pytest
from msgspec.structs import replace

from inputd.core.pads.kinds import DeviceKind, kind_of
from inputd.io.sources.recording.evemu import parse_evemu
from tests.support.devices import (
    BLUETOOTH,
    BYTE,
    FLIGHT_STICK,
    HAT,
    KEYBOARD,
    XBOX,
    device,
    public_devices,
)

PADS = (DeviceKind.GAMEPAD, DeviceKind.JOYSTICK)
I2C = 0x18


def axes(*codes):
    return dict.fromkeys(codes, BYTE)


def test_every_public_device_is_a_pad_exactly_if_sdl_expects_a_joystick(data):
    devices = public_devices(data)
    assert len(devices) == 64
    wrong = [e["name"] for e, pad in devices if (kind_of(pad) in PADS) != e["joystick"]]
    assert wrong == []


def test_names_and_ids_have_no_say_in_what_is_a_pad(data):
    for entry, pad in public_devices(data):
        for name, vendor, product in (("Gamepad", 0x054C, 0x0268), ("Mouse", 0, 0)):
            disguised = replace(pad, name=name, vendor=vendor, product=product)
            assert (kind_of(disguised) in PADS) == entry["joystick"], entry["name"]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("xbox360", DeviceKind.GAMEPAD),
        ("ds3-legacy", DeviceKind.GAMEPAD),
        ("wiimote", DeviceKind.KEYBOARD),
        ("notpad-receiver", DeviceKind.KEYBOARD),
        ("notpad-tablet", DeviceKind.OTHER),
        ("notpad-touchpad", DeviceKind.OTHER),
    ],
)
def test_a_public_description_gets_its_kind(data, name, kind):
    lines = (data / "evemu" / f"{name}.desc").read_text("utf-8").splitlines()
    assert kind_of(parse_evemu(lines, name)[0]) is kind


CASES = {
    "pad with no axes": (device([304, 305, 544, 545, 546, 547]), DeviceKind.GAMEPAD),
    "left Joy-Con": (
        device([309, 310, 312, 314, 317, *range(544, 548)], axes(0, 1)),
        DeviceKind.GAMEPAD,
    ),
    "right Joy-Con": (device([304, 305, 307, 308, 311, 315], axes(3, 4)), DeviceKind.GAMEPAD),
    "pad that claims a keyboard": (
        replace(XBOX, keys=XBOX.keys | KEYBOARD.keys),
        DeviceKind.GAMEPAD,
    ),
    "pad whose buttons overflow": (device(range(304, 324), axes(0, 1)), DeviceKind.GAMEPAD),
    "flight stick": (FLIGHT_STICK, DeviceKind.JOYSTICK),
    "button box": (device(range(288, 304)), DeviceKind.JOYSTICK),
    "one-button stick": (device([288], axes(0, 1)), DeviceKind.JOYSTICK),
    "rudder pedals": (device([], axes(0, 1, 5)), DeviceKind.JOYSTICK),
    "throttle": (device([], axes(6), (BLUETOOTH, 1, 1, 1)), DeviceKind.JOYSTICK),
    "cabinet's few keys": (device([29, 56, 103, 105, 106, 108]), DeviceKind.KEYBOARD),
    "receiver with pad buttons": (
        device([*range(1, 250), *range(304, 320)], axes(*range(9), *range(40, 64))),
        DeviceKind.KEYBOARD,
    ),
    "receiver's media half": (
        device([113, 114, 314, 315], axes(*range(9)) | HAT),
        DeviceKind.OTHER,
    ),
    "mouse with 24 buttons": (device(range(272, 296), relative_axes={0, 1}), DeviceKind.OTHER),
    "virtual machine's pointer": (device([272, 273], axes(0, 1)), DeviceKind.OTHER),
    "tablet with 18 keys": (
        device([*range(256, 266), *range(304, 310), 294, 295, 331], axes(0, 1, 8)),
        DeviceKind.OTHER,
    ),
    "touch screen": (device([330], axes(0, 1)), DeviceKind.OTHER),
    "3-D mouse": (device([256, 257], axes(*range(6))), DeviceKind.OTHER),
    "television remote": (device([115, *range(544, 548)]), DeviceKind.OTHER),
    "undeclared accelerometer on USB": (device([], axes(0, 1, 2)), DeviceKind.OTHER),
    "laptop's tilt sensor": (device([], axes(0, 1), (I2C, 0, 0, 0)), DeviceKind.OTHER),
    "declared gyroscope": (device([], axes(3, 4, 5), properties=frozenset({6})), DeviceKind.OTHER),
    "volume knob": (device([], axes(32)), DeviceKind.OTHER),
    "nothing": (device(), DeviceKind.OTHER),
}


@pytest.mark.parametrize("name", CASES)
def test_a_device_outside_the_public_list_gets_its_kind(name):
    candidate, kind = CASES[name]
    assert kind_of(candidate) is kind
