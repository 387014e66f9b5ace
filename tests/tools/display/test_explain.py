import json
import random
import re
from collections import Counter, defaultdict
from itertools import pairwise, product
from pathlib import Path

import pytest

from inputd.core.config import parse_config
from inputd.core.events import GameLost, Identity, Order, Plug, Reconfigure, Report, Unplug
from inputd.core.runner import replay
from inputd.io.sources.script.parse import parse_script
from inputd.tools.display.explain import explain, telling
from inputd_protocol.commands import Listen, Rebind
from inputd_protocol.json_lines import to_json
from inputd_protocol.lines import Edge
from inputd_protocol.ticks import tick_time_ns
from tests.support.random_play import PADS, SEQUENCES, random_commands, random_config, random_input
from tests.support.toml import inline

EXAMPLES = Path(__file__).parents[3] / "examples"
FIREBALL = """
sequence_window = "10t"
sequence = ["down", "down_forward", "forward", "west"]
"""
MOVES = f'flags.facing_right = true\nactions.punch = "west"\n[actions.fireball]{FIREBALL}'


def explained(config_text, script):
    config = parse_config(config_text, "test.toml")
    return explain(config, parse_script(script.replace("; ", "\n"), "test.script", config))


def told(config_text, script):
    return [telling.to_object(press) for press in explained(config_text, script).presses()]


def rows(config_text, script):
    presses = explained(config_text, script).presses()
    return [" ".join(row.split()) for row in telling.to_rows(presses)]


def quarter_circle(*gaps):
    steps = ("press dpad_right", "release dpad_down", "tap west 1t")
    ticks = [sum(gaps[: n + 1]) for n in range(3)]
    return "; ".join(["0 press dpad_down", *map("{}t {}".format, ticks, steps)])


def late(action, step, ticks):
    return {"action": action, "reason": "late", "step": step, "late_ticks": ticks}


@pytest.mark.parametrize(("held", "short"), [(42, None), (41, 1), (38, 4), (27, 15), (26, None)])
def test_a_charge_that_is_short_by_up_to_the_window_is_named(held, short):
    config = 'actions.punch = "west"\nactions.boom.sequence = ["left 42t", "right", "west"]'
    script = f"0 tap dpad_left {held}t; {held}t press dpad_right; {held + 3}t tap west"
    (press,) = told(config, script)
    assert press["triggered"] == ["boom" if held == 42 else "punch"]
    why = {"action": "boom", "reason": "short", "step": "left 42t", "short_ticks": short}
    assert press["why_not"] == ([why] if short else [])
    if short:
        assert f'the charge "left 42t" was {short}t short, at {held}t' in rows(config, script)[1]


def test_a_toggle_that_unless_held_is_turned_off_by_its_own_press():
    config = """
    actions.crouch = { bind = "west", trigger = "toggle", unless = "roll" }
    actions.roll.sequence = ["west", "west"]
    actions.jump = "south"
    """
    presses = explained(config, "0 tap west; 50t tap west; 55t tap south").presses()
    assert [telling.outcome(press) for press in presses] == ["crouch", "crouch off", "jump"]


def test_a_slow_quarter_circle_is_a_punch_that_names_the_late_step():
    (press,) = told(MOVES, quarter_circle(2, 13, 2))
    assert json.dumps(press) == (
        '{"tick": 17, "player": 1, "control": "west", "triggered": ["punch"], "why_not": '
        '[{"action": "fireball", "reason": "late", "step": "forward", "late_ticks": 3}]}'
    )
    assert rows(MOVES, quarter_circle(2, 13, 2)) == [
        "0.283s 17t p1 west punch",
        'not fireball: the step "forward" came 3t late, at 15t',
        "Presses that did nothing: 0 of 1.",
    ]


@pytest.mark.parametrize(
    ("gaps", "triggered", "why_not"),
    [
        ((10, 10, 10), "fireball", []),
        ((11, 2, 2), "punch", [late("fireball", "down_forward", 1)]),
        ((2, 2, 20), "punch", [late("fireball", "west", 10)]),
        ((2, 2, 21), "punch", []),
        ((11, 11, 2), "punch", []),
    ],
)
def test_nearly_is_one_step_late_by_at_most_the_window_again(gaps, triggered, why_not):
    (press,) = told(MOVES, quarter_circle(*gaps))
    assert (press["triggered"], press["why_not"]) == ([triggered], why_not)


