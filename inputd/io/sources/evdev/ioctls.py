"""The requests and records of linux/input.h and uinput.h, under the headers' own names.

A test has the C compiler check every one against the headers, for 32 and 64 bits.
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
UINPUT_SETUP = "HHHH80sI"  # an INPUT_ID, the name, and how many effects it can hold
UINPUT_ABS_SETUP = "Hiiiiii"  # the code, and an INPUT_ABSINFO
UINPUT_FF_UPLOAD = f"Ii{FF_EFFECT}{FF_EFFECT}"  # request, result, the effect, the one it replaces
UINPUT_FF_ERASE = "IiI"  # request, result, the effect's id

BUS_VIRTUAL = 0x06
FF_GAIN = 0x60
EV_UINPUT, UI_FF_UPLOAD, UI_FF_ERASE = 0x101, 1, 2

_BITMAP = "96s"  # KEY_CNT bits, the most that any type has
_TEXT = "256s"

# The bits of a request that say which way its argument goes. A few processors swap them.
_IS_SWAPPED = os.uname().machine.startswith(("alpha", "mips", "ppc", "sparc"))
NONE, WRITE, READ = (1 << 29, 1 << 31, 1 << 30) if _IS_SWAPPED else (0, 1 << 30, 1 << 31)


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
        """Pass a record that starts with these fields. Gives it as the kernel left it."""
        empty = struct.unpack(self.layout, bytes(struct.calcsize(self.layout)))
        record = bytearray(struct.pack(self.layout, *fields, *empty[len(fields) :]))
        fcntl.ioctl(descriptor, self.code, record)
        return struct.unpack(self.layout, record)

    def call_with_value(self, descriptor: int, value: int | bytes) -> None:
        """For the few that take a number itself, and not its address, or a text of any length."""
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

UI_DEV_CREATE = Ioctl(NONE, 1, "", "U")
UI_DEV_SETUP = Ioctl(WRITE, 3, UINPUT_SETUP, "U")
UI_ABS_SETUP = Ioctl(WRITE, 4, UINPUT_ABS_SETUP, "U")
UI_GET_SYSNAME = Ioctl(READ, 44, _TEXT, "U")
UI_SET_EVBIT = Ioctl(WRITE, 100, "i", "U")
UI_SET_KEYBIT = Ioctl(WRITE, 101, "i", "U")
UI_SET_RELBIT = Ioctl(WRITE, 102, "i", "U")
UI_SET_ABSBIT = Ioctl(WRITE, 103, "i", "U")
UI_SET_MSCBIT = Ioctl(WRITE, 104, "i", "U")
UI_SET_FFBIT = Ioctl(WRITE, 107, "i", "U")
UI_SET_PHYS = Ioctl(WRITE, 108, "L", "U")
UI_SET_PROPBIT = Ioctl(WRITE, 110, "i", "U")
UI_BEGIN_FF_UPLOAD = Ioctl(READ | WRITE, 200, UINPUT_FF_UPLOAD, "U")
UI_END_FF_UPLOAD = Ioctl(WRITE, 201, UINPUT_FF_UPLOAD, "U")
UI_BEGIN_FF_ERASE = Ioctl(READ | WRITE, 202, UINPUT_FF_ERASE, "U")
UI_END_FF_ERASE = Ioctl(WRITE, 203, UINPUT_FF_ERASE, "U")
