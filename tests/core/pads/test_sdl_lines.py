import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inputd.core.pads.device import AxisRange
from inputd.core.pads.numbering import numbering_of
from inputd.core.pads.sdl_lines import crc_of, format_line, guid_of, parse_line
from tests.support.devices import BLUETOOTH, HAT, WIDE, XBOX, XBOX_GUID, Bench, device


def bench(fields):
    return Bench(XBOX, user=[f"{XBOX_GUID},Pad,{fields}"])


def test_every_community_line_parses_and_is_written_back_the_same(data):
    texts = (data / "devices" / "gamecontrollerdb-linux.txt").read_text("utf-8").splitlines()
    assert len(texts) == 734
    for text in texts:
        elements = parse_line(text, "db").elements
        written = format_line(XBOX, elements).split(",")[3:-2]
        ours = [f for f in text.split(",")[2:] if f and not re.match("misc|paddle|touch|plat", f)]
        assert written == ours


def test_a_guid_is_bus_vendor_product_and_version_in_little_endian_words():
    assert guid_of(XBOX) == XBOX_GUID


def test_a_device_with_no_ids_has_the_start_of_its_name_in_its_guid():
    pad = device(ids=(BLUETOOTH, 0, 0, 0), name="Nintendo Wii Remote")
    assert bytes.fromhex(guid_of(pad)) == b"\x05\0\0\0Nintendo Wi\0"


def test_the_crc_of_a_name_is_the_one_in_sdls_own_lines():
    assert crc_of(device(name="Nintendo Wii Remote")) == 0x60BE


def test_a_crc_may_be_a_field_or_part_of_the_guid():
    as_field = parse_line(f"{XBOX_GUID},Pad,a:b0,crc:60be", "")
    in_guid = parse_line(f"0300be60{XBOX_GUID[8:]},Pad,a:b0", "")
    assert as_field == in_guid
    assert (in_guid.guid, in_guid.crc) == (XBOX_GUID, 0x60BE)


def test_buttons_are_numbered_from_0x120_upward_and_then_from_0():
    assert numbering_of(device([158, 256, 288, 304, 704])).buttons == (288, 304, 704, 158, 256)


def test_axes_are_numbered_without_the_digital_hats():
    trackpad = AxisRange(-32767, 32767, fuzz=256)
    numbering = numbering_of(device(axes={0: WIDE, 18: trackpad, 19: trackpad, 40: WIDE} | HAT))
    assert (numbering.axes, numbering.hats) == ((0, 18, 19, 40), (16,))


def test_an_inverted_axis_runs_the_other_way():
    assert bench("lefty:a1~").axis(1, 32767) == {"left_y": -1.0}


def test_an_inverted_trigger_rests_at_its_top():
    pad = bench("lefttrigger:a2~")
    assert (pad.axis(2, 255), pad.axis(2, 0)) == ({"left_trigger": 0.0}, {"left_trigger": 1.0})


def test_two_triggers_can_share_the_halves_of_one_axis():
    pad = bench("lefttrigger:+a0,righttrigger:-a0")
    assert pad.axis(0, -16384) == {"right_trigger": 0.5}
    assert pad.axis(0, 32767) == {"left_trigger": 1.0, "right_trigger": 0.0}


def test_buttons_and_hats_can_be_the_halves_of_a_stick():
    pad = bench("+leftx:b0,-leftx:h0.8")
    assert pad.key(304) == {"left_x": 1.0}
    assert pad.axis(16, -1) == {"left_x": 0.0}
    assert pad.key(304, 0) == {"left_x": -1.0}


def test_a_dpad_on_an_axis_is_digital_and_does_not_chatter():
    pad = bench("dpup:-a1")
    readings = [pad.axis(1, value) for value in (-300, -17000, -16000, -17000, -9000)]
    assert readings == [{}, {"dpad_up": 1.0}, {}, {}, {"dpad_up": 0.0}]


@pytest.mark.parametrize(
    "fields",
    [
        "a:b1,b:b0,x:b3,y:b2,hint:SDL_GAMECONTROLLER_USE_BUTTON_LABELS:=1",
        "a:b0,b:b1,x:b2,y:b3,hint:!SDL_GAMECONTROLLER_USE_BUTTON_LABELS:=1",
    ],
)
def test_a_line_that_goes_by_nintendos_letters_gives_the_same_positions(fields):
    pad = bench(fields)
    assert (pad.key(304), pad.key(307)) == ({"south": 1.0}, {"west": 1.0})


def test_spaces_capitals_empty_and_unknown_fields_change_nothing():
    messy = f" {XBOX_GUID.upper()} , Pad , A: b0 ,,guide:,paddle1:b9,sdk>=:29,"
    assert parse_line(messy, "") == parse_line(f"{XBOX_GUID},Pad,a:b0", "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0300,Pad,a:b0", '"0300" is not a GUID'),
        (f"{XBOX_GUID},Pad", "maps no control"),
        (f"{XBOX_GUID},Pad,a=b0", '"a=b0" is not a field'),
        (f"{XBOX_GUID},Pad,a:q7", 'a: "q7" is not an input'),
        (f"{XBOX_GUID},Pad,dpup:h0", '"h0" is not an input'),
        (f"{XBOX_GUID},Pad,a:b{'9' * 5000}", "is not an input"),
    ],
)
def test_a_broken_line_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_line(text, "")


@pytest.mark.parametrize(
    ("field", "cause"),
    [("b=b1", "not a field"), ("b:q7", "not an input"), ("crc:xyz", "hex digits")],
)
def test_one_odd_field_does_not_cost_the_line(field, cause):
    line = parse_line(f"{XBOX_GUID},Pad,a:b0,{field},x:b2", "")
    assert [element.control for element in line.elements] == ["south", "west"]
    assert [cause in fault for fault in line.faults] == [True]


def test_a_name_may_have_commas_in_it():
    line = parse_line(f"{XBOX_GUID},Acme Co.,Ltd.,Pad,a:b0", "")
    assert (line.name, len(line.elements), line.faults) == ("Acme Co.,Ltd.,Pad", 1, ())


SIGNS = ("", "+", "-")
PARTS = (SIGNS, ("a:", "leftx:", "lefttrigger:"), SIGNS, ("a0", "a2", "b0", "h0.8"), ("", "~"))


@given(st.lists(st.sampled_from(["".join(parts) for parts in product(*PARTS)]), min_size=1))
def test_any_mix_of_fields_gives_strengths_within_range(fields):
    pad = bench(",".join(fields))
    for value in (-99999, 0, 99999):
        for changes in (pad.key(304, int(value > 0)), *(pad.axis(c, value) for c in (0, 2, 16))):
            for control, strength in changes.items():
                assert (-1 if control == "left_x" else 0) <= strength <= 1
