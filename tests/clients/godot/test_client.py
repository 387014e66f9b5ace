"""The client's own signals and mistakes, in made-up time."""

import pytest

from tests.clients.godot.puppet import TABLE, axis, edges, line, played

pytestmark = pytest.mark.system

HELLO, LEAVE = 1, 7


@pytest.fixture
def daemon(godot):
    return played(godot.new())


def record(godot, *signals):
    """Each such signal becomes a line, of its name and the text of its arguments."""
    for name in signals:
        note = f'func(...given: Array) -> void: it.lines.append(["{name}"] + given.map(str))'
        godot.do(f"it.client.{name}.connect({note})")


def signals(godot):
    return [each for each in godot.lines() if isinstance(each, list)]


def test_each_line_has_its_signal(godot, daemon):
    kinds = ("began", "triggered", "ended", "interrupted", "cancelled", "missed")
    record(godot, *(f"action_{kind}" for kind in kinds), "axis_changed", "pad_changed", "rebound")
    record(
        godot, "listen_cancelled", "prompts_changed", "table_changed", "warned", "daemon_stopped"
    )
    daemon.say(*edges("jump", 1, "begin", "trigger", "end", "end"), *edges("dash", 2, "begin"))
    daemon.say(line("edge", action="jump", kind="missed", reason="cooldown"), axis("throttle", 0.5))
    daemon.say(line("pad", name="Pad", plugged=True), line("listen_cancelled", action="jump"))
    daemon.say(line("axis_rebound", action="move", bind=["dpad"], conflicts=["dash"], heard=True))
    daemon.say({"type": "legend", "players": [1]}, line("table", table=TABLE))
    daemon.say(line("warning", text="\x1b[2J"), *edges("jump", 3, "begin", "trigger"))
    daemon.say({"type": "goodbye"})
    assert signals(godot) == [
        ["action_began", "jump begin at tick 10"],
        ["action_triggered", "jump trigger at tick 10"],
        ["action_ended", "jump end at tick 10"],
        ["action_began", "dash begin at tick 10"],
        ["action_missed", "jump missed at tick 10 cooldown"],
        ["axis_changed", "throttle", "(0.5, 0.0)"],
        ["pad_changed", "Pad", "true"],
        ["listen_cancelled", "jump"],
        ["rebound", "move", '["dash"]', "true"],
        ["prompts_changed"],
        ["table_changed"],
        ["warned", r"\x1b[2J"],
        ["action_began", "jump begin at tick 10"],
        ["action_triggered", "jump trigger at tick 10"],
        ["action_cancelled", "dash cancel at tick 10 shutdown"],
        ["action_interrupted", "jump interrupt at tick 10 shutdown"],
        ["daemon_stopped"],
    ]


def test_an_edge_has_its_fields(godot, daemon):
    fields = "[edge.player, edge.id, edge.charge, edge.strength, edge.control, str(edge.axes.move)]"
    note = f"func(edge: RefCounted) -> void: it.lines.append({fields})"
    godot.do(f"it.client.action_triggered.connect({note})")
    more = {"charge": 7, "strength": 0.5, "control": "south", "axes": {"move": [1, -1]}}
    daemon.say(*edges("jump", 4, "begin", "trigger", **more))
    assert signals(godot) == [[1, 4, 7, 0.5, "south", "(1.0, -1.0)"]]


def test_a_game_that_loads_for_long_comes_back_to_no_old_press(godot, daemon):
    godot.give("flag grounded off")
    daemon.say(*edges("jump", 1, "begin", "trigger"), after_ms=1)
    godot.ask("freeze", 3000)
    assert godot.lines() == [{"event": "gap", "reason": "silence"}]
    assert [each[3] for each in godot.sent[-4:]] == [LEAVE, LEAVE, LEAVE, HELLO]
    daemon.accept(table=TABLE)
    assert godot.lines() == [{"event": "gap", "reason": "reconnect"}]
    assert daemon.requests == [{"type": "flag", "name": "grounded", "on": False}]


def test_a_shorter_hitch_is_no_gap(godot, daemon):
    daemon.say(*edges("jump", 1, "begin"), after_ms=1)
    godot.ask("freeze", 2900)
    assert [each["edge"] for each in godot.lines()] == ["begin"]


