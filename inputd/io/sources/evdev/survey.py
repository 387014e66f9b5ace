"""What is under /dev/input, and which of it the config wants."""

import errno
import os
import re
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.config import Config
from inputd.core.config.devices import PadRule
from inputd.core.events import Identity
from inputd.core.pads.codes import FF_RUMBLE
from inputd.core.pads.device import Device
from inputd.core.pads.kinds import DeviceKind
from inputd.core.pads.usage import identity_of, is_sensor_of, kind_under, why_unused
from inputd.io.sources.evdev import sysfs
from inputd.io.sources.evdev.motors import open_for_writing
from inputd.io.sources.evdev.node import OpenNode
from inputd.io.sources.steam import DOUBLES_A_REAL_PAD, is_steam_virtual

INPUT_FOLDER = Path("/dev/input")
NO_MOTOR = "its driver knows of no motor"

_EVENT_NODE = re.compile(r"event([0-9]+)")


class Node(Struct, frozen=True):
    path: Path
    device: Device | None = None  # None when it can be neither looked up nor opened
    kind: DeviceKind | None = None  # under the config, as is the next
    unused: str | None = None  # why not, or None for one that is used
    error: int | None = None  # the errno, when opening it failed
    rules: tuple[PadRule, ...] = ()  # of that config
    sensor: "Node | None" = None  # a pad's motion sensor

    @property
    def identity(self) -> Identity:
        return identity_of(self.device or Device(self.path.name), self.rules)

    @property
    def is_pad(self) -> bool:
        return self.kind in (DeviceKind.GAMEPAD, DeviceKind.JOYSTICK)

    @property
    def is_steam_virtual(self) -> bool:
        return self.device is not None and is_steam_virtual(self.device.vendor, self.device.product)

    @property
    def is_real_gamepad(self) -> bool:
        return self.kind is DeviceKind.GAMEPAD and not self.is_steam_virtual

    def under(self, config: Config) -> "Node":
        """With this config's verdict on it."""
        if self.device is None:
            return self
        kind, unused = kind_under(self.device, config.pads), why_unused(self.device, config.pads)
        return replace(self, kind=kind, unused=unused, rules=config.pads)

    def failed(self, error: OSError) -> "Node":
        code = error.errno or errno.EIO
        return replace(self, unused=f"cannot be read: {error.strerror or error}", error=code)


class Survey:
    """Remembers each node's description, so that a look which finds nothing new is cheap."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[tuple[object, ...], Node] = {}

    def nodes(self, config: Config) -> list[Node]:
        known, self._known = self._known, {}
        nodes = []
        for path in _event_nodes(self._folder):
            with suppress(OSError):  # gone since the listing
                key = _fingerprint(path)
                node = known.get(key) or _look_up(path)
                if node.error is None:
                    self._known[key] = node
                nodes.append(node.under(config))
        return _paired(nodes)


def _paired(nodes: list[Node]) -> list[Node]:
    """Give each pad its sensor. Twins that nothing tells apart get theirs in order."""
    spare = [index for index, node in enumerate(nodes) if node.kind is DeviceKind.OTHER]
    for index, pad in enumerate(nodes):
        for other in spare if pad.is_pad else ():
            device = nodes[other].device
            if device and pad.device and is_sensor_of(device, pad.device):
                nodes[other] = replace(nodes[other], unused=f"the gyro of {pad.path.name}")
                nodes[index] = replace(pad, sensor=nodes[other])
                spare.remove(other)
                break
    return nodes


def scan(config: Config, folder: Path = INPUT_FOLDER) -> list[Node]:
    """Every node, as a source with this config would treat it. Opens only those it would use."""
    nodes = [node if node.unused else try_to_open(node) for node in Survey(folder).nodes(config)]
    doubled = any(node.is_real_gamepad and not node.unused for node in nodes)
    return [
        replace(node, unused=DOUBLES_A_REAL_PAD)
        if doubled and node.is_steam_virtual and not node.unused
        else node
        for node in nodes
    ]


def why_no_rumble(pad: Node) -> str | None:
    """The reason in words for the user, or None for a pad that can."""
    if pad.device is None or FF_RUMBLE not in pad.device.effects:
        return NO_MOTOR
    error = write_error(pad)
    return None if error is None else f"its node cannot be written to: {error.strerror}"


def write_error(pad: Node) -> OSError | None:
    try:
        os.close(open_for_writing(pad.path))
    except OSError as error:
        return error
    return None


def _event_nodes(folder: Path) -> list[Path]:
    try:
        paths = [path for path in folder.iterdir() if _EVENT_NODE.fullmatch(path.name)]
    except OSError:
        return []
    return sorted(paths, key=lambda path: int(path.name.removeprefix("event")))


def _fingerprint(path: Path) -> tuple[object, ...]:
    """Changes with the device behind a node, even where a container's nodes are never remade."""
    status = path.stat()
    try:
        target = sysfs.folder_of(path).readlink()
    except OSError:
        target = None
    return path, status.st_ino, status.st_ctime_ns, target


def _look_up(path: Path) -> Node:
    try:
        device = sysfs.describe(sysfs.folder_of(path))
    except OSError:
        return try_to_open(Node(path))
    return Node(path, device)


def try_to_open(node: Node) -> Node:
    try:
        with closing(OpenNode(node.path)) as opened:
            path = node.device.sysfs_path if node.device else ""
            return replace(node, device=replace(opened.device, sysfs_path=path))
    except OSError as error:
        return node.failed(error)