@pytest.mark.parametrize(
    ("steps", "script", "step"),
    [
        (
            '"south", "west+north"',
            "0 tap south 1t; 13t tap west 5t; 15t tap north 3t",
            "north+west",
        ),
        ('"south", "north 9t", "west"', "0 tap south; 13t tap north 12t; 27t tap west", "north 9t"),
        ('"back 9t", "west"', "0 tap dpad_left 20t; 33t tap west", "west"),
        ('"south", "release west"', "0 tap west 14t; 1t tap south 1t", "release west"),
        ('"south", "west"', "0 tap south 1t; 2t pause 30t; 43t tap west", "west"),
    ],
)
def test_a_window_wider_by_the_late_ticks_completes_it_and_one_less_does_not(steps, script, step):
    def last_press(window):
        config = f'[actions.move]\nsequence = [{steps}]\nsequence_window = "{window}t"'
        presses = told(f"flags.facing_right = true\n{config}", script)
        return next(each for each in presses if each["control"] == "west")

    assert last_press(10)["why_not"] == [late("move", step, 3)]
    assert last_press(12)["why_not"] == [late("move", step, 1)]
    assert last_press(13)["triggered"] == ["move"]


def test_a_step_done_again_too_late_does_not_hide_the_motion_that_nearly_completed():
    wobble = "10t release dpad_down; 11t press dpad_down; 13t release dpad_down"
    (press,) = told(MOVES, f"0 press dpad_down; 9t press dpad_right; {wobble}; 26t tap west 1t")
    assert press["why_not"] == [late("fireball", "west", 3)]


def test_a_sequence_is_told_as_late_just_when_some_choice_of_presses_has_one_late_step():
    steps, window, seen = ("south", "east", "north", "west"), 10, Counter()
    config = f'actions.move = {{ sequence = {list(steps)}, sequence_window = "{window}t" }}'
    for seed in range(150):
        rng, tick, ticks = random.Random(seed), 0, defaultdict(list)
        for control in steps:
            for _ in range(1 if control == "west" else rng.randint(1, 3)):
                ticks[control].append(tick := tick + rng.randint(2, 14))
        ways = [
            [late("move", step, b - a - window) for step, (a, b) in gaps if b - a > window]
            for gaps in (
                zip(steps[1:], pairwise(each), strict=True) for each in product(*ticks.values())
            )
        ]
        near = [way for way in ways if len(way) == 1 and way[0]["late_ticks"] <= window]
        script = "; ".join(f"{t}t tap {control} 1t" for control in steps for t in ticks[control])
        last = told(config, script)[-1]
        assert last["triggered"] == (["move"] if [] in ways else [])
        assert last["why_not"] in (near if near and [] not in ways else [[]])
        seen[bool(last["triggered"]), bool(last["why_not"])] += 1
    assert len(seen) == 3


def test_the_first_tap_of_a_dash_that_replaces_a_step_is_told_as_part_of_the_dash():
    config = """
    actions.step = { bind = "dpad_right", unless = "dash" }
    actions.dash.sequence = ["right", "right"]
    """
    presses = told(config, "10t tap dpad_right 2t; 15t tap dpad_right 2t")
    assert [each["triggered"] for each in presses] == [["dash"], ["dash"]]


def test_a_motion_starts_over_when_the_engine_completes_it_and_not_when_it_nearly_does():
    config = 'actions.dodge = { sequence = ["south", "south"], sequence_window = "10t" }'
    script = "; ".join(f"{tick}t tap south 1t" for tick in (0, 12, 25, 30, 43))
    assert [(each["triggered"], each["why_not"]) for each in told(config, script)] == [
        ([], [late("dodge", "south", 2)]),
        ([], [late("dodge", "south", 2)]),
        (["dodge"], [late("dodge", "south", 3)]),
        (["dodge"], []),
        ([], []),
    ]


@pytest.mark.parametrize(
    ("keys", "script", "flag", "words"),
    [
        ('requires = ["air", "meter"]', "", "meter", "meter was off"),
        ('requires = "!air"', "", "!air", "air was on"),
        ('requires = "meter|!air"', "", "!air|meter", "air was on and meter was off"),
        ('requires = "meter", buffer = "4t"', "; 4t flag meter on", "meter", "meter was off"),
        ('requires = "meter", trigger = "release"', "", "meter", "meter was off"),
    ],
)
def test_the_flag_that_did_not_hold_is_named(keys, script, flag, words):
    config = f'flags = {{ air = true, meter = false }}\nactions.beam = {{ bind = "west", {keys} }}'
    (press,) = told(config, "0 tap west 2t" + script)
    assert press["why_not"] == [{"action": "beam", "reason": "requires", "flag": flag}]
    assert f"not beam: the flag {words}" in rows(config, "0 tap west 2t" + script)[1]


