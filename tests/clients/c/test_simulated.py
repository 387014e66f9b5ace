"""Timers and view rules, on a clock that only the test moves."""

import pytest

from tests.clients.c.playback import FIRST_ID, TABLE, Playback, edge, line

JUMP = edge("begin", "jump", 1), edge("trigger", "jump", 1, charge=0, strength=1.0)
MOVE = line("axis", axis="move", value=[1.0, 0.0], input_ns=0)


@pytest.fixture
def game():
    return Playback().accept(player=1)


def test_a_frozen_game_comes_back_to_a_gap_and_not_to_old_presses(game):
    game.send(*JUMP).do("mark").send(edge("begin", "heavy", 2), verb="arrive")
    game.do("freeze 3000", "wait 1").accept().play()
    assert game.words == ["jump interrupt gap", "gap silence", "gap reconnect"]
    assert [each["kind"] for each in game.sent[:5]] == [*["leave"] * 3, "hello", "join"]
    assert "resume" not in game.sent[4]


def test_a_shorter_freeze_loses_nothing(game):
    game.send(*JUMP, verb="arrive").do("freeze 2900", "wait 1").play()
    assert game.words == ["jump begin", "jump trigger"]


def load(game, seconds, *messages):
    """The daemon's messages come at the start."""
    for each in [[message] for message in messages] + [[]] * (4 * seconds):
        game.send(*each, verb="arrive").do("keep", *([] if each else ["freeze 250"]))
    return game


def test_a_short_load_loses_nothing(game):
    assert load(game, 2, *JUMP).do("poll").play().words == ["jump begin", "jump trigger"]


def test_a_long_load_keeps_the_seat_and_ends_in_a_gap_and_a_snapshot(game):
    heavy = edge("begin", "heavy", 2), edge("trigger", "heavy", 2, charge=0, strength=1.0)
    game.send(*JUMP).do("mark")
    load(game, 20, edge("end", "jump", 1), *heavy, MOVE).do("poll", "state heavy", "poll").play()
    assert game.words[:-1] == [
        *("jump interrupt gap", "gap unpolled", "table"),
        *("move", "heavy begin", "heavy trigger"),
    ]
    assert (game.lines[-1]["active"], game.lines[-1]["just_triggered"]) == (True, False)
    assert [each["kind"] for each in game.sent] == ["up"] * 84


def test_a_load_may_bring_more_lines_than_the_inbox_holds(game):
    load(game, 0, *[MOVE] * 4000, *JUMP).do("poll").play()
    assert (game.words[0], game.words[-1]) == ("gap unpolled", "jump trigger")
    assert game.of_kind("up")[-1]["ack"] == game._offset


def test_a_goodbye_during_a_long_load_is_not_skipped(game):
    load(game.do("mark"), 4, *JUMP, {"type": "goodbye"}).do("poll").play()
    assert game.words == ["gap unpolled", "table", "goodbye"]


def test_lines_do_not_grow_old_under_a_stepped_clock():
    game = load(Playback().accept(player=1, stepped=True), 8, *JUMP).do("poll").play()
    assert game.words == ["jump begin", "jump trigger"]


def test_a_silent_client_asks_to_resume_for_five_seconds(game):
    game.id += 1
    game.do("wait 500", f"receive {game.datagram(2, {'cookie': b'c'}).hex()}", "wait 4700").play()
    assert [each.get("resume") for each in game.of_kind("join")[1:]] == [FIRST_ID] * 45 + [None] * 3


def test_a_new_address_starts_a_new_attempt(game):
    game.do("mark", "wait 500", "move", "wait 100").play()
    assert [each["id"] for each in game.of_kind("hello")] == [FIRST_ID + 1, FIRST_ID + 2]


def test_reopening_gives_back_pads_the_pause_axes_and_the_charge(game):
    pad, pause = line("pad", name="stick", plugged=True), line("paused", 5, ticks=10)
    game.send(pad, edge("begin", "heavy", 1, 2), pause, MOVE | {"tick": 8})
    game.do("wait 500", "mark", "axis move").send().do("axis move").play()
    neutral, plug, paused, axis, begin, moved = game.lines
    assert (neutral["value"], axis["value"], moved["value"]) == ([0, 0], [1, 0], [1, 0])
    assert (plug["name"], paused["ticks"], begin["charge"], begin["tick"]) == ("stick", 7, 3, 8)


def test_edges_that_do_not_fit_are_dropped_and_a_second_begin_closes_the_first(game):
    misfits = edge("end", "heavy", 1), edge("end", "jump", 9), edge("cancel", "jump", 1)
    game.send(*JUMP).do("mark").send(*misfits, JUMP[1], edge("begin", "jump", 2)).play()
    assert game.words == ["jump interrupt gap", "jump begin"]


