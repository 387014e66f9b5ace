"""Real kernel devices for tests marked `kernel`."""

import fcntl
import os
import queue
import select
import struct
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from msgspec.structs import replace

from inputd.core.pads.device import AxisRange, Device

EV_SYN, EV_KEY, EV_REL, EV_ABS, EV_MSC = range(5)
EV_FF, FF_RUMBLE, MSC_TIMESTAMP = 0x15, 0x50, 5
SYN_REPORT = (EV_SYN, 0, 0)
BTN_SOUTH, BTN_EAST = 304, 305
ABS_X, ABS_Y, ABS_Z, ABS_HAT0Y = 0, 1, 2, 17
NOBODY = 65534
_ACCELEROMETER = 6

_STICK = AxisRange(-32768, 32767, 0)
XBOX_PAD = Device(
    "Test pad",
    bus=3,
    vendor=0x045E,
    product=0x028E,
    version=0x0110,
    keys=frozenset({304, 305, 307, 308, 310, 311, 314, 315, 316, 317, 318}),
    axes={
        **dict.fromkeys((0, 1, 3, 4), _STICK),
        **dict.fromkeys((2, 5), AxisRange(0, 255, 0)),
        **dict.fromkeys((16, 17), AxisRange(-1, 1, 0)),
    },
)
RUMBLING_PAD = replace(XBOX_PAD, effects=frozenset({FF_RUMBLE}))
KEYBOARD = Device("Test keyboard", bus=3, vendor=1, product=2, keys=frozenset(range(1, 128)))


def _request(direction, number, size):
    return direction << 30 | size << 16 | ord("U") << 8 | number


_WRITE, _READ = 1, 2
_DEV_CREATE = _request(0, 1, 0)
_DEV_SETUP = _request(_WRITE, 3, 92)
_ABS_SETUP = _request(_WRITE, 4, 28)
_GET_SYSNAME = _request(_READ, 44, 64)
_SET_EVBIT, _SET_KEYBIT, _SET_RELBIT = (_request(_WRITE, number, 4) for number in (100, 101, 102))
_SET_MSCBIT, _SET_FFBIT = (_request(_WRITE, number, 4) for number in (104, 107))
_SET_PHYS = _request(_WRITE, 108, struct.calcsize("P"))
_SET_PROPBIT = _request(_WRITE, 110, 4)
_EVENT = struct.Struct("llHHi")
_EV_UINPUT, _UPLOAD, _ERASE = 0x101, 1, 2
# The two requests that begin and end the answer to each of the kernel's, and their record's size.
_ANSWERS = {
    code: (_request(_READ | _WRITE, number, size), _request(_WRITE, number + 1, size), size)
    for code, number, size in ((_UPLOAD, 200, 104), (_ERASE, 202, 12))
}


