import pygame

from inputd.core.controls import KEYS
from inputd.core.pads.keys import KEY_CONTROLS
from inputd_protocol.keyboard import EITHER_SIDE, SCANCODE_KEYS
from tests.support.headers import check_against_header

# Where the headers' names differ from ours by more than case and underscores.
KERNEL_NAMES = {
    "escape": "esc",
    "equals": "equal",
    "period": "dot",
    "left_bracket": "leftbrace",
    "right_bracket": "rightbrace",
    "numpad_period": "kpdot",
    "numpad_multiply": "kpasterisk",
    "numpad_divide": "kpslash",
}


def test_every_key_of_the_manual_has_a_number():
    assert {name for names in KEY_CONTROLS.values() for name in names} == set(KEYS)


def test_a_modifier_also_drives_the_control_for_either_side():
    assert KEY_CONTROLS[29] == ("key_left_ctrl", "key_ctrl")
    assert KEY_CONTROLS[26] == ("key_left_bracket",)


def test_kernel_codes_agree_with_the_kernels_header():
    claims = {}
    for code, (control, *_) in KEY_CONTROLS.items():
        key = control.removeprefix("key_")
        name = KERNEL_NAMES.get(key, key.replace("numpad", "kp").replace("_", ""))
        claims[f"KEY_{name.upper()}"] = code
    check_against_header(claims)


def test_scancodes_agree_with_pygames():
    for code, control in SCANCODE_KEYS.items():
        key = control.removeprefix("key_")
        if control in EITHER_SIDE:
            key = key[0] + key.partition("_")[2]
        name = "return" if key == "enter" else key.replace("_", "").replace("numpad", "kp_")
        assert getattr(pygame, f"KSCAN_{name.upper()}") == code, control
