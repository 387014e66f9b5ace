import json
import random
import re
import shutil
import subprocess

import pytest

from inputd.core.config import builtin_config, parse_config
from inputd.core.events import Reconfigure
from inputd.io.sources.input_file import open_input
from inputd.io.sources.script.parse import parse_script
from inputd.tools.display.stories import presses_in
from inputd.tools.display.timeline import draw, timeline_data
from tests.support.journals import SAMPLE, mashing, record
from tests.support.play import play
from tests.support.random_play import random_config

ATTACK = 'actions.attack = { bind = "west", duration = "20t", buffer = "3t" }'
HOSTILE = "</script><img src=x onerror=document.body.remove()><!--$style"


@pytest.fixture
def opened(tmp_path):
    def open_script(config_text, script):
        (tmp_path / "test.script").write_text(script)
        return open_input(tmp_path / "test.script", parse_config(config_text, "test.toml"))

    return open_script


def summary(played, name):
    return next(each for each in timeline_data(played, "")["actions"] if each["name"] == name)


def fates(config_text, script):
    """The presses that trigger, and those that are missed."""
    edges = [line for line in play(config_text, script) if hasattr(line, "kind")]
    return [
        {(edge.player, edge.action, edge.input_ns) for edge in edges if edge.kind == kind}
        for kind in ("trigger", "missed")
    ]


def presses(config_text, script):
    return {press.key: press for press in presses_in(play(config_text, script))}


def test_the_summary_counts_presses_buffered_and_missed(opened):
    script = "0 tap west 1t\n18t tap west 1t\n30t tap west 1t\n90t tap west 1t"
    assert summary(opened(ATTACK, script), "attack") == {
        "name": "attack",
        "buffers": [3],
        "presses": 4,
        "buffered": 1,
        "missed": 1,
        "reasons": [("busy", 1)],
        "rescue": {"buffer": 11, "saved": 1, "lost": 0},
    }


@pytest.mark.parametrize(
    ("keys", "script"),
    [
        ("", "0 tap west 1t\n8t tap west 1t"),
        ("", "0 tap west 1t\n8t tap west 1t\n9t pause 15t"),
        (', trigger = "release"', "0 tap west 1t\n3t tap west 9t"),
        (', trigger = "tap"', "0 tap west 1t\n3t tap west 9t"),
    ],
)
def test_the_advised_buffer_saves_the_press_and_one_tick_less_does_not(opened, keys, script):
    config_text = ATTACK.replace(" }", keys + " }")
    ticks = summary(opened(config_text, script), "attack")["rescue"]["buffer"]
    assert not fates(config_text.replace('"3t"', f'"{ticks}t"'), script)[1]
    assert fates(config_text.replace('"3t"', f'"{ticks - 1}t"'), script)[1]


@pytest.mark.parametrize("seed", range(8))
def test_what_is_said_of_a_buffer_is_what_replaying_with_it_gives(opened, seed):
    config_text, script = builtin_config().text, mashing(seed, 2, 8, gaps_ms=(60, 500))
    fired, missed = fates(config_text, script)
    advised = [a for a in timeline_data(opened(config_text, script), "")["actions"] if a["rescue"]]
    assert advised
    for action in advised:
        name, rescue = action["name"], action["rescue"]
        heading = f"[actions.{name}]"
        changed = re.sub(r"(?m)^buffer.*", "", config_text)  # the built-in one is the default
        changed = changed.replace(heading, f'{heading}\nbuffer = "{rescue["buffer"]}t"')
        now_fired, _ = fates(changed, script)
        assert rescue["saved"] == sum(press[1] == name for press in missed & now_fired)
        assert rescue["lost"] == len(fired - now_fired)


