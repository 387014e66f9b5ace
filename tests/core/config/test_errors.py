import json
import tomllib
from pathlib import Path

import pytest

from inputd.core.config import parse_config
from inputd.errors import InputError


def refusal(text):
    with pytest.raises(InputError) as caught:
        parse_config(text, "inputd.toml")
    return caught.value


def test_contexts_written_as_tables_are_shown_as_a_list():
    assert 'a list such as ["on_foot", "menu"]' in refusal("[contexts.menu]").cause


def test_unknown_name_is_given_with_its_place_and_a_near_one():
    text = 'actions.dodge = "east"\nactions.attack = { bind = "west", interrupted_by = ["doge"] }'
    assert str(refusal(text)) == (
        'inputd.toml: actions.attack.interrupted_by: no action "doge". Did you mean "dodge"?'
    )


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('bufer = "1t"', 'Did you mean "buffer"?'),
        ("buffer = 150", "150 needs a unit: 150ms"),
        ('buffer = "-1ms"', "is not a time"),
        ("buffer = nan", "is not a time"),
        ("buffer = true", 'expected a time such as "150ms", not true'),
        ('cooldown = "999999s"', "past the limit of 24 hours"),
        ('trigger = "hodl"', 'Did you mean "hold"?'),
        ('duration = "forever"', "held, open, a time"),
        ("priority = 1.5", "expected a whole number"),
        ('consume = "yes"', "expected true or false"),
        ('blocked_by = "it"', "cannot block itself"),
        ('interrupted_by = "it"', "cannot interrupt itself"),
        ('after = "it"', "can never begin"),
        ('requires = "!groundd"', 'Did you mean "grounded"?'),
        ('sets = "wet"', "Declare it under [flags]"),
        ('requires = ["grounded", "!grounded"]', "both on and off"),
        ("max_charge = 0", "at least 1t"),
        ('max_charge = "2t"\nmin_charge = "3t"', "at least 3t"),
        ('max_charge = "2t"\ntrigger = "hold"', "at least 24t"),
        ('resume = true\ntrigger = "toggle"', "cannot go with"),
        ('resume = true\nsets = "grounded"', "cannot go with sets"),
        ('context = "car"', "declare the contexts"),
        ("context = []", "name a context"),
        ('sequence = ["down"]', "two steps or more"),
        ('sequence = ["down", "foward"]', 'Did you mean "forward"?'),
        ('sequence = ["down", "forward"]', "Add facing_right = true under [flags]"),
        ('sequence = ["down", "up 1s"]', "the last step cannot have a time"),
        ('sequence = ["west+north"]', "one direction with a button"),
        ('sequence = ["down", "down+left"]', "A diagonal is one word"),
        ('sequence = ["down forward", "west"]', "more than one step"),
        ('sequence = ["down", "release west+north"]', "release takes one button"),
        ('sequence = ["down", "west|"]', 'no direction or button ""'),
        ('sequence = ["down", "@ti"]', 'no action "ti"'),
        ('sequence = [["down", "west"], "up"]', "two steps or more"),
        ('unless = "it"', "has no sequence"),
        ('extends = "it"', "a cycle: it -> it"),
        ('requires = "grounded|wet"', 'no flag "wet"'),
        ('after = "all"\ngroup = "all"', "can never begin"),
        ('BIND = "east"', "given twice"),
        ("toggle = true", 'Write trigger = "toggle"'),
        ('repeat = "100ms"', 'Write trigger = "repeat"'),
        ('chord_window = "30ms"', "at the top of the file"),
    ],
)
def test_bad_setting_of_an_action_is_named(setting, cause):
    error = refusal(f'flags.grounded = true\n[actions.it]\nbind = "south"\n{setting}')
    assert error.place == f"inputd.toml: actions.it.{setting.split()[0]}"
    assert cause in error.cause


@pytest.mark.parametrize("key", ["threshold", "action", "description", "timeout", "speed"])
def test_key_that_is_no_slip_gets_no_guess(key):
    assert refusal(f'[actions.it]\nbind = "south"\n{key} = 1').cause == f'no key "{key}"'


def many(table, count, value):
    return f"[{table}]\n" + "".join(f"n{number} = {value}\n" for number in range(count))


