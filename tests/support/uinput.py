"""Real kernel devices for tests marked `kernel`."""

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

from inputd.bridges.pad.effects import EffectPlayed, EffectUploaded
from inputd.bridges.pad.uinput import UinputDevice
from inputd.core.pads.device import AxisRange, Device

EV_SYN, EV_KEY, EV_REL, EV_ABS, EV_MSC = range(5)
EV_FF, FF_RUMBLE, MSC_TIMESTAMP = 0x15, 0x50, 5
SYN_REPORT = (EV_SYN, 0, 0)
BTN_SOUTH, BTN_EAST = 304, 305
ABS_X, ABS_Y, ABS_Z, ABS_HAT0Y = 0, 1, 2, 17
NOBODY = 65534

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


class VirtualDevice:
    """A uinput device as described, but for its serial, which uinput cannot set.

    `rumbles` gets (low, high, milliseconds) when one is played, and None when one is stopped.
    Its driver answers only while `is_answering` is set.
    """

    def __init__(self, device):
        self._uinput = UinputDevice(device)
        self.path = self._uinput.node()
        deadline = time.monotonic() + 10
        while not os.access(self.path, os.R_OK) and time.monotonic() < deadline:
            time.sleep(0.01)  # udev, where there is one, is still setting permissions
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
        self._uinput.write(events)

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
            self._uinput.close()

    def _drive_motors(self):
        while self._is_plugged:
            if select.select([self._uinput], [], [], 0.05)[0] and self.is_answering.wait():
                match self._uinput.answer():
                    case EffectUploaded(number, None):
                        del self.effects[number]
                    case EffectUploaded(number, effect):
                        self.effects[number] = effect.low, effect.high, effect.length_ms
                    case EffectPlayed(number, times) if number in self.effects:
                        self.rumbles.put(self.effects[number] if times else None)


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
