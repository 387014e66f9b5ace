"""One open node under /dev/input: every system call that is made on it."""

import errno
import fcntl
import os
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inputd.core.pads.codes import EV_ABS, EV_KEY, EV_REL
from inputd.core.pads.device import AxisRange, Device

RawEvent = tuple[int, int, int, int, int]  # seconds, microseconds, type, code, value
RawState = dict[tuple[int, int], int]  # the value of each type and code

_EVENT = struct.Struct("llHHi")
_EVIOCSCLOCKID = 0x400445A0
# More than the kernel queues for a pad, so one read drains it and a flood cannot prolong that.
_READ_BYTES = 2048 * _EVENT.size


@contextmanager
def _failing_as_oserror() -> Iterator[None]:
    try:
        yield
    except SystemError:  # several of python-evdev's ioctls fail without setting an exception
        raise OSError(errno.ENODEV, os.strerror(errno.ENODEV)) from None
    except UnicodeDecodeError:
        raise OSError(errno.EILSEQ, "its name is not UTF-8") from None


class OpenNode:
    """Every method raises OSError; ENODEV means that the device was unplugged."""

    @_failing_as_oserror()
    def __init__(self, path: Path) -> None:
        import evdev  # slow to import, and a machine with no pad never needs it

        self._node = evdev.InputDevice(str(path), readonly=True)
        # The default is wall time, which jumps. The change also empties the queue.
        fcntl.ioctl(self._node.fd, _EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
        self.device = self._describe()
        self.keys_found_down: list[int] = self._node.active_keys()
        self._grabbed = False

    def fileno(self) -> int:
        return self._node.fd

    def read(self) -> list[RawEvent]:
        try:
            return list(_EVENT.iter_unpack(os.read(self._node.fd, _READ_BYTES)))
        except BlockingIOError:
            return []

    @_failing_as_oserror()
    def read_state(self) -> RawState:
        """The kernel drops the key events still queued, as this answer includes them."""
        axes = {(EV_ABS, code): self._node.absinfo(code).value for code in self.device.axes}
        down = set(self._node.active_keys())
        return axes | {(EV_KEY, code): int(code in down) for code in self.device.keys}

    def set_grabbed(self, grabbed: bool) -> None:
        if grabbed and not self._grabbed:
            self._node.grab()
        elif self._grabbed and not grabbed:
            self._node.ungrab()
        self._grabbed = grabbed

    def close(self) -> None:
        self._node.close()

    def _describe(self) -> Device:
        node = self._node
        codes = node.capabilities(absinfo=False)
        axes = {code: node.absinfo(code) for code in codes.get(EV_ABS, ())}
        return Device(
            name=node.name,
            bus=node.info.bustype,
            vendor=node.info.vendor,
            product=node.info.product,
            version=node.info.version,
            serial=node.uniq,
            port=node.phys,
            keys=frozenset(codes.get(EV_KEY, ())),
            axes={
                code: AxisRange(a.min, a.max, a.value, a.fuzz, a.flat, a.resolution)
                for code, a in axes.items()
            },
            relative_axes=frozenset(codes.get(EV_REL, ())),
            properties=frozenset(node.input_props()),
        )
