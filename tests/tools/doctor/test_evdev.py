import os

import pytest
from msgspec.structs import replace

from inputd.core.config import parse_config
from inputd.tools.doctor.evdev import check_evdev
from inputd.tools.doctor.machine import this_machine
from tests.support.devices import sensor_of
from tests.support.uinput import (
    KEYBOARD,
    NOBODY,
    RUMBLING_PAD,
    XBOX_PAD,
    VirtualDevice,
    as_nobody,
    needs_root,
)

ONLY_TEST_PADS = '[pads.ours]\nname = "Test*"\n[pads.real]\nignore = true'


def findings(level, rules=ONLY_TEST_PADS, bind="south", folder=(), **machine):
    config = parse_config(f'[actions]\njump = "{bind}"\n{rules}', "test.toml")
    found = check_evdev(
        config, replace(this_machine(), **{"in_container": False} | machine), *folder
    )
    return ["\n".join((one.text, *one.fix)) for one in found if one.level == level]


def test_a_missing_folder_is_a_fault(tmp_path):
    (fault,) = findings("fault", folder=[tmp_path / "input"])
    assert fault.startswith(f"there is no {tmp_path}/input\n")


def test_a_container_whose_folder_is_no_mount_would_miss_new_pads(tmp_path):
    def faults(mounts):
        return findings("fault", folder=[tmp_path], in_container=True, mount_points=mounts)

    (fault,) = faults({"/dev": "tmpfs"})
    assert "-v /dev/input:/dev/input:ro" in fault
    assert faults({"/dev": "tmpfs", str(tmp_path): "devtmpfs"}) == []


def test_no_pad_a_rule_for_none_and_keys_with_no_keyboard_are_notes(tmp_path):
    no_pad, rule, keys = findings("note", bind="key_a", folder=[tmp_path])
    assert no_pad.startswith("no pad is plugged in")
    assert rule.startswith("pads.ours applies to no device")
    assert "keyboard = true" in keys


@pytest.mark.kernel
@needs_root
def test_a_pad_that_its_group_could_read_is_a_fault_and_an_unnamed_keyboard_is_not():
    with VirtualDevice(XBOX_PAD) as pad, VirtualDevice(KEYBOARD) as keyboard:
        (fine,) = findings("ok")
        assert fine == f'"Test pad" ({pad.path}) is a gamepad and can be read'
        for path in pad.path, keyboard.path:
            path.chmod(0o660)
            os.chown(path, 0, 4242)
        with as_nobody():
            (fault,) = findings("fault", group_names={4242: "input"})
        assert "Permission denied" in fault
        assert fault.endswith("sudo usermod -aG input nobody")
        os.chown(pad.path, 0, NOBODY)
        with as_nobody():
            assert findings("fault") == []


@pytest.mark.kernel
def test_a_pad_that_the_container_was_not_given_is_named(tmp_path):
    with VirtualDevice(XBOX_PAD):
        mounts = {str(tmp_path): "tmpfs"}
        (fault,) = findings("fault", folder=[tmp_path], in_container=True, mount_points=mounts)
    assert fault.startswith('"Test pad" is plugged in, but has no node here')
    assert "--device-cgroup-rule" in fault


@pytest.mark.kernel
def test_a_steam_deck_gets_a_note_on_how_to_wake_it():
    with VirtualDevice(replace(XBOX_PAD, vendor=0x28DE, product=0x1205)):
        note, _ = findings("note")
    assert "until Start" in note


@pytest.mark.kernel
@needs_root
def test_each_pad_is_said_to_rumble_or_why_not_which_is_no_fault():
    def said(level):
        return [text.partition(") ")[2] for text in findings(level, has_udev=False)]

    with VirtualDevice(XBOX_PAD) as plain, VirtualDevice(RUMBLING_PAD) as pad:
        assert said("ok")[-1] == "can rumble"
        for each in plain, pad:
            each.path.chmod(0o644)
        with as_nobody():
            no_motor, read_only = said("note")
            assert said("fault") == []
    assert no_motor == "cannot rumble: its driver knows of no motor"
    assert read_only.startswith("cannot rumble: its node cannot be written to: Permission denied")
    assert read_only.endswith(f"chmod u+rw {pad.path}")


@pytest.mark.kernel
@needs_root
def test_a_gyro_that_cannot_be_read_is_a_fault_only_if_it_is_bound():
    looking = f'[axes.look]\nbind = "gyro"\n{ONLY_TEST_PADS}'
    with VirtualDevice(XBOX_PAD) as pad, VirtualDevice(sensor_of(XBOX_PAD)):
        assert findings("ok", looking)[-1].endswith("has a gyro that can be read")
        pad.path.chmod(0o644)
        with as_nobody():
            assert findings("fault") == []
            (fault,) = findings("fault", looking)
    assert fault.startswith('"Test pad Motion Sensors"')
