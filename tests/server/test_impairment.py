from collections import Counter

import pytest

from inputd.server.impairment import BadLink, Impairment, parse_impairment
from inputd.server.network import ImpairedNetwork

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
        ("lag=6", "lag: 6 needs a unit"),
        ("p65:lag=6t", "Players are p1 to p64"),
        ("p2:", "a player stands before its settings"),
        ("player=2,loss=1%", "a player stands before its settings"),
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


def test_a_player_has_the_general_settings_and_its_own():
    impairment = parse_impairment("loss=1%, P2: lag=90ms,loss=10%, p3:none", 60)
    assert impairment == Impairment(
        0.01, players={2: Impairment(0.1, lag_ticks=6), 3: Impairment()}
    )
    assert parse_impairment("None", 60) == Impairment()


class Socket:
    """Each datagram is the number of its player, or 0."""

    def __init__(self):
        self.sent = []

    def drain(self):
        return [(bytes([player]), None) for player in range(3)]

    def send_batch(self, batch):
        self.sent += [datagram[0] for datagram, _ in batch]


@pytest.mark.parametrize(("text", "lag_ns"), [("p2:delay=40ms", 0), ("none", 40 * MS)])
def test_only_the_datagrams_of_that_players_game_are_late_each_way(text, lag_ns):
    network = ImpairedNetwork(socket := Socket(), parse_impairment(text, 60))
    network.tell_games_apart(lambda data: data[0] or None, lambda player: lag_ns * (player == 2))
    assert network.receive(0) == socket.drain()[:2]
    network.send(socket.drain(), 0)
    assert (socket.sent, network.deadline_ns()) == ([0, 1], 40 * MS)
    network.send([], 40 * MS)
    assert socket.sent == [0, 1, 2]
    assert socket.drain()[2] in network.receive(40 * MS)
