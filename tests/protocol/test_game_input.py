import pytest
from hypothesis import given
from hypothesis import strategies as st

from inputd_protocol import commands
from inputd_protocol.game_input import GameInput
from inputd_protocol.lines import EdgeKind, Gap, Goodbye, PadChange, Paused, TableChange
from inputd_protocol.table import ActionInfo, AxisInfo, Table
from inputd_protocol.view import View
from tests.support.lines import TABLE, Shapes, axis, edge, press, sketch, tap
from tests.support.play import play


class Scripted(GameInput):
    def __init__(self):
        super().__init__(TABLE)
        self.sent = []
        self._next = [], 0

    def play(self, tick, *lines):
        self._next = lines, tick
        return self.poll()

    def _receive(self):
        received, self._next = self._next, ([], self._next[1])
        return received

    def _send(self, player, command):
        self.sent.append((player, command))
        return True


@pytest.fixture
def pad():
    return Scripted()


def test_tap_between_two_polls_is_latched_until_the_next(pad):
    assert pad.play(9, *tap(5)) == tap(5)
    assert (pad.just_triggered("attack"), pad.just_ended("attack")) == (True, True)
    assert (pad.is_active("attack"), pad.strength("attack")) == (False, 1.0)
    pad.poll()
    assert (pad.just_triggered("attack"), pad.just_ended("attack")) == (False, False)
    assert pad.strength("attack") == 0.0


def test_each_player_has_its_own_state(pad):
    pad.play(1, *press(1, player=2), axis(1, (0.5, 1.0), player=2))
    assert (pad.is_active("attack"), pad.axis("move")) == (False, (0.0, 0.0))
    assert (pad.is_active("attack", player=2), pad.axis("move", player=2)) == (True, (0.5, 1.0))


def test_charge_grows_without_traffic_up_to_its_limit_and_then_is_the_triggers(pad):
    pad.play(30, edge(10, "begin", "heavy"))
    assert (pad.is_charging("heavy"), pad.charge("heavy")) == (True, 20)
    pad.play(500)
    assert pad.charge("heavy") == 90
    pad.play(600, edge(501, "trigger", "heavy", charge=77))
    assert (pad.is_charging("heavy"), pad.charge("heavy")) == (False, 77)


def test_cancel_is_no_end_and_starts_no_cooldown(pad):
    pad.play(2, edge(1, "begin", "dodge"), edge(2, "cancel", "dodge"))
    assert not pad.just_ended("dodge")
    assert pad.view.cooldown_left(1, "dodge") == 0


def test_hit_stop_holds_charge_and_cooldown(pad):
    pad.play(10, *tap(0, "dodge"), edge(0, "begin", "heavy", 2))
    assert (pad.charge("heavy"), pad.view.cooldown_left(1, "dodge")) == (10, 20)
    pad.play(14, Paused(11, 0, 1, 6))
    assert (pad.charge("heavy"), pad.view.cooldown_left(1, "dodge")) == (11, 19)
    assert pad.view.pause_left(1) == 3
    pad.play(17, Paused(15, 0, 1, 0))
    assert (pad.charge("heavy"), pad.view.cooldown_left(1, "dodge")) == (13, 17)


@pytest.mark.parametrize("trigger_tick", [5, 7, 11, 12, 20])
def test_charge_around_a_pause_is_the_engines(trigger_tick):
    config = '[actions.heavy]\nbind = "south"\ntrigger = "release"'
    script = f"1t press south\n5t pause 6t\n{trigger_tick}t trigger heavy"
    view, charges = View(TABLE), []
    for line in play(config, script):
        if sketch([line]) == ["trigger"]:
            charges.append((view.charge(1, "heavy", line.tick), line.charge))
        view.apply(line)
    [(ours, engines)] = charges
    assert ours == engines


def test_charge_and_update_run_once_for_each_tick_however_the_polls_fall(pad):
    calls = []

    def note(name):
        return lambda argument: calls.append((name, argument.tick))

    pad.on(
        "heavy", **{name: note(name) for name in ("begin", "charge", "trigger", "update", "end")}
    )
    pad.play(2, edge(1, "begin", "heavy"))
    pad.poll()
    pad.play(9, edge(4, "trigger", "heavy"), edge(6, "end", "heavy"))
    assert calls == [
        *[("begin", 1), ("charge", 1), ("charge", 2), ("charge", 3)],
        *[("trigger", 4), ("update", 4), ("update", 5), ("end", 6)],
    ]


def test_each_kind_of_edge_has_its_callback(pad):
    lines = [edge(1, "begin"), edge(1, "cancel"), *tap(2, id=2), edge(3, "missed", id=None)]
    lines += [*press(4, id=3), edge(5, "interrupt", id=3)]
    calls = []
    for kind in EdgeKind:
        pad.on("attack", **{kind: lambda edge, kind=kind: calls.append((kind, edge))})
    pad.on("dodge", begin=calls.append)
    pad.play(5, *lines)
    assert calls == [(line.kind, line) for line in lines]


