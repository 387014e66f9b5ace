import errno
import os
import shlex
from pathlib import Path

import pytest
from msgspec.structs import replace

from inputd.core.pads.device import Device
from inputd.io.sources.evdev.survey import Node
from inputd.tools.doctor.access import fix_for_missing_nodes, fix_for_unreadable
from inputd.tools.doctor.machine import Machine

INPUT = 104
DESKTOP = Machine(
    user="player",
    is_system_user=False,
    groups=frozenset({1000}),
    groups_at_next_login=frozenset(),
    group_names={INPUT: "input"},
    has_udev=True,
    in_container=False,
    in_wsl=False,
    mount_points={"/dev": "devtmpfs"},
)


def fix(error=errno.EACCES, mode=0o660, gid=INPUT, **machine):
    node = Node(Path("/dev/input/event5"), Device("Pad", vendor=0x45E, product=0x28E), error=error)
    status = os.stat_result((mode, 0, 0, 1, 0, gid, 0, 0, 0, 0))
    return [line.strip() for line in fix_for_unreadable(node, status, replace(DESKTOP, **machine))]


@pytest.mark.parametrize(
    ("case", "command"),
    [
        ({}, "sudo usermod -aG input player"),
        ({"user": "a b"}, "sudo usermod -aG input 'a b'"),
        ({"groups_at_next_login": frozenset({INPUT})}, "newgrp input"),
        ({"in_container": True}, "--group-add 104"),
        ({"in_container": True, "error": errno.EPERM}, "--device-cgroup-rule 'c 13:* r'"),
        ({"error": errno.EPERM}, "DeviceAllow=char-input rw"),
        (
            {"mode": 0o600, "has_udev": False},
            "sudo chown player /dev/input/event5 && sudo chmod u+rw /dev/input/event5",
        ),
    ],
)
def test_each_cause_of_a_refusal_has_its_own_command(case, command):
    assert fix(**case)[-1] == command


@pytest.mark.parametrize("case", [{"mode": 0o600}, {"gid": 0}])
def test_a_node_that_no_group_can_give_gets_a_udev_rule_for_its_ids(case):
    assert shlex.split(fix(**case)[1])[1] == (
        'SUBSYSTEM=="input", KERNEL=="event*", ATTRS{id/vendor}=="045e", '
        'ATTRS{id/product}=="028e", TAG+="uaccess"'
    )


def test_an_account_that_never_logs_in_is_made_the_nodes_owner():
    rule = shlex.split(fix(mode=0o600, user="kiosk", is_system_user=True)[1])[1]
    assert rule.endswith('"028e", OWNER="kiosk", MODE="0660"')


@pytest.mark.parametrize(
    ("machine", "words"),
    [
        ({}, "sudo modprobe evdev"),
        ({"in_container": True}, "-v /dev/input:/dev/input:ro"),
        ({"in_wsl": True}, "inputd feed --to"),
        ({"mount_points": {"/dev": "tmpfs"}}, "PrivateDevices=no"),
    ],
)
def test_a_missing_folder_is_explained_by_where_this_runs(machine, words):
    assert words in "\n".join(fix_for_missing_nodes(replace(DESKTOP, **machine)))
