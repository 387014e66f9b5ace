from itertools import pairwise

import pytest

from inputd_protocol.commands import Flag, Pause, Rebind
from inputd_protocol.daemon import Called, PlayerLost
from inputd_protocol.lines import AxisChange, Edge, Goodbye, PadChange, TableChange
from inputd_protocol.table import ActionInfo, Table
from inputd_protocol.ticks import MILLISECOND_NS as MS
from inputd_protocol.wire import limits
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import Call, Step
from tests.support.lines import TABLE, axis, edge, press, sketch, tap
from tests.support.network import CALM, OUTAGE, Network, Weather

LOSSY = Weather(loss=0.25, duplication=0.1, jitter_ns=MS)


def taps(first_tick, count):
    return [line for tick in range(first_tick, first_tick + count) for line in tap(tick, id=tick)]


def resend_times_ms(weather, watch_ms):
    """When a datagram that nobody acknowledges is sent, counted from the first time."""
    network = Network(record=True)
    game = network.join(weather=weather)
    network.run(ms=5000)
    network.run_until(lambda: network.now_ns - network.daemon.sent[-1][0] > 150 * MS)
    network.run_until(lambda: network.now_ns - network.daemon.sent[-1][0] < 2 * MS)
    network.run(ms=2 * weather.delay_ns / MS + 1)  # just after a keepalive was answered
    game.weather = OUTAGE
    network.daemon.sent.clear()
    network.daemon.publish(tap(1))
    network.run(ms=watch_ms)
    return [round((at - network.daemon.sent[0][0]) / MS) for at, _ in network.daemon.sent]


def test_resends_come_after_1_2_and_4_ms_on_a_fast_link():
    times = resend_times_ms(CALM, watch_ms=100)
    assert [later - earlier for earlier, later in pairwise(times)] == [1, 1, 2, 4, 8, 16, 32, 32]


def test_resends_follow_the_round_trip_on_a_slow_link():
    assert resend_times_ms(Weather(delay_ns=20 * MS), watch_ms=130) == [0, 60, 120]


def test_next_datagram_repeats_the_edges_of_one_that_was_lost():
    network = Network()
    game = network.join()
    game.weather = OUTAGE
    network.daemon.publish(press(1))
    game.weather = CALM
    network.daemon.publish([edge(2, "end")])
    network.run(ms=0.15)
    assert game.poll() == [*press(1), edge(2, "end")]


def test_joining_under_loss_gives_a_table_and_snapshot_of_many_datagrams():
    actions = tuple(ActionInfo(f"{number:032}", 2**40, 2**40, 2**40) for number in range(256))
    network = Network(table=Table(1000, actions))
    for player in range(1, 9):
        network.daemon.publish([e for each in actions for e in press(1, each.name, player=player)])
    game = network.start(Role.WATCH, None, LOSSY)
    network.run(ms=1)
    network.run_until(lambda: network.daemon.end.audience)
    network.daemon.publish([edge(2, "end", actions[0].name)])
    network.run(ms=2000)
    assert game.end.welcome.table.actions == actions
    assert sketch(game.poll()) == ["begin*", "trigger*"] * 256 * 8 + ["end"]


def test_table_change_reaches_every_kind_of_client_and_later_ones():
    network = Network()
    games = [network.join(role, 2) for role in Role]
    change = TableChange(5, 0, Table(60, (ActionInfo("jump"),)))
    network.daemon.publish([*tap(4), change])
    assert network.join(player=3).end.welcome.table == change.table
    assert [game.poll() for game in games] == [[change]] * 3


def test_client_that_is_behind_skips_to_the_latest_axis_value_and_loses_no_edge():
    network = Network()
    game = network.join()
    game.weather = OUTAGE
    for tick in range(1, 5001):
        network.daemon.publish(
            [axis(tick, (tick / 5000, 0.0)), *(tap(tick) if tick % 1000 == 1 else ())]
        )
    game.weather = LOSSY
    network.run(ms=300)
    lines = game.poll()
    ticks = [line.tick for line in lines if isinstance(line, AxisChange)]
    assert ticks == [*range(1, len(ticks)), 5000]
    assert len(ticks) < 200
    assert sum(isinstance(line, Edge) for line in lines) == 15


def test_backlog_has_a_bound_and_passing_it_is_a_declared_gap():
    network = Network()
    slow, good = network.join(), network.join(Role.WATCH)
    slow.weather = OUTAGE
    for tick in range(1, 2000, 10):
        network.daemon.publish(taps(tick, 10))
        network.run(ms=1)
        backlogs = [client.backlog_bytes for client in network.daemon.end.clients()]
        assert max(backlogs) < limits.MAX_BACKLOG_BYTES + 4000
    network.daemon.publish(press(2001, id=2001))
    slow.weather = CALM
    network.run(ms=1000)
    assert sketch(slow.poll()) == ["silence", "reconnect", "begin*", "trigger*"]
    assert good.poll() == taps(1, 2000) + press(2001, id=2001)


