"""Timers, view rules and events, against a daemon that the test plays by hand."""

from itertools import pairwise

import msgpack
import pytest

from inputd_protocol.wire.datagrams import Kind, Refusal
from tests.clients.csharp.played import (
    TABLE,
    TICK_NS,
    Played,
    calls,
    edge,
    line,
    move,
    press,
    words,
)
from tests.support.puppet import ThrownError


@pytest.fixture
def played(csharp):
    return Played(csharp)


def test_nothing_changes_and_no_event_is_raised_until_the_poll(played):
    played.send(*press(1))
    assert played.sent(Kind.UP)[-1][1]["ack"] == played.offset
    assert (played.game.PopAll(), played.pad.IsActive("jump")) == ([], False)
    assert words(played.game.Poll()) == ["jump begin", "jump trigger"]
    assert played.pad.IsActive("jump")


def test_an_action_has_an_event_for_each_edge_and_each_tick(played):
    played.game.FollowAction("heavy")
    played.send(edge(1, "heavy", "begin"), tick=2)
    assert calls(played.game.Poll()) == ["Began 1", "Charging 1 0", "Charging 2 1"]
    played.send(
        *(edge(4, "heavy", "trigger", charge=3), edge(5, "heavy", "missed", None)),
        *(edge(6, "heavy", "end"), edge(7, "heavy", "begin", 2), edge(7, "heavy", "cancel", 2)),
        *(*press(8, "heavy", 3), edge(8, "heavy", "interrupt", 3)),
        tick=20,
    )
    assert calls(played.game.Poll()) == [
        *("Charging 3 2", "Triggered 4", "Updated 4 3", "Missed 5", "Updated 5 3", "Ended 6"),
        *("Began 7", "Cancelled 7", "Began 8", "Triggered 8", "Interrupted 8"),
    ]


def test_a_charge_follows_the_running_clock_up_to_its_limit(played):
    played.send(edge(10, "heavy", "begin"), tick=10, running=True)
    charges = []
    for _ in range(3):
        played.rig.Wait(20)
        played.pad.Poll()
        charges.append(played.pad.Charge("heavy"))
    assert (charges, played.pad.Tick()) == ([2, 4, 5], 16)
    assert played.pad.TimeNs() == 16 * TICK_NS + played.pad.RoundTripNs() // 2


def test_a_far_tick_does_not_hang_the_poll(played):
    played.send(*press(1), tick=10**11)
    assert played.game.CountUpdatesInAPoll("jump") == 100_000
    assert played.pad.Tick() == 10**11


def test_edges_that_do_not_fit_are_dropped_but_a_begin_closes_the_one_before(played):
    played.send(edge(1, "jump", "end"), *press(2), edge(3, "jump", "end", 7), *press(4, number=2))
    assert words(played.game.Poll()) == [
        *("jump begin", "jump trigger", "jump interrupt gap", "jump begin", "jump trigger")
    ]


def test_a_handler_that_throws_costs_no_edge_and_no_latch(played):
    played.game.ThrowOnTrigger("jump")
    played.send(*press(1), edge(2, "jump", "end"))
    with pytest.raises(ThrownError, match="from the game"):
        played.pad.Poll()
    assert words(played.game.Poll()) == ["jump begin", "jump trigger", "jump end"]
    assert played.pad.JustTriggered("jump")
    played.pad.Poll()
    assert not played.pad.JustTriggered("jump")


def test_a_handler_may_not_poll(played):
    played.game.PollOnTrigger("jump")
    played.send(*press(1))
    with pytest.raises(ThrownError, match="InvalidOperationException: a handler may not poll"):
        played.pad.Poll()


def test_a_silence_that_the_game_never_saw_is_taken_back(played):
    played.send(*press(1))
    played.game.Poll()
    played.rig.Wait(600)
    assert not played.pad.IsConnected()
    played.send()
    assert (played.game.Poll(), played.pad.IsConnected()) == ([], True)


