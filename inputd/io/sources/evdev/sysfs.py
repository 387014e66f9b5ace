"""Describes an input device without opening it, which takes no permission and wakes nothing."""

import os
import re
import struct
from itertools import takewhile
from pathlib import Path

from inputd.core.pads.device import AxisRange, Device

_WORD_BITS = 8 * struct.calcsize("l")
# Only an open node tells an axis's range.
_UNKNOWN_RANGE = AxisRange(-32768, 32767)
# An input device, a HID device, a Bluetooth connection.
_NUMBERED_ANEW = re.compile(r"input[0-9]*|([0-9A-F]{4}:){2}[0-9A-F]{4}\.[0-9A-F]+|hci[0-9]+:[0-9]+")


def folder_of(node: Path) -> Path:
    """Found by device number, since a container may have the node under another name."""
    number = node.stat().st_rdev
    return Path(f"/sys/dev/char/{os.major(number)}:{os.minor(number)}")


def describe(folder: Path) -> Device:
    """Raises OSError where sysfs is hidden, or the device has gone."""

    def text(name: str) -> str:
        return (folder / "device" / name).read_bytes().decode(errors="replace").removesuffix("\n")

    return Device(
        name=text("name"),
        bus=int(text("id/bustype"), 16),
        vendor=int(text("id/vendor"), 16),
        product=int(text("id/product"), 16),
        version=int(text("id/version"), 16),
        serial=text("uniq"),
        port=text("phys"),
        keys=_bits(text("capabilities/key")),
        axes=dict.fromkeys(sorted(_bits(text("capabilities/abs"))), _UNKNOWN_RANGE),
        relative_axes=_bits(text("capabilities/rel")),
        properties=_bits(text("properties")),
        sysfs_path=lasting_path((folder / "device").resolve()),
        effects=_bits(text("capabilities/ff")),
    )


def lasting_path(path: Path) -> str:
    """The part of a device's path that is the same whenever it is plugged in there."""
    return str(Path(*takewhile(lambda part: not _NUMBERED_ANEW.fullmatch(part), path.parts)))


def _bits(bitmap: str) -> frozenset[int]:
    """Read machine words in hexadecimal, the highest first."""
    mask = 0
    for word in bitmap.split():
        mask = mask << _WORD_BITS | int(word, 16)
    return frozenset(bit for bit in range(mask.bit_length()) if mask >> bit & 1)
