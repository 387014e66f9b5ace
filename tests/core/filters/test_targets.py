"""A short run of the bounce benchmark, on a seed that the gate was not tuned on."""

from statistics import fmean

import pytest

from benchmarks.bounce import trials

SEED = 3
every_rate = pytest.mark.parametrize("rate_hz", trials.RATES_HZ)


@every_rate
@pytest.mark.parametrize("diagonal", [False, True])
def test_release_presses_nothing(rate_hz, diagonal):
    # Slow rates are both the hard case and the cheap one.
    count = {60: 1500, 125: 1000, 250: 400}.get(rate_hz, 100)
    share = trials.false_presses("auto", rate_hz, count, SEED, diagonal)
    assert share <= (0.01 if rate_hz == 60 else 0.005)


@every_rate
def test_trial_sees_false_presses_where_there_is_no_filter(rate_hz):
    assert trials.false_presses("off", rate_hz, 60, SEED, diagonal=False) > 0.1


@every_rate
@pytest.mark.parametrize("kind", [trials.flick, trials.digital, trials.fast_circle])
def test_move_from_rest_or_along_the_rim_is_not_delayed_at_all(rate_hz, kind):
    assert set(trials.delays_ms("auto", rate_hz, 3000 // rate_hz + 5, SEED, kind)) == {0}


@pytest.mark.parametrize("rate_hz", trials.RATES_HZ[1:])
def test_reversal_is_delayed_by_at_most_2_ms_on_average(rate_hz):
    delays = list(trials.delays_ms("auto", rate_hz, 25_000 // rate_hz, SEED, trials.reversal))
    assert None not in delays
    assert fmean(delays) <= 2


def test_human_play_loses_no_full_reversal_and_is_not_delayed_from_rest(data):
    players = [trials.human_delays_ms("auto", samples) for samples in trials.human_play(data)]
    reversals = [delay for player in players for delay in player["full reversal"]]
    assert len(reversals) > 500
    assert None not in reversals
    assert {delay for player in players for delay in player["from rest"]} == {0}