def test_a_silence_reads_neutral_and_its_end_brings_everything_back(played):
    pad = line("pad", 0, name="Stick", plugged=True)
    played.send(pad, *press(1), move(1, [1, 0]), line("paused", 1, ticks=9))
    played.game.Poll()
    played.rig.Wait(500)
    assert words(played.game.Poll()) == ["jump interrupt gap", "gap silence"]
    assert played.pad.Axis("move") == [0, 0]
    played.send()
    assert words(played.game.Poll()) == ["plug", "paused", "jump begin", "jump trigger", "move"]
    assert (played.pad.IsActive("jump"), played.pad.JustTriggered("jump")) == (True, False)


def test_a_silent_client_asks_to_resume_its_player_for_five_seconds(played):
    played.rig.Wait(500)
    played.answer_hello()
    join = {"cookie": b"cookie", "role": "own", "player": 1, "features": ["game"]}
    assert played.sent(Kind.JOIN)[-1][1] == {**join, "resume": played.connection}
    played.rig.Wait(4600)
    assert played.sent(Kind.JOIN)[-1][1] == join


def test_a_frozen_game_leaves_and_never_sees_the_old_presses(played):
    played.rig.Freeze(3001)
    played.send(*press(1))
    assert [connection for connection, _ in played.sent(Kind.LEAVE)] == [played.connection] * 3
    played.accept(table={**TABLE, "tick_hz": 50})
    assert words(played.game.Poll()) == ["gap silence", "gap reconnect", "table"]
    assert played.pad.Table()["tick_hz"] == 50


def test_a_game_that_stops_polling_comes_back_to_a_snapshot(played):
    played.send(*press(1), edge(2, "jump", "end"), edge(3, "heavy", "begin", 2))
    played.keep_alive(3200)
    assert words(played.game.Poll()) == ["gap unpolled", "table", "heavy begin"]
    assert not played.pad.JustTriggered("jump")


def test_edges_do_not_age_under_a_stepped_clock(csharp):
    played = Played(csharp, stepped=True)
    played.send(*press(1))
    played.keep_alive(3200)
    assert words(played.game.Poll()) == ["jump begin", "jump trigger"]


def test_a_full_queue_becomes_a_snapshot(played):
    played.send(*press(1))
    played.rig.Flood(msgpack.packb(move(2, [1, 1])), 50_001, played.connection, played.offset)
    expected = ["gap unpolled", "table", "jump begin", "jump trigger", "move"]
    assert words(played.game.Poll()) == expected


def test_a_command_is_resent_ever_more_slowly_until_it_is_acknowledged(played):
    played.rig.PopSent()
    played.pad.Clear()
    sent_ms = []
    for now_ms in range(100):
        sent_ms += [now_ms for _ in played.sent(Kind.UP)]
        played.rig.Wait(1)
    assert [later - earlier for earlier, later in pairwise(sent_ms)] == [2, 4, 8, 16, 32, 32]
    played.send(ack=10**6)
    assert played.requests() == [{"type": "clear"}]
    played.send(ack=14)
    assert played.requests() == []
    played.rig.Wait(100)
    assert played.sent(Kind.UP) == []


def test_up_to_32_kib_of_requests_are_in_flight(played):
    played.rig.PopSent()
    played.pad.Rebind("jump", "x" * 40_000)
    assert [up["offset"] for _, up in played.sent(Kind.UP)] == list(range(0, 32768, 1024))
    played.send(ack=2048)
    assert [up["offset"] for _, up in played.sent(Kind.UP)] == [32768, 33792]


def test_a_command_names_the_open_activation_or_is_not_sent(played):
    played.send(*press(1, number=7))
    played.pad.Finish("jump")
    played.pad.Poll()
    played.pad.Finish("jump", 9)
    assert played.requests() == [{"type": "finish", "action": "jump", "id": 7, "at_tick": 9}]


