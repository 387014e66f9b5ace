"""The feature `game`, beyond its vectors and its conformance scenarios."""

import msgpack
import pytest

from inputd_protocol.keyboard import KEY_ALIASES, KEYS, PASSABLE, SCANCODE_KEYS
from inputd_protocol.wire.limits import WINDOW_BYTES
from tests.clients.c.playback import GAME, Playback, edge, legend, line, motion, parts, welcome
from tests.clients.c.test_simulated import load

LEGEND = legend(
    family="xbox",
    actions={"jump": {"prompt": "A", "bindings": ["south"]}, "aim": {"prompt": "LT"}},
    axes={"aim": {"prompt": "RT", "bindings": ["right_trigger"]}},
    passed=["key_space", "mouse"],
    saved="none",
)


@pytest.fixture
def game():
    return Playback().accept(LEGEND, **GAME)


def acknowledge(game, size):
    """A window at a time, which is what the client has in flight."""
    for ack in range(WINDOW_BYTES, size, WINDOW_BYTES):
        game.send(ack=ack)
    return game


def values(game):
    return [each["values"] for each in game.play().all_requests if each["type"] == "input"]


def test_the_keys_have_the_names_and_numbers_that_the_daemon_has(game):
    game.send(legend(passed=sorted(PASSABLE)))
    others = sorted(PASSABLE - {*SCANCODE_KEYS.values(), "any_button"})
    game.do(*(f"scancode {number}" for number in range(-1, 513)))
    game.do(*(f"input {name} 1" for name in (*others, *KEY_ALIASES)))
    names = [name for each in values(game) for name in each]
    assert names == [*SCANCODE_KEYS.values(), *others, *KEY_ALIASES.values()]
    assert len(game.words) == 514 - len(SCANCODE_KEYS)


def test_a_whole_tap_in_one_call_is_not_lost(game):
    game.do("input key_space 1 key_p 1 key_space 0")
    assert values(game) == [{"key_space": 1}, {"key_space": 0}]


def test_every_key_at_once_goes_in_commands_that_are_short_enough(game):
    game.send(legend(passed=KEYS)).do("input " + " ".join(f"{key} 1" for key in KEYS))
    reports = values(game)
    assert [key for each in reports for key in each] == list(KEYS)
    assert max(map(len, reports)) == 32


def test_a_key_that_is_let_go_with_no_connection_is_private_again(game):
    game.do("listen jump", "input key_p 1", "wait 5000", "input key_p 0").accept(LEGEND, **GAME)
    assert values(game.do("input key_p 1", "listening")) == [{"key_p": 1}]
    assert game.lines[-1] == {"listening": None}


def test_listening_outlasts_a_silence_and_ends_with_the_axis_of_its_side(game):
    def rebound(action):
        return line("axis_rebound", action=action, bind=[], heard=True)

    game.do("listen move.up", "wait 500").send(rebound("look")).do("listening")
    lines = game.send(rebound("move")).do("listening").play().lines
    assert [each["listening"] for each in lines if "listening" in each] == ["move.up", None]


def test_a_listen_that_a_long_load_ends_is_ended_for_the_daemon_too(game):
    load(game.do("listen jump"), 4, motion(1)).do("poll", "listening").play()
    assert game.all_requests == [{"type": "listen", "action": "jump"}, {"type": "listen"}]
    assert (game.words[0], game.lines[-1]) == ("gap unpolled", {"listening": None})


def test_an_action_wins_over_an_axis_of_its_name_unless_the_axis_is_meant(game):
    game.do("caption aim", "caption axis:aim", "rebind aim south", "rebind axis:aim left_x")
    game.do("listen aim", "listen axis:aim", "listen aim.negative").play()
    assert [each["prompt"] for each in game.lines] == ["LT", "RT"]
    assert [each.get("axis") for each in game.requests] == [None, True, None, True, True]