def test_old_snapshot_brings_no_flood_of_updates_and_no_press(pad):
    updates = []
    pad.on("attack", update=updates.append)
    pad.play(9000, edge(5, "begin", synthetic=True), edge(5, "trigger", synthetic=True))
    assert [update.tick for update in updates] == [9000]
    assert (pad.is_active("attack"), pad.just_triggered("attack")) == (True, False)


def test_callback_that_raises_costs_no_edge(pad):
    pad.on("attack", trigger=lambda edge: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        pad.play(1, *tap(1))
    assert pad.poll() == tap(1)
    assert pad.just_triggered("attack")


@pytest.mark.parametrize(("notice", "reason"), [(Gap("restart"), "gap"), (Goodbye(), "shutdown")])
def test_gap_and_goodbye_close_what_is_open_and_read_neutral(pad, notice, reason):
    lines = []
    pad.play(7, *press(1), edge(1, "begin", "heavy", 2), axis(1, 0.5, "throttle"))
    pad.on_line(lines.append)
    pad.play(0, notice)
    assert lines == [
        edge(7, "interrupt", reason=reason, synthetic=True),
        edge(7, "cancel", "heavy", 2, reason=reason, synthetic=True),
        notice,
    ]
    assert (pad.is_active("attack"), pad.just_ended("attack")) == (False, True)
    assert (pad.axis("throttle"), pad.tick) == (0.0, 0)


ANY_EDGE = st.builds(
    edge, st.just(1), st.sampled_from(EdgeKind), st.sampled_from(["attack", "?"]), st.integers(1, 2)
)


@given(st.lists(ANY_EDGE | st.just(Gap("silence")), max_size=30))
def test_view_is_well_formed_whatever_it_is_given(lines):
    view, shapes = View(TABLE), Shapes()
    for line in lines:
        for passed_on in view.apply(line):
            shapes.check(passed_on)


def test_snapshot_takes_a_new_view_to_the_same_state():
    old, new = View(TABLE), View(TABLE)
    pads = [PadChange(1, 0, 1, "Stick", plugged) for plugged in (True, True, False)]
    for line in [*pads, *press(1), edge(2, "begin", "heavy", 2), Paused(5, 0, 1, 10)]:
        old.apply(line)
    old.advance(8)
    lines = [passed_on for line in old.snapshot([1, 2]) for passed_on in new.apply(line)]
    assert sketch(lines) == ["PadChange", "Paused", "begin*", "trigger*", "begin*"]
    for view in (old, new):
        view.advance(20)
        assert (view.is_active(1, "attack"), view.charge(1, "heavy")) == (True, 8)


def test_names_that_a_reload_took_away_read_neutral(pad):
    table = Table(60, (ActionInfo("jump"),), (AxisInfo("move", 1),))
    pad.play(2, axis(1, (1.0, 1.0)), axis(1, 1.0, "throttle"), TableChange(2, 0, table))
    assert (pad.axis("move"), pad.axis("throttle")) == (0.0, 0.0)
    assert (pad.is_active("jump"), pad.is_active("attack")) == (False, False)


@pytest.mark.parametrize(
    ("method", "name", "near"),
    [
        ("is_active", "doge", "dodge"),
        ("on", "atack", "attack"),
        ("finish", "Heavy", "heavy"),
        ("axis", "mov", "move"),
        ("flag", "ground", "grounded"),
        ("context", "menus", "menu"),
    ],
)
def test_unknown_name_raises_with_the_nearest(pad, method, name, near):
    with pytest.raises(ValueError, match=f'"{name}". Did you mean "{near}"'):
        getattr(pad, method)(name)


def test_each_command_has_its_method(pad):
    pad.play(1, *press(1, id=4), edge(1, "begin", "heavy", 5, player=2))
    pad.flag("grounded", 0, at_tick=9)
    pad.trigger("heavy", player=2)
    pad.finish("attack")
    pad.interrupt("attack")
    pad.clear()
    pad.capture()
    pad.context("menu")
    pad.pause(3)
    pad.rebind("attack", "north")
    pad.rebind("attack", None)
    pad.listen("dodge")
    assert pad.sent == [
        (1, commands.Flag("grounded", False, at_tick=9)),
        (2, commands.Trigger("heavy", 5)),
        (1, commands.Finish("attack", 4)),
        (1, commands.Interrupt("attack", 4)),
        (1, commands.Clear()),
        (1, commands.Capture(True)),
        (1, commands.Context("menu")),
        (1, commands.Pause(3)),
        (1, commands.Rebind("attack", ("north",))),
        (1, commands.Rebind("attack", None)),
        (1, commands.Listen("dodge")),
    ]


def test_command_for_an_idle_action_cannot_hit_one_not_yet_seen(pad):
    pad.finish("attack")
    assert pad.sent == []


@pytest.mark.parametrize(
    "options", [{"ticks": -1}, {"ticks": 1.5}, {"at_tick": 2.5}, {"player": 0}]
)
def test_command_with_a_bad_number_raises_where_it_is_given(pad, options):
    with pytest.raises(ValueError, match=r"whole number|no player"):
        pad.pause(**{"ticks": 1, **options})