def test_a_sequence_that_falls_through_names_its_flag():
    config = f'flags.meter = false\n{MOVES}requires = "meter"\nfall_through = true'
    (press,) = told(config, quarter_circle(2, 2, 2))
    assert press["triggered"] == ["punch"]
    assert press["why_not"] == [{"action": "fireball", "reason": "requires", "flag": "meter"}]


def test_the_action_example_has_one_press_a_tap_and_just_one_that_did_nothing():
    config, script = ((EXAMPLES / "action" / n).read_text() for n in ("inputd.toml", "play.script"))
    presses = told(config, script)
    assert len(presses) == len(re.findall(r"t +tap ", script))
    assert [each["why_not"] for each in presses if not each["triggered"]] == [
        [{"action": "heavy", "reason": "released"}]
    ]
    assert presses[1]["triggered"] == ["sprint"]  # which resumes once


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("9t tap north", "nothing is bound to it here"),
        ("9t tap south", "it is part of a chord or sequence that was not completed"),
        ("0 capture on; 9t tap west", "the game's UI took the input"),
        ("0 listen lamp; 9t tap north", "the game was listening for a new binding, and took it"),
        ("0 press west; 9t tap key_e", "not lamp: another of its bindings was down"),
    ],
)
def test_a_press_that_made_no_edge_is_told_with_the_cause(script, words):
    config = 'actions = { lamp = ["west", "key_e"], throw = "south+east" }'
    *_, heading, cause, _ = rows(config, script)
    assert (heading.endswith("did nothing"), cause) == (True, words)


def test_actions_that_one_cause_stopped_share_a_sentence():
    config = 'flags.on = false\nactions.a = { bind = "west", requires = "on", buffer = "2t" }'
    assert rows(f'{config}\nactions.b.extends = "a"', "0 tap west")[1:-1] == [
        "not a, b: the flag on was off (at 2t)"
    ]


def test_the_press_that_ends_a_toggle_says_so():
    config = 'actions.lamp = { bind = "west", trigger = "toggle" }'
    script = "0 tap west; 9t tap west"
    assert told(config, script)[1]["why_not"] == [{"action": "lamp", "reason": "toggled"}]
    assert rows(config, script)[1:] == [
        "0.150s 9t p1 west lamp off",
        "Presses that did nothing: 0 of 2.",
    ]


def test_a_press_with_two_names_is_one_press_and_steering_is_none():
    config = """
    actions = { duck = "key_ctrl", lean = "right_stick_right" }
    axes.gas = "right_trigger"
    """
    script = "0 tap key_left_ctrl; 9t set right_x 1; 20t set left_y 1; 30t tap right_trigger"
    assert [(each["control"], each["triggered"]) for each in told(config, script)] == [
        ("key_left_ctrl", ["duck"]),
        ("right_stick_right", ["lean"]),
    ]


def test_any_button_is_told_under_the_button_that_set_it_off():
    config = 'actions = { start = "any_button", jump = "south" }'
    script = "0 tap north 3t; 1t tap south 9t; 20t tap south"
    presses = explained(config, script).presses()
    assert [(each.control, sorted(each.triggered)) for each in presses] == [
        ("north", ["start"]),
        ("south", ["jump"]),
        ("south", ["jump", "start"]),
    ]
    assert presses[0].released_tick == 3


def test_presses_of_one_moment_each_get_their_own():
    presses = told('actions = { a = "west", b = "north" }', "0 tap west north; 0 p2 tap north")
    assert sorted((each["player"], each["control"], *each["triggered"]) for each in presses) == [
        (1, "north", "b"),
        (1, "west", "a"),
        (2, "north", "b"),
    ]


