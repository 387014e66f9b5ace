"""A device that this process makes with uinput: every system call that is made on it."""

import os
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from inputd.bridges.pad.effects import (
    EffectPlayed,
    EffectRequest,
    EffectUploaded,
    GainSet,
    RumbleEffect,
)
from inputd.core.pads import codes
from inputd.core.pads.device import Device
from inputd.io.sources.evdev import ioctls

UINPUT = Path("/dev/uinput")
MAX_EFFECTS = 16  # as the kernel's own pad drivers hold

_EVENT = struct.Struct(ioctls.INPUT_EVENT)


class UinputDevice:
    """As described, but for its serial. The kernel takes it away when its process ends."""

    def __init__(self, device: Device) -> None:
        """Raises OSError."""
        self._descriptor = os.open(UINPUT, os.O_RDWR | os.O_NONBLOCK)
        try:
            self._declare(device)
            ioctls.UI_DEV_CREATE.call_with_value(self._descriptor, 0)
        except OSError:
            self.close()
            raise

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        os.close(self._descriptor)

    def node(self) -> Path | None:
        """Where games find it, if sysfs tells."""
        folder = Path("/sys/devices/virtual/input", ioctls.UI_GET_SYSNAME.text(self._descriptor))
        return next((Path("/dev/input", each.name) for each in folder.glob("event*")), None)

    def write(self, events: Iterable[tuple[int, int, int]]) -> None:
        """Each is a type, a code and a value. The kernel leaves out those that change nothing."""
        os.write(self._descriptor, b"".join(_EVENT.pack(0, 0, *event) for event in events))

    def answer(self) -> EffectRequest | None:
        """The next thing that a game asks of the motors. Until then, an upload keeps it waiting."""
        # There may be nothing to read, or the game may have given up.
        with suppress(OSError):
            *_, type, code, value = _EVENT.unpack(os.read(self._descriptor, _EVENT.size))
            match type, code:
                case ioctls.EV_UINPUT, ioctls.UI_FF_UPLOAD:
                    return self._accept_upload(value)
                case ioctls.EV_UINPUT, ioctls.UI_FF_ERASE:
                    number = ioctls.UI_BEGIN_FF_ERASE.call(self._descriptor, value)[2]
                    ioctls.UI_END_FF_ERASE.call(self._descriptor, value)
                    return EffectUploaded(number, None)
                case codes.EV_FF, ioctls.FF_GAIN:
                    return GainSet(value)
                case codes.EV_FF, _:
                    return EffectPlayed(code, value)
        return None

    def _accept_upload(self, request: int) -> EffectUploaded:
        """The kernel has already refused any kind of effect that was not declared."""
        effect = ioctls.UI_BEGIN_FF_UPLOAD.call(self._descriptor, request)[2:]
        ioctls.UI_END_FF_UPLOAD.call(self._descriptor, request)
        length_ms, delay_ms, low, high = effect[5:9]
        return EffectUploaded(effect[1], RumbleEffect(low, high, length_ms, delay_ms))

    def _declare(self, device: Device) -> None:
        descriptor = self._descriptor
        is_sensor = codes.INPUT_PROP_ACCELEROMETER in device.properties
        for type, set_bit, declared in (
            (codes.EV_KEY, ioctls.UI_SET_KEYBIT, device.keys),
            (codes.EV_REL, ioctls.UI_SET_RELBIT, device.relative_axes),
            (codes.EV_ABS, ioctls.UI_SET_ABSBIT, device.axes),
            (codes.EV_MSC, ioctls.UI_SET_MSCBIT, [codes.MSC_TIMESTAMP] * is_sensor),
            (codes.EV_FF, ioctls.UI_SET_FFBIT, device.effects),
        ):
            if declared:
                ioctls.UI_SET_EVBIT.call_with_value(descriptor, type)
            for code in declared:
                set_bit.call_with_value(descriptor, code)
        for code, axis in device.axes.items():
            limits = axis.minimum, axis.maximum, axis.fuzz, axis.flat, axis.resolution
            ioctls.UI_ABS_SETUP.call(descriptor, code, axis.value or 0, *limits)
        for code in device.properties:
            ioctls.UI_SET_PROPBIT.call_with_value(descriptor, code)
        if device.port:
            ioctls.UI_SET_PHYS.call_with_value(descriptor, device.port.encode() + b"\0")
        ids = device.bus, device.vendor, device.product, device.version
        name = device.name.encode(errors="surrogateescape")
        ioctls.UI_DEV_SETUP.call(descriptor, *ids, name, MAX_EFFECTS if device.effects else 0)
