"""From a script to what a game sees, through the pure model that both bridges share."""

import re
from itertools import pairwise
from random import Random

import pytest

from inputd.bridges.gamepads.config import PASS_THROUGH_TEXT
from inputd.bridges.gamepads.model import Gamepads
from inputd.bridges.gamepads.pacing import HOLD_NS, MAX_WAITING_STEPS, NEUTRAL, GamepadState, Pacer
from inputd.core.config import parse_config
from inputd.core.controls import BUTTONS
from inputd_protocol.lines import Gap, Goodbye, TableChange
from inputd_protocol.view import View
from tests.support.daemon import inputd
from tests.support.play import play

MS = 1_000_000


def table_of(config):
    return parse_config(config, "test.toml").table


def show(arrivals, config=PASS_THROUGH_TEXT, player=1):
    """Given when each line arrives: each new state, with when it is shown."""
    pads, view, shown = Gamepads(table_of(config)), View(table_of(config)), [(0, NEUTRAL)]
    pacer, now_ns = pads.pacers[player], 0
    for arrived_ns, line in [*arrivals, (10**15, None)]:
        while pacer.due_ns is not None and (due_ns := max(now_ns, pacer.due_ns)) < arrived_ns:
            if (state := pacer.advance(due_ns)) != shown[-1][1]:
                shown.append((due_ns, state))
        now_ns = arrived_ns
        for passed in view.apply(line) if line else ():
            pads.apply(passed)
    return shown[1:]


def on_time(script, config=PASS_THROUGH_TEXT):
    return show([(line.time_ns, line) for line in play(config, script)], config)


def all_at_once(script, config=PASS_THROUGH_TEXT):
    return show([(0, line) for line in play(config, script)], config)


def buttons(shown):
    return ["+".join(sorted(state.buttons)) for _, state in shown]


def flips(shown, button):
    steps = pairwise([(0, NEUTRAL), *shown])
    return [at for (_, old), (at, new) in steps if button in old.buttons ^ new.buttons]


def with_example(name):
    """The config, changed as its comment says."""
    example = re.search(rf"^# \[actions\.{name}\]\n(# .*\n)+", PASS_THROUGH_TEXT, re.M)[0]
    config = PASS_THROUGH_TEXT.replace(example, re.sub("(?m)^# ", "", example))
    return config.replace(f'\n{name} = "{name}"', "")


def test_every_button_passes_through_on_its_tick():
    script = "\n".join(f"{6 * n + 6}t tap {button}" for n, button in enumerate(BUTTONS))
    expected = [
        ((100 * n + 100 + after) * MS, GamepadState(frozenset(down)))
        for n, button in enumerate(BUTTONS)
        for after, down in ((0, [button]), (50, []))
    ]
    assert on_time(script) == expected


def test_sticks_and_triggers_pass_through_unshaped():
    script = "1t set left_x 0.05 right_y -0.97 left_trigger 0.25 right_trigger 1"
    assert on_time(script)[0][1] == GamepadState(frozenset(), (0.05, 0), (0, -0.97), 0.25, 1)