def test_a_menu_may_listen_again_from_the_handler_of_the_gap(godot, daemon):
    godot.do('it.client.gap_occurred.connect(it.client.listen.bind("jump").unbind(1))')
    godot.ask("freeze", 3000)
    godot.frame()
    daemon.accept(table=TABLE, features=["game"])
    godot.frame()
    assert daemon.requests == [{"type": "listen", "action": "jump"}]
    assert godot.value("it.client.get_listening()") == "jump"


def test_what_is_given_before_the_first_connection_is_sent_with_it_but_for_a_listen(godot):
    godot.new().give("listen jump")
    godot.do('it.client.rebind("move", [{"left": "key_j"}])', 'it.client.rebind("jump", [])')
    daemon = played(godot)
    godot.give("input key_p 1")
    assert daemon.requests == [
        {"type": "rebind", "action": "move", "bind": ['{ left = "key_j" }'], "axis": True},
        {"type": "rebind", "action": "jump", "bind": []},
    ]


def test_a_handler_may_close_the_client(godot, daemon):
    godot.do("it.client.action_began.connect(it.client.close.unbind(1))")
    daemon.say(*edges("jump", 1, "begin", "trigger"))
    assert [each["edge"] for each in godot.lines()] == ["begin"]
    assert not godot.value('it.client.is_charging("jump")')


def test_nobody_listening_is_told_once_and_a_later_daemon_is_found(godot):
    record(godot.new(timeout=1), "connection_failed", "connected")
    told = []
    for ms in (9000, *[100] * 30):  # the first frame loads a scene
        godot.ask("freeze", ms)
        told += [(ms, each[1]) for each in signals(godot)]
    assert told == [(100, "unreachable")]
    played(godot)
    assert godot.value("it.client.has_daemon()")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('is_active("jmup")', 'no action "jmup". It has: jump, dash'),
        ('set_flag("wet")', 'no flag "wet". It has: grounded'),
        ('listen("move.negative")', 'no action "move.negative"'),
        ("set_time_scale(NAN)", "a time scale is from 0.0 to 4.0"),
        ("pause(-1)", "a pause is from 0"),
        ("rumble(0, 1, 31)", "a rumble's time"),
        ('tune("look", {"speed": 2})', "tune() takes"),
        ('pass_motion("wheel", Vector2.ONE)', '"mouse" or the "gyro"'),
        ("step()", "--clock stepped"),
    ],
)
def test_a_mistake_that_is_made_in_every_frame_is_logged_once(godot, daemon, call, words):
    record(godot, "warned")
    godot.do(*[f"it.client.{call}"] * 3)
    assert [words in text for _, text in signals(godot)] == [True] * 3
    assert (godot.warnings, daemon.requests) == (1, [])


def test_one_players_motion_is_sent_before_anothers_poll(godot):
    daemon = played(godot.new(), ["mouse"])
    for _ in range(2):
        godot.give("move mouse 1 0")
    assert len(daemon.requests) == 1
    godot.do("var other: Node = it.Wired.new()", "other.open()", "other.poll()", "other.free()")
    assert len(daemon.requests) == 2


def test_a_daemon_without_the_feature_game_is_sent_only_what_it_knows(godot, daemon):
    for each in "time_scale 0", "rebind move dpad", "flag grounded on":
        godot.give(each)
    godot.ask("freeze", 3000)
    godot.frame()
    daemon.accept(table=TABLE, epoch=2, features=[])
    record(godot, "warned")
    godot.give("rumble 1 1 100")
    assert [text.count("the feature `game`") for _, text in signals(godot)] == [1, 1]
    godot.give("listen jump keep")
    godot.give("listen jump")
    assert signals(godot)[0][1].startswith("`listen` needs the feature `game`")
    assert [each["type"] for each in daemon.requests] == ["flag", "listen"]

    daemon.say(line("rebound", action="jump", bind=["east"]))
    godot.frame()
    assert godot.value("it.client.get_listening()") == ""
    godot.ask("freeze", 3000)
    godot.frame()
    daemon.accept(table=TABLE, epoch=3, features=[])
    assert daemon.requests[0] == {"type": "rebind", "action": "jump", "bind": ["east"]}
