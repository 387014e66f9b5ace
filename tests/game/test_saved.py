"""Saved bindings. A sample of each version that was ever released must load as it always did."""

from pathlib import Path

import pytest

from inputd_client import Rebound, Tuning, Warned
from tests.game.conftest import PAGE
from tests.support.stepped import Sim

SAMPLE = (Path(__file__).parent / "samples" / "saved-version-1.toml").read_text("utf-8")
CONFIG = """
axes = { move = "dpad", look = "mouse", throttle = "left_y" }
actions = { jump = "south", "heavy attack" = "north", taunt = "back", duck = "west" }
"""


def loaded(text, config=CONFIG):
    sim = Sim(config)
    sim.load_bindings(text)
    return sim, [line.text for line in sim.told(Warned)]


def entries(text):
    return {line for line in text.splitlines() if line.startswith(("actions.", "axes.", "tune."))}


def test_the_sample_loads_whole_and_is_saved_again_as_it_was():
    sim, warnings = loaded(SAMPLE)
    assert (warnings, sim.save_bindings()) == ([], SAMPLE)
    assert [sim.bindings(name) for name in ("jump", "taunt", "duck", "move.up", "look")] == [
        *(("east", "key_j"), (), ("west",), ("right_stick_up", "key_z"), ("gyro", "left_stick"))
    ]
    assert sim.tuning("look") == Tuning(0.2, False, True, 0.1)


def test_the_manuals_text_is_what_is_saved(manual):
    text = PAGE.partition("```text\n")[2].partition("```")[0]
    sim, warnings = loaded(text, manual)
    assert (warnings, sim.save_bindings()) == ([], text)


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "  \n\n").replace(", ", ",\t").rstrip() + "\0\0",
        lambda text: text.replace('["east", ', '[\n  "B",\n  '),
    ],
)
def test_it_loads_however_an_editor_saved_it(saved_as):
    sim, warnings = loaded(saved_as(SAMPLE))
    assert (warnings, sim.save_bindings()) == ([], SAMPLE)


def test_text_cut_anywhere_loads_its_whole_lines_and_says_so():
    for end in range(1, len(SAMPLE) - 1, 7):
        sim, warnings = loaded(SAMPLE[:end])
        assert warnings, end
        assert entries(sim.save_bindings()) == entries(SAMPLE[:end]) & entries(SAMPLE), end


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ('actions.duck = ["sout"]', 'skipped the saved actions.duck: no control "sout"'),
        ('actions.duck = ["south"', "skipped line 3"),
        ("actions.duck = 7", "skipped the saved actions.duck: expected text"),
        ('actions.gone = ["south"]', 'there is no action "gone"'),
        ('actions.duck = ["@gone"]', 'there is no action "gone"'),
        ('actions.duck = ["@duck"]', "makes a cycle"),
        ('axes.gone = ["dpad"]', "there is no such axis"),
        ("tune.move = { scale = nan }", "expected a number from 0 to 1000"),
        ("tune.move = { speed = 1 }", 'no key "speed"'),
        ("colour = 1", "no part of saved bindings"),
    ],
)
def test_a_bad_line_costs_no_other(line, warning):
    sim, [told] = loaded(SAMPLE.replace("version = 1\n", f"version = 1\n{line}\n"))
    assert warning in told
    assert sim.save_bindings() == SAMPLE


def test_an_axis_that_has_changed_its_shape_is_skipped():
    sim, [told] = loaded(SAMPLE, CONFIG.replace('"left_y"', '"left_stick"'))
    assert ("2-D" in told, sim.bindings("throttle")) == (True, ("left_stick",))


def test_loading_replaces_everything_and_tells_of_each_change():
    sim, _ = loaded(SAMPLE)
    sim.load_bindings("")
    assert len(sim.told(Rebound, Warned)) == 6
    assert entries(sim.save_bindings()) == set()


@pytest.mark.parametrize(
    "text", ["<html>", "\ud800\x00[[", "a = 1", "[" * 200_000, "x\n" * 100_000]
)
def test_what_is_no_saved_bindings_changes_nothing(text):
    sim, _ = loaded(SAMPLE)
    sim.load_bindings(text)
    assert (len(sim.told(Rebound, Warned)), sim.save_bindings()) == (1, SAMPLE)


def test_warnings_and_size_have_limits():
    _, warnings = loaded(SAMPLE + "".join(f'actions.a{n} = "south"\n' for n in range(100)))
    assert (len(warnings), warnings[-1]) == (17, "skipped 84 more of the saved bindings")
    with pytest.raises(ValueError, match="at most 256 KiB"):
        loaded("#" * 300_000)
