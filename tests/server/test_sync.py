"""Games that sync their frames with the whole daemon, in made-up time."""

from itertools import pairwise
from random import Random
from statistics import mean

import pytest

from inputd.core.runner import replay
from inputd_protocol.commands import Keys
from inputd_protocol.lines import Edge, TableChange
from inputd_protocol.ticks import MILLISECOND_NS as MS
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.limits import MAX_POLL_WAIT_NS
from inputd_protocol.wire.messages import Poll
from tests.support.network import Weather
from tests.support.simulated_daemon import simulated

CONFIG = 'actions.jump = "south"\n'
GOLDEN = (5**0.5 - 1) / 2


class Pad:
    """One client of a game, with what each of its polls brought and took."""

    def __init__(self, network, player=1, sync=True, **options):
        self.network, self.player = network, player
        self.game = network.join(player=player, sync=sync, **options)
        self.ticks, self.waits_ms, self.lines = [], [], []
        self.made_ns, self.lags_ms = [], []

    @property
    def synced(self):
        return self.game.end.sync is not None and self.game.end.sync.leads

    @property
    def ticks_a_frame(self):
        return [later - earlier for earlier, later in pairwise(self.ticks)]

    def poll(self):
        network, end, start_ns = self.network, self.game.end, self.network.now_ns
        if sync := end.begin_poll(start_ns):
            self.game.flush()
            while sync.is_awaited and network.now_ns < start_ns + MAX_POLL_WAIT_NS:
                network.run(ms=0.05)
            sync.finish(start_ns)
        lines = self.game.poll()
        self.lines += lines
        self.waits_ms.append((network.now_ns - start_ns) / MS)
        self.ticks.append(max([end.tick(network.now_ns), *self.ticks[-1:]]))
        for _ in (e for e in lines if isinstance(e, Edge) and e.kind in ("trigger", "end")):
            self.lags_ms.append((network.now_ns - self.made_ns[len(self.lags_ms)]) / MS)

    def toggle(self):
        self.made_ns.append(self.network.now_ns)
        self.network.daemon.pads.report(self.player, south=float(len(self.made_ns) % 2))


def play(network, games, seconds, jitter_ms=0.3, seed=1):
    """Each game is a frame rate and the pads that it polls in turn. All buttons toggle together."""
    rng, start_ns = Random(seed), network.now_ns
    for pad in (pad for _, *pads in games for pad in pads):
        pad.ticks, pad.waits_ms, pad.made_ns, pad.lags_ms = pad.ticks[-1:], [], [], []
        for number in range(2 * int((seconds - 0.2) * 6.4)):
            network.at(start_ns + round((number + 1) * (4 + GOLDEN) * 1e9 / 60), pad.toggle)
    frames = [
        (start_ns + (number / fps * 1000 + 5 * place + rng.uniform(0, jitter_ms)) * MS, place)
        for place, (fps, *_) in enumerate(games)
        for number in range(1, round(seconds * fps) + 1)
    ]
    for at_ns, place in sorted(frames):
        network.run(ms=max(0, at_ns - network.now_ns) / MS)
        for pad in games[place][1:]:
            pad.poll()


def added_ms(pad, fps):
    """To what a game at that rate would wait if it read the pad itself."""
    assert len(pad.lags_ms) == len(pad.made_ns) > 0
    return mean(pad.lags_ms) - 500 / fps


@pytest.fixture
def network():
    return simulated(CONFIG)


def settled(network, *games):
    play(network, games, seconds=1)
    return games


def test_without_sync_a_press_waits_for_the_tick_and_then_for_the_frame(network):
    pad = Pad(network, sync=False)
    play(network, [(62.5, pad)], seconds=10)
    assert added_ms(pad, 62.5) == pytest.approx(8.3, abs=1.2)


@pytest.mark.parametrize("fps", [59.94, 62.5])
@pytest.mark.parametrize("jitter_ms", [0, 1, 6])
def test_each_frame_gets_one_tick_and_the_input_up_to_very_nearly_its_poll(network, fps, jitter_ms):
    pad = Pad(network)
    play(network, [(fps, pad)], 1, jitter_ms)
    play(network, [(fps, pad)], 10, jitter_ms)
    assert pad.synced
    assert set(pad.ticks_a_frame[1:]) == {1}
    assert added_ms(pad, fps) < 1.6


