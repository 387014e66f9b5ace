"""What "Frames" in the spec asks of a client, through each library, in made-up time."""

import pytest

from tests.clients.framed import Played, library

BEGIN = {"type": "edge", "tick": 11, "time_ns": 0, "player": 1, "action": "jump", "kind": "begin"}


@pytest.fixture(scope="module", params=["python", "c", "csharp"])
def new_game(request):
    with library(request.param) as new:
        yield new


@pytest.fixture
def game(new_game):
    with new_game() as game:
        yield game


@pytest.fixture
def daemon(game):
    return Played(game)


def polled(number, tick, leads=True, in_step=True):
    return {"type": "polled", "number": number, "tick": tick, "leads": leads, "in_step": in_step}


def waits(frames):
    """Which of them waited in vain. None may wait for longer than 4 ms."""
    assert all(each.waited_ms == 0 or 3 < each.waited_ms <= 4 for each in frames), frames
    return [each.waited_ms > 0 for each in frames]


def test_a_poll_tells_when_it_began_and_waits_just_until_its_tick_has_come(daemon):
    daemon.say(BEGIN | {"id": 1}, polled(1, 12), after_ms=17)
    frame = daemon.frame()
    assert daemon.requests == [{"type": "poll", "number": 1, "clock_ns": frame.began_ns}]
    assert (frame.waited_ms, frame.tick, frame.synced) == (1, 12, True)
    assert [line["edge"] for line in frame.lines if "edge" in line] == ["begin"]


def test_an_answer_that_came_before_the_poll_spares_the_wait_and_outranks_the_clock(daemon):
    daemon.say(polled(1, 11), tick=13)
    frame = daemon.frame()
    assert (frame.waited_ms, frame.tick, len(daemon.requests)) == (0, 11, 1)


def test_an_answer_that_was_taken_back_is_waited_for_again(daemon):
    daemon.say(polled(1, 11), polled(0, 11))
    daemon.say(polled(1, 12), after_ms=18)
    frame = daemon.frame()
    assert (frame.waited_ms, frame.tick) == (2, 12)


def test_a_lost_request_is_sent_again_within_the_wait(daemon):
    daemon.frame()
    assert sum(b"clock_ns" in each for each in daemon.game.sent) == 2


def test_a_second_poll_within_2_ms_is_the_same_frame(daemon):
    daemon.say(polled(1, 11))
    frames = [daemon.frame(), daemon.frame(after_ms=1), daemon.frame(after_ms=1)]
    assert waits(frames) == [False, False, True]
    assert [request["number"] for request in daemon.requests] == [1, 2]


def test_a_client_that_is_out_of_step_asks_but_goes_by_the_clock_and_never_waits(daemon):
    daemon.say(polled(0, 11, leads=False, in_step=False), tick=14)
    frames = [daemon.frame() for _ in range(5)]
    assert {(each.waited_ms, each.tick, each.synced) for each in frames} == {(0, 14, False)}
    assert len(daemon.requests) == 5


def test_a_client_in_step_with_the_leader_waits_but_is_not_synced(daemon):
    daemon.say(polled(1, 11, leads=False), after_ms=17, tick=14)
    frame = daemon.frame()
    assert (frame.waited_ms, frame.tick, frame.synced) == (1, 11, False)


def test_polls_stop_waiting_for_a_daemon_that_hangs_after_three_waits(daemon):
    daemon.say(polled(1, 11))
    assert daemon.frame().synced
    frames = [daemon.frame(after_ms=50) for _ in range(30)]
    assert waits(frames) == [True] * 3 + [False] * 27
    assert [each.synced for each in frames] == [True] * 2 + [False] * 28
    assert len(daemon.requests) == 4


def test_a_client_rests_for_a_second_by_the_clock_and_then_tries_three_more_times(daemon):
    frames = []
    for tick in range(20, 38):
        daemon.say(tick=tick)
        frames.append(daemon.frame(after_ms=100))
    assert waits(frames) == [True] * 3 + [False] * 9 + [True] * 3 + [False] * 3
    assert [each.tick for each in frames[:5]] == [10, 10, 22, 23, 24]


def test_an_answer_in_time_wipes_out_the_earlier_waits(daemon):
    frames = [daemon.frame(), daemon.frame()]
    daemon.say(polled(3, 13))
    frames += [daemon.frame() for _ in range(5)]
    assert waits(frames) == [True, True, False, True, True, True, False]


@pytest.mark.parametrize("welcome", [{"features": []}, {"features": ["x"]}, {"stepped": True}])
def test_sync_does_nothing_with_a_daemon_that_cannot(game, welcome):
    daemon = Played(game, **welcome)
    daemon.say(polled(1, 99), tick=12)
    frame = daemon.frame()
    assert (frame.waited_ms, frame.tick, frame.synced, daemon.requests) == (0, 12, False, [])


@pytest.mark.parametrize("features", [["sync"], []])
def test_a_new_connection_starts_anew_and_goes_by_its_own_features(daemon, features):
    daemon.say(polled(1, 11))
    assert daemon.frame().synced
    for _ in range(8):
        daemon.game.pass_time(100)
    daemon.accept(epoch=2, features=features)
    frame = daemon.frame()
    assert (waits([frame]), frame.synced) == ([bool(features)], False)
    assert [request["number"] for request in daemon.requests] == [1] * len(features)
