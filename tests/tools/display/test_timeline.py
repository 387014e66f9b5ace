import io
import json
import random
import re

import pytest
from click.testing import CliRunner

from inputd.cli import main
from inputd.core.config import builtin_config, parse_config
from inputd.core.events import Reconfigure, Shutdown
from inputd.io.sources.input_file import open_input
from inputd.io.sources.script.parse import parse_script
from inputd.tools.display.explain import explain
from inputd.tools.display.progress import ReplayProgress
from inputd.tools.display.stories import presses_in
from inputd.tools.display.timeline import draw, timeline_data
from inputd.tools.display.timeline.trials import find_rescues
from tests.support.journals import SAMPLES, mashing, record
from tests.support.play import play
from tests.support.random_play import random_config

ATTACK = 'actions.attack = { bind = "west", duration = "20t", buffer = "3t" }'
HOSTILE = "</script><img src=x onerror=document.body.remove()><!--$style"


def explained(config_text, script):
    config = parse_config(config_text, "test.toml")
    events = parse_script(script.replace("; ", "\n"), "test.script", config)
    return explain(config, events), lambda _: events


def drawn(config_text, script, title=""):
    run, reread = explained(config_text, script)
    return timeline_data(run, title, reread)


def bars(data, name):
    lane = next(each for each in data["lanes"] if name in (each["name"], each["kind"]))
    return [" ".join(map(str, bar[:4])).strip() for bar in lane["bars"]]


def fired(config_text, script):
    stories = presses_in(play(config_text, script.replace("; ", "\n")))
    return {each.key: each.trigger.tick for each in stories if each.trigger}


def test_an_action_is_summed_up_by_the_presses_that_it_lost():
    data = drawn(ATTACK, "0 tap west 1t; 18t tap west 1t; 30t tap west 1t; 90t tap west 1t")
    assert data["actions"] == [
        {
            "name": "attack",
            "buffer": "3t (50 ms)",
            "triggered": 3,
            "buffered": 1,
            "lost": [("busy", 1)],
            "advice": "A buffer of 11t (183 ms) saves 1.",
        }
    ]
    assert [press["story"] for press in data["presses"][1:3]] == [
        [
            "attack: buffered for 2t, as the previous one was still going, "
            "triggered at 20t, ended at 40t"
        ],
        [
            "not attack: the previous one was still going (at 33t)",
            "with a buffer of 11t (183 ms), attack triggers at 40t",
        ],
    ]


def test_a_miss_of_a_press_that_did_something_else_is_no_loss():
    config_text = f'{ATTACK}\nactions.shout = "west"'
    data = drawn(config_text, "0 tap west 1t; 5t tap west 1t")
    assert [(each["lost"], each["advice"]) for each in data["actions"]] == [([], "")] * 2
    assert bars(data, "attack") == ["0 20 active", "5 8 passed busy"]


@pytest.mark.parametrize(
    ("keys", "script"),
    [
        ("", "0 tap west 1t; 8t tap west 1t"),
        ("", "0 tap west 1t; 8t tap west 1t; 9t pause 15t"),
        (', trigger = "release"', "0 tap west 1t; 3t tap west 9t"),
        (', trigger = "tap"', "0 tap west 1t; 3t tap west 9t"),
    ],
)
def test_the_advised_buffer_saves_the_press_and_one_tick_less_does_not(keys, script):
    config_text = ATTACK.replace(" }", keys + " }")
    ticks = find_rescues(*explained(config_text, script))["attack"].buffer_ticks
    assert len(fired(config_text.replace('"3t"', f'"{ticks}t"'), script)) == 2
    assert len(fired(config_text.replace('"3t"', f'"{ticks - 1}t"'), script)) == 1


def check_advice(config_text, script, with_buffer):
    """Writes each advice into the config's text, as a designer would. Gives how many there were."""
    before = {key[:2] for key in fired(config_text, script)}
    rescues = {n: each for n, each in find_rescues(*explained(config_text, script)).items() if each}
    for name, rescue in rescues.items():
        changed = config_text
        for other in [n for n in rescues if rescues[n].others] if rescue.others else [name]:
            changed = with_buffer(changed, other, rescues[other].buffer_ticks)
        after = fired(changed, script)
        assert rescue.saved.items() <= after.items()
        assert rescue.lost == len(before - {key[:2] for key in after})
    return len(rescues)


def inline_buffer(text, name, ticks):
    return re.sub(rf'(actions\.{name} = .*?buffer = ")\d+', rf"\g<1>{ticks}", text)