def test_a_new_connection_gets_only_the_lasting_commands_again(played):
    played.pad.SetFlag("grounded", True)
    played.pad.SetFlag("grounded", False, 5)
    played.pad.Pause(3)
    played.pad.Rebind("heavy", "north")
    played.pad.Rebind("heavy", None)
    played.pad.Listen("jump")
    ack = len(played.sent(Kind.UP)[-1][1]["data"])
    played.send(line("rebound", 1, action="jump", bind=["east"]), {"type": "goodbye"}, ack=ack)
    played.pad.Capture()
    played.rig.Wait(500)
    played.accept(epoch=2)
    assert played.requests() == [
        {"type": "rebind", "action": "jump", "bind": ["east"]},
        {"type": "flag", "name": "grounded", "on": True},
        {"type": "rebind", "action": "heavy", "bind": ["north"]},
        {"type": "rebind", "action": "heavy"},
        {"type": "flag", "name": "grounded", "on": False},
        {"type": "capture", "on": True},
    ]
    assert words(played.game.Poll()) == ["jump rebound", "goodbye", "gap restart"]


def test_a_refused_reconnect_warns_once_and_keeps_trying(played):
    played.rig.Wait(500)
    for _ in range(2):
        played.answer_hello(Kind.REFUSAL, Refusal("odd\x1b"))
    played.accept()
    warning = 'cannot reconnect to 127.0.0.1:7477: refused: "odd\\u001b"'
    assert words(played.game.Poll()) == ["gap silence", "gap reconnect", warning]


def test_a_reconnect_rides_out_the_daemons_hold_on_its_own_last_connection(played):
    played.rig.Freeze(3001)
    for _ in range(14):
        played.answer_hello(Kind.REFUSAL, Refusal("owned"))
    played.accept()
    assert words(played.game.Poll()) == ["gap silence", "gap reconnect"]


def test_a_player_that_stays_owned_is_warned_of_once(played):
    played.rig.Freeze(3001)
    for _ in range(20):
        played.answer_hello(Kind.REFUSAL, Refusal("owned"))
    gap, warning = words(played.game.Poll())
    assert (gap, "player 1 is already owned" in warning) == ("gap silence", True)


def test_a_name_that_a_reload_took_away_reads_neutral(played):
    played.send(move(1, [1, 0]), line("table", 2, table={"tick_hz": 100}))
    assert words(played.game.Poll()) == ["move", "table"]
    assert (played.pad.Axis("move"), played.pad.IsActive("jump")) == ([0, 0], False)


def test_a_watcher_of_all_keeps_players_apart_and_closes_them_in_order(csharp):
    played = Played(csharp, watches=True)
    played.send(*press(1, player=2), edge(2, "jump", "begin"))
    played.game.Poll()
    assert [played.pad.IsActive("jump", player) for player in (1, 2, 64)] == [False, True, False]
    played.send({"type": "goodbye"})
    assert [each.get("player") for each in played.game.Poll()] == [1, 2, None]
    with pytest.raises(ThrownError, match="only watches"):
        played.pad.Clear()


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (("IsActive", "jmp"), 'ArgumentException: no action "jmp". The config has: jump, heavy'),
        (("On", "jmp"), "no action"),
        (("Axis", "look"), "no axis"),
        (("SetFlag", "wet"), "no flag"),
        (("SetContext", "car"), "no context"),
        (("IsActive", "jump", 2), "follows only player 1, not 2"),
        (("Pause", -1), "ArgumentOutOfRangeException"),
        (("Clear", -1), "ArgumentOutOfRangeException"),
        (("Rebind", "jump", "x" * 70_000), "at most 65535 bytes"),
        (("Step",), "--clock stepped"),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_a_mistake_of_the_game_is_named(played, call, error):
    with pytest.raises(ThrownError, match=error):
        getattr(played.pad, call[0])(*call[1:])


def test_commands_that_pile_up_are_refused(played):
    for _ in range(17):
        played.pad.Rebind("jump", "x" * 60_000)
    with pytest.raises(ThrownError, match="faster than the daemon takes them"):
        played.pad.Rebind("jump", "x" * 60_000)
