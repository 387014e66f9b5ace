import re
from itertools import pairwise
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, find, given, settings

from inputd.core.config import parse_config
from inputd.core.events import Report
from inputd.core.runner import replay
from inputd.io.sources.script.parse import parse_script
from inputd.testing import monkey
from inputd_protocol.lines import Edge
from tests.docs.reader import ROOT
from tests.support.pytests import run_pytest
from tests.support.random_play import random_config

CONFIG = """
flags.facing_right = true
axes.move = ["left_stick", "dpad"]
axes.look = "mouse"
actions.punch = "west"
actions.throw = "left_shoulder+right_trigger"
actions.super = { sequence = ["down", "down_forward", "forward", "down", "down_forward", "north"] }
actions.quit = "start"
players.2 = { punch = "key_x" }
"""


def triggered(script):
    config = parse_config(CONFIG, "test.toml")
    lines = replay(config, parse_script(script, "monkey", config))
    return {(e.player, e.action) for e in lines if isinstance(e, Edge) and e.kind == "trigger"}


def test_it_comes_to_each_kind_of_action_with_each_players_own_bindings():
    wanted = {(1, "punch"), (2, "punch"), (1, "throw"), (1, "super")}

    def has_done_all(script):
        wanted.difference_update(triggered(script))
        return not wanted

    find(monkey(toml=CONFIG, players=2), has_done_all, settings=_NO_SHRINKING, random=Random(1))
    assert not wanted


@pytest.mark.parametrize("seed", range(3))
def test_it_shrinks_to_what_matters_and_prints_as_a_test_would_have_it(seed):
    script = find(
        monkey(toml=CONFIG),
        lambda script: "right_trigger" in script,
        random=Random(seed),
        settings=settings(phases=[Phase.generate, Phase.shrink]),
    )
    assert repr(script) == '"""\n    1t p1 tap right_trigger 1t\n"""'


@pytest.mark.parametrize("seed", range(4))
def test_one_of_four_players_soon_double_taps_one_button_among_the_directions(seed):
    def has_double_tap(script):
        ticks = sorted({int(tick) for tick in re.findall(r"(\d+)t p3 tap west", script)})
        return any(later - tick < 8 for tick, later in pairwise(ticks))

    default = settings(phases=[Phase.generate], max_examples=100, database=None)
    four = monkey(toml=CONFIG, players=4, ticks=30)
    assert find(four, has_double_tap, settings=default, random=Random(seed))


@settings(max_examples=10, suppress_health_check=[HealthCheck.too_slow])
@given(monkey(toml=CONFIG, players=64))
def test_the_most_players_fit_in_an_example(script):
    parse_script(script, "monkey", parse_config(CONFIG, "test.toml"))


@settings(max_examples=15)
@given(monkey(toml=CONFIG, without=["options", "left_stick", "north"]))
def test_it_keeps_to_what_is_bound_and_allowed(script):
    events = parse_script(script, "monkey", parse_config(CONFIG, "test.toml"))
    used = {control for event in events if isinstance(event, Report) for control in event.values}
    directions = {f"dpad_{way}" for way in ("up", "down", "left", "right")}
    assert used <= {"west", "left_shoulder", "right_trigger", *directions}


@pytest.mark.parametrize("seed", range(3))
def test_its_scripts_are_sound_under_any_config(seed):
    config = random_config(Random(seed), game=True)

    def is_long(script):
        return len(parse_script(script, "monkey", config)) > 20

    assert find(monkey(toml=config.text, players=2), is_long, settings=_NO_SHRINKING)


_NO_SHRINKING = settings(phases=[Phase.generate], max_examples=1000)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": 0}, "from 1 to 64"),
        ({"ticks": "1s"}, "whole number"),
        ({"without": "soth"}, 'Did you mean "south"'),
        ({"without": ["south"]}, "binds nothing"),
    ],
)
def test_a_mistake_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        monkey(toml='actions.jump = "south"', **options)


def test_each_example_has_a_new_daemon_which_ends_with_it(inputd_daemon):
    daemons = []

    @settings(max_examples=3)
    @given(monkey(toml=CONFIG))
    def example(script):
        assert all(daemon._process.process.poll() == 0 for daemon in daemons)
        daemons.append(daemon := inputd_daemon(toml=CONFIG))
        daemon.play(script)
        daemon.step(60)

    example()
    assert [daemon.tick for daemon in daemons] == [60] * 3


def section(title):
    """The code blocks under a heading of the manual."""
    text = (ROOT / "docs" / "testing.md").read_text("utf-8").partition(f"## {title}\n")[2]
    return re.findall(r"^```\w*\n(.*?)^```", text.partition("\n## ")[0], re.M | re.S)


@pytest.mark.system
def test_the_monkey_of_the_manual_finds_the_bug_and_its_script_fails_alone(tmp_path):
    config, game, test, printed, regression, cure = section("A monkey finds a bug")
    for name, text in {"inputd.toml": config, "duel.py": game, "test_duel.py": test}.items():
        (tmp_path / name).write_text(text)
    hunt = ["-p", "hypothesispytest", "--hypothesis-seed=1", "--tb=short"]

    found = run_pytest(tmp_path, None, *hunt)
    script = re.search(r'script="""(.*?)"""', re.sub(r"(?m)^E", "", found.stdout), re.S)
    assert script, found.stdout
    assert (
        script[1].split() == printed.split('"""')[1].split() == regression.split('"""')[1].split()
    )
    assert len(list(tmp_path.glob("inputd-evidence/*/*.journal"))) == 1

    def alone(test):
        (tmp_path / "test_duel.py").write_text(f"{test}\n\n{regression}")
        return run_pytest(tmp_path, None, "-k", "not monkey").stdout

    assert "1 failed" in alone(test)
    assert "1 passed" in alone(test.replace(', lag="6t"', ""))
    before, after = (line[1:] for line in cure.splitlines())
    (tmp_path / "duel.py").write_text(game.replace(before, after))
    assert "1 passed" in alone(test)
