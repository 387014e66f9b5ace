import random

import pytest

from inputd.core.config import parse_config
from inputd.core.config.devices import Stick, rule_for
from inputd.core.events import Identity, Plug, Report, Unplug
from inputd.tools.measure import Meter, advise
from tests.support.sticks import (
    MS,
    START_NS,
    as_reports,
    circle,
    polar,
    sample,
    spring,
    then,
    thumb,
)

PAD = Identity("Test pad")
CENTER = (0.0, 0.0)


def measure(events, end_ns=0):
    meter = Meter()
    for event in events:
        meter.note(event)
    meter.finish(end_ns)
    return meter.pads


def measure_motion(motion, length_ms, rate_hz, noise=0.005):
    samples = sample(motion, length_ms, rate_hz, random.Random(1), noise)
    events = [Plug(samples[0][0], "pad", PAD), *as_reports(samples)]
    return measure(events, START_NS + length_ms * MS)[0]


def push_and(way_back, start):
    return then(thumb(CENTER, start, 60), 300, way_back)


def settings_for(identity, pads):
    return rule_for(identity, parse_config(advise(pads, ()), "advice").pads).sticks


@pytest.mark.parametrize("rate_hz", [60, 125, 250, 500, 1000])
def test_rate_is_found_from_a_rolling_stick(rate_hz):
    rate = measure_motion(circle(1.0, 2), 1000, rate_hz).rate()
    assert rate.hz == pytest.approx(rate_hz, rel=0.02)
    assert not rate.at_least


def test_rate_of_a_pad_that_mostly_has_nothing_to_say_is_a_lower_bound():
    times_ms = [ms + offset for ms in range(0, 3000, 60) for offset in (0, 4, 20)]
    pads = measure([Plug(0, "pad", PAD), *(Report(ms * MS, "pad", {}) for ms in times_ms)])
    assert "250 a second or more" in advise(pads, ())


@pytest.mark.parametrize("degrees", [0, 45, 200])
@pytest.mark.parametrize("overshoot", [0.05, 0.3, 0.7])
@pytest.mark.parametrize("ring_hz", [35, 100])
def test_overshoot_is_that_of_the_spring(degrees, overshoot, ring_hz):
    start = polar(0.9, degrees)
    pad = measure_motion(push_and(spring(start, ring_hz, overshoot), start), 700, 1000)
    assert pad.sticks["left"].overshoots == [pytest.approx(overshoot, abs=0.04)]


def test_each_release_is_counted_once():
    once = push_and(spring((1, 0), 50, 0.5), (1, 0))
    pad = measure_motion(lambda ms: once(max(ms, 0) % 800), 4000, 250)
    assert len(pad.sticks["left"].overshoots) == 5


@pytest.mark.parametrize(
    "way_back",
    [
        thumb((1, 0), CENTER, 100),
        then(thumb((1, 0), (-0.7, 0), 30), 50, thumb((-0.7, 0), CENTER, 40)),
    ],
    ids=["led back", "pushed over"],
)
def test_thumb_is_not_taken_for_a_release(way_back):
    assert measure_motion(push_and(way_back, (1, 0)), 900, 250).sticks["left"].overshoots == []


def test_rest_leaves_out_pushes_and_swings():
    once = push_and(spring((1, 0), 35, 0.7), (1, 0))
    stick = measure_motion(lambda ms: once(max(ms, 0) % 1500), 4500, 250).sticks["left"]
    assert stick.rest() == pytest.approx(CENTER, abs=0.01)
    assert stick.drift(CENTER) < 0.03


def test_held_stick_is_not_at_rest():
    text = advise([measure_motion(lambda ms: (0.7, 0), 2000, 125)], ())
    assert "rest       not measured" in text
    assert parse_config(text, "advice").pads == ()


def test_stick_that_comes_to_rest_in_different_places_gets_a_wider_deadzone():
    places = [0.18, -0.18, 0.0, 0.0]
    moves = (Report(n * 1000 * MS, "pad", {"left_x": x}) for n, x in enumerate(places))
    pads = measure([Plug(0, "pad", PAD), *moves], end_ns=4000 * MS)
    assert settings_for(PAD, pads).left == Stick(deadzone=0.23)


