import pytest

from inputd.core.config import builtin_config, parse_bindings, parse_config
from inputd.core.config.devices import PadRule, Stick, Sticks
from inputd.core.config.sequences import format_motion
from inputd_protocol.table import ActionInfo, AxisInfo, Table


def parse(text):
    return parse_config(text, "inputd.toml")


def action(settings, top=""):
    return parse(f'{top}\nactions.it = {{ bind = "south", {settings} }}').actions[0]


def test_empty_config_has_the_defaults():
    config = parse("")
    assert (config.tick_hz, config.max_catch_up_ns) == (60, 250_000_000)
    assert (config.sticks, config.pads, config.serve) == (Sticks(), (), {})


@pytest.mark.parametrize(
    ("tick_hz", "time", "ticks"),
    [
        *((60, '"150ms"', 9), (60, '"200ms"', 12), (60, '"151ms"', 10), (60, '"1.5s"', 90)),
        *((60, '"150 MS"', 9), (60, '"18f"', 18), (60, "0", 0), (60, "0.0", 0)),
        (100, '"0.07s"', 7),  # 0.07 * 100 is above 7 in floating point
    ],
)
def test_time_is_rounded_up_to_whole_ticks_exactly(tick_hz, time, ticks):
    assert action(f"buffer = {time}", f"tick_hz = {tick_hz}").buffer_ticks == ticks


@pytest.mark.parametrize(
    "written",
    [
        'actions.jump = "south"',
        'actions.jump = ["A", "cross"]',
        '\u00a0actions.jump\u00a0=\u00a0"south"\u200b',
        '\ufeff[ACTIONS.jump]\r\n\tBind = " South "\r\nTRIGGER = "PRESS"\r\nduration = "Held"',
    ],
)
def test_ways_of_writing_an_action_mean_the_same(written):
    assert parse(written).actions == parse('[actions.jump]\nbind = ["south"]').actions


def test_actions_are_visited_by_priority_and_listed_in_file_order():
    config = parse('[actions]\nc = "a"\nb = { bind = "a", priority = 1 }\na = "a"')
    assert [each.name for each in config.actions] == ["b", "c", "a"]
    assert [each.name for each in config.table.actions] == ["c", "b", "a"]


def test_builtin_table_tells_clients_the_times_in_ticks():
    actions = ActionInfo("jump"), ActionInfo("dodge", 30), ActionInfo("attack")
    heavy = ActionInfo("heavy", 0, 24, 90)
    expected = Table(60, (*actions, heavy), (AxisInfo("move", 2),), ("grounded",))
    assert builtin_config().table == expected


def test_controls_holds_whatever_is_bound_anywhere():
    config = parse("""
        axes.steer.bind = ["axis_0", { negative = "key_a", positive = "key_d" }]
        actions.save = "key_ctrl+key_s"
        actions.dash.sequence = ["button_3", "key_x"]
    """)
    keys = {"key_a", "key_d", "key_ctrl", "key_s", "key_x"}
    assert config.controls == {*keys, "axis_0", "axis_0_negative", "button_3"}


def test_pad_inherits_sticks_and_the_nearest_setting_wins():
    config = parse("""
        sticks = { deadzone = 0.2, curve = 2, right = { deadzone = 0.3, invert_y = true } }
        pads.worn = { name = "Mad*", seat = 2, sticks = { curve = 3, left.center = [0.1, 0] } }
        pads.keys = { keyboard = true }
    """)
    assert config.sticks == Sticks(Stick(0.2, curve=2), Stick(0.3, curve=2, invert_y=True))
    worn = Sticks(Stick(0.2, curve=3, center=(0.1, 0)), Stick(0.3, curve=3, invert_y=True))
    assert config.pads == (
        PadRule("worn", name="Mad*", seat=2, sticks=worn),
        PadRule("keys", keyboard=True),
    )


def test_serve_holds_just_the_keys_given():
    config = parse('serve = { source = "NONE", wait_clients = 0, insecure = false }')
    assert config.serve == {"source": "none", "wait_clients": 0, "insecure": False}


def test_brackets_and_dots_in_text_are_not_nesting():
    noise = "[{" * 20 + ".a" * 20
    config = parse(f'# {noise}\n[pads.p]\nname = \'{noise}\'\nport = """\\"\n{noise}"""')
    assert config.pads[0].name == noise


def test_bindings_of_a_rebind_are_read_as_a_config_would():
    assert parse_bindings(["LB+a", "left_x"]) == ({"left_shoulder", "south"}, {"left_stick_right"})
    with pytest.raises(ValueError, match='Did you mean "south"'):
        parse_bindings(["soth"])
    with pytest.raises(ValueError, match="at most 16"):
        parse_bindings(f"button_{number}" for number in range(17))


def test_action_takes_what_it_does_not_give_through_any_number_of_extends():
    config = parse("""
        actions.third = { extends = "second", bind = "y" }
        actions.second = { extends = "first", duration = "2t" }
        actions.first = { bind = "x", duration = "1t", hold = "3t", interrupted_by = "third" }
        actions.held = { extends = "first", trigger = "hold" }
    """)
    third = config.actions[0]
    assert (third.bind, third.duration, third.interrupted_by) == (({"north"},), 2, {})
    assert config.unused_keys == ()


def test_group_stands_for_its_other_actions_unless_an_action_has_its_name():
    config = parse("""
        actions.a = { bind = "a", group = "g", after = "g", interrupted_by = "g", blocked_by = "c" }
        actions.b = { bind = "a", group = "g" }
        actions.c = { bind = "a", group = "g" }
        actions.d = { bind = "a", group = "c" }
    """)
    first = config.actions[0]
    assert (first.after, first.blocked_by) == (("b", "c"), {"c"})
    assert list(first.interrupted_by) == ["b", "c"]


def test_flag_with_a_bar_in_its_name_stays_that_flag():
    flags = 'flags = { a = true, b = true, "a|b" = true }'
    assert action('requires = "!a|b"', flags).requires == ((("a|b", False),),)
    assert action('requires = "b | !a"', flags).requires == ((("a", False), ("b", True)),)


def test_name_after_an_at_sign_may_hold_spaces_and_digits():
    config = parse("""
        actions."hit 2" = ["key_z", "lb+rb"]
        actions.it.sequence = ["@hit 2 5t", "Release @hit 2", " Down + @hit 2 | select"]
    """)
    assert format_motion(config.bound["it"].sequence.motions[0]) == (
        "key_z 5t|left_shoulder+right_shoulder 5t > release key_z"
        " > down+key_z|down+left_shoulder+right_shoulder|select"
    )
