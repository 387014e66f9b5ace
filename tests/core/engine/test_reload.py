from inputd_protocol.commands import Context, Flag, Rebind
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
