"""Keys and the mouse, as a game passes them on."""

import math

import pytest

from inputd.core.config import parse_config
from inputd.core.events import GameLost, Order
from inputd.core.runner import Runner, replay
from inputd.io.journal.records import read_line, write_line
from inputd_client import Moved, Rebound
from inputd_protocol import commands as c
from inputd_protocol.game_input import GameInput
from inputd_protocol.legend import Legend
from tests.support.driven import words
from tests.support.stepped import Sim

CHARGE = 'actions.shot = { bind = ["key_x", "mouse_right", "north"], trigger = "release" }'


def test_keys_and_mouse_buttons_are_controls(sim):
    sim.input(key_space=1.0, mouse_left=True)
    assert [(e.action, e.control) for e in sim.step() if e.kind == "trigger"] == [
        ("jump", "key_space"),
        ("fire", "mouse_left"),
    ]
    sim.input(key_space=1.0)  # as a key that repeats
    sim.input(mouse_left=0)
    assert sim.words() == ["fire end"]


@pytest.mark.parametrize("amount", [1, 0.1])
def test_a_turn_of_the_wheel_is_a_whole_tap(amount):
    sim = Sim('actions.next = "wheel_up"')
    for _ in range(2):
        sim.input(wheel_up=amount)
        assert sim.words(2) == ["next trigger", "next end"]
    sim.listen("next")
    sim.input(wheel_down=amount)
    assert [line.bind for line in sim.told(Rebound)] == [("wheel_down",)]


def test_a_modifier_is_down_while_either_side_is():
    sim = Sim('actions.run = "key_shift"')
    sim.input(key_left_shift=1, key_right_shift=1)
    sim.input(key_left_shift=0)
    assert sim.words(3) == ["run trigger"]
    sim.input(key_right_shift=0)
    assert sim.words() == ["run end"]


def test_losing_the_focus_fires_no_charge_and_stops_the_axes():
    sim = Sim(f"{CHARGE}\naxes.walk = {{ bind = {{ negative = 'key_a', positive = 'key_d' }} }}")
    sim.input(key_x=1, key_d=1)
    sim.step(5)
    sim.input(key_x=0)  # SDL lets go first
    sim.focus_lost()
    assert (sim.words(3), sim.axis("walk")) == (["shot cancel focus"], 0)
    sim.input(key_x=1)
    assert [edge.kind for edge in sim.step()] == ["begin"]


def test_losing_the_focus_leaves_a_pad_alone():
    sim = Sim(CHARGE)
    sim.pad().press("north")
    sim.input(key_x=1)
    sim.step()
    sim.focus_lost()
    assert sim.words() == []
    sim.pad().release("north")
    assert sim.words() == ["shot trigger"]


def run(config, *ticks):
    """Gives the lines and the journal. Each tick has the commands of a client that hides none."""
    journal, lines = [], []
    runner = Runner(
        parse_config(config, "test.toml"), record=lambda e: journal.append(write_line(e))
    )
    for tick, commands in enumerate(ticks, 1):
        for each in commands:
            time_ns = tick * 10**9 // 60
            runner.add(GameLost(time_ns, 1) if each is GameLost else Order(time_ns, 1, each))
        lines += runner.run(tick)
    return lines, b"".join(journal[1:]).decode()


def typed(*keys):
    return [c.Keys({f"key_{key}": level}) for key in keys for level in (1.0, 0.0)]


def test_a_lost_game_voids_what_its_keys_hold():
    lines, _ = run(CHARGE, [c.Keys({"key_x": 1.0})], [GameLost])
    assert words(lines) == ["1 shot begin", "2 shot cancel abandoned"]


def test_the_engine_journals_no_key_that_is_unbound():
    _, journal = run(CHARGE, [*typed(*"pwd"), c.Move("mouse", 3, 4)], typed("x"))
    assert "key_x" in journal
    assert [word for word in ("key_p", "key_w", "key_d", "mouse") if word in journal] == []


def test_listening_lets_just_one_unbound_key_into_the_journal():
    lines, journal = run(CHARGE, [*typed("o"), c.Listen("shot"), *typed("p", "w")], typed("d"))
    assert [line.bind for line in lines if isinstance(line, Rebound)] == [("key_p",)]
    assert [key for key in "opwd" if f"key_{key}" in journal] == ["p"]


def test_an_unbound_key_is_at_most_a_nameless_any_button():
    lines, journal = run('actions.go = "any_button"', [c.Keys({"key_p": 1.0})], typed("w", "p"))
    assert words(lines) == ["1 go begin", "1 go trigger", "2 go end"]
    assert (lines[1].control, "key_" in journal) == ("any_button", False)


