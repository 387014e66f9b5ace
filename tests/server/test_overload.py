"""More work than the daemon's time allows. The costs are made up, so any machine shows the same."""

import logging
from functools import cache

import pytest

from inputd.core.config import parse_config
from inputd.core.runner import replay
from inputd.io.sources.script.parse import parse_script
from inputd_protocol.lines import Edge, Gap, Goodbye
from inputd_protocol.ticks import MILLISECOND_NS as MS
from inputd_protocol.wire import limits
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import Call, Step
from tests.support.journals import FACE_BUTTONS, mashing
from tests.support.network import Weather
from tests.support.simulated_daemon import simulated

CONFIG = 'axes.move = "left_stick"\n' + "".join(
    f'actions.a{number} = "{FACE_BUTTONS[number % 4]}"\n' for number in range(64)
)


@pytest.fixture(autouse=True)
def _smaller_limits(monkeypatch):
    """A quarter of the real one, for a quarter of the datagrams."""
    monkeypatch.setattr(limits, "MAX_BACKLOG_BYTES", 2 * limits.WINDOW_BYTES)


@cache
def played(players, seconds):
    config = parse_config(CONFIG, "test.toml")
    events = parse_script(mashing(1, players, seconds), "s", config)
    return events, edges_in(replay(config, events))


def edges_in(lines):
    return [line for line in lines if isinstance(line, Edge | Gap)]


def start(watchers, players=8, seconds=1, **costs):
    events, expected = played(players, seconds)
    network = simulated(CONFIG, playback=events, wait_clients=watchers + 1, **costs)
    games = [network.start(), *(network.start(Role.WATCH, None) for _ in range(watchers))]
    return network, games, expected


def status(network):
    tool = network.join(Role.TOOL)
    tool.request(Call("status", id=1))
    network.run_until(lambda: tool.end.replies, limit_ms=2000)
    tool.transmit(tool.end.leave())
    tool.kill()
    return tool.end.replies[0].result


