"""The client in Godot's main loop: what it feeds to `Input`, and passes on from the window."""

from itertools import chain

import pytest

from inputd_protocol.keyboard import SCANCODE_KEYS
from tests.clients.godot.puppet import TABLE, axis, edges, line, played

pytestmark = pytest.mark.system

KEYS = {"jump": "Space", "other": "O", "throttle": "T", "forward": "F"}
KEYS |= {"move_left": "A", "move_right": "D", "move_up": "W", "move_down": "S"}
PASSED = ["key_space", "key_right_shift", "mouse_left", "wheel_up", "mouse"]
VECTOR = 'Input.get_vector("move_left", "move_right", "move_up", "move_down")'
BESIDE_THE_WINDOW = "event.button_index = MOUSE_BUTTON_LEFT", "event.position = Vector2(900, 900)"
PRESS, TAP = ("begin", "trigger"), ("begin", "trigger", "end")
PRESSED = ["event jump", "physics +jump", "physics just_triggered"]
PRESSED += ["process +jump", "process just_triggered"]


class Game:
    def __init__(self, godot, **properties):
        self.godot = godot.new(feed_input=True, **properties)
        godot.do("Engine.physics_ticks_per_second = 60", "it.paused = false")
        godot.ask("enter_tree", KEYS)
        self.daemon = played(godot, PASSED)
        self.frames(2)

    def frames(self, count):
        return self.godot.ask("run_frames", count)

    def after(self, *lines, frames=1):
        """The lines wait in the socket until the next frame starts."""
        self.daemon.say(*lines, after_ms=0)
        return self.frames(frames)

    def key(self, name, is_pressed, *statements):
        made = f'it.probe.key_event("{name}", {str(is_pressed).lower()})'
        self.event(made, *statements)

    def event(self, made, *statements):
        self.godot.do(
            f"var event: InputEvent = {made}", *statements, "Input.parse_input_event(event)"
        )

    def fall_silent(self, ms):
        for _ in range(ms // 500):
            self.godot.ask("freeze", 500)
            self.frames(1)

    @property
    def passed(self):
        self.frames(1)
        return [each.get("values") or each for each in self.daemon.requests]

    @property
    def held(self):
        return self.godot.value(f"{list(KEYS)}.filter(Input.is_action_pressed)")


@pytest.fixture
def game(godot):
    return Game(godot)


def test_a_trigger_reaches_physics_and_process_once_in_the_frame_that_polled_it(game):
    assert game.after(*edges("jump", 1, *PRESS, strength=0.5), frames=3) == [PRESSED, [], []]
    assert game.godot.value('Input.get_action_strength("jump")') == 0.5
    assert game.after(*edges("jump", 1, "end"), frames=2) == [
        ["physics -jump", "process -jump"],
        [],
    ]


def test_a_tap_within_one_frame_is_seen(game):
    (seen,) = game.after(*edges("jump", 1, *TAP))
    assert set(seen) == {*PRESSED, "physics -jump", "process -jump"}
    assert game.held == []


def test_a_new_press_is_seen_though_the_last_ended_in_the_same_frame(game):
    game.after(*edges("jump", 1, *PRESS))
    (seen,) = game.after(*edges("jump", 1, "end"), *edges("jump", 2, *PRESS))
    assert set(PRESSED) <= set(seen)
    assert game.held == ["jump"]


@pytest.mark.parametrize("physics_hz", [15, 24, 180])
def test_physics_sees_each_tap_and_all_motion_once_at_any_rate(game, physics_hz):
    game.godot.do(f"Engine.physics_ticks_per_second = {physics_hz}")
    seen = []
    for number in range(1, 6):
        moved = line("motion", axis="look", delta=[0, 0], total=[3 * number, 0], input_ns=0)
        seen += chain(*game.after(*edges("jump", number, *TAP), moved, frames=7))
    for each in *PRESSED, "physics delta 3", "process delta 3":
        assert seen.count(each) == 5, each


def test_the_games_own_event_does_not_double_a_press_and_other_actions_keep_theirs(game):
    game.key("Space", True)
    game.key("O", True)
    assert game.frames(1) == [["event other", "physics +other", "process +other"]]
    assert game.passed == [{"key_space": 1}]
    assert game.after(*edges("jump", 1, *PRESS)) == [PRESSED]


def test_an_event_that_the_game_adds_later_is_set_aside_too(game):
    game.godot.do('InputMap.action_add_event("jump", it.probe.key_event("J", false))')
    game.frames(15)
    game.key("J", True)
    assert game.frames(1) == [[]]
    game.godot.do("it.client.close()")
    assert game.godot.value('InputMap.action_get_events("jump").size()') == 2


def test_get_vector_and_get_axis_read_what_the_daemon_says(game):
    for value in [0.125, -0.0625], [-0.5, 0.75], [0, 0]:
        game.after(axis("move", value), axis("throttle", abs(value[0])))
        assert game.godot.value(VECTOR) == pytest.approx(value)
        assert game.godot.value('Input.get_axis("move_left", "move_right")') == value[0]
        assert game.godot.value('Input.get_action_strength("throttle")') == abs(value[0])
    assert game.held == []


def test_names_may_differ_or_be_left_alone(godot):
    game = Game(godot, input_names={"move.up": "forward", "dash": "other", "jump": ""})
    game.after(axis("move", [0, -1]), *edges("dash", 1, *PRESS), *edges("jump", 2, *PRESS))
    assert game.held == ["other", "forward"]
    game.key("Space", True)
    game.frames(1)
    assert "jump" in game.held


@pytest.mark.parametrize("loss", ["silence", "goodbye", "close", "reload"])
def test_nothing_stays_down(game, loss):
    game.after(*edges("jump", 1, *PRESS), axis("move", [1, 0]))
    assert game.held == ["jump", "move_right"]
    if loss == "silence":
        game.fall_silent(500)
    elif loss == "close":
        game.godot.do("it.client.close()")
    else:
        game.after(line("table", table={"tick_hz": 100}) if loss == "reload" else {"type": loss})
    assert game.held == []


def test_a_reload_lets_go_of_nothing_that_it_keeps(game):
    game.after(*edges("jump", 1, *PRESS), axis("move", [1, 0]))
    assert game.after(line("table", table=TABLE | {"flags": []})) == [[]]
    assert game.held == ["jump", "move_right"]


def test_a_silence_doubles_no_press(game):
    game.after(*edges("jump", 1, *PRESS), axis("move", [1, 0]))
    game.fall_silent(1000)
    game.key("Space", True)
    seen = chain(*game.frames(1), *game.after(frames=2))
    assert not [each for each in seen if "jump" in each or "triggered" in each]
    assert (game.godot.value('it.client.is_active("jump")'), game.held) == (True, ["move_right"])


def test_without_a_daemon_the_game_has_its_own_input_back(game):
    game.fall_silent(5000)
    game.key("Space", True)
    assert game.frames(1) == [["event jump", "physics +jump", "process +jump"]]
    assert game.godot.value('InputMap.action_get_deadzone("move_up")') == pytest.approx(0.2)


def test_a_paused_tree_keeps_the_connection_and_no_press_for_later(game):
    game.godot.do("it.paused = true")
    game.key("Space", True)
    assert game.passed == [{"key_space": 1}]
    assert game.after(*edges("jump", 1, *PRESS), frames=2) == [PRESSED, []]
    game.godot.do("it.paused = false")
    assert game.frames(1) == [[]]


def test_keys_go_by_place_and_side_without_echoes_or_unbound_ones(game):
    game.key("Space", True, "event.keycode = KEY_X")
    game.key("Space", True, "event.echo = true")
    game.key("P", True)
    game.key("Print", True)
    game.key("Shift", True, "event.location = KEY_LOCATION_LEFT")
    game.key("Shift", True, "event.location = KEY_LOCATION_RIGHT")
    game.key("Space", False)
    assert game.passed == [{"key_space": 1}, {"key_right_shift": 1}, {"key_space": 0}]


def test_every_key_of_a_config_has_a_physical_key(godot):
    named = godot.do(
        'var window: GDScript = load("res://addons/inputd/internal/window_input.gd")',
        "var names := []",
        "for code: int in range(256) + range(KEY_SPECIAL, KEY_SPECIAL + 256):",
        "\tnames += [window.key_name(code), window.key_name(code, KEY_LOCATION_RIGHT)]",
        "if names: return names",
    )
    assert set(named) - {""} == set(SCANCODE_KEYS.values())


def test_what_is_typed_into_a_text_field_stays_in_the_game(game):
    game.key("Space", True)
    game.frames(1)
    game.godot.do("var field := LineEdit.new()", "it.probe.add_child(field)", "field.edit()")
    for is_pressed in False, True, False:
        game.key("Space", is_pressed)
    assert game.passed == [{"key_space": 1}, {"key_space": 0}]


def test_a_text_field_in_a_viewport_of_its_own_keeps_its_keys_too(game):
    game.godot.do(
        "var field := LineEdit.new()",
        "it.probe.add_child(SubViewport.new())",
        "it.probe.get_child(0).add_child(field)",
        "field.edit()",
    )
    game.key("Space", True)
    assert game.passed == []


def test_a_text_field_in_a_window_keeps_keys_only_while_that_has_the_focus(game):
    game.godot.do(
        "var field := LineEdit.new()",
        "it.root.gui_embed_subwindows = true",
        "it.probe.add_child(Window.new())",
        "it.probe.get_child(0).add_child(field)",
        "it.probe.get_child(0).grab_focus()",
        "field.edit()",
    )
    for is_pressed in True, False:
        game.key("Space", is_pressed)
    assert {"key_space": 1} not in game.passed
    game.event("InputEventMouseButton.new()", "event.pressed = true", *BESIDE_THE_WINDOW)
    game.frames(1)
    assert not game.godot.value("it.probe.get_child(0).has_focus()")
    game.key("Space", True)
    assert {"key_space": 1} in game.passed


def test_the_mouse_is_passed_on_and_a_touchpad_adds_up_to_notches(game):
    button = "InputEventMouseButton.new()", "event.pressed = true"
    game.event(*button, "event.button_index = MOUSE_BUTTON_LEFT")
    for _ in range(5):
        game.event(*button, "event.button_index = MOUSE_BUTTON_WHEEL_UP", "event.factor = 0.5")
    game.event("InputEventMouseMotion.new()", "event.screen_relative = Vector2(3, -2)")
    moved = {"type": "move", "control": "mouse", "dx": 3, "dy": -2}
    assert game.passed == [{"mouse_left": 1}, {"wheel_up": 1}, {"wheel_up": 1}, moved]


def test_losing_the_focus_voids_the_keys_and_leaves_a_stick_where_it_is(game):
    game.key("Space", True)
    game.after(axis("move", [1, 0]))
    game.godot.do(  # as a display server does
        'Input.action_release("move_right")',
        "it.root.propagate_notification(Node.NOTIFICATION_WM_WINDOW_FOCUS_OUT)",
    )
    game.key("Space", False)
    assert game.passed == [{"key_space": 1}, {"type": "focus_lost"}]
    assert game.held == ["move_right"]


def test_a_second_player_drives_the_actions_with_its_prefix(godot):
    game = Game(godot, input_prefix="move_", input_names={"jump": "up"})
    game.after(*edges("jump", 1, *PRESS))
    assert game.held == ["move_up"]


def test_the_client_may_be_taken_out_of_the_tree_by_a_handler(game):
    game.godot.do(
        "it.client.action_triggered.connect(it.root.remove_child.bind(it.client).unbind(1))"
    )
    game.after(*edges("jump", 1, *PRESS), axis("move", [1, 0]), frames=2)
    assert game.held == []
