"""What to do about a node that cannot be opened, or is not there."""

import errno
import os
import shlex
import stat

from inputd.io.sources.evdev.survey import Node
from inputd.tools.doctor.machine import Machine

_ALLOW_INPUT_DEVICES = "--device-cgroup-rule 'c 13:* r'"
_RULES_FILE = "/etc/udev/rules.d/70-inputd.rules"  # before 73-seat-late, which acts on tags

PASS_PADS_THROUGH = (
    "Start the container with:",
    f"  -v /dev/input:/dev/input:ro {_ALLOW_INPUT_DEVICES}",
)
_FEED_PADS = (
    "  inputd serve --allow-feed      # here",
    "  inputd feed --to HOST:PORT     # where the pads are",
)


def fix_for_unreadable(node: Node, status: os.stat_result, machine: Machine) -> tuple[str, ...]:
    if node.error == errno.EPERM:
        if machine.in_container:
            return "Start the container with:", f"  {_ALLOW_INPUT_DEVICES}"
        return "A sandbox forbids it. In a systemd unit, add:", "  DeviceAllow=char-input rw"
    if node.error != errno.EACCES:
        return ("Unplug it and plug it in again. `sudo dmesg` shows what its driver says",)
    if status.st_mode & stat.S_IRGRP and status.st_gid not in (0, *machine.groups):
        return _join_group(status.st_gid, machine)
    if machine.in_container:
        return (
            "Run `inputd doctor` on the host as a user other than root, and apply its fix there",
        )
    return _udev_rule(node, machine) if machine.has_udev else _open_up_node(node, machine)


def fix_for_unwritable(node: Node, code: int | None, machine: Machine) -> tuple[str, ...]:
    """For a pad that can be read."""
    if code == errno.EPERM and machine.in_container:
        return (
            "Start the container with this, which lets it write to any input device it can open:",
            "  --device-cgroup-rule 'c 13:* rw'",
        )
    if code == errno.EPERM:
        return (
            "A sandbox forbids it. Repeat `inputd service install`, or in your own unit set:",
            "  DeviceAllow=char-input rw",
        )
    if machine.in_container:
        return ("On the host, let the group that the container was given write to it",)
    return _udev_rule(node, machine) if machine.has_udev else _open_up_node(node, machine)


def fix_for_missing_nodes(machine: Machine) -> tuple[str, ...]:
    if machine.in_wsl:
        return "WSL does not see the pads of Windows. Forward them:", *_FEED_PADS
    if machine.in_container:
        return *PASS_PADS_THROUGH, "With Docker Desktop, forward the pads instead:", *_FEED_PADS
    if machine.mount_points.get("/dev") != "devtmpfs":
        return (
            "This /dev is not the kernel's. In a systemd unit, set:",
            "  PrivateDevices=no",
            "In a chroot, run:",
            "  sudo mount -t devtmpfs devtmpfs /dev",
        )
    return "Load the kernel's event driver, then plug a pad in:", "  sudo modprobe evdev"


def _join_group(gid: int, machine: Machine) -> tuple[str, ...]:
    if machine.in_container:
        return "Start the container with:", f"  --group-add {gid}"
    group = shlex.quote(machine.group_names.get(gid, str(gid)))
    if gid in machine.groups_at_next_login:
        return (
            f"You joined the group {group} after this login. Log in again, or for this shell run:",
            f"  newgrp {group}",
        )
    return (
        f"Join the group {group}, which can also read keyboards, then log in again:",
        f"  sudo usermod -aG {group} {shlex.quote(machine.user)}",
    )


def _udev_rule(node: Node, machine: Machine) -> tuple[str, ...]:
    device = node.device
    if device is None:
        which = 'ENV{ID_INPUT_JOYSTICK}=="1"'
    else:
        which = (
            f'ATTRS{{id/vendor}}=="{device.vendor:04x}", '
            f'ATTRS{{id/product}}=="{device.product:04x}"'
        )
    # Since version 258, udev ignores an OWNER that is no system account.
    grant = f'OWNER="{machine.user}", MODE="0660"' if machine.is_system_user else 'TAG+="uaccess"'
    rule = f'SUBSYSTEM=="input", KERNEL=="event*", {which}, {grant}'
    commands = (
        f"  echo {shlex.quote(rule)} | sudo tee -a {_RULES_FILE}",
        "  sudo udevadm control --reload && sudo udevadm trigger --subsystem-match=input",
    )
    if machine.is_system_user:
        return "Have udev give it to you:", *commands
    return (
        "Have udev give it to whoever is logged in at this machine's screen:",
        *commands,
        "For a daemon that runs with nobody there, or over ssh, see `inputd service install`",
    )


def _open_up_node(node: Node, machine: Machine) -> tuple[str, ...]:
    path = shlex.quote(str(node.path))
    return (
        "There is no udev to set its permissions. Each time it is plugged in, run:",
        f"  sudo chown {shlex.quote(machine.user)} {path} && sudo chmod u+rw {path}",
    )
