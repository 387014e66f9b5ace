"""One open node under /dev/input: every system call that is made on it."""

import errno
import os
import struct
import threading
import time
from pathlib import Path

from inputd.core.pads.codes import EV_ABS, EV_FF, EV_KEY, EV_REL
from inputd.core.pads.device import AxisRange, Device
from inputd.io.sources.evdev import ioctls

RawEvent = tuple[int, int, int, int, int]  # seconds, microseconds, type, code, value
RawState = dict[tuple[int, int], int]  # the value of each type and code

GONE = (errno.ENODEV, errno.ENOENT, errno.ENXIO)

_EVENT = struct.Struct(ioctls.INPUT_EVENT)
# More than the kernel queues for a pad, so one read drains it and a flood cannot prolong that.
_READ_BYTES = 2048 * _EVENT.size


class OpenNode:
    """Every method raises OSError; ENODEV means that the device was unplugged.

    Only `read` never waits. The others take a lock in the kernel, or talk to the device.
    """

    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        self._in_use = threading.RLock()  # or a number that was closed might be another file's
        self._grabbed = False
        try:
            # The default is wall time, which jumps. The change also empties the queue.
            ioctls.EVIOCSCLOCKID.call(self._descriptor, time.CLOCK_MONOTONIC)
            self.device = self._describe()
            self.keys_found_down = ioctls.EVIOCGKEY.bits(self._descriptor)
        except OSError:
            self.close()
            raise

    def fileno(self) -> int:
        return self._descriptor

    def read(self) -> list[RawEvent]:
        return list(_EVENT.iter_unpack(self._read_bytes()))

    def check_present(self) -> None:
        with self._in_use:
            if self._descriptor < 0:
                raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))
            ioctls.EVIOCGID.call(self._descriptor)

    def catch_up(self) -> tuple[list[RawEvent], RawState]:
        """The events that are queued, and the state after them."""
        with self._in_use:
            self.check_present()  # any wait for the kernel's lock comes here
            # Asking for the keys drops their queued events, so those are read just before.
            events = self.read()
            down = ioctls.EVIOCGKEY.bits(self._descriptor)
            axes = {(EV_ABS, code): self._axis(code).value or 0 for code in self.device.axes}
        return events, axes | {(EV_KEY, code): int(code in down) for code in self.device.keys}

    def set_grabbed(self, grabbed: bool) -> None:
        if grabbed != self._grabbed:
            ioctls.EVIOCGRAB.call_with_value(self._descriptor, grabbed)
            self._grabbed = grabbed

    def close(self) -> None:
        with self._in_use:
            descriptor, self._descriptor = self._descriptor, -1
            if descriptor >= 0:
                os.close(descriptor)

    def _read_bytes(self) -> bytes:
        try:
            return os.read(self._descriptor, _READ_BYTES)
        except BlockingIOError:
            return b""

    def _describe(self) -> Device:
        descriptor = self._descriptor
        codes = {type: request.bits(descriptor) for type, request in ioctls.EVIOCGBIT.items()}
        bus, vendor, product, version = ioctls.EVIOCGID.call(descriptor)
        return Device(
            *(ioctls.EVIOCGNAME.text(descriptor), bus, vendor, product, version),
            serial=ioctls.EVIOCGUNIQ.text(descriptor),
            port=ioctls.EVIOCGPHYS.text(descriptor),
            keys=codes[EV_KEY],
            axes={code: self._axis(code) for code in sorted(codes[EV_ABS])},
            relative_axes=codes[EV_REL],
            properties=ioctls.EVIOCGPROP.bits(descriptor),
            effects=codes[EV_FF],
        )

    def _axis(self, code: int) -> AxisRange:
        value, minimum, maximum, *rest = ioctls.EVIOCGABS[code].call(self._descriptor)
        return AxisRange(minimum, maximum, value, *rest)
