"""Each timing case of the bounce rules. A path is written as {millisecond: x}."""

import pytest

from inputd.core.config.devices import Stick
from tests.support.sticks import MS, shown


def filtered(rule, path, tick_hz=50):
    samples = [(ms * MS, (x, 0.0)) for ms, x in path.items()]
    result = shown(samples, Stick(deadzone=0.0, outer=1.0, bounce=rule), tick_hz)
    return {time_ns / MS: round(x, 6) for time_ns, (x, _) in result}


RELEASE = {0: 1.0, 104: 0.4, 108: -0.7, 112: -0.1, 116: 0.5, 120: 0.1, 124: -0.35, 132: 0.0}


def test_off_shows_every_swing():
    assert filtered("off", RELEASE) == RELEASE


def test_jump_hides_an_axis_for_one_tick():
    assert filtered("jump", {0: 1.0, 90: -0.6}) == {0: 1.0, 90: 0.0, 120: -0.6}


def test_jump_never_shows_a_swing_that_is_over_by_the_next_tick():
    assert filtered("jump", {0: 1.0, 90: -0.6, 115: 0.0}) == {0: 1.0, 90: 0.0}


@pytest.mark.parametrize("path", [{0: 1.0, 90: -0.04}, {90: -1.0}])
def test_jump_passes_a_step_of_at_most_its_limit(path):
    assert filtered("jump", path) == path


def test_jump_compares_with_the_tick_before_and_not_with_the_report_before():
    path = {0: 1.0, 84: 0.2, 88: -0.6, 104: 0.0}
    assert filtered("jump", path) == {0: 1.0, 84: 0.2, 88: 0.0}
    assert filtered("jump", path, tick_hz=250) == path


def test_jump_judges_each_axis_alone():
    path = shown([(0, (0.6, 0.0)), (90 * MS, (-0.6, 0.6))], Stick(0.0, 1.0, "jump"))
    assert path[1] == (90 * MS, (0.0, 0.6))


def test_thumb_is_shown_as_it_moves():
    path = {100 + 4 * step: round(1 - 0.3 * step, 1) for step in range(7)}
    assert filtered("auto", path) == path


def test_release_falls_to_zero_and_stays_there():
    assert filtered("auto", RELEASE) == {0: 1.0, 104: 0.4, 108: 0.0}


def test_release_from_the_corner_of_a_square_gate_is_hidden_too():
    corner = [(0, (1.0, 1.0)), (100 * MS, (-0.7, -0.7)), (108 * MS, (0.0, 0.0))]
    assert [point for _, point in shown(corner, Stick())][1:] == [(0.0, 0.0)]


def test_fast_reversal_is_shown_once_it_passes_the_ceiling():
    path = {0: 1.0, 100: 0.2, 108: -0.6, 116: -0.9}
    assert filtered("auto", path) == {0: 1.0, 100: 0.2, 108: 0.0, 116: -0.9}


def test_ceiling_is_lower_after_a_fall_from_half_way():
    assert filtered("auto", {0: 0.6, 100: -0.6}) == {0: 0.6, 100: -0.6}


def test_ceiling_sinks_while_the_stick_rings():
    path = {0: 1.0, 100: -0.6, 110: 0.4, 120: -0.3, 130: 0.2, 140: -0.6}
    assert filtered("auto", path) == {0: 1.0, 100: 0.0, 140: -0.6}


def test_hold_is_shown_after_20_ms_though_the_pad_is_silent():
    assert filtered("auto", {0: 1.0, 103: -0.5}) == {0: 1.0, 103: 0.0, 123: -0.5}


def test_noise_does_not_prolong_a_hold():
    path = {0: 1.0, 100: -0.5, 108: -0.53, 116: -0.48}
    assert filtered("auto", path) == {0: 1.0, 100: 0.0, 120: -0.48}


def test_easing_off_quickly_is_no_release():
    assert filtered("auto", {0: 1.0, 100: 0.3}) == {0: 1.0, 100: 0.3}


def test_push_after_20_ms_of_rest_is_shown_at_once():
    path = {0: 1.0, 100: 0.0, 120: -0.3}
    assert filtered("auto", path) == path


def test_digital_stick_is_never_delayed():
    path = {0: 1.0, 100: -1.0, 101: 0.0, 102: 1.0, 86_400_000: -1.0}
    assert filtered("auto", path) == path


def test_reports_that_arrive_in_a_burst_with_one_stamp_are_still_a_release():
    burst = [(0, (1.0, 0.0)), *((100 * MS, (x, 0.0)) for x in (0.6, 0.2, -0.3, -0.7, 0.5, 0.0))]
    assert min(x for _, (x, _) in shown(burst, Stick())) == 0