def play_out(network, games, ms):
    got = [[] for _ in games]
    for _ in range(ms // 100):
        network.run(ms=100)
        for lines, game in zip(got, games, strict=True):
            lines += edges_in(game.poll())
    return got


def test_clients_that_need_more_than_the_daemon_can_send_slow_it_and_all_stay(caplog):
    caplog.set_level(logging.INFO)
    network, games, expected = start(watchers=12, datagram_ns=MS // 2)
    first = play_out(network, games, 2000)
    behind = status(network)["behind"]
    assert behind["reason"] == "clients"
    assert behind["speed"] < 0.5
    owner, *watchers = (a + b for a, b in zip(first, play_out(network, games, 6000), strict=True))
    assert owner == [edge for edge in expected if edge.player == 1]
    assert watchers == [expected] * 12
    assert status(network)["behind"] is None
    said = [record.message for record in caplog.records if "the daemon" in record.message]
    assert [text.partition(":")[0] for text in said] == [
        "the daemon is behind",
        "the daemon has caught up",
    ]


def test_ticks_that_take_too_long_slow_the_daemon_and_are_named():
    network, games, expected = start(watchers=1, seconds=2, event_ns=8 * MS)
    first = play_out(network, games, 2000)
    assert status(network)["behind"]["reason"] == "ticks"
    assert first[1] + play_out(network, games, 5000)[1] == expected


def test_an_owner_gets_a_tick_before_the_watchers_have_the_ones_before():
    network, (owner, watcher, *_), _ = start(watchers=12, datagram_ns=MS // 2)
    newest = {owner: 0, watcher: 0}
    leads = []
    for _ in range(150):
        network.run(ms=10)
        for game in newest:
            newest[game] = max([newest[game], *(e.tick for e in game.poll() if e.player == 1)])
        leads.append(newest[owner] - newest[watcher])
    assert min(leads) >= 0
    assert sum(lead > 0 for lead in leads) > 50


def test_one_watcher_on_a_slow_link_is_dropped_and_slows_nobody():
    network, (owner, slow), expected = start(watchers=1, seconds=2)
    network.run_until(lambda: slow.end.connections)
    slow.weather = Weather(delay_ns=150 * MS)
    got = play_out(network, [owner, slow], 2200)
    assert got[0] == [edge for edge in expected if edge.player == 1]
    assert status(network)["stalled_ns"] == 0
    assert Gap("silence") in got[1]


def test_however_many_watchers_are_far_away_a_real_pad_plays_at_full_speed():
    events, _ = played(8, 2)
    network = simulated(CONFIG, playback=events, wait_clients=13)
    owner = network.join(player=9)
    for _ in range(12):
        network.start(Role.WATCH, None, Weather(delay_ns=150 * MS))
    network.run(ms=600)
    for number in range(20):
        network.daemon.pads.report(9, south=float(number % 2 == 0))
        network.run(ms=80)
    assert [e.kind for e in edges_in(owner.poll()) if e.action == "a0"] == [
        "begin",
        "trigger",
        "end",
    ] * 10
    assert status(network)["stalled_ns"] == 0


def one_huge_tick(**options):
    """It is several times the limit of a backlog, and more lines follow on the next."""
    presses = [f"60t p{player} press {' '.join(FACE_BUTTONS)}" for player in range(2, 22)]
    config = parse_config(CONFIG, "test.toml")
    events = parse_script("\n".join([*presses, "61t p30 press south"]), "s", config)
    return simulated(CONFIG, playback=events, **options), 2 * (20 * 64 + 16)


def test_one_huge_tick_drops_no_watcher_that_steps():
    network, count = one_huge_tick(stepped=True)
    watcher = network.join(Role.WATCH, None)
    for tick in 60, 61:
        watcher.request(Step(tick))
        network.run_until(lambda: watcher.end.stepped_tick == tick, limit_ms=400)  # noqa: B023
    assert len(edges_in(watcher.poll())) == count


def test_one_huge_tick_drops_no_watcher_that_is_reading_and_nor_does_the_goodbye():
    network, count = one_huge_tick(wait_clients=1)
    watcher = network.join(Role.WATCH, None, Weather(delay_ns=3 * MS))
    network.run(ms=1500)
    network.daemon.server.stop()
    network.daemon.wake_soon()
    network.run(ms=400)
    lines = watcher.poll()
    assert (len(edges_in(lines)), lines[-1]) == (count * 3 // 2, Goodbye())


def test_a_syncing_watcher_that_falls_behind_is_dropped_once():
    network, _ = one_huge_tick(wait_clients=2)
    games = network.join(sync=True), network.join(Role.WATCH, None, sync=True)
    for frame in range(45):
        for game in games:
            game.end.begin_poll(network.now_ns)
            game.flush()
        if frame == 28:
            games[1].weather = Weather(loss=1)
        network.run(ms=1000 / 30)
    assert [client["role"] for client in status(network)["clients"]] == ["own"]


@pytest.mark.parametrize("can_go_deaf", [True, False])
def test_a_lost_datagram_is_resent_and_the_daemon_sleeps(can_go_deaf):
    network = simulated(CONFIG, can_go_deaf=can_go_deaf)
    game = network.join()
    network.run(ms=100)
    network.daemon.pads.report(south=1.0)
    network.run(ms=0.01)
    game.weather = Weather(loss=1)
    network.run(ms=(network.daemon.server.tick_deadline_ns - network.now_ns) / MS + 0.5)
    game.weather, turns = Weather(), network.daemon.turns
    assert network.run_until(lambda: edges_in(game.poll())) <= 2
    network.run(ms=50)
    assert network.daemon.turns - turns < 10


def test_a_long_step_with_64_moving_sticks_waits_for_its_watcher(monkeypatch):
    monkeypatch.undo()
    config = parse_config(CONFIG, "test.toml")
    moves = (f"{t}t p{p} set left_x {0.3 + t / 100}" for t in range(1, 61) for p in range(1, 65))
    taps = (f"{t}t p{p} tap south 1t" for t in (5, 30, 55) for p in range(1, 65, 16))
    events = parse_script("\n".join([*moves, *taps]), "s", config)
    network = simulated(CONFIG, playback=events, stepped=True)
    watcher = network.join(Role.WATCH, None)
    watcher.request(Step(60))
    network.run_until(lambda: watcher.end.stepped_tick == 60)
    assert edges_in(watcher.poll()) == edges_in(replay(config, events))


def test_a_full_daemon_answers_status_however_many_have_asked_before(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CLIENTS", 3)
    network = simulated(CONFIG)
    watchers = [network.join(Role.WATCH) for _ in range(3)]
    for _ in range(limits.MAX_EXTRA_TOOLS + 3):
        network.join(Role.TOOL).kill()
    assert status(network)["client_count"] == 3 + limits.MAX_EXTRA_TOOLS - 1
    fourth = network.start(Role.WATCH)
    network.run(ms=5)
    assert fourth.end.refusal == "full"
    watchers[0].transmit(watchers[0].end.leave())
    network.run_until(lambda: fourth.end.connections, limit_ms=300)
