from msgspec.structs import replace

from inputd.core.pads.mappings import Mappings, layout_for
from inputd.core.pads.sdl_lines import crc_of, parse_line
from tests.support.devices import (
    BYTE,
    FLIGHT_STICK,
    FLIGHT_STICK_GUID,
    HAT,
    USB,
    XBOX,
    XBOX_GUID,
    XPAD_KEYS,
    Bench,
    device,
)

OTHER_VERSION = FLIGHT_STICK_GUID[:24] + "99990000"
DUALSHOCK_4 = device(
    (*XPAD_KEYS, 312, 313), dict.fromkeys(range(6), BYTE) | HAT, (USB, 0x054C, 0x09CC, 0x8111)
)
OLD_DRIVERS_LINE = (
    "030000004c050000cc09000011010000,PS4,a:b1,b:b2,x:b0,y:b3,start:b9,"
    "leftx:a0,lefty:a1,rightx:a2,righty:a5,lefttrigger:a3,righttrigger:a4"
)


def line(fields, guid=FLIGHT_STICK_GUID):
    return f"{guid},Pad,{fields}"


def first_button(user=(), library=()):
    return set(Bench(FLIGHT_STICK, user, library).key(288)) - {"button_0"}


def test_the_users_line_comes_before_the_librarys_and_that_before_the_conventions():
    assert first_button([line("a:b0")], [line("b:b0")]) == {"south"}
    assert first_button([], [line("b:b0")]) == {"east"}
    assert first_button() == set()


def test_the_library_is_not_asked_when_the_user_has_a_line():
    def library(_):
        raise AssertionError

    mappings = Mappings([parse_line(line("a:b0"), "mine:1")], library)
    assert layout_for(FLIGHT_STICK, mappings).origin == "mine:1"


def test_the_later_of_two_lines_wins():
    assert first_button([line("a:b0"), line("b:b0")]) == {"east"}


def test_a_line_for_another_version_serves_only_when_none_is_exact():
    assert first_button([line("b:b0", OTHER_VERSION)]) == {"east"}
    assert first_button([line("a:b0"), line("b:b0", OTHER_VERSION)]) == {"south"}


def test_a_line_for_another_bus_or_product_is_not_used():
    assert (
        first_button([line("a:b0", "05" + FLIGHT_STICK_GUID[2:]), line("a:b0", XBOX_GUID)]) == set()
    )


def test_a_line_with_a_crc_is_for_the_pad_of_that_name_only():
    named = line(f"a:b0,crc:{crc_of(FLIGHT_STICK):04x}")
    assert first_button([named, line("b:b0")]) == {"south"}
    assert Bench(replace(FLIGHT_STICK, name="Another"), [named]).origin == "none"


def test_a_line_that_names_a_missing_input_is_kept_only_if_it_is_the_users_for_this_version():
    fields = "a:b0,b:b40"
    assert first_button([line(fields)]) == {"south"}
    assert first_button([line(fields, OTHER_VERSION)], [line(fields)]) == set()


def test_another_drivers_line_is_refused_though_every_input_it_names_exists():
    bench = Bench(DUALSHOCK_4, [OLD_DRIVERS_LINE], [OLD_DRIVERS_LINE])
    assert (bench.origin, bench.key(304)) == ("kernel conventions", {"south": 1.0})


def test_a_user_may_swap_the_buttons_of_a_well_known_pad_but_a_library_may_not():
    swapped = line("a:b1,b:b0,start:b7,leftx:a0", XBOX_GUID[:24] + "00000000")
    assert Bench(XBOX, user=[swapped]).key(304) == {"east": 1.0}
    assert Bench(XBOX, library=[swapped]).key(304) == {"south": 1.0}


def test_a_librarys_line_does_not_take_controls_from_a_well_known_pad():
    assert Bench(XBOX, library=[line("a:b0", XBOX_GUID)]).key(305) == {"east": 1.0}