def test_the_charge_follows_the_clock_up_to_its_limit(game):
    game.send(edge("begin", "heavy", 1), running=True, round_trip_ns=2000)
    game.do("mark", "wait 250", "state heavy", "time", "wait 200", "state heavy").play()
    early, time, late = game.lines
    assert (early["charge"], late["charge"]) == (25, 40)
    assert time["now"] == [25, 250_001_000, 2000, 1]


def test_a_new_table_zeroes_an_axis_whose_dimensions_changed(game):
    table = TABLE | {"axes": [{"name": "move", "dimensions": 1}]}
    game.send(MOVE, line("table", table=table)).do("mark", "axis move").play()
    assert game.lines == [{"state": "move", "value": [0, 0]}]


def test_a_restart_with_another_config_gives_a_table_line(game):
    game.do("wait 500").accept(epoch=2, table=TABLE | {"flags": []}).do("flag grounded on").play()
    assert game.words == ["gap silence", "gap restart", "table"]


def test_a_new_connection_hears_the_last_settings_and_no_other_command(game):
    game.do("flag grounded on", "capture on", "context menu", "pause 3", "listen jump")
    game.send(
        line("rebound", action="jump", bind=["north"]),
        ack=len(game.play().of_kind("up")[-1]["data"]),
    )
    game.do("flag grounded off at 9", "wait 5000", "context foot", "clear").accept().play()
    assert game.requests == [
        {"type": "rebind", "action": "jump", "bind": ["north"]},
        {"type": "flag", "name": "grounded", "on": True},
        {"type": "capture", "on": True},
        {"type": "flag", "name": "grounded", "on": False, "at_tick": 9},
        {"type": "context", "name": "foot"},
    ]
    assert sum("no connection" in each for each in game.words) == 1


def test_a_refused_rebind_does_not_displace_the_one_in_force(game):
    game.do("rebind jump north").send(line("rebound", action="jump", bind=["north"]))
    game.do("rebind jump nrth", "wait 5000").accept().play()
    assert [each["bind"] for each in game.requests] == [["north"], ["nrth"]]


def test_a_binding_that_the_game_did_not_choose_is_not_sent_again(game):
    game.send(line("rebound", action="jump", bind=["north"]))  # by the player's last owner
    assert game.do("wait 5000").accept(epoch=2).play().requests == []


def test_a_command_names_the_open_activation_or_is_not_sent(game):
    game.send(*JUMP).do("finish heavy", "finish jump").play()
    assert game.requests == [{"type": "finish", "action": "jump", "id": 1}]


def test_a_command_is_resent_ever_later_until_a_possible_ack_comes(game):
    game.do("mark", "clear", "wait 100").play()
    assert len(game.sent) == len([0, 2, 6, 14, 30, 62, 94])
    assert game.send(ack=15).play().requests == [{"type": "clear"}]
    assert game.send(ack=14).play().requests == []


@pytest.mark.parametrize(
    ("instructions", "error"),
    [
        (["pause -1"], "out of range"),
        (["context nowhere"], "no such name"),
        ([f"rebind jump {'x' * 3000}"], "too long"),
        ([f"rebind jump {'x' * 2000}"] * 548, "too many"),
    ],
)
def test_a_command_that_cannot_be_given_says_why(game, instructions, error):
    (word,) = game.do(*instructions).play().words
    assert error in word


def test_a_refused_request_is_a_line_without_control_characters(game):
    game.send({"type": "refused", "text": "no\x1b[2J\x9bé"}).play()
    assert game.lines == [{"event": "refused", "reason": "no?[2J??é"}]


def test_a_frame_of_the_greatest_size_may_be_all_unknown_values(game):
    game.send(JUMP[0] | {"later": [[0] * 4080] * 16}).play()
    assert game.words == ["jump begin"]


@pytest.mark.parametrize("reason", ["cookie", "owned", "full"])
def test_a_refusal_that_may_pass_is_tried_again(reason):
    game = Playback().refuse(reason).do("wait 100").accept(player=1).send(*JUMP).play()
    assert game.words == ["jump begin", "jump trigger"]


def refuse_as_owned(game, count):
    for _ in range(count):
        game.refuse("owned").do("wait 100")
    return game


def test_a_reconnect_rides_out_its_own_last_connection_in_silence(game):
    for _ in range(2):  # and the second time has as long as the first
        refuse_as_owned(game.do("wait 500"), 15).accept()
    assert game.play().words == ["gap silence", "gap reconnect"] * 2


def test_a_reconnect_that_stays_refused_is_told_once_and_tried_again(game):
    silence, refusal, reconnect = refuse_as_owned(game.do("wait 500"), 18).accept().play().words
    assert (silence, reconnect) == ("gap silence", "gap reconnect")
    assert refusal.startswith("refused another game owns that player")


def test_any_other_refusal_of_a_reconnect_is_told_at_once(game):
    assert "has a key" in game.do("wait 500").refuse("key").play().words[-1]


def test_an_unknown_refusal_is_reported():
    assert "does not know" in Playback().refuse("later").play().words[0]
