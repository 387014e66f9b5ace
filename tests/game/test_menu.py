"""What a controls menu calls."""

import pytest

from inputd_client import Edge, ListenCancelled, Rebound, Tuning, Warned
from tests.support.stepped import Sim


def test_keep_replaces_only_the_binding_on_the_same_kind_of_device(sim):
    sim.listen("jump", keep=True)
    sim.pad().tap("north")
    [line] = sim.told(Rebound, Edge, ticks=9)
    assert (line.bind, line.heard, line.conflicts) == (("north", "key_space"), True, ())
    sim.listen("jump", keep=True)
    sim.input(mouse_middle=1)
    sim.step()
    assert sim.bindings("jump") == ("north", "mouse_middle")


def test_listening_lasts_until_a_poll_brings_its_end(sim):
    sim.listen("jump", cancel=["key_esc", "menu"])
    sim.step(3)
    assert sim.listening() == "jump"
    sim.input(key_escape=1)  # which would pause the game
    assert sim.told(Rebound, Edge, ListenCancelled) == [ListenCancelled(4, 66666666, 1, "jump")]
    assert (sim.listening(), sim.bindings("jump")) == (None, ("south", "key_space"))


def test_the_key_that_opened_the_listening_is_not_heard(sim):
    sim.input(key_space=1, key_k=1)
    sim.listen("fire")
    assert sim.told(Rebound, ticks=2) == []


def test_conflicts_are_those_of_the_same_context(sim):
    sim.rebind("fire", ["south", "key_w", "key_escape"])  # `accept` has south too, in the menu
    [line] = sim.told(Rebound)
    assert (line.conflicts, line.heard) == (("jump", "pause", "move.up"), False)


def test_swap_hands_over_the_old_binding_of_that_device(sim):
    sim.listen("fire", keep=True, swap=True)
    sim.pad().tap("south")
    assert [(line.action, line.bind, line.conflicts, line.heard) for line in sim.told(Rebound)] == [
        ("fire", ("south", "mouse_left"), (), True),
        ("jump", ("right_trigger", "key_space"), (), False),
    ]
    assert sim.bindings("accept") == ("south", "key_enter")


def test_two_sides_swap(sim):
    sim.listen("move.up", keep=True, swap=True)
    sim.input(key_s=1)
    [line] = sim.told(Rebound)
    assert (line.action, line.axis, line.heard, sim.listening()) == ("move", True, True, None)
    assert (sim.prompt("move"), sim.bindings("move")[0]) == ("SAWD", "left_stick")


def test_two_sticks_swap(sim):
    sim.listen("move", keep=True, swap=True)
    sim.input(key_j=1)  # no key is a whole axis
    sim.pad().press("south")
    sim.pad().press("right_stick_up")
    sim.step()
    assert sim.bindings("move")[0] == "right_stick"
    assert sim.bindings("look") == ("mouse", "gyro", "left_stick")


def test_a_side_is_rebound_and_restored(sim):
    before = sim.bindings("move")
    sim.rebind("move.left", ["key_j", "key_h"])
    sim.input(key_j=1, key_w=1)
    sim.step()
    assert (sim.bindings("move.left"), sim.axis("move")) == (("key_j", "key_h"), (-0.7071, -0.7071))
    sim.rebind("move", None)
    sim.step()
    assert (sim.bindings("move"), sim.axis("move")) == (before, (0, -1))
    sim.rebind("move.left", "key_j")
    sim.rebind("move.left", None)
    sim.step()
    assert "axes." not in sim.save_bindings()


def test_an_action_wins_over_an_axis_and_a_whole_name_over_a_side():
    sim = Sim('actions.a = "south"\naxes.a = "dpad"\naxes."a.up" = "left_x"')
    assert [sim.bindings("a"), sim.bindings("a", axis=True)] == [("south",), ("dpad",)]
    sim.rebind("a.up", "right_x")
    assert [(line.action, line.bind) for line in sim.told(Rebound)] == [("a.up", ("right_x",))]


def test_sequences_follow_a_rebind_of_their_axis():
    sim = Sim('sequence_axis = "m"\naxes.m = "dpad"\nactions.slam.sequence = ["down", "west"]')
    sim.rebind("m.down", "key_j")
    sim.input(key_j=1)
    sim.step()
    sim.pad().press("west")
    assert sim.words() == ["slam trigger"]


@pytest.mark.parametrize(
    ("name", "bind", "cause"),
    [
        ("jump", "@jump", "makes a cycle"),
        ("move", "mouse", "is no motion axis"),
        ("move", "left_x", "takes 2-D bindings"),
        ("move.up", "dpad", "a side takes single controls"),
    ],
)
def test_a_rebind_that_the_engine_refuses_is_a_warning(sim, caplog, name, bind, cause):
    before = sim.bindings(name)
    sim.rebind(name, bind)
    warning, _ = sim.told(Warned, Rebound)
    assert cause in warning.text
    assert (caplog.messages, sim.bindings(name)) == ([f"player 1: {warning.text}"], before)


@pytest.mark.parametrize(
    "bind",
    ["nope", {"left": "key_a"}, {"lift": "key_a"}, "{", "{}\nx = 1", "wheel_up", ["dpad"] * 17],
)
def test_a_binding_that_no_axis_could_have_raises(sim, bind):
    with pytest.raises(ValueError, match=r"\w+ \w+"):
        sim.rebind("move", bind)


def test_tuning_is_one_players_and_adds_up(sim):
    sim.tune("look", scale=2)
    sim.tune("look", invert_y=True)
    sim.tune("move", scale=4, deadzone=0.5, invert_x=True)
    sim.move("mouse", 1, 1)
    sim.input(key_d=1)
    sim.step()
    assert (sim.delta("look"), sim.axis("move")) == ((2, -2), (-1, 0))
    assert [sim.tuning("look", player=n) for n in (1, 2)] == [Tuning(2, False, True), Tuning(0.1)]
    sim.tune("look")
    sim.input(key_d=0.5)
    sim.step()
    assert (sim.tuning("look"), sim.axis("move")) == (Tuning(0.1), (0, 0))