def test_a_steady_game_does_not_wait_and_an_unsteady_one_waits_a_round_trip(network):
    pad = Pad(network)
    play(network, settled(network, (60, pad)), 2)
    assert max(pad.waits_ms[1:]) == 0
    play(network, [(60, pad)], 2, jitter_ms=10)
    assert set(pad.waits_ms[30:]) <= {0.2, 0.25}


def test_a_daemon_that_is_slow_to_wake_cuts_earlier_for_as_long_as_that_lasts(network):
    pad = Pad(network)
    for oversleep_ns in (MS, 0):
        network.daemon.oversleep_ns = oversleep_ns
        play(network, [(59.94, pad)], 2)
        play(network, [(59.94, pad)], 10)
        assert mean(map(bool, pad.waits_ms)) < 0.05
        assert set(pad.ticks_a_frame) == {1}
        assert added_ms(pad, 59.94) < 1.2


def test_however_slow_the_daemon_is_to_wake_a_frame_lacks_under_2_ms_of_input(network):
    pad = Pad(network)
    network.daemon.oversleep_ns = 3 * MS
    play(network, [(60, pad)], 3)
    network.daemon.oversleep_ns = 0
    play(network, [(60, pad)], 0.1, jitter_ms=0)
    network.run(ms=1000 / 60 - 2)
    pad.toggle()
    network.run(ms=2)
    pad.poll()
    assert pad.lags_ms == [2]


@pytest.mark.parametrize(("fps", "counts"), [(30, {2}), (144, {0, 1})])
def test_other_rates_keep_the_walls_pace(network, fps, counts):
    pad = Pad(network)
    play(network, settled(network, (fps, pad)), 10)
    assert set(pad.ticks_a_frame) == counts
    assert pad.ticks[-1] - pad.ticks[0] == pytest.approx(600, abs=1)
    assert added_ms(pad, min(fps, 60)) < 1.6


@pytest.mark.parametrize("jitter_ms", [0.3, 6])
@pytest.mark.parametrize("order", [1, -1], ids=["after the leader", "before it"])
def test_player_2_of_the_same_game_gets_the_same_tick(network, order, jitter_ms):
    one, two = Pad(network), Pad(network, 2)
    one.poll()
    games = [(59.94, *[one, two][::order])]
    play(network, games, 1, jitter_ms)
    play(network, games, 5, jitter_ms)
    assert (one.synced, two.synced) == (True, False)
    assert one.ticks == two.ticks
    assert set(one.ticks_a_frame[1:]) == {1}
    assert added_ms(two, 59.94) == pytest.approx(added_ms(one, 59.94), abs=0.3)


@pytest.mark.parametrize("fps", [30, 59.94, 62.5, 144])
def test_another_game_gets_every_edge_and_costs_the_leader_nothing(network, fps):
    one, two = Pad(network), Pad(network, 2)
    one.poll()
    play(network, settled(network, (59.94, one), (fps, two)), 10)
    assert set(one.ticks_a_frame[1:]) == {1}
    assert added_ms(one, 59.94) < 1.6
    assert added_ms(two, fps) < 10.5
    assert two.ticks[-1] == pytest.approx(one.ticks[-1], abs=2)


def test_while_the_leader_hitches_the_ticks_go_on_and_then_follow_it_again(network):
    leader, other = Pad(network), Pad(network, 2, sync=False)
    settled(network, (62.5, leader), (500, other))
    before = other.ticks[-1]
    play(network, [(500, other)], 0.45)
    assert other.ticks[-1] - before == pytest.approx(27, abs=1)
    assert max(other.lags_ms) < 16.7 + 2.5
    leader.toggle()
    network.run(ms=0.5)
    leader.poll()
    assert leader.lags_ms[-1] < 1
    assert leader.ticks[-1] == pytest.approx(other.ticks[-1], abs=1)
    leader.toggle()
    network.run(ms=16)
    leader.poll()
    play(network, [(62.5, leader)], 2)
    assert set(leader.ticks_a_frame) == {1}