def test_swing_that_the_gate_cannot_hide_is_pointed_out():
    pad = measure_motion(push_and(spring((1, 0), 50, 0.85), (1, 0)), 900, 1000)
    assert "is not hidden" in advise([pad], ())


@pytest.mark.parametrize(
    "name", ['A "pad" \\ [1]', "two\nlines\x1b[2J", "8BitDo ®", "手柄", "", "x" * 300, "bad\udcff"]
)
def test_settings_match_the_pad_whatever_its_name(name):
    pad = Identity(name)
    pads = measure([Plug(0, "pad", pad, values={"left_y": -0.2})], end_ns=1000 * MS)
    assert settings_for(pad, pads).left == Stick(center=(0.0, -0.2))
    assert advise(pads, ()).replace("\n", "").isprintable()


@pytest.mark.parametrize("mark", ["serial", "port"])
def test_twins_get_settings_of_their_own(mark):
    twins = {0.1: Identity("Pad", **{mark: "one"}), 0.3: Identity("Pad", **{mark: "two"})}
    plugs = [Plug(0, str(x), twin, values={"left_x": x}) for x, twin in twins.items()]
    pads = measure(plugs, end_ns=1000 * MS)
    assert [settings_for(twin, pads).left.center for twin in twins.values()] == [(0.1, 0), (0.3, 0)]


def test_pad_that_comes_back_is_one_pad_and_its_absence_is_no_rest():
    found = {"left_x": 0.3}
    away = [Plug(0, "a", PAD, 1, found), Unplug(100 * MS, "a"), Plug(9000 * MS, "b", PAD, 1, found)]
    (pad,) = measure(away)
    assert pad.sticks["left"].rest() is None


def test_settings_go_into_the_rule_that_already_matches_and_so_apply_when_pasted():
    mine = '[pads.test_pad]\nname = "Test*"\nseat = 2\n'
    pads = measure([Plug(0, "pad", PAD, values={"left_x": 0.3})], end_ns=1000 * MS)
    text = advise(pads, parse_config(mine, "mine").pads)
    assert 'your rule "test_pad"' in text
    rule = rule_for(PAD, parse_config(mine + text, "both").pads)
    assert (rule.seat, rule.sticks.left.center) == (2, (0.3, 0))


def test_pads_that_share_a_rule_get_their_own_to_put_above_it():
    mine = '[pads.test_pad]\nname = "Test*"\n'
    twins = {0.3: Identity("Test pad", "a"), -0.2: Identity("Test pad", "b")}
    plugs = [Plug(0, each.serial, each, values={"left_x": x}) for x, each in twins.items()]
    text = advise(measure(plugs, end_ns=1000 * MS), parse_config(mine, "mine").pads)
    assert text.count('above your rule "test_pad"') == 2
    rules = parse_config(f"{text}\n{mine}", "both").pads
    assert [rule_for(each, rules).sticks.left.center[0] for each in twins.values()] == [*twins]


@pytest.mark.parametrize(
    ("values", "ends"),
    [
        ([1, 0, -1, 1], (1, -1)),
        ([-0.98, 0.7, -1], (-1, 0.7)),
        ([0.8, 0.8, 0.8, -0.9, 0.8, *[0.8] * 9, 0.1], (0.8, -0.9)),
        ([0.01, 1, -1, 0], None),
        ([-0.1, -1, 1], None),
        ([1, 0.9, 1], None),
    ],
    ids=["inverted", "short", "cut off", "wheel", "wheel held over", "not pressed"],
)
def test_a_raw_axis_that_rests_at_an_end_and_was_pressed_is_given_its_range(values, ends):
    reports = [Report(n * 100 * MS, "pad", {"axis_2": v}) for n, v in enumerate(values)]
    rule = rule_for(
        PAD, parse_config(advise(measure([Plug(0, "pad", PAD), *reports]), ()), "").pads
    )
    assert (rule and rule.travels["axis_2"].ends) == ends
