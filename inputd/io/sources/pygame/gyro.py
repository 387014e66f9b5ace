"""A pad's gyroscope through SDL, whose sensor events pygame passes on without their data."""

import ctypes
import struct
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from math import degrees
from typing import NamedTuple

from inputd.core.pads.gyro import Gyro
from inputd.io.sources.pygame.sdl import GYRO, Joystick, library
from inputd_client.clock import monotonic_s

_SENSOR_UPDATE, _GET = 0x659, 2
# An SDL_Event as an SDL_ControllerSensorEvent: pad, sensor, rates about X and Y, microseconds.
_EVENT = struct.Struct("=8xiiff8xQ16x")
_MAX_EVENTS = 64  # in one call


class Sample(NamedTuple):
    pitch: float  # in radians a second, as is the next
    yaw: float
    stamp_us: int = 0  # by the sensor's own clock; 0 if it has none


def queued_samples() -> dict[int, list[Sample]]:
    """Removes them from SDL's queue, and gives them by instance id."""
    samples = defaultdict(list)
    events = ctypes.create_string_buffer(_MAX_EVENTS * _EVENT.size)
    peep = library().SDL_PeepEvents
    while (count := peep(events, _MAX_EVENTS, _GET, _SENSOR_UPDATE, _SENSOR_UPDATE)) > 0:
        for pad, sensor, pitch, yaw, us in _EVENT.iter_unpack(events.raw[: count * _EVENT.size]):
            if sensor == GYRO:
                samples[pad].append(Sample(pitch, yaw, us if _has_stamps() else 0))
    return samples


@cache
def _has_stamps() -> bool:
    """Before SDL 2.26, that field is whatever was in memory."""
    return hasattr(library(), "SDL_GameControllerGetSensorDataWithTimestamp")


class SdlGyro:
    """The sensor is on for as long as this is open, and stays on if the game had turned it on."""

    def __init__(self, joystick: Joystick) -> None:
        self._joystick = joystick
        self._was_on = joystick.switch_gyro(on=True)
        self._gyro = Gyro()
        self._stamp_us = 0
        self._read_s = monotonic_s()

    def turned(self, samples: Sequence[Sample] | None) -> tuple[float, float] | None:
        """With None, the latest rate stands for all the time since the last call."""
        if samples is None:
            samples = [Sample(*self._joystick.gyro_rates())]
        if not samples:
            return None
        before_s, self._read_s = self._read_s, monotonic_s()
        share_s = (self._read_s - before_s) / len(samples)
        for pitch, yaw, stamp_us in samples:
            seconds = (stamp_us - (self._stamp_us or stamp_us)) / 1e6 if stamp_us else share_s
            self._gyro.sample(degrees(pitch), degrees(yaw), seconds)
            self._stamp_us = stamp_us
        return self._gyro.flush()

    def close(self) -> None:
        self._joystick.switch_gyro(on=self._was_on)
