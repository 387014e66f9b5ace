from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace

from inputd.core.config import merge_config, parse_config
from inputd.errors import InputError
from tests.support.random_play import random_config

EVERY_KEY = Path(__file__).with_name("every_key.toml").read_text("utf-8")
MACHINE = parse_config(
    'sticks.deadzone = 0.3\nseating = "press"\nactions.own = "south"\n'
    "pads.keys = { keyboard = true, name = \"a\\u007f\\n'\" }\nserve.record = 'C:\\run'",
    "machine.toml",
)


def test_the_game_brings_its_own_keys_and_no_others():
    merged = merge_config(MACHINE, EVERY_KEY.replace("tick_hz = 120", ""), "game.toml")
    game = parse_config(EVERY_KEY.replace("tick_hz = 120", ""), "game.toml")
    for key in ("sticks", "travels", "pads", "serve", "max_catch_up_ns"):
        assert getattr(merged, key) == getattr(MACHINE, key) != getattr(game, key)
    for key in ("actions", "axes", "flags", "contexts", "players", "chord_window_ticks", "table"):
        assert getattr(merged, key) == getattr(game, key)


def test_a_games_key_that_is_left_out_has_its_default():
    merged = merge_config(MACHINE, 'Actions."é\\"" = "east"', "game.toml")
    assert ([*merged.bound], merged.seating) == (['é"'], "plug")


def test_the_merged_text_says_the_same():
    texts = [random_config(Random(seed), game=True).text for seed in range(15)]
    for text in (*texts, EVERY_KEY.replace("tick_hz = 120", ""), ""):
        merged = merge_config(MACHINE, text, "game.toml")
        assert replace(parse_config(merged.text, "journal"), origin="game.toml") == merged


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\nactions.jump = south", "^game.toml:3: not TOML"),
        ('actions.jump = "sout"', '^game.toml: actions.jump: no control "sout"'),
        ('action.jump = "south"', '^game.toml: action: no key "action"'),
        ("tick_hz = 120", "^game.toml: tick_hz: the game runs at 120 Hz and the daemon at 60"),
        ("flags.a = 1979-05-27", "^game.toml: flags.a: expected true or false"),
        ("#" * 300_000, "^game.toml: a config may be at most 256 KiB"),
    ],
    ids=range(6),
)
def test_a_mistake_is_named_by_its_place_in_the_games_text(text, message):
    with pytest.raises(InputError, match=message):
        merge_config(MACHINE, text, "game.toml")
