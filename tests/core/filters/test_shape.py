import math

import pytest

from inputd.core.config.devices import Stick, Sticks
from inputd.core.events import Report
from inputd.core.filters.shape import recenter, shape
from tests.support.sticks import MS, run_filter


@pytest.mark.parametrize(
    ("raw", "shaped"), [(0.15, 0), (0.158, 0.01), (0.55, 0.5), (0.95, 1), (1.0, 1), (-0.55, -0.5)]
)
def test_strength_rises_from_the_deadzone_to_the_outer_limit(raw, shaped):
    assert shape((raw, 0.0), Stick()) == pytest.approx((shaped, 0))


def test_deadzone_is_round_and_keeps_the_direction():
    assert shape((0.1, 0.1), Stick()) == (0, 0)
    assert shape((0.12, 0.12), Stick()) > (0, 0)
    assert shape((0.33, -0.44), Stick()) == pytest.approx((0.3, -0.4))


def test_corner_of_a_square_gate_is_no_stronger_than_its_side():
    assert shape((1.0, 1.0), Stick()) == pytest.approx((0.5**0.5, 0.5**0.5))


def test_curve_bends_the_strength_and_not_the_direction():
    assert shape((0.33, -0.44), Stick(curve=2.0)) == pytest.approx((0.15, -0.2))


def test_inversion_turns_one_axis_and_gives_no_negative_zero():
    assert shape((0.33, 0.44), Stick(invert_y=True)) == pytest.approx((0.3, -0.4))
    x, y = shape((1.0, 0.0), Stick(invert_x=True, invert_y=True))
    assert (x, math.copysign(1, y)) == (-1, 1)


@pytest.mark.parametrize(("raw", "centred"), [(0.2, 0), (1, 1), (-1, -1), (0.6, 0.5), (-0.4, -0.5)])
def test_stick_that_rests_off_centre_still_reaches_both_ends(raw, centred):
    assert recenter(raw, 0.2) == pytest.approx(centred)


def test_centre_silences_a_worn_stick_and_leaves_the_other_alone():
    found = {"left_x": 0.22, "right_x": 0.22}
    (reading,) = run_filter([], Sticks(right=Stick(center=(0.22, 0.0))), found=found)
    assert set(reading.values) == {"left_x", "left_stick_right"}


def test_axis_that_was_never_reported_is_at_rest_wherever_the_centre_is():
    worn = Sticks(left=Stick(center=(0.3, 0.3)))
    (reading,) = run_filter([Report(MS, "pad", {"left_x": 1.0})], worn)
    assert reading.values == {"left_x": 1.0, "left_stick_right": 1.0}
