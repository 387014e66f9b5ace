import pytest

from inputd.core.config import parse_config
from inputd.core.engine.action import Action
from inputd.core.engine.wishes import MAX_ABSENT_NAMES
from inputd.core.events import GameLost, Order, Reconfigure
from inputd.core.pipeline import Pipeline
from inputd_protocol.commands import Context, Flag, Listen, Rebind
from inputd_protocol.lines import Rebound, TableChange
from inputd_protocol.view import View
from tests.support.driven import Driven, press, release

RUN = 'actions.run = "south"\n'
HIT = 'actions.hit = { bind = "west", duration = "30t" }\n'


def test_unchanged_action_runs_on_however_it_is_now_written():
    pad = Driven(RUN + HIT)
    pad.at(1, press("south", "west"))
    rewritten = 'actions.hit = { bind = "X", duration = "0.5s" }\n' + RUN
    assert pad.edges(5, config=rewritten) == []
    assert pad.edges(31, release("south")) == ["31 hit end", "31 run end"]


def test_changed_action_is_closed_and_needs_a_fresh_press():
    pad = Driven(HIT)
    pad.at(1, press("west"), release("west"))
    pad.at(2, press("west"))
    closed = pad.edges(5, config=HIT.replace("30t", "2t"))
    assert closed == ["5 hit interrupt reloaded", "5 hit missed reloaded"]
    assert pad.edges(20, release("west"), press("west")) == ["20 hit begin", "20 hit trigger"]
    assert pad.edges(30) == ["22 hit end"]


def test_held_control_does_not_press_the_action_that_takes_its_place():
    pad = Driven(RUN)
    pad.at(1, press("south"))
    assert pad.edges(5, config='actions.jump = "south"') == ["5 run interrupt reloaded"]
    assert pad.edges(9, release("south")) == []


def test_new_cooldown_counts_from_the_last_end():
    pad = Driven('actions.dash = { bind = "east", duration = "1t", cooldown = "99t" }')
    pad.at(1, press("east"), release("east"))
    shorter = 'actions.dash = { bind = "east", duration = "1t", cooldown = "8t" }'
    pad.at(5, press("east"), config=shorter)
    assert pad.edges(10) == ["10 dash begin", "10 dash trigger"]


def test_flags_context_and_rebinds_are_kept():
    config = """
        contexts = ["foot", "car"]
        flags.fuel = false
        actions.drive = { bind = "south", requires = "fuel", context = "car" }
    """
    pad = Driven(config)
    pad.at(1, commands=[Flag("fuel", True), Context("car"), Rebind("drive", ("north",))])
    edges = pad.edges(5, press("north"), config=config + HIT)
    assert edges == ["5 drive begin", "5 drive trigger"]


def test_player_whose_context_is_gone_goes_to_the_first():
    jump = '\nactions.jump = { bind = "south", context = "foot" }'
    pad = Driven('contexts = ["car", "foot"]' + jump)
    edges = pad.edges(5, press("south"), config='contexts = ["foot"]' + jump)
    assert edges == ["5 jump begin", "5 jump trigger"]


def test_new_axis_reads_a_control_that_is_already_held():
    pad = Driven(RUN)
    pad.at(1, press("dpad_left"))
    (line,) = pad.at(5, config='axes.move = "dpad"')
    assert (line.axis, line.value) == ("move", (-1.0, 0.0))


def test_press_that_waits_for_a_chord_is_missed_and_goes_to_no_new_action():
    pad = Driven(RUN + 'actions.throw = "south+west"')
    pad.at(1, press("south"))
    edges = pad.edges(2, config='actions.jump = "south"') + pad.edges(9)
    assert edges == ["2 run missed reloaded"]


GAME = """
    contexts = ["foot", "car"]
    flags.fuel = false
    actions.drive = { bind = "south", requires = "fuel", context = "car" }
"""
SETTINGS = [Flag("fuel", True), Context("car"), Rebind("drive", ("north",))]
DRIVES = ["9 drive begin", "9 drive trigger"]


def rebounds(lines):
    return [(line.action, *line.bind) for line in lines if isinstance(line, Rebound)]


@pytest.mark.parametrize("meanwhile", ["", RUN, 'contexts = ["boat"]'])
def test_what_the_game_set_outlives_the_absence_of_its_names(meanwhile):
    pad = Driven(GAME)
    pad.at(1, commands=SETTINGS)
    assert pad.at(3, config=meanwhile) == []
    assert rebounds(pad.at(5, config=GAME)) == [("drive", "north")]
    assert pad.edges(9, press("north")) == DRIVES


