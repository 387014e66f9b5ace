"""Whether the evdev source can see and read each pad."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from inputd.core.config import Config
from inputd.core.config.devices import rule_for
from inputd.core.controls import KEYS
from inputd.core.pads.kinds import DeviceKind
from inputd.core.pads.usage import caveat, why_unused
from inputd.errors import quote
from inputd.io.sources.evdev import sysfs
from inputd.io.sources.evdev.survey import (
    INPUT_FOLDER,
    NO_MOTOR,
    Node,
    scan,
    try_to_open,
    why_no_rumble,
    write_error,
)
from inputd.tools.doctor.access import (
    PASS_PADS_THROUGH,
    fix_for_missing_nodes,
    fix_for_unreadable,
    fix_for_unwritable,
)
from inputd.tools.doctor.finding import Finding
from inputd.tools.doctor.machine import Machine

_KERNELS_LIST = Path("/sys/class/input")


def check_evdev(config: Config, machine: Machine, folder: Path = INPUT_FOLDER) -> Iterator[Finding]:
    try:
        next(folder.iterdir(), None)
    except PermissionError:
        fix = "Run:", f"  sudo chmod a+rx {folder}"
        yield Finding("fault", f"{folder} cannot be listed", fix)
        return
    except OSError:
        yield Finding("fault", f"there is no {folder}", fix_for_missing_nodes(machine))
        return
    nodes = scan(config, folder)
    findings = [
        *_check_hot_plug(machine, folder),
        *(finding for node in nodes for finding in _check_node(node, config, machine)),
        *_check_pads_without_nodes(nodes, config, machine),
    ]
    yield from findings
    if not findings:
        advice = "Plug one in. If one is, `inputd devices` tells what each device is taken for"
        yield Finding("note", "no pad is plugged in", (advice,))
    yield from _check_rules(nodes, config)


def _check_hot_plug(machine: Machine, folder: Path) -> Iterator[Finding]:
    mounts = machine.mount_points
    if machine.in_container and str(folder) not in mounts and mounts.get("/dev") != "devtmpfs":
        text = f"{folder} is not mounted from the host, so a pad that is plugged in later is missed"
        yield Finding("fault", text, PASS_PADS_THROUGH)


def _check_node(node: Node, config: Config, machine: Machine) -> Iterator[Finding]:
    label = f"{quote(node.identity.name)} ({node.path})" if node.device else str(node.path)
    if node.error is not None:
        with suppress(FileNotFoundError):  # unplugged just now
            fix = fix_for_unreadable(node, node.path.stat(), machine)
            yield Finding("fault", f"{label} {node.unused}", fix)
    elif node.unused is None:
        yield Finding("ok", f"{label} is a {node.kind} and can be read")
        if node.device and (words := caveat(node.device)):
            yield Finding("note", f"{label}: {words}")
        if node.is_pad:
            yield _check_rumble(node, label, machine)
        if node.sensor and "gyro" in config.controls:
            yield from _check_gyro(try_to_open(node.sensor), label, config, machine)
    elif node.is_pad:
        yield Finding("note", f"{label} is not used: {node.unused}")


def _check_rumble(pad: Node, label: str, machine: Machine) -> Finding:
    """Never a fault: the pad plays even so."""
    reason = why_no_rumble(pad)
    if reason is None:
        return Finding("ok", f"{label} can rumble")
    error = None if reason == NO_MOTOR else write_error(pad)
    fix = fix_for_unwritable(pad, error.errno, machine) if error else ()
    return Finding("note", f"{label} cannot rumble: {reason}", fix)


def _check_gyro(sensor: Node, label: str, config: Config, machine: Machine) -> Iterator[Finding]:
    if sensor.error is None:
        yield Finding("ok", f"{label} has a gyro that can be read")
    else:
        yield from _check_node(sensor, config, machine)


def _check_pads_without_nodes(
    nodes: Sequence[Node], config: Config, machine: Machine
) -> Iterator[Finding]:
    """A container sees all the host's devices in sysfs, whichever nodes it was given."""
    present = set()
    for node in nodes:
        with suppress(OSError):
            present.add(sysfs.folder_of(node.path).resolve())
    for entry in sorted(_KERNELS_LIST.glob("event*")):
        with suppress(OSError):
            device = sysfs.describe(entry)
            wanted = not why_unused(device, config.pads)
            if wanted and entry.resolve() not in present:
                text = f"{quote(device.name)} is plugged in, but has no node here"
                fix = PASS_PADS_THROUGH if machine.in_container else _make_node(entry)
                yield Finding("fault", text, fix)


def _make_node(entry: Path) -> tuple[str, ...]:
    major, minor = (entry / "dev").read_text().strip().split(":")
    return "Run:", f"  sudo mknod -m 660 {INPUT_FOLDER / entry.name} c {major} {minor}"


def _check_rules(nodes: Sequence[Node], config: Config) -> Iterator[Finding]:
    inputs = (node for node in nodes if node.kind not in (None, DeviceKind.OTHER))
    applied = [rule_for(node.identity, config.pads) for node in inputs]
    for rule in config.pads:
        if rule not in applied and not rule.ignore:
            fix = "`inputd devices` shows the name, serial and port of each"
            yield Finding("note", f"pads.{rule.label} applies to no device here", (fix,))
    if config.controls.intersection(KEYS) and not any(rule.keyboard for rule in config.pads):
        yield Finding(
            "note",
            "keys are bound, but a keyboard is read only if the config names it",
            ("Add to the config:", "  [pads.keyboard]", "  keyboard = true", "  seat = 1"),
        )
