"""A journal under a config that is not its own."""

import pytest

from inputd.core.config import parse_config
from inputd.core.events import GameLost, Order, Reconfigure, Shutdown
from inputd.core.runner import replay
from inputd.io.sources.input_file import open_input
from inputd.io.sources.script.parse import parse_script
from inputd_protocol.commands import Finish, Pause
from inputd_protocol.lines import Edge, TableChange
from inputd_protocol.ticks import tick_time_ns
from tests.support.journals import SAMPLE, record

OWN = 'actions.attack = { bind = "west", duration = "open" }\n'
RENUMBERING = OWN + 'actions.kick = { bind = "west", priority = 1 }'


@pytest.fixture
def attack_under(tmp_path):
    def run(other_text, script, *timed):
        own = parse_config(OWN, "own.toml")
        events = [*parse_script(script, "test.script", own), *timed, Shutdown(10**9)]
        record(tmp_path / "run", own, sorted(events, key=lambda event: event.time_ns))
        played = open_input(tmp_path / "run", parse_config(other_text, "other.toml"))
        edges = [line for line in replay(played.config, played.events) if isinstance(line, Edge)]
        return [f"{e.tick} {e.kind}" for e in edges if e.action == "attack" and e.kind != "begin"]

    return run


def order(tick, command):
    return Order(tick_time_ns(tick, 60), 1, command)


def test_a_command_finds_its_activation_though_the_numbers_have_changed(attack_under):
    edges = attack_under(RENUMBERING, "1t tap west", order(10, Finish("attack", id=1)))
    assert edges == ["1 trigger", "10 end"]


def test_a_command_for_a_later_tick_still_waits_for_it(attack_under):
    finish = order(5, Finish("attack", id=1, at_tick=20))
    assert attack_under(RENUMBERING, "1t tap west", finish) == ["1 trigger", "20 end"]


@pytest.mark.parametrize(
    "late", [order(15, Finish("attack", id=1)), order(2, Finish("attack", id=1, at_tick=15))]
)
def test_a_command_that_came_too_late_does_not_hit_the_successor(attack_under, late):
    script = "1t tap west\n5t interrupt attack\n10t tap west"
    edges = attack_under(RENUMBERING, script, late)
    assert edges == ["1 trigger", "5 interrupt", "10 trigger", "60 interrupt"]


def test_a_lost_game_takes_its_later_commands_with_it(attack_under):
    timed = order(2, Finish("attack", id=2, at_tick=30)), GameLost(tick_time_ns(5, 60), 1)
    edges = attack_under(RENUMBERING, "1t tap west\n10t tap west", *timed)
    assert edges == ["1 trigger", "5 interrupt", "10 trigger", "60 interrupt"]


def test_ticks_in_commands_are_converted_to_the_other_rate(attack_under):
    other = 'tick_hz = 120\nactions.attack = { bind = "west", duration = "500ms" }'
    assert attack_under(other, "0 tap west", order(6, Pause(6))) == ["0 trigger", "72 end"]
    finish = order(5, Finish("attack", at_tick=20))
    assert attack_under(other, "0 tap west", finish) == ["0 trigger", "40 end"]


def test_its_own_config_given_again_changes_nothing_up_to_its_reload():
    own = open_input(SAMPLE, None)
    again = own.under(own.config)
    expected, lines = (list(replay(each.config, each.events)) for each in (own, again))
    reload = [type(line) for line in expected].index(TableChange)
    assert lines[:reload] == expected[:reload]


def test_its_reloads_are_dropped_and_names_that_the_config_lacks_do_no_harm():
    played = open_input(SAMPLE, parse_config('tick_hz = 50\nactions.hop = "south"', "other.toml"))
    assert not any(isinstance(event, Reconfigure) for event in played.read())
    edges = [line for line in replay(played.config, played.events) if isinstance(line, Edge)]
    assert [edge.action for edge in edges if edge.kind == "trigger"] == ["hop"] * 5
