"""What the vectors and the conformance run leave open of the feature `game`."""

import math

import msgpack
import pytest

from inputd_protocol.keyboard import KEYS
from inputd_protocol.wire.datagrams import Kind
from tests.clients.csharp.played import TABLE, Played, edge, line, words
from tests.support.puppet import ThrownError

LOOK = {"name": "look", "dimensions": 2, "motion": True}
GAME = {"features": ["game"], "table": TABLE | {"axes": [*TABLE["axes"], LOOK]}}


def legend(players=(1,), **fields):
    return {"type": "legend", "players": players, **fields}


def motion(tick, x, **fields):
    return line("motion", tick, axis="look", delta=[0, 0], total=[x, 0], input_ns=0, **fields)


def parts(whole, size=60_000):
    cuts = range(0, len(whole), size)
    return [{"type": "part", "data": whole[at : at + size], "last": at == cuts[-1]} for at in cuts]


def play(csharp, *snapshot, **options):
    bound = legend(family="xbox", passed=["key_space", "mouse", "wheel_up"])
    return Played(csharp, snapshot=[bound, *snapshot], **GAME, **options)


@pytest.fixture
def played(csharp):
    return play(csharp)


def test_the_keys_are_those_of_a_config(csharp):
    assert sorted(csharp.EngineKeys.Known()) == sorted(KEYS)


def test_each_engines_keys_get_their_names(csharp):
    found = {k: " ".join(v).replace("key_", "") for k, v in csharp.EngineKeys.Named().items()}
    assert found == {
        "UnityKey": "- a d 0 f1 space enter backspace grave apostrophe left_bracket equals up "
        "page_up left_ctrl right_alt left_meta numpad_7 numpad_enter numpad_plus - -",
        "UnityKeyCode": "1 numpad_1 numpad_period numpad_enter enter backspace grave left_ctrl "
        "right_meta - - - -",
        "MonoGame": "w 1 numpad_1 backspace up caps_lock left_ctrl left_meta numpad_plus "
        "numpad_minus numpad_multiply numpad_divide numpad_period equals minus comma period "
        "semicolon slash grave apostrophe backslash left_bracket right_bracket - -",
        "Godot": "1 numpad_1 numpad_plus numpad_minus numpad_enter shift ctrl page_up equals "
        "apostrophe grave left_bracket right_bracket backspace - -",
    }


def test_a_tap_and_two_notches_within_one_call_are_not_lost(played):
    played.game.Give("input key_space 1 key_space 0 wheel_up 1 wheel_up 1")
    expected = [{"key_space": 1}, {"key_space": 0, "wheel_up": 1}, {"wheel_up": 1}]
    assert [each["values"] for each in played.requests()] == expected


def test_many_keys_or_labels_go_in_commands_that_the_daemon_takes(played):
    played.send(legend(passed=KEYS))
    played.pad.Poll()
    played.game.Give("input " + " ".join(f"{key} 1" for key in KEYS[:26]))
    played.game.Give("key_labels " + " ".join(f"{key} X" for key in KEYS[:26]))
    sizes = [len(each.get("values") or each["labels"]) for each in played.requests()]
    assert sizes == [24, 2, 24, 2]


def test_listening_lets_one_key_out_and_outlasts_only_a_silence(played):
    played.game.Give("listen move.left")
    played.game.Give("input " + " ".join(f"{key} 1" for key in KEYS[:26]))
    assert [each.get("values") for each in played.requests()] == [None, {"key_a": 1}]
    played.send(line("rebound", 1, action="move", bind=[], heard=True))
    played.rig.Wait(500)
    played.pad.Poll()
    assert played.pad.Listening() == "move.left"
    played.accept(**GAME)
    played.pad.Poll()
    assert played.pad.Listening() is None


def test_a_listen_that_was_dropped_lets_no_key_out(played):
    played.rig.Wait(500)
    played.accept(**GAME)
    played.game.Give("listen jump")
    played.game.Give("input key_p 1 key_space 1")
    assert played.requests() == [{"type": "input", "values": {"key_space": 1}}]
    assert played.pad.Listening() is None