class Remote(GameInput):
    """A client, as far as what it sends."""

    def __init__(self, *passed):
        super().__init__(parse_config(CHARGE, "test.toml").table)
        self.view.legends[1], self.sent, self.coming = Legend(passed=frozenset(passed)), [], []

    def _receive(self):
        return self.coming, 0

    def _send(self, player, command):
        self.sent += [dict(command.values)] if isinstance(command, c.Keys) else []
        return True


def test_a_client_sends_an_unbound_key_only_while_it_listens():
    pad = Remote("key_x")
    pad.input(key_p=1, key_x=1)
    pad.listen("shot")
    pad.input(key_p=1)  # still down from before
    pad.input(key_w=1)
    pad.coming = [Rebound(1, 0, 1, "shot", ("key_w",), heard=True)]
    pad.poll()
    pad.input(key_d=1, key_w=0, key_p=0)
    assert pad.sent == [{"key_x": 1}, {"key_w": 1}, {"key_w": 0}]


def test_any_button_is_down_while_any_is_and_a_stick_is_none():
    sim = Sim('actions.go = "any_button"')
    pad = sim.pad()
    pad.press("left_stick_up")
    assert sim.words() == []
    pad.press("south")
    pad.press("right_trigger")
    pad.release("south")
    assert sim.words(2) == ["go trigger"]
    pad.release("right_trigger")
    assert sim.words() == ["go end"]


def test_two_players_share_one_keyboard(sim):
    sim.input(key_right_shift=1, key_left=1, key_d=1)
    assert sim.triggers() == [(2, "jump")]
    assert (sim.axis("move"), sim.axis("move", player=2)) == ((1, 0), (-1, 0))
    sim.input(mouse_left=1)  # which player 2 has too, but only from [actions]
    assert sim.triggers() == [(1, "fire")]
    sim.input(key_enter=1, key_escape=1, player=2)
    assert sim.triggers() == [(2, "pause")]


def test_the_key_that_one_player_listens_for_is_theirs_from_then_on(sim):
    sim.listen("fire", keep=True, player=2)
    sim.input(key_m=1)
    sim.input(key_m=0)
    assert sim.triggers() == []
    sim.input(key_m=1)
    assert sim.triggers() == [(2, "fire")]


def test_motion_is_summed_from_poll_to_poll(sim):
    for _ in range(3):
        sim.move("mouse", 12, -3)
    sim.move("gyro", 4, 0)
    sim.step(2)
    assert (sim.delta("look"), sim.axis("look")) == ((4.0, -0.9), (0, 0))
    sim.step()
    assert sim.delta("look") == (0, 0)


def test_a_stick_moves_a_motion_axis_by_its_speed(sim):
    sim.pad().set(right_x=1)
    assert len(sim.told(Moved, ticks=60)) == 60
    assert sim.delta("look") == pytest.approx((200, 0))


def test_motion_too_small_for_one_line_is_not_lost():
    sim = Sim("axes.look = { bind = 'mouse', scale = 0.00001 }")
    for _ in range(100):
        sim.move("mouse", 1, 0)
        sim.step()
    assert sum(line.delta[0] for line in sim.lines if isinstance(line, Moved)) == pytest.approx(
        0.001
    )


def test_captured_motion_is_dropped(sim):
    sim.capture()
    sim.move("mouse", 5, 5)
    assert sim.told(Moved) == []


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf, 1e300, 10**400, "1", None])
def test_a_number_that_is_none_or_huge_is_refused(sim, bad):
    calls = [
        lambda: sim.move("mouse", bad, 0),
        lambda: sim.move("mouse", 0, bad),
        lambda: sim.input(key_space=bad),
        lambda: sim.time_scale(bad),
        lambda: sim.rumble(bad, 0, 1),
        lambda: sim.rumble(0, bad, 1),
        lambda: sim.rumble(1, 1, bad),
        *[lambda: sim.tune("look", scale=bad), lambda: sim.tune("look", deadzone=bad)]
        * (bad is not None),
    ]
    for call in calls:
        with pytest.raises(ValueError, match="is a number from"):
            call()
    assert sim.told(object) == []


def test_a_game_can_pass_on_no_control_of_a_pad(sim):
    with pytest.raises(ValueError, match='no key or mouse button "south"'):
        sim.input(south=1)
    with pytest.raises(ValueError, match="Read it with axis"):
        sim.delta("move")


