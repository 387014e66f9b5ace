import io
from types import SimpleNamespace

import pytest
from rich.cells import cell_len
from rich.console import Console

from inputd.core.config import builtin_config, parse_config
from inputd.tools.display.gauges import stick
from inputd.tools.display.screen import Screen
from inputd_protocol.lines import Gap, PadChange
from inputd_protocol.view import View
from tests.support.journals import mashing
from tests.support.play import play

BUILTIN = builtin_config().text
MANY = "\n".join(f'actions.move_{n} = "button_{n}"' for n in range(40))
WIDE = """
    actions."跳躍跳躍跳躍跳躍跳躍" = "south"
    axes = { a = "left_stick", b = "right_stick", c = "dpad", throttle = "left_x" }
"""


def screen_at(tick, script, config_text=BUILTIN, more=(), caption="", logs=(), connected=True):
    view = View(parse_config(config_text, "test.toml").table)
    client = SimpleNamespace(view=view, connected=connected, round_trip_ns=300_000)
    screen = Screen(client, caption, logs)
    for line in [*(line for line in play(config_text, script) if line.tick <= tick), *more]:
        screen.note(view.apply(line))
    view.advance(tick)
    return screen


def drawn(screen, width=80, height=24):
    console = Console(file=io.StringIO(), width=width, height=height, color_system=None)
    console.print(screen)
    return console.file.getvalue().split("\n")


def row_of(name, rows):
    return next(row for row in rows if row.startswith(f"│ {name} "))


def test_each_action_shows_its_state_with_its_charge_or_cooldown():
    rows = drawn(screen_at(30, "0 tap east\n16t press north\n20t press south\n2s clear"))
    assert "active   ━━━━━━━━" in row_of("jump", rows)
    assert "cooldown ━━━━────" in row_of("dodge", rows)
    assert "idle     ────────" in row_of("attack", rows)
    assert "charging ━━──────" in row_of("heavy", rows)


def test_a_trail_shows_a_buffered_press_and_a_missed_one():
    rows = drawn(screen_at(90, "0 tap west\n10t tap west\n20t tap west"))
    assert "·■■»»×■■■·" in row_of("attack", rows)  # noqa: RUF001


def test_the_latest_edges_come_first_and_say_why_a_press_was_missed():
    rows = drawn(screen_at(90, "0 tap east\n7t tap west\n20t tap east"))
    latest = rows[[row.startswith(" Latest") for row in rows].index(True) + 1 :]
    assert [row.split(maxsplit=2)[2].strip() for row in latest[:2]] == [
        "dodge   missed     it was still cooling down",
        "attack  trigger    waited 133 ms",
    ]


def test_a_repeat_is_not_shown_as_having_waited():
    config = 'actions.fire = { bind = "south", trigger = "repeat" }'
    text = "".join(drawn(screen_at(60, "0 tap south 2s", config)))
    assert text.count("trigger") > 3
    assert "waited" not in text


@pytest.mark.parametrize(
    ("x", "y", "row", "column"), [(-1, 0, 1, 1), (1, 0, 1, 8), (0, -1, 0, 4), (0, 1, 3, 4)]
)
def test_the_knob_is_where_the_stick_points(x, y, row, column):
    assert stick(x, y)[row].plain[column] != stick(-x, -y)[row].plain[column]
    assert "cyan" in str(stick(x, y)[row].get_style_at_offset(Console(), column))


@pytest.mark.parametrize("players", [1, 2, 4])
def test_up_to_four_players_get_a_full_box_each_in_80_by_24(players):
    logs = ["old", "older log", "newer log", "newest log"]
    rows = drawn(screen_at(60, mashing(1, players, 1), caption="A caption", logs=logs))
    text = "\n".join(rows)
    assert (text.count("Player "), text.count("│ heavy"), text.count("move")) == (players,) * 3
    assert "A caption" in rows[0]
    assert [row.strip() for row in rows[-3:]] == logs[1:]


@pytest.mark.parametrize("config_text", [BUILTIN, MANY, WIDE, ""], ids=range(4))
@pytest.mark.parametrize("players", [0, 1, 3, 64])
def test_it_never_spills_over_whatever_the_size(config_text, players):
    screen = screen_at(10, mashing(1, players, 0.2), config_text, caption="c" * 99, logs=["l" * 99])
    for width, height in [(80, 24), (132, 50), (40, 12), (38, 13), (20, 5), (7, 2), (1, 1)]:
        rows = drawn(screen, width, height)
        assert [cell_len(row) for row in rows] == [width] * height


def test_of_too_many_actions_those_used_last_are_shown():
    rows = drawn(screen_at(10, "0 press button_39\n1s clear", MANY))
    assert "active" in row_of("move_39", rows)
    assert "24 more actions" in row_of("and", rows)


def test_too_many_players_get_a_row_each_and_then_a_count():
    text = "\n".join(drawn(screen_at(10, mashing(1, 30, 0.2))))
    assert " p18 " in text
    assert "and 12 more players" in text


def test_names_stay_text():
    name = "[bold]\x1b[2J:smile:"
    more = [PadChange(0, 0, 2, name, True)]
    text = "".join(drawn(screen_at(0, "", more=more, caption=name, logs=[name])))
    assert text.count(r"[bold]\x1b[2J:smile:") == 4


def test_a_silent_daemon_is_told_and_nothing_stays_active():
    rows = drawn(screen_at(5, "0 tap south 1s", more=[Gap("silence")], connected=False))
    assert "no answer" in rows[0]
    assert "idle" in row_of("jump", rows)
    assert "gap (silence)" in "".join(rows)