def test_a_listen_that_a_stall_ends_is_ended_for_the_daemon_too(played):
    played.game.Give("listen jump")
    played.send(edge(1, "jump", "missed", None))
    played.keep_alive(3200)
    assert words(played.game.Poll())[0] == "gap unpolled"
    assert played.requests() == [{"type": "listen", "action": "jump"}, {"type": "listen"}]
    assert played.pad.Listening() is None


def test_summed_motion_leaves_after_4_ms_though_the_game_does_not_poll(played):
    for _ in range(3):
        played.pad.Move("mouse", 1, 0)
    played.rig.Wait(3)
    assert [each["dx"] for each in played.requests()] == [1]
    played.rig.Wait(1)
    assert [each["dx"] for each in played.requests()] == [1, 2]


def test_one_players_poll_sends_the_motion_of_the_other(csharp, played):
    other = play(csharp)
    for _ in range(3):
        other.pad.Move("mouse", 1, 0)
    played.pad.Poll()
    assert [each["dx"] for each in other.requests()] == [1, 2]


def test_motion_from_before_the_game_counts_for_nothing_though_a_gap_hides_its_line(csharp):
    played = play(csharp, motion(0, 100, synthetic=True))
    played.send(edge(1, "jump", "missed", None), motion(2, 103))
    played.keep_alive(3200)
    assert words(played.game.Poll()) == ["gap unpolled", "table", "motion"]
    assert played.pad.Delta("look") == [3, 0]


@pytest.mark.parametrize("hidden", ["restart", "reload"])
def test_a_total_starts_anew_when_a_gap_hides_its_end(played, hidden):
    played.send(motion(1, 100))
    played.game.Poll()
    if hidden == "restart":
        played.rig.Wait(500)
        played.accept(epoch=2, **GAME)
    else:
        played.send(line("table", 2, table=TABLE), line("table", 3, table=GAME["table"]))
    played.send(edge(4, "jump", "missed", None), motion(4, 7))
    played.keep_alive(3200)
    assert words(played.game.Poll())[0] == "gap unpolled"
    assert played.pad.Delta("look") == [7, 0]


def test_the_end_of_a_silence_brings_back_the_bindings_the_device_and_a_scaled_charge(played):
    played.send(
        line("axis_rebound", 0, action="move", bind=["dpad"], heard=True),
        *(line("rebound", 0, action="jump", bind=[]), line("device", 0, family="xbox")),
        *(line("time_scale", 0, scale=0.25), edge(0, "heavy", "begin"), motion(7, 5)),
    )
    played.pad.Poll()
    played.rig.Wait(500)
    played.game.Poll()
    played.send()
    lines = played.game.Poll()
    assert words(lines) == [
        *("jump rebound", "move rebound", "device", "time_scale", "heavy begin", "motion")
    ]
    assert ("heard" in lines[1], lines[4]["charge"], lines[4]["fraction"]) == (False, 1, 192)
    assert played.pad.Delta("look") == [0, 0]


def test_a_warning_line_is_logged_as_text_too(played):
    played.send(line("warning", 1, text="no\nsuch"))
    assert words(played.game.Poll()) == ["warning", "player 1: no\\u000asuch"]


def test_a_rejected_reconnect_is_logged_once_and_tried_again(csharp):
    played = play(csharp, config=b"")
    played.rig.Wait(500)
    for _ in range(2):
        played.open()
        played.send({"type": "rejected"}, {"type": "rejected", "text": "too\x1bfast"})
        assert (played.pad.IsConnected(), len(played.sent(Kind.LEAVE))) == (False, 3)
        played.rig.Wait(900)
    played.accept(**GAME)
    warning = "cannot reconnect to 127.0.0.1:7477: too\\u001bfast"
    assert words(played.game.Poll()) == ["gap silence", "gap reconnect", warning]


def test_an_older_daemon_in_its_place_gets_nothing_that_it_would_misread(played):
    for each in ("rebind move dpad", "key_labels key_w Z key_q A", "flag grounded on"):
        played.game.Give(each)
    played.rig.Wait(500)
    played.accept(epoch=2, table=GAME["table"])
    assert [each["type"] for each in played.requests()] == ["flag"]
    left_out = [text.split()[1] for text in words(played.game.Poll()) if "`game`" in text]
    assert left_out == ["key_labels", "rebind"]
    with pytest.raises(ThrownError, match=r"NotSupportedException: .* Rumble needs a later daemon"):
        played.pad.Rumble(1, 1, 1)


