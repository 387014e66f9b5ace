from collections import Counter

import pytest

from inputd.server.impairment import BadLink, Impairment, parse_impairment

MS = 1_000_000


def carried(text, count=10_000):
    link = BadLink(parse_impairment(text, 60), "in")
    return link.carry(range(count), 0) + link.carry([], 60_000 * MS)


def test_it_is_read_however_it_is_spaced_or_cased():
    impairment = parse_impairment("LOSS = 12.5 %, delay=40 ms,jitter=3t, seed=7,", 60)
    assert impairment == Impairment(0.125, 0.0, 40 * MS, 50 * MS, 7)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("los=10%", 'Did you mean "loss"'),
        ("loss", "needs a value"),
        ("loss=10", "from 0% to 100%"),
        ("loss=101%", "from 0% to 100%"),
        ("delay=40", "needs a unit"),
        ("delay=11s", "past the limit"),
        ("seed=x", "whole number"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_impairment(text, 60)


def test_the_shares_asked_for_are_lost_and_doubled():
    copies = Counter(Counter(carried("loss=25%,duplicate=10%")).values())
    assert copies[1] == pytest.approx(6750, abs=200)
    assert copies[2] == pytest.approx(750, abs=100)


def test_the_seed_decides_what_happens():
    assert carried("loss=50%,seed=1") == carried("loss=50%,seed=1") != carried("loss=50%,seed=2")


def test_delay_keeps_the_order_and_jitter_does_not():
    link = BadLink(parse_impairment("delay=40ms", 60), "out")
    assert link.carry("abc", 0) == link.carry([], 40 * MS - 1) == []
    assert link.carry([], link.deadline_ns()) == ["a", "b", "c"]
    jittered = carried("delay=40ms,jitter=10ms", 100)
    assert sorted(jittered) == list(range(100)) != jittered
