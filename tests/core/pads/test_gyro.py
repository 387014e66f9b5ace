"""Simulated sensors: white noise on a fixed drift, and hands that tremble."""

import math
import random

import pytest

from inputd.core.pads.gyro import Gyro

NOISE_DPS = 0.25
DRIFT_DPS = 0.9, -0.6  # pitch, yaw


class Pad:
    def __init__(self, hz, seed=1, drift_dps=DRIFT_DPS):
        self.gyro, self.drift_dps = Gyro(), drift_dps
        self._hz, self._random = hz, random.Random(seed)

    def turn(self, seconds, yaw_dps=lambda _: 0):
        """Gives each amount that was sent."""
        amounts = []
        for step in range(round(seconds * self._hz)):
            pitch, yaw = (self._random.gauss(drift, NOISE_DPS) for drift in self.drift_dps)
            self.gyro.sample(pitch, yaw + yaw_dps(step / self._hz), 1 / self._hz)
            amounts += filter(None, [self.gyro.flush()])
        return amounts


def total(amounts):
    return sum(dx for dx, _ in amounts), sum(dy for _, dy in amounts)


def by_hand(dps):
    """With the 9 Hz tremor of a steady hand, and a slower wander."""
    return lambda s: dps + 0.8 * math.sin(2 * math.pi * 9 * s) + 0.5 * math.sin(2 * math.pi * s)


RATES = pytest.mark.parametrize("hz", [60, 200, 1000])


def test_right_and_down_are_positive_as_with_a_mouse():
    gyro = Gyro()
    gyro.sample(pitch_dps=100, yaw_dps=-50, seconds=0.01)  # up, and to the right
    assert gyro.flush() == (0.5, -1)
    assert gyro.flush() is None


@RATES
def test_a_pad_on_a_table_comes_to_rest_and_sends_next_to_nothing(hz):
    pad = Pad(hz)
    pad.turn(8)
    amounts = pad.turn(30)
    assert math.hypot(*total(amounts)) < 0.2  # of the 32 degrees that it drifted
    assert len(amounts) < 30 * hz / 10


@RATES
@pytest.mark.parametrize("dps", [0.3, 1, 3])
def test_slow_aiming_is_not_taken_for_drift(hz, dps):
    pad = Pad(hz)
    pad.turn(8)
    assert total(pad.turn(20, by_hand(dps)))[0] == pytest.approx(-20 * dps, abs=0.5)


def test_a_turntable_is_too_fast_for_drift():
    assert total(Pad(200, drift_dps=(0, 0)).turn(60, lambda _: 12))[0] == pytest.approx(-720, 0.01)


def test_the_first_sample_of_a_flick_is_sent_at_once():
    pad = Pad(200)
    pad.turn(8)
    assert total(pad.turn(1 / 200, lambda _: -100))[0] == pytest.approx(0.5, abs=0.02)


def test_drift_that_changes_as_the_pad_warms_is_followed():
    pad = Pad(200)
    pad.turn(8)
    pad.drift_dps = 1.5, 0
    pad.turn(6)
    assert math.hypot(*total(pad.turn(20))) < 0.2


@pytest.mark.parametrize(
    ("dps", "seconds"), [(9, 0), (9, -1), (9, 0.2), (9, math.nan), (math.nan, 0.01), (1e9, 0.01)]
)
def test_a_sample_that_is_absurd_or_comes_after_a_gap_counts_for_nothing(dps, seconds):
    gyro = Gyro()
    gyro.sample(dps, dps, seconds)
    gyro.sample(0, -100, 0.01)
    assert gyro.flush() == (1, 0)
