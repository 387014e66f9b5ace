"""Keeps the schema and the manual in step with the parser."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft4Validator
from msgspec.structs import replace

from inputd.cli._schema import schema_text
from inputd.core.config import actions, axes, hardware, parse, parse_config
from inputd.core.config.builtin import BUILTIN_TEXT
from inputd.errors import InputError

ROOT = Path(__file__).parents[3]
SCHEMA = json.loads(schema_text())
PAGES = {
    name: (ROOT / "docs" / name).read_text("utf-8")
    for name in ("config.md", "actions.md", "moves.md")
}

# For each table: its keys by the parser and by the schema, and the least config that has it.
TABLES = {
    name: (keys, SCHEMA["definitions"].get(name, SCHEMA)["properties"], opening)
    for name, keys, opening in [
        ("top", parse.TOP_KEYS, ""),
        ("action", actions.ACTION_KEYS, '[actions.it]\nbind = "south"'),
        ("axis", axes.AXIS_KEYS, '[axes.it]\nbind = "dpad"'),
        ("opposites", axes.OPPOSITES_KEYS, '[axes.it]\nbind = "dpad"\n[axes.it.opposites]'),
        ("flag", parse.FLAG_KEYS, "[flags.it]\ndefault = true"),
        ("stick", hardware.STICK_KEYS, "[sticks.left]"),
        ("sticks", (*hardware.STICK_KEYS, "left", "right"), "[sticks]"),
        ("trigger", hardware.TRIGGER_KEYS, "[triggers.left]"),
        ("triggers", (*hardware.TRIGGER_KEYS, "left", "right"), "[triggers]"),
        ("raw_axis", hardware.RAW_AXIS_KEYS, "[raw.axis_2]"),
        ("pad", (*hardware.PAD_KEYS, *hardware.PAD_TABLES), "[pads.it]"),
        (
            "rumble",
            actions.RUMBLE_KEYS,
            '[actions.it]\nbind = "a"\n[actions.it.rumble]\nduration = "1s"',
        ),
        ("serve", parse.SERVE_KEYS, "[serve]"),
        (
            "window",
            actions.WINDOW_KEYS,
            'actions.b = "a"\nactions.a.bind = "a"\n[actions.a.interrupted_by]\naction = "b"',
        ),
    ]
}
SAMPLES = [
    BUILTIN_TEXT,
    Path(__file__).with_name("every_key.toml").read_text("utf-8"),
    *(path.read_text("utf-8") for path in sorted(ROOT.glob("examples/*/inputd.toml"))),
    *(block for page in PAGES.values() for block in re.findall(r"```toml\n(.*?)```", page, re.S)),
]


def settings(wanted):
    return [
        pytest.param(opening, key, rule, id=f"{table}.{key}")
        for table, (_, rules, opening) in TABLES.items()
        for key, rule in rules.items()
        if wanted in rule
    ]


def meaning(text):
    return replace(parse_config(text, "test.toml"), text="", unused_keys=(), serve={})


def test_schema_is_a_schema():
    Draft4Validator.check_schema(SCHEMA)


@pytest.mark.parametrize("table", TABLES)
def test_schema_and_manual_have_the_keys_of_the_parser(table):
    keys, rules, _ = TABLES[table]
    assert set(rules) == set(keys)
    assert [
        key for key in keys if not re.search(rf"`(\[|\[\w+\.)?{key}\b", PAGES["config.md"])
    ] == []


@pytest.mark.parametrize(("opening", "key", "rule"), settings("default"))
def test_default_of_the_schema_is_that_of_the_parser(opening, key, rule):
    assert meaning(f"{opening}\n{key} = {json.dumps(rule['default'])}") == meaning(opening)


@pytest.mark.parametrize(("opening", "key", "rule"), settings("enum"))
def test_choices_of_the_schema_are_those_of_the_parser(opening, key, rule):
    with pytest.raises(InputError, match=f"one of: {', '.join(rule['enum'])}$"):
        meaning(f'{opening}\n{key} = "?"')


@pytest.mark.parametrize(("opening", "key", "rule"), settings("minimum"))
def test_range_of_the_schema_is_that_of_the_parser(opening, key, rule):
    with pytest.raises(InputError, match=f"from {rule['minimum']} to {rule['maximum']},"):
        meaning(f"{opening}\n{key} = {rule['maximum'] + 1}")


@pytest.mark.parametrize("text", SAMPLES, ids=range(len(SAMPLES)))
def test_example_suits_both_schema_and_parser(text):
    Draft4Validator(SCHEMA).validate(tomllib.loads(text))
    assert parse_config(text, "example.toml").text == text


@pytest.mark.parametrize(
    "setting", ['bufer = "1t"', "buffer = 150", 'duration = "150"', "bind = 1"]
)
def test_schema_catches_a_slip(setting):
    text = f'[actions.it]\nsequence = ["up", "up"]\n{setting}'
    assert not Draft4Validator(SCHEMA).is_valid(tomllib.loads(text))