@pytest.mark.parametrize(
    ("text", "path", "cause"),
    [
        ('action.jump = "south"', "action", 'Did you mean "actions"?'),
        ('[[actions]]\nbind = "south"', "actions", "expected a table, not a list"),
        ('actions.a = "suoth"', "actions.a", 'Did you mean "south"?'),
        ('actions.a = "dpad"', "actions.a", "such as dpad_up"),
        ('actions.a = "a+south"', "actions.a", "names a control twice"),
        ('actions.a = "a+b+x+y+lb"', "actions.a", "at most 4"),
        ('actions.a = "west|north"', "actions.a", "List the bindings"),
        ('actions = { a = "@b", b = "x+@c", c = "@a" }', "actions.a", "cycle: a -> b -> c -> a"),
        ('actions = { a.extends = "b", b.extends = "a" }', "actions.a.extends", "a -> b -> a"),
        ('actions = { "l+r" = "a", b = "@l+r" }', "actions.b", "cannot name an action with"),
        (
            f'actions.b = "@a+@c"\nactions.a = {[f"button_{n}" for n in range(13)]}\n'
            'actions.c = ["a", "b", "x", "y", "lb"]',
            "actions.b",
            "more than 64 chords",
        ),
        ('axes.a = { bind = "dpad", opposites.z = "up" }', "axes.a.opposites.z", "no key"),
        ("[actions.a]", "actions.a.bind", "needs a binding"),
        ('actions."\\u001b[2J" = "a"', 'actions."\\x1b[2J"', "must be printable"),
        (f'actions."{"é" * 17}" = "a"', f'actions."{"é" * 17}"', "at most 32 bytes"),
        ('axes.a = ["dpad", "left_x"]', "axes.a", "mix 2-D"),
        ('axes.a.bind = { left = "a" }', "axes.a.bind", "left, right, up and down"),
        ('axes.a = "left_x"\nsequence_axis = "a"', "sequence_axis", "no 2-D axis"),
        ('flags.a.linger = "1t"', "flags.a.default", "is missing"),
        ("tick_hz = 1001", "tick_hz", "from 1 to 1000"),
        ("tick_hz = true", "tick_hz", "not true"),
        (f"tick_hz = 0x{'f' * 9000}", "tick_hz", "not a huge number"),
        ("sticks.deadzone = nan", "sticks.deadzone", "from 0 to 1"),
        ("sticks.curve = inf", "sticks.curve", "from 0.1 to 10"),
        ("sticks.left.outer = 0.1", "sticks.left", "must be less than outer"),
        ("sticks.center = [0]", "sticks.center", "two numbers"),
        ("pads.p = { ignore = true, seat = 1 }", "pads.p.ignore", "never opened"),
        ("serve.listen = 7477", "serve.listen", "text in quotes"),
        (many("actions", 257, '"a"'), "actions", "limit of 256"),
        (many("axes", 17, '"dpad"'), "axes", "limit of 16"),
        (many("flags", 65, "true"), "flags", "limit of 64"),
        (
            'actions.b = "a"\n[actions.a]\nbind = "a"\n'
            'interrupted_by = { action = "b", from = "5t", until = "5t" }',
            "actions.a.interrupted_by.until",
            "later than from",
        ),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_value_is_named_by_its_path(text, path, cause):
    error = refusal(text)
    assert error.place == f"inputd.toml: {path}"
    assert cause in error.cause


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("buffer = 150ms", "in quotes"),
        ("bind = south", "in quotes"),
        ("bind = \u201csouth\u201d", "straight quotes"),
        ("```toml", "Markdown fences"),
        ("consume = TRUE", "lower case"),
        ('bind = ["south"', "not TOML"),
        ("[actions.jump]", "twice"),
        ("a = " + "[" * 100_000, "nested past the limit"),
        ("a = " + "{ a = " * 10_000, "nested past the limit"),
        ("a" + ".a" * 100_000 + " = 1", "nested past the limit"),
        ("a" + ' . "a"' * 10_000 + " = 1", "nested past the limit"),
        ("a = " + '"\\' * 100_000, "not TOML"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_toml_is_named_by_its_line(line, cause):
    error = refusal(f"# [\n[actions.jump]\n{line}\n")
    assert error.place == "inputd.toml:3"
    assert cause in error.cause


@pytest.mark.parametrize(
    ("text", "cause"),
    [("#" * 300_000, "at most 256 KiB"), ("tick_hz = " + "9" * 5000, "thousands of digits")],
    ids=["text", "number"],
)
def test_huge_input_is_refused(text, cause):
    assert cause in refusal(text).cause


def test_references_that_multiply_past_the_limit_are_one_mistake():
    text = "".join(
        f"actions.{a} = {[f'button_{n}{m}' for m in range(8)]}\n" for n, a in ("1a", "2b")
    )
    text += "".join(f"actions.n{n}.sequence = {['@a+@b'] * 16}\n" for n in range(250))
    (mistake,) = refusal(text).mistakes
    assert "more than 32,768 chords in all" in mistake.cause


def leaves(table, path=()):
    for key, value in table.items():
        yield from (
            leaves(value, (*path, key)) if isinstance(value, dict) else [((*path, key), value)]
        )


@pytest.mark.parametrize(
    "odd", ["-1", "inf", '""', '"+"', '"!"', "[]", "[[]]", "[{}]", "{}", "true", "1979-05-27"]
)
def test_odd_value_in_any_place_is_taken_or_refused_with_a_message(odd):
    text = (Path(__file__).parent / "every_key.toml").read_text(encoding="utf-8")
    values = {".".join(path): json.dumps(value) for path, value in leaves(tomllib.loads(text))}
    values = {path: value.replace('":', '" =') for path, value in values.items()}
    refused = 0
    for path in values:
        try:
            parse_config("\n".join(map(" = ".join, (values | {path: odd}).items())), "odd.toml")
        except InputError as error:
            refused += error.place.startswith("odd.toml: ")
    assert len(values) / 2 < refused


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ('bind = "forward+west"', 'Write sequence = ["forward+west"]'),
        ('bind = "down+punch"', 'Write sequence = ["down+@punch"]'),
        ('bind = "forward"', "only a sequence"),
        ('bind = "punch+south"', 'Write "@punch"'),
        ('sequence = ["down+punch"]', 'Write "@punch"'),
        ('sequence = ["up", "up"], strict = true', "sequence_strict"),
    ],
)
def test_a_move_that_is_written_wrongly_is_told_the_right_way(keys, advice):
    assert advice in refusal(f'actions.punch = "west"\nactions.it = {{ {keys} }}').cause


def test_a_cycle_that_extends_brings_about_says_so():
    cause = refusal('actions.a.bind = "@b"\nactions.b.extends = "a"').cause
    assert cause.endswith('b -> b. "b" gets that bind through extends, so give it one of its own')