@pytest.mark.parametrize("seed", range(4))
def test_what_is_said_of_a_buffer_is_what_replaying_with_it_gives(seed):
    def with_buffer(text, name, ticks):
        heading = f"[actions.{name}]"
        text = re.sub(r"(?m)^buffer.*", "", text)  # the built-in one is the default
        return text.replace(heading, f'{heading}\nbuffer = "{ticks}t"')

    assert check_advice(builtin_config().text, mashing(seed, 2, 8, (60, 500)), with_buffer)


def test_the_advice_is_true_for_every_kind_of_action():
    texts = {seed: random_config(random.Random(seed)).text for seed in range(24)}
    plain = {seed: text for seed, text in texts.items() if "extends" not in text}
    assert sum(check_advice(t, mashing(seed, 1, 3), inline_buffer) for seed, t in plain.items()) > 3


def test_many_actions_take_no_more_replays_than_four_and_each_gets_true_advice():
    def replays(count):
        keys = 'duration = "20t", buffer = "3t", group = "body"'
        rows = (f'actions.a{n} = {{ bind = "button_{n}", {keys} }}' for n in range(count))
        taps = [f"{50 * n}t tap button_0 1t; +8t tap button_{n} 1t" for n in range(count)]
        config_text, script, passes = "\n".join(rows), "; ".join(taps), []
        assert check_advice(config_text, script, inline_buffer) == count
        run, reread = explained(config_text, script)
        find_rescues(run, lambda doing: passes.append(doing) or reread(doing))
        return len(passes)

    assert replays(12) == replays(4) == 8


def test_no_buffer_is_advised_where_none_would_help():
    config_text = 'flags.on = false\nactions.attack = { bind = "west", requires = "on" }'
    (action,) = drawn(config_text, "0 tap west")["actions"]
    assert action["lost"] == [("needs on", 1)]
    assert action["advice"] == "No buffer up to 1 s saves any."


@pytest.mark.parametrize(
    "config_text",
    [
        '[Actions.attack]\nbind = "west"\nduration = "20t"\nbuffer = "3t"',
        ATTACK.replace("buffer", "Buffer"),
        ATTACK.replace(" = ", "\N{NO-BREAK SPACE}= "),
        ATTACK.replace("attack", "base").replace("west", "north")
        + '\nactions.attack = { extends = "base", bind = "west" }',
    ],
)
def test_any_config_that_replay_takes_gets_the_advice(config_text):
    data = drawn(config_text, "0 tap west 1t; 8t tap west 1t")
    assert data["actions"][-1]["advice"] == "A buffer of 13t (216 ms) saves 1."


def test_a_later_part_is_drawn_from_its_own_start(tmp_path):
    lines = (SAMPLES / "version-3.journal").read_text("utf-8").splitlines()
    off = '{"type":"command","ns":650000000,"player":1,"verb":"flag","name":"grounded","on":false}'
    (tmp_path / "part").write_text("\n".join([*lines[:4], off, *lines[4:], ""]), "utf-8")
    page = tmp_path / "page.html"
    CliRunner().invoke(main, ["replay", str(tmp_path / "part"), "--timeline", str(page)])
    text = page.read_text("utf-8")
    data, _ = json.JSONDecoder().raw_decode(text, text.index('{"title"'))
    assert data["startTick"] == min(bar[0] for lane in data["lanes"] for bar in lane["bars"]) == 39
    assert bars(data, "grounded")[0].split()[::2] == ["39", "lingers"]


def test_the_advice_holds_across_a_reload(tmp_path):
    config = parse_config(ATTACK, "test.toml")
    reload = Reconfigure(0, ATTACK.replace("20t", "30t").replace("3t", "4t"))
    taps = parse_script("1t tap west 1t\n11t tap west 1t", "test.script", config)
    record(tmp_path / "run", config, [reload, *taps])
    played = open_input(tmp_path / "run", None)
    data = timeline_data(explain(played.config, played.read()), "", lambda _: played.read())
    assert data["actions"][0]["buffer"] == "3t (50 ms), then 4t (66 ms)"
    assert data["actions"][0]["advice"].startswith("A buffer of 21t")


@pytest.mark.parametrize(
    "config_text",
    [
        'actions.attack = { bind = "west", trigger = "tap" }',
        'actions.attack = { bind = "west", trigger = "repeat", repeat_delay = "2t" }',
        'actions = { attack = "west", throw = "west+south" }',
    ],
)
def test_a_press_that_nothing_held_up_counts_once_and_not_as_buffered(config_text):
    action = drawn(config_text, "0 tap west 9t")["actions"][0]
    assert (action["triggered"], action["buffered"]) == (1, 0)


