"""The timeline in Chromium, used as a designer would."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from inputd.cli import main
from inputd.core.config import builtin_config
from tests.support.browser import chromium
from tests.support.journals import SAMPLE, mashing

pytestmark = pytest.mark.system

EXAMPLES = Path(__file__).parents[3] / "examples"
DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 844}
SLOW = "10t tap dpad_down 21t\n13t tap dpad_right 19t\n33t tap west 2t"
HOSTILE = "</script><img src=x><!--$style"
LONG_NAME = "rising_uppercut_of_north_dragons"

# What the canvases say cannot be read back, so it is noted as it is drawn.
NOTE_TEXTS = """
const fillText = CanvasRenderingContext2D.prototype.fillText;
const scale = CanvasRenderingContext2D.prototype.scale;
CanvasRenderingContext2D.prototype.scale = function (...given) {
  this.canvas.texts = [];
  scale.apply(this, given);
};
CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
  const isWhole = x >= 0 && x + this.measureText(text).width <= this.canvas.clientWidth;
  this.canvas.texts.push(isWhole ? text : `cut: ${text}`);
  fillText.call(this, text, x, y);
};
"""
IS_ON_TOP = """(element) => {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const at = (y) => document.elementFromPoint((left + right) / 2, y);
  return [top + 2, bottom - 2].every((y) => element.contains(at(y)));
}"""


def write_page(folder, config_text, script):
    (folder / "test.toml").write_text(config_text, encoding="utf-8")
    (folder / "test.script").write_text(script, encoding="utf-8")
    return replayed(folder, folder / "test.script", "-c", folder / "test.toml")


def replayed(folder, *arguments):
    arguments = ["replay", *map(str, arguments), "--timeline", str(folder / "page.html")]
    assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
    return folder / "page.html"


def example(name, file):
    return (EXAMPLES / name / file).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    """Four players for five minutes."""
    script = mashing(1, 4, 300, gaps_ms=(150, 900))
    return write_page(tmp_path_factory.mktemp("long"), builtin_config().text, script)


class View:
    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.evaluate("new Promise((done) => requestAnimationFrame(done))")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def reads(self, selector):
        return self.page.inner_text(selector)

    def sees(self, locator):
        return locator.evaluate(IS_ON_TOP)

    def lane(self, name, player=1):
        section = self.page.locator("#lanes section").nth(player - 1)
        return section.locator(".lane").filter(has=self.page.get_by_text(name, exact=True))

    def texts(self, canvas):
        return canvas.evaluate("(canvas) => canvas.texts")

    def axis(self):
        return self.texts(self.page.locator("#axis"))


@pytest.fixture
def opened(browser):
    context, complaints = browser.new_context(), []

    def open_page(path, size=DESKTOP):
        page = context.new_page()
        page.set_viewport_size(size)
        page.add_init_script(NOTE_TEXTS)
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.goto(path if isinstance(path, str) else path.as_uri())
        (view := View(page)).settle()
        return view

    yield open_page
    context.close()
    assert complaints == []


def test_a_slow_quarter_circle_opens_on_its_late_step(opened, tmp_path):
    view = opened(write_page(tmp_path, example("fighter", "inputd.toml"), SLOW))
    assert view.reads("#story").splitlines()[:2] == [
        "Player 1 pressed west at 33t (0.550 s): punch",
        'not fireball: the step "forward" came 3t late, at 31t',
    ]
    assert view.texts(view.lane("fireball").locator("canvas")) == ["forward 3t late"]
    assert view.sees(view.lane("direction"))
    view.press("+", "+", "+")
    assert {"31t", "32t", "33t", "34t"} <= set(view.axis())


def test_a_flag_that_did_not_hold_is_named_beside_its_lane(opened, tmp_path):
    config, script = example("fighter", "inputd.toml"), example("fighter", "play.script")
    view = opened(write_page(tmp_path, config, script))
    assert "not super: the flag meter was off" in view.reads("#story")
    assert view.texts(view.lane("super").locator("canvas")) == ["needs meter"]
    assert "off" in view.texts(view.lane("meter").locator("canvas"))
    assert view.sees(view.lane("meter"))


def test_the_keyboard_alone_reaches_every_press_and_the_advice(opened, tmp_path):
    config, script = example("action", "inputd.toml"), example("action", "play.script")
    view = opened(write_page(tmp_path, config, script))
    taps = len(re.findall(r"t +tap ", script))
    assert view.reads("#presses").count("→") == 1
    assert "right_trigger at 180t" in view.reads("#story")

    def tab_to(selector, key="Tab"):
        for _ in range(20):
            view.press(key)
            if view.page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"the keyboard does not reach {selector}")

    tab_to("[data-tab=all]")
    view.press("Enter")
    tab_to("#presses")
    view.press("Home")
    stories = set()
    for number in range(1, taps + 1):
        assert view.reads("#position") == f"{number} of {taps}"
        assert view.sees(view.page.locator("[aria-selected=true]"))
        stories.add(view.reads("#story"))
        view.press("ArrowDown")
    assert len(stories) == taps
    tab_to("[data-tab=actions]", "Shift+Tab")
    view.press("Space")
    assert view.reads("#actions").startswith("heavy")
    assert "1 lost: released" in view.reads("#actions")


@pytest.mark.parametrize(
    ("size", "toggles"),
    [(DESKTOP, ""), (PHONE, ""), (PHONE, "f")],
    ids=["desktop", "phone", "all lanes"],
)
def test_going_to_a_press_of_a_long_run_shows_its_lane_and_hides_nothing(
    opened, long_run, size, toggles
):
    view, players = opened(long_run, size), set()
    total = view.reads("[data-tab=nothing] b")
    view.press(*toggles)
    for number in range(2, 8):
        view.press("n")
        heading, reason, *_ = view.reads("#story").splitlines()
        player, tick = int(heading.split()[1]), heading.split()[5]
        lane = view.lane(reason.split()[1].rstrip(",:"), player)
        assert view.reads("#position") == f"{number} of {total}"
        assert view.sees(lane)
        assert view.texts(lane.locator("canvas"))
        assert tick in view.axis()
        players.add(player)
    assert len(players) > 2
    for part in ("#axis", "#next", "#in", "#story", "[aria-selected=true]"):
        assert view.sees(view.page.locator(part))
    view.press("P", *["p"] * 6)
    assert view.reads("#position") == f"{total} of {total}"
    assert view.sees(view.page.locator("[aria-selected=true]"))


def test_zooming_and_pointing_keep_ones_place(opened, long_run):
    view = opened(long_run)
    view.press(*["n"] * 19, "ArrowRight")
    story, position = view.reads("#story"), view.reads("#position")
    assert position.startswith("20 of ")
    for keys in (["+"] * 6, ["0"], ["+"] * 12, ["-"] * 3):
        view.press(*keys)
        assert story.split()[5] in view.axis()
    for y in range(160, 580, 70):
        view.page.mouse.move(200, y)
        view.page.mouse.move(850, y, steps=4)
    assert (view.reads("#story"), view.reads("#position")) == (story, position)
    assert opened(view.page.url).reads("#story") == story


def test_a_click_chooses_the_press_behind_a_bar_and_a_drag_does_not(opened, tmp_path):
    config = 'actions.attack = { bind = "west", duration = "30t" }'
    view = opened(write_page(tmp_path, config, "0 tap west\n35t tap west\n70t tap west"))
    box = view.lane("attack").locator("canvas").bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + 10
    view.page.mouse.move(*middle)
    view.page.mouse.down()
    view.page.mouse.move(middle[0] - 20, middle[1])
    view.page.mouse.up()
    assert "at 0t" in view.reads("#story")
    view.page.mouse.click(*middle)
    assert "pressed west at 35t" in view.reads("#story")
    view.press(".")
    assert "pressed west at 70t" in view.reads("#story")


@pytest.mark.parametrize(("size", "least_width"), [(DESKTOP, 650), (PHONE, 360)])
def test_names_stay_text_and_whole(opened, tmp_path, size, least_width):
    flag = "has_enough_meter_for_it"
    config = f"""
    flags.{flag} = false
    actions.{LONG_NAME} = {{ bind = "west", requires = "{flag}" }}
    actions.'{HOSTILE}' = {{ bind = "west", requires = "{flag}" }}
    """
    view = opened(write_page(tmp_path, config, "9t tap west"), size)
    assert view.page.locator("#axis").bounding_box()["width"] >= least_width
    for name in (LONG_NAME, HOSTILE):
        assert name in view.reads("#story")
        assert view.texts(view.lane(name).locator("canvas")) == [f"needs {flag}"]
    for tab in ("all", "actions"):
        view.page.click(f"[data-tab={tab}]")
        overflows = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1).length"
        assert (
            view.page.locator("html, .name, .panel, #story, #toolbar").evaluate_all(overflows) == 0
        )
    assert HOSTILE in view.reads("#actions")
    assert view.page.locator("img").count() == 0


def test_a_run_that_grows_keeps_the_place_and_the_choice(opened, tmp_path):
    config, script = example("action", "inputd.toml"), example("action", "play.script")
    longer = opened(write_page(tmp_path, config, f"{script}\n900t p2 tap start"))
    grown = json.loads(longer.page.text_content("#data"))
    view = opened(write_page(tmp_path, config, script))
    view.press("+")
    before = view.reads("#story"), view.axis()
    view.page.evaluate("(run) => timeline.show(run)", grown)
    view.settle()
    assert (view.reads("#story"), view.axis()) == before
    assert view.reads("#position") == "1 of 2"
    assert view.lane("start", player=2).count() == 1


def test_an_empty_run_and_a_released_journal_take_every_key(opened, tmp_path):
    keys = [*"npf+-0,.?", "ArrowLeft", "ArrowRight"]
    view = opened(write_page(tmp_path, "", ""))
    view.press(*keys)
    assert view.reads("#facts").startswith("0 presses")
    view = opened(replayed(tmp_path, SAMPLE))
    view.press(*keys)
    assert " pressed " in view.reads("#story")