def test_a_rumbles_length_is_rounded_up_but_not_for_a_floats_error(played):
    for seconds in (0.0001, 0.10000000149, 29.1000003815):
        played.pad.Rumble(1, 1, seconds)
    assert [each["duration_ms"] for each in played.requests()] == [1, 100, 29100]


@pytest.mark.parametrize(
    "hostile",
    [
        [legend([0, -1, 65, 2**40], family="nintendo")],
        [legend(family="nintendo", actions={1: {}})],
        [legend(family="nintendo", tunings={"look": {"scale": "1"}})],
        [legend(family="nintendo", passed=["key_p"] * 4097)],
        parts(msgpack.packb(parts(msgpack.packb(legend(family="nintendo")))[0])),
        parts(msgpack.packb(legend(family="nintendo")) + b"\0"),
        parts(msgpack.packb(legend(family="nintendo", saved="x" * 2**20))),
        [{"type": "part", "data": b"", "last": True}],
        [{"type": "rejected", "text": "after the welcome"}],
        [motion(1, math.nan), motion(1, math.inf), motion(1, 1, player=65)],
    ],
    ids=range(10),
)
def test_a_hostile_message_is_skipped_and_the_next_parts_are_read(played, hostile):
    played.send(*hostile, *parts(msgpack.packb(legend(saved="next")), size=9))
    assert (played.game.Poll(), played.pad.Delta("look")) == ([], [0, 0])
    assert (played.pad.Family(), played.pad.SaveBindings()) == ("xbox", "next")


@pytest.mark.parametrize("scale", [math.nan, math.inf, -1, 5])
def test_a_time_scale_out_of_range_counts_as_1(played, scale):
    played.send(line("time_scale", 1, scale=scale), edge(1, "heavy", "begin"), tick=4)
    played.pad.Poll()
    assert played.pad.Charge("heavy") == 3


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (("Input", "space", 1), 'no key or mouse button "space"'),
        (("Input", "key_space", "NaN"), "strength is a number from 0 to 1, not NaN"),
        (("Move", "wheel", 1, 1), 'no motion "wheel"'),
        (("Move", "mouse", 1, "Infinity"), "dy is a number"),
        (("Move", "mouse", -1_000_001, 0), "dx is a number"),
        (("Delta", "move"), "Read it with Axis"),
        (("Prompt", "move.negative"), 'no action "move.negative"'),
        (("Prompt", "jump", None, True), 'no axis "jump"'),
        (("Tuning", "jump"), "no axis"),
        (("Tune", "look", 1001), "scale is a number from 0 to 1000"),
        (("Tune", "look", None, None, None, 0.95), "deadzone is a number from 0 to 0.9"),
        (("SetTimeScale", "NaN"), "scale is a number from 0 to 4"),
        (("Rumble", 2, 0, 1), "low is a number"),
        (("Rumble", 1, 1, 31), "seconds is a number from 0 to 30"),
        (("Seat", 1, 65), "toSeat is a number from 1 to 64"),
        (("Listen", "jump", None, False, False, False, " ".join("x" * 17)), "at most 16"),
        (("LoadBindings", "x" * (256 * 1024 + 1)), "at most 256 KiB"),
        (("Give", "input key_space 1 key_nought 1"), "no key"),
        (("Give", "key_labels mouse_left L"), 'no key "mouse_left"'),
        (("Give", "key_labels key_w Z key_a " + "x" * 25), "at most 24 bytes"),
        (("Give", "key_labels key_w \x1b"), "bytes of text"),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_a_mistake_of_the_game_is_named_and_nothing_is_sent(played, call, error):
    played.rig.PopSent()
    with pytest.raises(ThrownError, match=f"^Argument.*{error}"):
        getattr(played.game if call[0] == "Give" else played.pad, call[0])(*call[1:])
    assert played.sent(Kind.UP) == []