def test_a_tap_that_waits_is_buffered_from_its_release():
    data = drawn(ATTACK.replace(" }", ', trigger = "tap" }'), "0 tap west 1t; 15t tap west 4t")
    assert bars(data, "attack") == ["1 21 active", "19 21 buffered", "21 41 active"]


@pytest.mark.parametrize(
    "pause", ["", "7t pause 6t", "7t pause 20t; 9t pause 0", "3t pause 6t", "7t time_scale 0.5"]
)
def test_a_cooldown_is_drawn_up_to_the_tick_on_which_the_next_press_begins(pause):
    config_text = 'actions.a = { bind = "west", duration = "5t", cooldown = "9t", buffer = "1s" }'
    data = drawn(config_text, f"0 tap west 1t; 2t tap west 1t; {pause}")
    _, _, cooldown, second, _ = (bar.split() for bar in bars(data, "a"))
    assert (cooldown[2], second[2]) == ("cooldown", "active")
    assert cooldown[1] == second[0]


@pytest.mark.parametrize(
    ("script", "spells"),
    [
        ("", ["10 16 lingers", "16 42 off"]),
        ("12t pause 5t", ["10 21 lingers", "21 42 off"]),
        ("12t time_scale 0.5", ["10 20 lingers", "20 42 off"]),
        ("12t flag ground on", ["10 12 lingers", "12 42 on"]),
        ("20t flag ground on", ["10 16 lingers", "16 20 off", "20 42 on"]),
        ("12t tap south 1t", ["10 12 lingers", "12 42 off"]),
    ],
)
def test_a_flag_is_a_lane_with_its_coyote_time(script, spells):
    config_text = """
    flags = { ground = { default = true, linger = "6t" }, still = true }
    actions = { jump = { bind = "south", requires = "ground" }, wave = "north" }
    """
    data = drawn(config_text, f"10t flag ground off; 40t tap north 1t; {script}")
    assert [bar.rpartition(" ")[0] for bar in bars(data, "ground")] == ["0 10 on", *spells]
    assert "still" not in [lane["name"] for lane in data["lanes"]]


def test_directions_are_a_lane_and_the_late_step_is_drawn_from_where_its_window_shut():
    config_text = 'actions.roll = { sequence = ["down", "right"], sequence_window = "10t" }'
    data = drawn(config_text, "0 tap dpad_down 13t; 5t tap dpad_right 15t")
    assert bars(data, "direction") == ["0 5 way down", "5 13 way down_right", "13 20 way right"]
    assert bars(data, "roll") == ["10 13 late right 3t late"]


def test_the_page_is_one_file_and_no_name_can_leave_its_data():
    page = draw(drawn(ATTACK, "0 tap west", HOSTILE))
    data = re.search(r'id="data">(.*?)</script>', page)[1]
    assert json.loads(data)["title"] == HOSTILE
    assert "<" not in data
    assert not re.search(r"https?:|src=|href=|url\(|@import|innerHTML", page.replace(data, ""))


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "pace_s", "said"),
    [
        (Terminal, 0.1, ""),
        (Terminal, 0.6, "\rfirst: 256 s of play\rsecond: 0%          \rsecond: 64%\r           \r"),
        (io.StringIO, 0.6, ""),
        (io.StringIO, 3, "first: 256 s of play\nsecond: 64%\n"),
    ],
)
def test_progress_is_shown_only_once_a_run_is_long(stream, pace_s, said):
    stream, clock_s = stream(), [0]
    progress = ReplayProgress(stream, lambda: clock_s[0])

    def events():
        for second in range(401):
            clock_s[0] += pace_s * (second % 256 == 0)
            yield Shutdown(second * 10**9)

    for doing in ("first", "second"):
        assert len(list(progress.through(events(), doing))) == 401
    progress.close()
    assert stream.getvalue() == said


def test_the_lane_of_a_late_dash_has_both_of_its_taps():
    script = "0 tap dpad_right; 18t tap dpad_right; 50t tap dpad_up"
    data = drawn('actions.dash.sequence = ["right", "right"]', script)
    assert bars(data, "dpad_right") == ["0 3 steering", "18 21 nothing"]
    assert "dpad_up" not in [lane["name"] for lane in data["lanes"]]