def test_what_the_game_sets_before_its_names_exist_holds_when_they_do():
    pad = Driven(RUN)
    assert pad.at(1, commands=[Flag("fuel", False), Rebind("drive", ("west",)), *SETTINGS]) == []
    assert pad.player.keymap.chosen_controls == set()
    assert rebounds(pad.at(5, config=GAME)) == [("drive", "north")]
    assert pad.player.keymap.chosen_controls == {"north"}
    assert pad.edges(9, press("north")) == DRIVES


def test_flag_that_the_game_set_to_its_default_does_not_take_a_new_default():
    pad = Driven("flags.fuel = true")
    pad.at(1, commands=SETTINGS)
    pad.at(3, config="")
    pad.at(5, config=GAME)
    assert pad.edges(9, press("north")) == DRIVES


def test_player_who_never_switched_returns_to_the_context_that_they_started_in():
    pad = Driven(GAME + 'actions.jump = { bind = "west", context = "foot" }')
    pad.at(3, config='contexts = ["car"]')
    edges = pad.edges(5, press("west"), config=GAME + 'actions.jump = {bind="x", context="foot"}')
    assert edges == ["5 jump begin", "5 jump trigger"]


def test_listen_waits_for_its_action_and_hears_nothing_meanwhile():
    pad = Driven(GAME)
    pad.at(1, commands=[Listen("drive")])
    assert pad.edges(3, press("south"), config=RUN) == ["3 run begin", "3 run trigger"]
    assert rebounds(pad.at(5, press("east"), config=GAME)) == [("drive", "east")]


@pytest.mark.parametrize("undoing", [[GameLost(0, 1)], [Rebind("drive"), Context("foot")]])
def test_settings_undone_while_absent_stay_undone_and_views_are_told(undoing):
    pad = Driven(GAME)
    pad.at(1, commands=SETTINGS)
    pad.at(3, config="", commands=undoing)
    assert rebounds(pad.at(5, config=GAME)) == [("drive", "south")]
    assert pad.edges(9, press("north", "south")) + pad.edges(30) == []


def test_losing_the_game_forgets_a_flag_and_a_listen_that_wait_for_their_names():
    pad = Driven(RUN)
    pad.at(1, commands=[Flag("fuel", True), Listen("drive"), GameLost(0, 1), Context("car")])
    pad.at(5, press("south"), config=GAME)
    assert pad.edges(30) == ["14 drive missed requires"]


def test_only_the_newest_absent_names_are_kept_and_they_push_out_no_declared_one():
    names = [f"n{number}" for number in range(MAX_ABSENT_NAMES + 1)]
    pad = Driven(RUN)
    pad.at(1, commands=[Rebind(name, ("north",)) for name in ("run", *names)])
    lines = pad.at(5, press("north"), config=RUN + 'actions.n0 = "a"\nactions.n1 = "a"')
    assert rebounds(lines) == [("n1", "north")]
    assert [line.action for line in lines[1::2]] == ["run", "n1"]


def test_rebind_is_told_after_the_table_so_that_a_snapshot_has_it():
    config = parse_config(GAME, "game.toml")
    pipeline, view = Pipeline(config), View(config.table)
    events = [Order(0, 1, SETTINGS[-1]), Reconfigure(0, RUN), Reconfigure(0, GAME)]
    for tick, event in enumerate(events):
        for line in (lines := pipeline.run(tick, [event])):
            view.apply(line)
            view.forget_removed()
    assert list(map(type, lines)) == [TableChange, Rebound]
    assert rebounds(view.snapshot([1])) == [("drive", "north")]


def test_reload_that_closes_a_cycle_undoes_the_rebind_in_it_and_no_other():
    pad = Driven(RUN + HIT + 'actions.duck = "east"')
    pad.at(1, commands=[Rebind("run", ("@duck",)), Rebind("hit", ("north",))])
    assert rebounds(pad.at(5, config=RUN + HIT + 'actions.duck = "@run"')) == [("run", "south")]
    assert pad.edges(9, press("north")) == ["9 hit begin", "9 hit trigger"]


def test_a_reload_touches_no_action_that_is_unchanged_and_merely_held(monkeypatch):
    text = "".join(f'actions.a{n} = "south"\n' for n in range(50))
    pad, visited = Driven(text), []
    pad.at(1, press("south"))
    for method in ("close", "deadlines"):
        original = getattr(Action, method)
        monkeypatch.setattr(
            Action,
            method,
            lambda it, *more, call=original: visited.append(it.name) or call(it, *more),
        )
    changed = text.replace('a7 = "south"', 'a7 = "east"')
    assert (pad.edges(2, config=changed), visited) == (["2 a7 interrupt reloaded"], ["a7"])
    assert len(pad.edges(3, release("south"))) == 49
