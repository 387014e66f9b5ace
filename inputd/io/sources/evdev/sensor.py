"""Turns the events of a pad's motion-sensor node into that pad's `gyro`."""

from collections.abc import Iterable

from inputd.core.events import Movement
from inputd.core.pads import codes
from inputd.core.pads.codes import EV_ABS, EV_MSC, EV_SYN, MSC_TIMESTAMP, SYN_DROPPED, SYN_REPORT
from inputd.core.pads.device import Device
from inputd.core.pads.gyro import Gyro
from inputd.core.pads.quirks import NINTENDO
from inputd.io.sources.evdev.node import OpenNode, RawEvent, RawState

_STAMP_WRAPS_US = 1 << 32


class EvdevSensor:
    was_let_go = False  # it has no keys
    reports_read = 0  # and is never rested

    def __init__(self, pad: str, node: OpenNode) -> None:
        self._pad = pad
        self._node = node
        self.has_lost_events = False  # and needs `catch_up`
        self._gyro = Gyro()
        self._pitch, self._yaw = _scaled_axes(node.device)
        self._raw = {code: span.value or 0 for code, span in node.device.axes.items()}
        self._stamp_us: int | None = None  # by the sensor's own clock, if it has one
        self._sampled_us: int | None = None

    def read(self) -> list[Movement]:
        """Raises OSError when the device has gone or fails."""
        return self._movements(self._node.read())

    def catch_up(self, events: list[RawEvent], state: RawState, state_ns: int) -> list[Movement]:
        """Only rates that change are sent, so one that was lost might be wrong for good."""
        movements = self._movements(events)
        self._raw = {code: value for (kind, code), value in state.items() if kind == EV_ABS}
        self.has_lost_events = False
        return movements

    def _movements(self, events: Iterable[RawEvent]) -> list[Movement]:
        first_us, is_torn = None, False
        for seconds, microseconds, kind, code, value in events:
            if kind == EV_ABS:
                self._raw[code] = value
            elif kind == EV_MSC and code == MSC_TIMESTAMP:
                self._stamp_us = value
            elif kind == EV_SYN and code == SYN_DROPPED:
                self.has_lost_events = is_torn = True
            elif kind == EV_SYN and code == SYN_REPORT:
                arrived_us = seconds * 1_000_000 + microseconds
                first_us = first_us or arrived_us
                if not is_torn:
                    self._sample(arrived_us if self._stamp_us is None else self._stamp_us)
                is_torn = False
        turned = self._gyro.flush()
        return (
            [Movement(1000 * first_us, self._pad, "gyro", *turned)] if turned and first_us else []
        )

    def _sample(self, stamp_us: int) -> None:
        """Bluetooth delivers samples in bursts, so when they arrived says little."""
        if self._sampled_us is not None:
            (pitch, pitch_scale), (yaw, yaw_scale) = self._pitch, self._yaw
            seconds = (stamp_us - self._sampled_us) % _STAMP_WRAPS_US / 1e6
            self._gyro.sample(self._raw[pitch] * pitch_scale, self._raw[yaw] * yaw_scale, seconds)
        self._sampled_us = stamp_us


def _scaled_axes(device: Device) -> tuple[tuple[int, float], ...]:
    """For pitch and for yaw: its axis, and the degrees a second in one unit of that.

    Sony's and Valve's drivers have SDL's axes. Nintendo's has X forwards, Y to the left and Z up.
    """
    is_nintendo = device.vendor == NINTENDO
    pitch = (codes.ABS_RY, -1) if is_nintendo else (codes.ABS_RX, 1)
    yaw = (codes.ABS_RZ, 1) if is_nintendo else (codes.ABS_RY, 1)
    units = ((code, sign, device.axes[code].resolution) for code, sign in (pitch, yaw))
    return tuple((code, sign / a_degree if a_degree > 0 else 0) for code, sign, a_degree in units)
