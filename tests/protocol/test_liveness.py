import pytest

from inputd_protocol.client import mailbox
from inputd_protocol.commands import Pause
from inputd_protocol.daemon import Joined, Left, PlayerLost
from inputd_protocol.lines import Goodbye
from inputd_protocol.ticks import MILLISECOND_NS as MS
from inputd_protocol.ticks import SECOND_NS
from inputd_protocol.wire.datagrams import Role
from tests.support.lines import axis, edge, press, sketch, tap
from tests.support.network import CALM, OUTAGE, Network, Weather


@pytest.fixture
def network():
    return Network()


def kinds_of_events(network):
    return [type(event) for event in network.daemon.end.pop_events()]


@pytest.mark.parametrize(("delay_ms", "seconds"), [(0.1, 300), (40, 60), (300, 30)])
def test_a_quarter_loss_never_looks_like_silence(network, delay_ms, seconds):
    game = network.join(weather=Weather(loss=0.25, delay_ns=int(delay_ms * MS)))
    network.run(ms=1000 * seconds)
    assert game.poll() == []
    assert kinds_of_events(network) == [Joined]
    assert network.daemon.end.clients()[0].loss == pytest.approx(0.25, abs=0.05)


def test_idle_daemon_wakes_ten_times_a_second_for_a_client_and_never_for_none(network):
    assert network.daemon.end.next_deadline_ns() is None
    network.join()
    network.daemon.wake_ups = 0
    network.run(ms=10_000)
    assert network.daemon.wake_ups == 100


def test_half_a_second_of_silence_reads_neutral_and_loses_nothing(network):
    game = network.join()
    network.daemon.publish([axis(1, (1.0, 0.0)), *press(1)])
    network.run(ms=1)
    game.poll()
    game.weather = OUTAGE
    game.command(Pause(3))
    network.daemon.publish([edge(2, "end")])
    assert network.run_until(lambda: game.end.has_lines) == 500
    assert sketch(game.poll()) == ["silence"]
    network.run(ms=1500)
    game.weather = CALM
    network.run(ms=300)
    assert sketch(game.poll()) == ["begin*", "trigger*", "AxisChange", "end"]
    assert network.daemon.pop_commands() == [Pause(3)]


def test_game_that_hears_but_is_not_heard_has_nothing_stuck(network):
    game = network.join()
    game.transmit = lambda batch: None
    network.daemon.publish(press(1))
    for tick in range(2, 150):
        network.daemon.publish([axis(tick, (tick / 150, 0.0))])
        network.run(ms=10)
    game.poll()
    letting_go = [edge(150, "end"), axis(150, (0.0, 0.0))]
    network.daemon.publish(letting_go)
    network.run(ms=201)
    assert game.poll()[-2:] == letting_go


def test_hold_up_between_draining_and_judging_is_no_silence(network):
    game = network.join()
    game.freeze()
    network.run(ms=900)
    game.flush()
    game.thaw()
    network.run(ms=100)
    assert game.poll() == []


def test_changed_address_keeps_the_connection_and_every_edge(network):
    game = network.join()
    game.move()
    network.daemon.publish(tap(1))
    network.run(ms=600)
    assert game.poll() == tap(1)
    assert kinds_of_events(network) == [Joined]


def test_daemon_forgets_a_client_after_five_seconds(network):
    network.join().kill()
    assert 4800 <= network.run_until(lambda: not network.daemon.end.clients()) <= 5200
    assert kinds_of_events(network) == [Joined, Left, PlayerLost]
    assert network.daemon.end.next_deadline_ns() is None


@pytest.mark.parametrize("seconds", [3.5, 60])
def test_frozen_game_comes_back_to_a_gap_and_a_snapshot(network, seconds):
    game = network.join()
    game.freeze()
    network.daemon.publish([*tap(1), *press(2, "dodge", id=2)])
    network.run(ms=1000 * seconds)
    game.thaw()
    network.run(ms=10)
    assert sketch(game.poll()) == ["silence", "reconnect", "begin*", "trigger*"]


def test_game_that_stops_polling_comes_back_to_a_gap_and_a_snapshot(network):
    game = network.join()
    network.daemon.publish([*tap(1), *press(2, "dodge", id=2)])
    network.run(ms=3500)
    assert sketch(game.poll()) == ["unpolled", "TableChange", "begin*", "trigger*"]
    assert kinds_of_events(network) == [Joined]


@pytest.mark.parametrize(
    ("stepped", "before_ms", "after_ms"), [(False, 0, 2900), (False, 9000, 900), (True, 0, 9000)]
)
def test_late_poll_gets_presses_that_are_not_old(stepped, before_ms, after_ms):
    network = Network(stepped=stepped)
    game = network.join()
    network.run(ms=before_ms)
    network.daemon.publish(tap(1))
    network.run(ms=after_ms)
    assert game.poll() == tap(1)


def test_lines_before_a_goodbye_wait_for_however_late_a_poll(network):
    game = network.join()
    network.daemon.publish(tap(1))
    network.daemon.end.close(network.now_ns)
    network.daemon.flush()
    network.run(ms=20_000)
    assert game.poll() == [*tap(1), Goodbye()]


def test_lines_that_nobody_polls_are_bounded(network, monkeypatch):
    monkeypatch.setattr(mailbox, "MAX_WAITING_LINES", 10)
    game = network.join()
    network.daemon.publish([line for tick in range(1, 9) for line in tap(tick)] + press(9))
    network.run(ms=1)
    assert sketch(game.poll()) == ["unpolled", "TableChange", "begin*", "trigger*"]


def test_restarted_game_takes_over_once_the_owner_has_been_silent(network):
    network.join().kill()
    successor = network.start()
    assert 500 <= network.run_until(lambda: successor.end.connections) <= 700
    assert kinds_of_events(network) == [Joined, Left, PlayerLost, Joined]


def test_live_owner_keeps_its_player_even_through_a_stall_of_the_daemon(network):
    owner = network.join()
    network.daemon.freeze()
    rival = network.start()
    network.run(ms=2000)
    network.daemon.thaw()
    network.run(ms=2000)
    assert owner.end.is_connected
    assert (rival.end.connections, rival.end.refusal) == (0, "owned")


def test_game_that_took_any_player_asks_a_restarted_daemon_for_the_same(network):
    first, second = network.join(player=None), network.join(player=None)
    first.kill()
    network.daemon.restart()
    network.run(ms=1000)
    assert (second.end.connections, second.end.player) == (2, 2)


def test_client_tracks_game_time_and_the_round_trip_through_jitter_and_a_stall(network):
    game = network.join(Role.WATCH, weather=Weather(delay_ns=20 * MS, jitter_ns=4 * MS))
    network.run(ms=1000)
    assert game.end.clock.game_ns(network.now_ns) == 0
    for game_ns in (SECOND_NS, 2 * SECOND_NS):  # the second has lost nine seconds
        network.daemon.end.set_clock(network.now_ns, game_ns)
        network.run(ms=10_000)
        expected_ns = game_ns + 10 * SECOND_NS
        assert game.end.clock.game_ns(network.now_ns) == pytest.approx(expected_ns, abs=4 * MS)
        assert game.end.clock.round_trip_ns == pytest.approx(44 * MS, abs=4 * MS)
        assert game.end.tick(network.now_ns) == expected_ns * 60 // SECOND_NS - 2