@pytest.mark.parametrize(
    ("instructions", "error"),
    [
        (
            ["time_scale nan", "time_scale 4.1", "rumble 1 inf 1", "rumble 1 1 30001", "seat 0 1"],
            "out of range",
        ),
        (
            ["move mouse nan 0", "move gyro 0 -1000001", "input key_space 1 key_a 2", "seat 1 65"],
            "out of range",
        ),
        (
            ["tune look scale -1", "tune look deadzone nan", "listen jump cancel" + " a" * 17],
            "out of range",
        ),
        ([f"key_labels key_a {'é' * 13}", "key_labels key_a \x1b"], "out of range"),
        (["tune jump", "listen move.positive", "rebind axis:jump", "listen .up"], "no such name"),
        (
            ["input key_space 1 south 1", "input mouse 1", "move key_a 1 1"],
            "no key, mouse button or motion",
        ),
        (["key_labels mouse_left L"], "no key, mouse button or motion"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_sent(game, instructions, error):
    assert [error in word for word in game.do(*instructions).play().words] == [True] * len(
        instructions
    )
    assert game.all_requests == []


def test_a_fast_mouse_costs_a_request_in_four_milliseconds_and_a_flush_sends_the_rest(game):
    game.do(*["move mouse 1 0", "move mouse 1 0", "freeze 1"] * 10, "flush").play()
    assert [each["dx"] for each in game.all_requests] == [1, 8, 8, 3]


def test_motion_during_a_long_load_is_all_in_the_next_delta(game):
    game.send(motion(3)).do("mark")
    load(game, 4, motion(10), motion(25)).do("poll", "delta look", "poll", "delta look").play()
    assert [each["value"][0] for each in game.lines[-2:]] == [22, 0]


def test_motion_from_before_the_game_stays_out_though_it_froze_before_its_first_poll(monkeypatch):
    monkeypatch.setenv("SYNC", "1")  # with which the simulated game does not poll on connecting
    game = Playback().accept(motion(900, synthetic=True), **GAME).do("freeze 3000", "poll")
    game.accept(motion(905, synthetic=True), **GAME).do("delta look").play()
    assert game.lines[-1]["value"] == [5, 0]


def test_reopening_gives_back_the_device_the_time_scale_the_control_and_the_total(game):
    game.send(line("device", family="xbox"), edge("begin", "heavy", 1, control="north"))
    game.send(line("time_scale", 2, scale=0.25), motion(7, 5)).do("wait 500", "mark").send()
    device, scale, begin, moved, delta = game.do("delta look").play().lines
    assert (device["family"], scale["scale"], begin["control"]) == ("xbox", 0.25, "north")
    assert (begin["charge"], begin["fraction"]) == (2, 192)
    assert (moved["total"], moved["synthetic"], delta["value"]) == ([7, 0], True, [0, 0])


def test_a_legend_is_news_and_changes_nothing_until_the_next_poll(game):
    game.do("news").send(legend(saved="later"), verb="arrive").do("news", "save_bindings")
    game.do("poll", "save_bindings", "news").play()
    assert [value for each in game.lines for value in each.values()] == [0, 1, "none", "later", 0]


def test_a_legend_may_be_far_larger_than_a_frame_but_not_than_the_limit(game):
    game.send(*parts(legend(saved="s" * 200_000)), *parts(legend(saved="x" * 2**20)))
    game.send(*parts(legend(family="keyboard"), 9)).do("save_bindings", "family", "caption jump")
    saved, family, caption = game.play().lines
    assert (saved["saved"], family["family"], caption["prompt"]) == ("s" * 200_000, "keyboard", "A")


def test_a_welcome_may_come_in_parts_and_a_new_connection_starts_with_none(game):
    game.send(parts(LEGEND, 9)[0]).do("wait 500").connect()
    assert game.send(*parts(welcome(**GAME), 9)).play().words == ["gap silence", "gap reconnect"]


def test_long_saved_bindings_go_in_parts_and_again_on_a_new_connection(game, tmp_path):
    (tmp_path / "saved").write_bytes(b"#" * 70_000 + "é".encode()[:1])  # and cut short
    (tmp_path / "huge").write_text("#" * (256 * 1024 + 1))
    game.do(f"load_bindings {tmp_path}/huge", f"load_bindings {tmp_path}/saved")
    acknowledge(acknowledge(game, 70_200).do("wait 500").accept(**GAME), 70_200).play()
    assert game.all_requests == 2 * [
        {key: value for key, value in part.items() if value}
        for part in parts(msgpack.packb({"type": "load_bindings", "text": "#" * 70_000 + "?"}))
    ]
    assert "too long" in game.words[0]


def test_a_key_does_not_wait_for_saved_bindings_to_be_acknowledged(game, tmp_path):
    (tmp_path / "saved").write_text("#" * 20_000)
    game.do(f"load_bindings {tmp_path}/saved", "input key_space 1").play()
    assert game.all_requests[-1] == {"type": "input", "values": {"key_space": 1}}


def test_no_more_than_a_window_is_in_flight_and_only_its_start_is_resent(game, tmp_path):
    def offsets():
        return [each["offset"] for each in game.play().of_kind("up")]

    (tmp_path / "saved").write_text("#" * 70_000)
    game.do("mark", f"load_bindings {tmp_path}/saved")
    assert offsets() == list(range(0, WINDOW_BYTES, 1024))
    game.do("mark", "wait 2")
    assert offsets() == list(range(0, 8 * 1024, 1024))
    game.do("mark").send(ack=2048)
    assert offsets() == [WINDOW_BYTES, WINDOW_BYTES + 1024]


def test_an_older_daemon_in_its_place_is_not_sent_what_it_would_misread(game):
    game.do("time_scale 0", "rebind move dpad", "rebind jump north", "wait 500", "mark")
    game.accept(epoch=2, table=GAME["table"]).do("time_scale 1", "save_bindings").play()
    assert game.requests == [{"type": "rebind", "action": "jump", "bind": ["north"]}]
    assert ["the feature `game`" in word for word in game.words] == [False, True, True, True]


def test_a_config_that_is_rejected_later_is_told_once_as_plain_text():
    game = Playback(config=b"#").accept(**GAME).do("wait 500")
    for _ in range(2):
        game.connect().send({"type": "rejected", "text": "no\x1b"}).do("wait 1000")
    assert game.accept(**GAME).play().words == ["gap silence", "refused no?", "gap reconnect"]


def test_a_program_built_for_the_first_release_gets_no_line_that_it_did_not_know(game, monkeypatch):
    monkeypatch.setenv("RELEASED", "1")
    rebounds = [line(kind, action="aim", bind=[]) for kind in ("axis_rebound", "rebound")]
    game.send(line("device", family="xbox"), motion(1), *rebounds, edge("begin", "jump", 1))
    assert game.play().words == ["aim rebound", "jump begin"]