FULL = "actions.full = [" + ", ".join(f'"button_{number}"' for number in range(16)) + "]"
WALK = 'axes.walk = "dpad"'
P, ESCAPE = c.Keys({"key_p": 1.0}), c.Listen("shot", cancel=("key_escape",))
KEEP, FILL = c.Listen("shot", keep=True), tuple(f"button_{number}" for number in range(16))


@pytest.mark.parametrize(
    "ticks",
    [
        pytest.param([[c.Listen("full", keep=True)], [P]], id="it would be refused"),
        pytest.param([[c.Listen("shot")], [P, c.Listen(None)]], id="the game stops listening"),
        pytest.param([[c.Listen("shot")], [P, c.Listen("full")]], id="it listens anew"),
        pytest.param([[c.Listen("shot")], [P, GameLost]], id="the game is lost"),
        pytest.param([[c.Listen("shot"), c.Listen(None, at_tick=2)], [P]], id="time is up"),
        pytest.param([[ESCAPE], [c.Keys({"key_p": 1.0, "key_escape": 1.0})]], id="with cancel"),
        pytest.param([[ESCAPE], [*typed("escape"), P]], id="after cancel"),
        pytest.param([[c.Listen("shot")], [c.Keys({"key_p": 0.2})]], id="it is no press"),
        pytest.param([[c.Listen("walk", axis=True)], [P]], id="an axis hears no keys"),
        pytest.param([[c.Listen("gone")], [P]], id="there is no such action"),
        pytest.param([[KEEP], [P, c.Rebind("shot", FILL)]], id="a rebind takes the room"),
        pytest.param([[KEEP, c.Rebind("shot", FILL, at_tick=2)], [P]], id="one that was put off"),
    ],
)
def test_a_key_that_listening_does_not_bind_is_not_journalled(ticks):
    config = f"{CHARGE}\n{FULL}\n{WALK}"
    lines, journal = run(config, *ticks, typed("p"))
    assert "key_p" not in journal + repr(lines)
    replayed = replay(parse_config(config, "test.toml"), map(read_line, journal.splitlines()))
    assert list(replayed) == lines


def test_a_listen_that_was_put_off_hears_a_key_of_its_own_tick():
    lines, _ = run(CHARGE, [c.Listen("shot", at_tick=2)], [P])
    assert [line.bind for line in lines if isinstance(line, Rebound)] == [("key_p",)]


def test_listening_hears_a_key_that_a_rebind_of_its_tick_makes_room_for():
    lines, _ = run(CHARGE, [KEEP, c.Rebind("shot", FILL)], [c.Rebind("shot", ("south",)), P])
    assert [line.bind for line in lines if isinstance(line, Rebound)][-1] == ("south", "key_p")


@pytest.mark.parametrize(("before", "after"), [(CHARGE, WALK), (WALK, CHARGE)])
def test_listening_goes_by_a_reload_of_its_tick(before, after):
    journal = []
    runner = Runner(parse_config(before, "test.toml"), record=journal.append)
    runner.reconfigure(1, parse_config(after, "test.toml"))
    for command in (c.Listen("shot"), P):
        runner.add(Order(1, 1, command))
    heard = [line.bind for line in runner.run(1) if isinstance(line, Rebound)]
    assert heard == [("key_p",)] * (after == CHARGE)
    assert ("key_p" in repr(journal)) == (after == CHARGE)


def test_of_a_button_and_a_key_on_one_tick_listening_hears_the_key(sim):
    sim.listen("jump")
    sim.step()
    sim.pad().press("north")
    sim.input(key_p=1)
    assert [line.bind for line in sim.told(Rebound)] == [("key_p",)]


def test_a_player_is_prompted_with_no_key_that_goes_to_another(sim):
    names = "jump", "move", "pause", "fire", "look"
    assert [sim.prompt(name, player=2) for name in names] == ["Right shift", "Arrows", "", "", ""]
    assert (sim.family(player=3), sim.prompt("jump", player=3)) == ("generic", "South")
    sim.rebind("pause", "key_p", player=2)
    sim.step()
    assert [sim.prompt("pause", player=each) for each in (1, 2)] == ["Esc", "P"]


def test_a_player_who_is_passed_keys_by_number_is_prompted_with_them_all(sim):
    sim.input(key_escape=1, player=2)
    assert (sim.triggers(), sim.prompt("pause", player=2)) == ([(2, "pause")], "Esc")


def test_a_player_may_take_the_key_that_another_has_given_up(sim):
    sim.rebind("jump", "key_j")
    sim.rebind("jump", "key_space", player=2)
    sim.step()
    sim.input(key_space=1)
    assert (sim.triggers(), sim.prompt("jump", player=2)) == ([(2, "jump")], "Space")