def random_run(seed):
    """Every report has a time of its own, and one control. One run in four changes bindings."""
    rng = random.Random(seed)
    moves = [{"sequence": each, "sequence_window": "9t"} for each in rng.sample(SEQUENCES, 4)]
    more = "".join(f"\nactions.move{n} = {inline(keys)}" for n, keys in enumerate(moves))
    config = parse_config(random_config(rng).text + more, "random.toml")
    events = [Plug(0, pad, Identity(pad), 1) for pad in PADS]
    for each in (each for inputs in random_input(rng).values() for each in inputs):
        if isinstance(each, Unplug):
            events += [each, Plug(each.time_ns, each.pad, Identity(each.pad), 1)]
        else:
            events.append(Report(each.time_ns, each.pad, each.values, each.stale))
    for tick, commands in random_commands(rng).items():
        time_ns = tick_time_ns(tick, 60)
        lost = GameLost(time_ns, 1)
        commands = [c for c in commands if seed % 4 == 0 or not isinstance(c, Rebind | Listen)]
        events += [lost if isinstance(c, GameLost) else Order(time_ns, 1, c) for c in commands]
    if seed % 4 == 0:
        events.append(Reconfigure(2 * 10**9, random_config(rng).text))
    return config, sorted(events, key=lambda event: event.time_ns)


def downs(events):
    """Each press by its time, with its control and the time of its release."""
    found, down = {}, {}
    for event in (each for each in events if isinstance(each, Report)):
        ((control, strength),) = event.values.items()
        if strength:
            found[event.time_ns] = down[event.pad, control] = [control, float("inf")]
        else:
            down[event.pad, control][1] = event.time_ns
    return found


def is_chord(spec, presses, input_ns, pressed):
    """They are a binding, and were all down when the last of them gave the edge its time."""
    times, controls = [each.time_ns for each in presses], {each.control for each in presses}
    are_down = max(times) == input_ns and all(pressed[each][1] > input_ns for each in times)
    return are_down and len(controls) == len(presses) and controls in spec.bind


def is_motion(spec, presses, input_ns, pressed, pointers):
    """They are the buttons of one way through a sequence, and what pointed at its end."""
    controls = {each.control for each in presses}
    is_timed = any(input_ns in (each.time_ns, pressed[each.time_ns][1]) for each in presses)
    for path in (path for steps in spec.sequence.motions for path in product(*steps)):
        buttons = [control for choice in path for control in choice.controls]
        others = [each for each in presses if each.control not in pointers]
        if path[-1].controls and not (is_timed and controls <= set(buttons)):
            continue
        if set(buttons) <= controls <= pointers.union(buttons) and len(others) <= len(buttons):
            return all(each.time_ns <= input_ns for each in presses)
    return False


def test_every_trigger_and_miss_is_told_under_exactly_the_presses_behind_it():
    seen = Counter()
    for seed in (*range(30), 74):  # in the last, a button of one step points in another
        config, events = random_run(seed)
        run, pressed = explain(config, events), downs(events)
        facts, presses = run.players[1], run.presses()
        assert [(each.time_ns, each.control) for each in facts.presses] == [
            (time_ns, control) for time_ns, (control, _) in pressed.items()
        ]
        under = defaultdict(list)
        for press in presses:
            check_object(press, seen)
            for attempt in press.attempts:
                under[attempt].append(press)
        # Each edge of a plain replay is told, once.
        kept = [e for a in under for e in (a.first, a.trigger, not a.is_missed and a.last) if e]
        edges = [line for line in replay(config, events) if isinstance(line, Edge)]
        assert Counter(map(to_json, kept)) == Counter(map(to_json, edges))
        # The raw input and the config say which presses those must be.
        for attempt, behind in under.items() if seed % 4 else ():
            given = config.bound[attempt.action], behind, attempt.first.input_ns, pressed
            kind = "chord" if is_chord(*given) else "motion"
            assert kind == "chord" or is_motion(*given, config.sequence_axis.controls)
            seen[kind, len(behind) > 1] += 1
    assert len(seen) == 6
    assert min(seen.values()) >= 10


def check_object(press, seen):
    said = telling.to_object(press)
    assert set(said["triggered"]) == {each.action for each in press.attempts if each.trigger}
    failed = [(each.action, each.last.reason) for each in press.attempts if not each.trigger]
    others = [(each.action, each.reason) for each in press.near]
    others += [(name, "toggled") for name in press.toggled_off]
    assert sorted((w["action"], w["reason"]) for w in said["why_not"]) == sorted(failed + others)
    for why in said["why_not"]:
        if why["reason"] in ("late", "requires"):
            assert why.get("flag") or why["late_ticks"] > 0
            seen[why["reason"]] += 1


def test_the_changes_of_flags_and_directions_are_in_order_of_time():
    for seed in range(8):
        facts = explain(*random_run(seed)).players[1]
        for changes in (facts.ways, *facts.flags.values()):
            assert all(a[0] <= b[0] and a[1] != b[1] for a, b in pairwise(changes))