def test_one_tick_goes_to_256_clients_as_one_datagram_each():
    network = Network()
    games = [network.start(Role.WATCH, None) for _ in range(256)]
    network.run(ms=10)
    batch = network.daemon.end.publish(network.now_ns, 1, tap(1))
    assert len(batch) == 256
    network.daemon.transmit(batch)
    network.run(ms=1)
    assert all(game.poll() == tap(1) for game in games)


@pytest.mark.parametrize("delay_ms", [0.1, 40])
def test_channel_keeps_up_with_a_1000_hz_feed_at_a_quarter_loss(delay_ms):
    network = Network()
    tool = network.join(Role.TOOL, weather=Weather(0.25, 0.1, int(delay_ms * MS), 2 * MS))
    numbers = []
    for number in range(1500):
        values = {"left_x": 0.1, "left_y": 0.2}
        tool.request(Call("feed", {"n": number, "time_ns": network.now_ns, "values": values}))
        network.run(ms=1)
        events = network.daemon.end.pop_events()
        numbers += [event.params["n"] for event in events if isinstance(event, Called)]
        assert number - len(numbers) < delay_ms + 20
    assert numbers == list(range(len(numbers)))


def test_reply_too_long_for_a_message_becomes_an_error():
    network = Network()
    tool = network.join(Role.TOOL)
    tool.request(Call("status", id=7))
    network.run(ms=1)
    network.daemon.end.answer(network.daemon.end.pop_events()[-1], {"text": "x" * 70_000})
    network.daemon.flush()
    network.run(ms=1)
    assert "limit of 65535" in tool.end.replies[0].error


def test_request_that_is_malformed_is_refused_and_the_next_applied():
    network = Network()
    game = network.join()
    game.command(Flag("grounded", "yes"))
    game.command(Pause(2))
    network.run(ms=1)
    assert network.daemon.pop_commands() == [Pause(2)]
    assert list(game.end.warnings) == ["a request: malformed"]


def test_commands_that_cannot_leave_are_bounded():
    game = Network().join()
    command = Rebind("attack", ("x" * 60_000,))
    for _ in range(18):
        game.end.command(command)
    with pytest.raises(BufferError):
        game.end.command(command)


@pytest.mark.parametrize("seed", range(20))
def test_goodbye_comes_after_the_last_edges_at_a_quarter_loss(seed):
    network = Network(seed)
    game = network.join(weather=LOSSY)
    network.daemon.publish(taps(1, 30))
    network.daemon.end.close(network.now_ns)
    network.daemon.flush()
    assert network.run_until(lambda: network.daemon.end.finished) < 1000
    assert game.poll() == [*taps(1, 30), Goodbye()]


def test_dead_client_holds_up_the_goodbye_for_less_than_a_second():
    network = Network()
    network.join().kill()
    network.daemon.end.close(network.now_ns)
    network.daemon.flush()
    assert 500 <= network.run_until(lambda: network.daemon.end.finished) < 550


def test_client_comes_back_after_a_goodbye_with_the_new_table():
    network = Network()
    game = network.join()
    network.daemon.end.close(network.now_ns)
    network.daemon.flush()
    network.run(ms=2000)
    network.daemon.restart(table=Table(120, TABLE.actions))
    network.run(ms=200)
    assert sketch(game.poll()) == ["Goodbye", "restart", "TableChange"]


def test_stepped_clock_waits_for_every_owner_but_not_for_one_that_left():
    network = Network(stepped=True)
    one, two, watcher = network.join(), network.join(player=2), network.join(Role.WATCH)
    one.request(Step(9))
    watcher.request(Step(20))
    network.run(ms=10_000)
    assert network.daemon.end.step_limit(network.now_ns) == -1
    two.request(Step(4))
    network.run(ms=1)
    assert network.daemon.end.step_limit(network.now_ns) == 4
    network.daemon.publish([], tick=4)
    network.run(ms=1)
    assert (one.end.stepped_tick, two.end.stepped_tick) == (0, 4)
    two.transmit(two.end.leave())
    network.run(ms=1)
    assert PlayerLost(2) in network.daemon.end.pop_events()
    assert network.daemon.end.step_limit(network.now_ns) == 9


def test_step_to_a_tick_whose_time_could_not_be_sent_is_refused():
    network = Network(stepped=True)
    game = network.join()
    game.request(Step(2**62))
    network.run(ms=1)
    assert network.daemon.end.step_limit(network.now_ns) == -1
    assert "years away" in game.end.warnings[0]


def test_pad_with_any_name_can_be_sent():
    network = Network()
    game = network.join()
    network.daemon.publish([PadChange(1, 0, 1, "\udcff" + "x" * 70_000, True)])
    network.run(ms=1)
    assert game.poll() == [PadChange(1, 0, 1, "?" + "x" * 255, True)]
