"""The requests and records of linux/input.h, under the header's own names.

A test has the C compiler check every one against the header, for 32 and 64 bits.
"""

import fcntl
import os
import struct
from typing import Any, NamedTuple

from inputd.core.pads.codes import EV_ABS, EV_FF, EV_KEY, EV_REL

# The kernel's two times are as wide as a `long`, even where the C library's time_t is wider.
INPUT_EVENT = "LLHHi"  # seconds, microseconds, type, code, value
INPUT_ID = "4H"  # bus, vendor, product, version
INPUT_ABSINFO = "6i"  # value, minimum, maximum, fuzz, flat, resolution
# Type, id, direction, a trigger's button and interval, length, delay, and a union whose members
# for a rumble are the strong and the weak motor. Its longest member ends in a pointer.
FF_EFFECT = "HhHHHHH2xHH20xL"

_BITMAP = "96s"  # KEY_CNT bits, the most that any type has
_TEXT = "256s"

# The bits of a request that say which way its argument goes. A few processors swap them.
_IS_SWAPPED = os.uname().machine.startswith(("alpha", "mips", "ppc", "sparc"))
WRITE, READ = (1 << 31, 1 << 30) if _IS_SWAPPED else (1 << 30, 1 << 31)


class Ioctl(NamedTuple):
    """Each method raises OSError, and can wait for whoever else is opening or using the device."""

    direction: int
    number: int
    layout: str  # of its argument, for `struct`
    group: str = "E"

    @property
    def code(self) -> int:
        size = struct.calcsize(self.layout)
        return self.direction | size << 16 | ord(self.group) << 8 | self.number

    def call(self, descriptor: int, *fields: Any) -> tuple[Any, ...]:
        """Pass a record of these fields, or an empty one. Gives it as the kernel left it."""
        record = bytearray(struct.calcsize(self.layout))
        if fields:
            struct.pack_into(self.layout, record, 0, *fields)
        fcntl.ioctl(descriptor, self.code, record)
        return struct.unpack(self.layout, record)

    def call_with_value(self, descriptor: int, value: int) -> None:
        """For the few that take a number itself, and not its address."""
        fcntl.ioctl(descriptor, self.code, value)

    def text(self, descriptor: int) -> str:
        try:
            raw: bytes = self.call(descriptor)[0]
        except FileNotFoundError:  # the driver gave it none
            return ""
        return raw.partition(b"\0")[0].decode(errors="replace")

    def bits(self, descriptor: int) -> frozenset[int]:
        words = memoryview(self.call(descriptor)[0]).cast("L")
        width = 8 * words.itemsize
        return frozenset(
            index * width + bit
            for index, word in enumerate(words)
            for bit in range(word.bit_length())
            if word >> bit & 1
        )


EVIOCGID = Ioctl(READ, 0x02, INPUT_ID)
EVIOCGNAME = Ioctl(READ, 0x06, _TEXT)
EVIOCGPHYS = Ioctl(READ, 0x07, _TEXT)
EVIOCGUNIQ = Ioctl(READ, 0x08, _TEXT)
EVIOCGPROP = Ioctl(READ, 0x09, _BITMAP)
EVIOCGKEY = Ioctl(READ, 0x18, _BITMAP)
EVIOCGBIT = {type: Ioctl(READ, 0x20 + type, _BITMAP) for type in (EV_KEY, EV_REL, EV_ABS, EV_FF)}
EVIOCGABS = {code: Ioctl(READ, 0x40 + code, INPUT_ABSINFO) for code in range(0x40)}
EVIOCSFF = Ioctl(WRITE, 0x80, FF_EFFECT)
EVIOCGRAB = Ioctl(WRITE, 0x90, "i")
EVIOCSCLOCKID = Ioctl(WRITE, 0xA0, "i")