@pytest.mark.parametrize("how", ["leaves", "dies"])
def test_when_the_leader_is_gone_the_next_owner_leads(network, how):
    one, two = Pad(network), Pad(network, 2)
    one.poll()
    settled(network, (60, one), (62.5, two))
    one.game.transmit(one.game.end.leave() if how == "leaves" else [])
    one.game.kill()
    play(network, settled(network, (62.5, two)), 5)
    assert two.synced
    assert set(two.ticks_a_frame) == {1}
    assert added_ms(two, 62.5) < 1.6


def test_a_watcher_does_not_lead(network):
    watcher = Pad(network, role=Role.WATCH)
    play(network, [(62.5, watcher)], 2)
    assert not watcher.synced
    assert watcher.ticks[-1] == pytest.approx(120, abs=1)
    assert max(watcher.waits_ms[1:]) == 0


def test_a_game_that_is_too_far_to_gain_neither_leads_nor_waits(network):
    pad = Pad(network, weather=Weather(delay_ns=5 * MS))
    play(network, settled(network, (62.5, pad)), 5)
    assert not pad.synced
    assert max(pad.waits_ms) == 0
    assert pad.ticks[-1] - pad.ticks[0] == pytest.approx(300, abs=1)


def test_a_hung_daemon_costs_three_short_waits_and_sync_comes_back(network):
    pad = Pad(network)
    settled(network, (60, pad))
    network.daemon.stall(ms=400)
    play(network, [(60, pad)], 0.35)
    assert [wait for wait in pad.waits_ms if wait] == [4, 4, 4]
    assert not pad.synced
    play(network, [(60, pad)], 0.3)
    play(network, settled(network, (60, pad)), 2)
    assert pad.synced
    assert set(pad.ticks_a_frame) == {1}


def test_a_reload_costs_no_frame_its_tick(network):
    pad = Pad(network)
    settled(network, (59.94, pad))
    for at_ms in (100, 204, 308, 412, 516):
        network.at(network.now_ns + at_ms * MS, network.daemon.reload, f"{CONFIG}# {at_ms}")
    play(network, [(59.94, pad)], 1)
    assert sum(isinstance(line, TableChange) for line in pad.lines) == 5
    assert set(pad.ticks_a_frame) == {1}


@pytest.mark.parametrize("seed", range(8))
def test_through_loss_stalls_and_changes_of_rate_the_journal_replays_what_the_game_got(seed):
    rng, network = Random(seed), simulated(CONFIG, seed)
    pad = Pad(network, weather=Weather(loss=rng.choice([0, 0.2]), jitter_ns=MS))
    for _ in range(8):
        network.at(
            network.now_ns + rng.randrange(500 * MS), network.daemon.stall, rng.randrange(60)
        )
        play(network, [(rng.choice([20, 59.94, 62.5, 144]), pad)], 0.7, rng.choice([0, 2, 9]))
        network.run(ms=200)
        pad.poll()
    network.daemon.server.stop()
    journal = network.daemon.journal
    replayed = [line for line in replay(network.daemon.config, journal) if isinstance(line, Edge)]
    assert [line for line in pad.lines if isinstance(line, Edge)] == replayed
    assert len(replayed) > 60


def test_a_jump_of_the_games_clock_does_not_spoil_its_later_frames(network):
    pad = Pad(network)
    play(network, [(60, pad)], 1)
    pad.game.request(Poll(len(pad.ticks), network.now_ns + 3600 * 1000 * MS))
    play(network, [(60, pad)], 0.25)
    play(network, [(60, pad)], 0.7)
    assert set(pad.ticks_a_frame) == {1}
    assert added_ms(pad, 60) < 3
    assert max(pad.waits_ms[10:]) == 0


def test_the_answer_to_a_poll_acknowledges_it():
    network = simulated('actions.jump = "key_space"')
    pad = Pad(network)
    play(network, [(60, pad)], 1)
    before = network.daemon.datagrams
    for frame in range(1, 61):
        network.run(ms=16.4)
        pad.made_ns.append(network.now_ns)
        pad.game.end.command(Keys({"key_space": frame % 2}))
        pad.poll()
    assert network.daemon.datagrams - before <= 60 + 6  # and the keepalives