def test_a_stick_that_moves_on_every_tick_is_never_late():
    script = "\n".join(f"{tick}t set left_x {tick / 60:.3f}" for tick in range(1, 61))
    assert [at for at, _ in on_time(script)[:60]] == [t * 10**9 // 60 for t in range(1, 61)]


def test_an_action_that_ends_and_begins_on_one_tick_is_two_presses():
    shown = on_time("6t tap south 1ms\n7t press south\n60t release south")
    assert flips(shown, "south") == [100 * MS, 120 * MS, 140 * MS, 1000 * MS]


def test_a_motion_that_arrives_all_at_once_keeps_each_step():
    script = "1t press dpad_down\n2t press dpad_right\n3t release dpad_down\n4t tap west"
    shown = all_at_once(script + "\n9t release dpad_right")
    assert buttons(shown) == [
        *("dpad_down", "dpad_down+dpad_right", "dpad_right"),
        *("dpad_right+west", "dpad_right", ""),
    ]
    assert min(after - before for (before, _), (after, _) in pairwise(shown)) >= 10**9 // 60


def test_a_flick_and_a_pulled_trigger_stand_as_a_press_does():
    shown = all_at_once("1t tap left_stick_up right_trigger 1t")
    pushed = GamepadState(left_stick=(0, -1), right_trigger=1)
    assert shown == [(0, pushed), (HOLD_NS, NEUTRAL)]


def test_a_press_that_waits_keeps_the_direction_that_it_had():
    script = "1t tap south 1t\n3t set left_x 0.3\n3t tap south 1t\n5t set left_x -0.3"
    pressed = [state.left_stick for _, state in all_at_once(script) if state.buttons]
    assert pressed == [(0, 0), (0.3, 0)]


@pytest.mark.parametrize("seed", range(10))
def test_a_game_that_reads_once_a_frame_sees_every_tap_in_order_over_a_bad_link(seed):
    rng = Random(seed)
    names = [rng.choice(BUTTONS[:3]) for _ in range(60)]
    script = "\n".join(f"+{rng.choice((1, 2, 9))}t tap {name} 1ms" for name in names)
    arrivals, arrived_ns = [], 0
    for line in play(PASS_THROUGH_TEXT, script):
        arrived_ns = max(arrived_ns, line.time_ns + rng.choice((0, 0, 0, 90)) * MS)
        arrivals.append((arrived_ns, line))
    shown = show(arrivals)
    frames, now_ns = [NEUTRAL], 0
    while now_ns < shown[-1][0] + HOLD_NS:
        now_ns += 10**9 // 60 + rng.randrange(-3 * MS, 3 * MS)
        frames.append(next((state for at, state in shown[::-1] if at <= now_ns), NEUTRAL))
    presses = [new.buttons - old.buttons for old, new in pairwise(frames)]
    for pressed in presses:
        assert pressed == {names.pop(0) for _ in pressed}
    assert (names, frames[-1]) == ([], NEUTRAL)


def test_taps_beyond_what_frames_can_show_cost_only_their_own_button_and_little_lag():
    script = "".join(f"{tick}t tap south 1ms\n" for tick in range(1, 301)) + "200t tap east 1t"
    shown = on_time(script)
    pressed_ns, released_ns = flips(shown, "east")
    assert pressed_ns - 200 * 10**9 // 60 <= MAX_WAITING_STEPS * HOLD_NS
    assert released_ns - pressed_ns >= HOLD_NS
    assert min(after - before for before, after in pairwise(flips(shown, "south"))) >= HOLD_NS
    assert shown[-1][1] == NEUTRAL


@pytest.mark.parametrize("seed", range(10))
def test_after_any_flood_the_pad_is_soon_in_its_true_state(seed):
    rng, pacer, down, x = Random(seed), Pacer(), set(), 0.0
    for step in range(1000):
        time_ns = rng.choice((step // 2, step // 2, None))
        if rng.random() < 0.6:
            down ^= {button := rng.choice(BUTTONS)}
            pacer.flip(time_ns, button)
        else:
            pacer.move(time_ns, "left_stick", (x := rng.uniform(-1, 1), 0.0))
    states = [pacer.advance(n * HOLD_NS) for n in range(MAX_WAITING_STEPS)]
    assert pacer.due_ns is None
    assert [each for each in states if each][-1] == GamepadState(frozenset(down), (x, 0.0))
    assert pacer.dropped_taps > 100


def test_a_hold_counts_from_when_the_press_was_really_shown():
    pacer = Pacer()
    pacer.flip(0, "south")
    pacer.flip(0, "south")
    assert pacer.advance(0).buttons == {"south"}
    pacer.note_shown(15 * MS)
    assert pacer.due_ns == 15 * MS + HOLD_NS


def holding(config=PASS_THROUGH_TEXT):
    lines = play(config, "1t press south left_stick_left left_trigger\n9t unplug")
    return [(0, line) for line in lines if line.tick < 9]


@pytest.mark.parametrize("loss", [Gap("silence"), Gap("restart"), Goodbye()], ids=str)
def test_the_pad_is_at_rest_when_the_daemon_is_lost(loss):
    held = GamepadState(frozenset({"south"}), (-1, 0), left_trigger=1)
    assert show([*holding(), (500 * MS, loss)]) == [(0, held), (500 * MS, NEUTRAL)]


def test_a_button_that_is_held_through_a_gap_and_its_snapshot_is_not_pressed_anew():
    view = View(table_of(PASS_THROUGH_TEXT))
    for _, line in holding():
        view.apply(line)
    again = [(500 * MS, line) for line in (Gap("unpolled"), *view.snapshot([1]))]
    assert flips(show([*holding(), *again]), "south") == [0]


def test_an_axis_that_a_reload_takes_away_comes_to_rest():
    table = table_of(PASS_THROUGH_TEXT.replace('left_stick = "left_stick"', ""))
    state = show([*holding(), (500 * MS, TableChange(30, 500 * MS, table))])[-1][1]
    assert state == GamepadState(frozenset({"south"}), left_trigger=1)


def test_two_actions_may_hold_one_button_by_its_aliases():
    config = '[actions]\nsouth = "south"\nA = "east"\nrt = "north"'
    shown = on_time("1t tap south 9t\n5t tap east 9t\n30t tap north", config)
    assert buttons(shown) == ["south", "", "", ""]
    assert [state.right_trigger for _, state in shown] == [0, 0, 1, 0]
    assert shown[1][0] == 14 * 10**9 // 60


def test_a_button_is_not_down_while_its_action_charges():
    config = 'actions.south = { bind = "south", trigger = "hold", hold = "500ms" }'
    assert flips(on_time("0 tap south\n1s tap south 1s", config), "south") == [1500 * MS, 2000 * MS]


def test_what_stands_for_no_control_is_named_and_does_nothing():
    config = 'actions.jump = "south"\naxes = { left_stick = "left_x", right_stick = "mouse" }'
    pads = Gamepads(table_of(config))
    assert (pads.unused, pads.has_controls) == (["jump", "left_stick", "right_stick"], False)
    assert on_time("1t press south left_stick_right", config) == []


def test_each_player_has_a_pad_of_their_own():
    lines = [(0, line) for line in play(PASS_THROUGH_TEXT, "1t tap south\n1t p2 tap east")]
    assert buttons(show(lines, player=2)) == ["east", ""]


def test_the_turbo_example_gives_ten_presses_a_second():
    shown = on_time("1s tap west 990ms", with_example("west"))
    assert flips(shown, "west") == [ms * MS for ms in range(1000, 2000, 50)]


def test_the_toggle_example_holds_from_one_click_to_the_next():
    shown = on_time("1s tap ls\n2s tap ls", with_example("left_stick_click"))
    assert flips(shown, "left_stick_click") == [1000 * MS, 2000 * MS]


def test_the_chord_example_presses_guide_alone():
    script = "1s tap back 200ms\n+20ms tap start 180ms\n2s tap start\n3s tap guide"
    assert buttons(on_time(script, with_example("guide"))) == [
        "guide",
        "",
        "start",
        "",
        "guide",
        "",
    ]


def test_init_writes_the_config_and_check_has_no_hint_about_it(tmp_path):
    assert inputd("init", "--pad", tmp_path).returncode == 0
    assert (tmp_path / "inputd.toml").read_text() == PASS_THROUGH_TEXT
    checked = inputd("check", tmp_path / "inputd.toml")
    assert (checked.returncode, "hint" in checked.stdout + checked.stderr) == (0, False)