class VirtualDevice:
    """A uinput device as described, but for its serial, which uinput cannot set.

    `rumbles` gets (low, high, milliseconds) when one is played, and None when one is stopped.
    Its driver answers only while `is_answering` is set.
    """

    def __init__(self, device):
        self._descriptor = os.open("/dev/uinput", os.O_RDWR)
        self._declare(device)
        fcntl.ioctl(self._descriptor, _DEV_CREATE)
        self.path = self._find_node()
        self.rumbles, self.effects = queue.SimpleQueue(), {}
        self.is_answering = threading.Event()
        self.is_answering.set()
        self._is_plugged = True
        self._driver = threading.Thread(target=self._drive_motors, daemon=True)
        if device.effects:
            self._driver.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unplug()

    def play(self, events):
        """Write (type, code, value) triples as they are, SYN_REPORTs included."""
        packed = b"".join(_EVENT.pack(0, 0, *event) for event in events)
        os.write(self._descriptor, packed)

    def report(self, *events):
        self.play([*events, SYN_REPORT])

    def press(self, code):
        self.report((EV_KEY, code, 1))

    def release(self, code):
        self.report((EV_KEY, code, 0))

    def tap(self, code):
        self.press(code)
        self.release(code)

    def unplug(self):
        if self._is_plugged:
            self._is_plugged = False
            self.is_answering.set()
            if self._driver.is_alive():
                self._driver.join()
            os.close(self._descriptor)

    def _drive_motors(self):
        while self._is_plugged:
            if select.select([self._descriptor], [], [], 0.05)[0] and self.is_answering.wait():
                *_, kind, code, value = _EVENT.unpack(os.read(self._descriptor, _EVENT.size))
                if kind == _EV_UINPUT:
                    self._answer(code, value)
                elif kind == EV_FF and code in self.effects:
                    self.rumbles.put(self.effects[code] if value else None)

    def _answer(self, code, request_id):
        begin, end, size = _ANSWERS[code]
        record = bytearray(struct.pack("I", request_id).ljust(size, b"\0"))
        fcntl.ioctl(self._descriptor, begin, record)
        if code == _UPLOAD:
            effect, milliseconds, low, high = struct.unpack_from("10xh6xH4xHH", record)
            self.effects[effect] = low, high, milliseconds
        else:
            del self.effects[struct.unpack_from("8xI", record)[0]]
        fcntl.ioctl(self._descriptor, end, record)

    def _declare(self, device):
        def ioctl(request, argument):
            fcntl.ioctl(self._descriptor, request, argument)

        for kind, set_bit, codes in (
            (EV_KEY, _SET_KEYBIT, device.keys),
            (EV_REL, _SET_RELBIT, device.relative_axes),
            (EV_MSC, _SET_MSCBIT, [MSC_TIMESTAMP] if _ACCELEROMETER in device.properties else []),
            (EV_FF, _SET_FFBIT, device.effects),
        ):
            if codes:
                ioctl(_SET_EVBIT, kind)
            for code in codes:
                ioctl(set_bit, code)
        for code, axis in device.axes.items():
            ioctl(_SET_EVBIT, EV_ABS)
            limits = axis.minimum, axis.maximum, axis.fuzz, axis.flat, axis.resolution
            ioctl(_ABS_SETUP, struct.pack("H6i", code, axis.value or 0, *limits))
        for code in device.properties:
            ioctl(_SET_PROPBIT, code)
        if device.port:
            ioctl(_SET_PHYS, device.port.encode() + b"\0")
        ids = device.bus, device.vendor, device.product, device.version
        name = device.name.encode(errors="surrogateescape")
        ioctl(_DEV_SETUP, struct.pack("4H80sI", *ids, name, 16 if device.effects else 0))

    def _find_node(self):
        sysname = fcntl.ioctl(self._descriptor, _GET_SYSNAME, bytes(64)).rstrip(b"\0").decode()
        (event,) = Path("/sys/devices/virtual/input", sysname).glob("event*")
        path = Path("/dev/input", event.name)
        deadline = time.monotonic() + 10
        while not os.access(path, os.R_OK) and time.monotonic() < deadline:
            time.sleep(0.01)  # udev, where there is one, is still setting permissions
        return path


# A gamepad of eight buttons, as a HID report descriptor.
_EIGHT_BUTTONS = bytes.fromhex("0501 0905 a101 0509 1901 2908 1500 2501 7501 9508 8102 c0")
_UHID_CREATE, _UHID_INPUT = 11, 12


@contextmanager
def hid_gamepad(name, serial):
    """A Bluetooth pad under the kernel's HID driver. Gives a function that sends its buttons."""
    subprocess.run(["/sbin/modprobe", "-a", "uhid", "hid-generic"], check=True)
    with Path("/dev/uhid").open("r+b", buffering=0) as uhid:
        texts = name.encode(), b"", serial.encode()
        ids = 5, 0x1234, 0x5678, 1, 0
        head = struct.pack("=I128s64s64sHH4I", _UHID_CREATE, *texts, len(_EIGHT_BUTTONS), *ids)
        uhid.write(head + _EIGHT_BUTTONS)
        yield lambda buttons: uhid.write(struct.pack("=IHB", _UHID_INPUT, 1, buttons))


needs_root = pytest.mark.skipif("os.geteuid() != 0", reason="needs root, as in the rig's guest")


@contextmanager
def as_nobody():
    """Give up root's right to open any node, for a while."""
    groups = os.getgroups()
    os.setgroups([])
    os.setegid(NOBODY)
    os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)
        os.setgroups(groups)


def is_open(device):
    """Whether this process has its node open."""
    for link in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):  # another thread has closed it meanwhile
            if link.readlink() == Path(device.path):
                return True
    return False