@pytest.mark.parametrize("seed", range(20))
def test_the_advice_is_true_for_every_kind_of_action(opened, seed):
    config_text, script = random_config(random.Random(seed)).text, mashing(seed, 1, 3)
    before = presses(config_text, script)
    for action in timeline_data(opened(config_text, script), "")["actions"]:
        name, rescue = action["name"], action["rescue"] or {"buffer": 60, "saved": 0}
        buffer = rf'(actions\.{name} = .*?buffer = ")\d+'
        after = presses(re.sub(buffer, rf"\g<1>{rescue['buffer']}", config_text), script)
        missed = [key for key, press in before.items() if key.action == name and press.is_missed]
        assert rescue["saved"] == sum(bool(key in after and after[key].trigger) for key in missed)


def test_no_buffer_is_advised_where_none_would_help(opened):
    config_text = 'flags.on = false\nactions.attack = { bind = "west", requires = "on" }'
    action = summary(opened(config_text, "0 tap west"), "attack")
    assert (action["missed"], action["rescue"]) == (1, None)


def test_the_advice_holds_across_a_reload(tmp_path):
    config = parse_config(ATTACK, "test.toml")
    reload = Reconfigure(0, ATTACK.replace("20t", "30t").replace("3t", "4t"))
    taps = parse_script("1t tap west 1t\n11t tap west 1t", "test.script", config)
    record(tmp_path / "run", config, [reload, *taps])
    action = summary(open_input(tmp_path / "run", None), "attack")
    assert (action["buffers"], action["rescue"]["buffer"]) == ([3, 4], 21)


@pytest.mark.parametrize(
    "config_text",
    [
        'actions.attack = { bind = "west", trigger = "tap" }',
        'actions.attack = { bind = "west", trigger = "repeat", repeat_delay = "2t" }',
        'actions = { attack = "west", throw = "west+south" }',
    ],
)
def test_a_press_that_nothing_held_up_is_not_counted_as_buffered(opened, config_text):
    action = summary(opened(config_text, "0 tap west 9t"), "attack")
    assert action["presses"] >= 1
    assert action["buffered"] == 0


def test_a_tap_that_waits_after_its_release_is_buffered(opened):
    config_text = ATTACK.replace(" }", ', trigger = "tap" }')
    assert summary(opened(config_text, "0 tap west 1t\n15t tap west 4t"), "attack")["buffered"] == 1


@pytest.mark.parametrize("pause", ["", "7t pause 6t", "7t pause 20t\n9t pause 0", "3t pause 6t"])
def test_a_cooldown_is_drawn_up_to_the_tick_on_which_the_next_press_begins(opened, pause):
    config_text = 'actions.a = { bind = "west", duration = "5t", cooldown = "9t", buffer = "1s" }'
    data = timeline_data(opened(config_text, f"0 tap west 1t\n2t tap west 1t\n{pause}"), "")
    (*_, cool_tick, _, _), (_, _, begin_tick, *_) = data["lanes"][0]["presses"]
    assert cool_tick == begin_tick


def test_the_page_is_one_file_and_no_name_can_leave_its_data(opened):
    page = draw(opened(ATTACK, "0 tap west"), HOSTILE)
    data = re.search(r'id="data">(.*?)</script>', page)[1]
    assert json.loads(data)["title"] == HOSTILE
    assert "<" not in data
    assert not re.search(r"https?:|src=|href=|url\(|@import|innerHTML", page.replace(data, ""))


@pytest.mark.system
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize("is_empty", [False, True])
def test_a_browser_draws_it_and_shows_names_as_text(tmp_path, opened, is_empty):
    played = opened("", "") if is_empty else open_input(SAMPLE, None)
    (tmp_path / "page.html").write_text(draw(played, HOSTILE), encoding="utf-8")
    options = ["--headless", "--no-sandbox", "--enable-logging=stderr", "--dump-dom"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    browser = subprocess.run(
        ["chromium", *options, *offline, f"--user-data-dir={tmp_path}", tmp_path / "page.html"],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "CONSOLE" not in browser.stderr
    assert '<h1 id="title">&lt;/script&gt;&lt;img src=x' in browser.stdout
    assert f'<small id="shown">{0 if is_empty else 3}</small>' in browser.stdout
