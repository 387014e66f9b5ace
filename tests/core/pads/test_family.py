import pytest

from inputd.core.pads.family import family_of
from tests.support.devices import FLIGHT_STICK, USB, XPAD_AXES, XPAD_KEYS, device

COUNTED = range(304, 317)


@pytest.mark.parametrize(
    ("vendor", "name", "keys", "family"),
    [
        (0x045E, "Wireless Controller", COUNTED, "xbox"),
        (0x054C, "Wireless Controller", COUNTED, "playstation"),
        (0x057E, "Pro Controller", COUNTED, "nintendo"),
        (0x28DE, "Steam Deck", COUNTED, "xbox"),
        (0x046D, "Logitech Gamepad F310", XPAD_KEYS, "xbox"),
        (0x046D, "Logitech Dual Action", COUNTED, "generic"),
        (0x0F0D, "HORI Fighting Commander PS4", XPAD_KEYS, "playstation"),
        (0x20D6, "Core (Plus) Wired Controller for Nintendo Switch", COUNTED, "nintendo"),
        (0x0079, "PS3/Xbox/Switch adapter", COUNTED, "generic"),
        (0x0079, "Microswitch arcade GPS4000", COUNTED, "generic"),
    ],
)
def test_a_pads_family_is_told_by_its_maker_then_its_name_then_its_driver(
    vendor, name, keys, family
):
    assert family_of(device(keys, XPAD_AXES, (USB, vendor, 1, 1), name)) == family


def test_a_flight_stick_has_no_family_whoever_made_it():
    assert family_of(device(FLIGHT_STICK.keys, FLIGHT_STICK.axes, (USB, 0x045E, 0x1B, 1))) == (
        "generic"
    )
