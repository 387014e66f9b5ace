"""The sample game and the live page, in Chromium. They share one, which is slow to start."""

import json
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import typescript
from tests.support.bridge import bridge
from tests.support.browser import chromium
from tests.support.daemon import PATIENCE_S, serve
from tests.support.web import dialled

pytestmark = pytest.mark.system

KEY = bytes(range(32)).hex()
HOSTILE = "</script><img src=x>$&"
CONFIG = f"""
flags."{HOSTILE}" = false
axes."{HOSTILE}" = [{{ left = "key_a", right = "key_d", up = "key_w", down = "key_s" }}]
axes.unused = "left_trigger"
actions.swing = {{ bind = "key_j", duration = "10t", buffer = "6t" }}
actions."{HOSTILE}" = {{ bind = "key_k", blocked_by = "swing", buffer = "2t" }}
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport={"width": 1000, "height": 600}), []
    page.set_default_timeout(PATIENCE_S * 1000)
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The port of clients/typescript, as built."""
    folder = tmp_path_factory.mktemp("site")
    shutil.copytree(typescript.ROOT / "clients/typescript/example", folder / "example")
    shutil.copytree(typescript.installed() / "node_modules/inputd/dist", folder / "dist")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield server.server_port
        server.shutdown()


def sees(page, selector, text):
    page.locator(selector).filter(has_text=text).first.wait_for()


def test_the_sample_game_is_played_with_the_pages_keys_and_mouse(page, site):
    def passed():
        return {key for frame in sent for key in frame.get("values", ())}

    sent = []
    page.on("websocket", lambda ws: ws.on("framesent", lambda text: sent.append(json.loads(text))))
    with (
        serve() as daemon,
        bridge("web", daemon.address, "--allow-config") as web,
        dialled(web.address, "watch=1", max_queue=None) as watcher,
    ):
        page.goto(f"http://127.0.0.1:{site}/example/?bridge=ws://{web.address}")
        sees(page, "#state", "Hits: 0")
        page.click("canvas")
        sees(page, "#state", "Hits: 1")
        assert watcher.until(event="rumble")["duration_ms"] == 120
        sees(page, "#prompts", "Space jump")

        page.keyboard.type("xyz")
        page.evaluate("document.body.append(document.createElement('input'))")
        page.locator("input").press_sequentially("was d")
        assert page.input_value("input") == "was d"
        page.evaluate("document.querySelector('input').remove()")
        page.keyboard.press("Space")
        assert watcher.until(action="jump", edge="trigger")["control"] == "key_space"
        assert passed() == {"mouse_left", "key_space"}

        page.mouse.down()
        watcher.until(action="shoot", edge="begin")
        page.evaluate("dispatchEvent(new Event('blur'))")
        page.mouse.up()
        assert watcher.until(action="shoot")["reason"] == "focus"

        page.keyboard.press("r")
        sees(page, "#state", "Press the new control")
        page.keyboard.press("k")
        sees(page, "#prompts", "K jump")
        page.reload()
        sees(page, "#state", "Hits: 0")
        page.keyboard.press("Escape")
        sees(page, "#prompts", "K jump")
        sees(page, "#state", "Paused")
        assert watcher.until(event="time_scale", scale=0)
        web.process.kill()
        sees(page, "#state", "Reconnecting")


def test_the_wheel_and_motion_are_passed_and_only_bound_keys_are_kept_from_the_page(page, site):
    config = "axes.look = 'mouse'\nactions = { next = 'wheel_down', block = 'key_ctrl' }"
    with (
        serve() as daemon,
        bridge("web", daemon.address, "--allow-config") as web,
        dialled(web.address, "watch=1", max_queue=None) as watcher,
    ):
        page.goto(f"http://127.0.0.1:{site}/dist/")
        page.evaluate(
            """async (options) => {
              const pad = await (await import("./index.js")).connect(options);
              pad.attach();
              window.kept = [];
              addEventListener("keydown", (event) => kept.push(event.defaultPrevented));
            }""",
            {"url": f"ws://{web.address}", "config": config, "timeoutMs": PATIENCE_S * 1000},
        )
        page.mouse.move(500, 300)
        page.mouse.move(530, 290)
        watcher.until(event="motion", total=[30, -10])
        page.mouse.wheel(0, 120)
        watcher.until(action="next", edge="trigger")
        page.keyboard.press("ControlRight")
        page.keyboard.press("x")
        watcher.until(action="block", edge="end")
        assert page.evaluate("kept") == [True, False]


def test_a_page_from_elsewhere_gets_no_socket(page, site):
    with serve() as daemon, bridge("web", daemon.address) as web:
        page.goto(f"http://cabinet.test:{site}/example/?bridge=ws://{web.address}")
        sees(page, "#state", "--origin")
        assert "cabinet.test" in web.log
        assert "joined" not in daemon.log


def test_the_live_page_tells_of_presses_with_a_key_over_plain_http(page, tmp_path):
    def press(key, until_tick):
        game.send("input", values={key: 1})
        game.step_to(until_tick - 1)
        game.send("input", values={key: 0})
        game.step_to(until_tick)

    (tmp_path / "config").write_text(CONFIG)
    env, requests = {"INPUTD_KEY": KEY}, []
    page.on("request", lambda request: requests.append(request.url))
    with (
        serve("-c", tmp_path / "config", "--clock", "stepped", env=env) as daemon,
        bridge("web", daemon.address, "--origin", "cabinet.test", env=env) as web,
        dialled(web.address) as game,
    ):
        game.answer(KEY)
        url = f"http://{web.address.replace('127.0.0.1', 'cabinet.test')}/"
        page.goto(url)
        for key, state in (("f" * 64, "wrong key"), (KEY, "live")):
            page.fill("#key", key)
            page.press("#key", "Enter")
            sees(page, "#state", state)

        press("key_j", 2)
        press("key_k", 6)
        press("key_j", 30)
        game.send("flag", name=HOSTILE, on=True)
        game.send("input", values={"key_d": 1})
        game.step_to(32)
        sees(page, "#facts", "3 presses · 1 did nothing")
        sees(page, ".chip.on", HOSTILE)
        sees(page, ".stick", "+1.00 +0.00")
        sees(page, "#story", f"not {HOSTILE}: swing was in the way")

        page.locator("#presses li").last.click()
        sees(page, "#story", "swing: buffered for 4t, triggered at 11t, ended at 21t")
        sees(page, "#state", "frozen")
        page.set_viewport_size({"width": 400, "height": 700})
        assert page.locator("#plot").bounding_box()["height"] > 700 / 2
        assert page.evaluate("document.documentElement.scrollWidth") == 400
        sees(page, ".stick", "+0.00 +0.00")
        press("key_j", 40)
        page.wait_for_function("timeline.recorder.presses.size === 4")
        assert "3 presses" in page.inner_text("#facts")
        page.keyboard.press("Space")
        sees(page, "#facts", "4 presses")

        daemon.process.kill()
        sees(page, "#state", "the daemon is gone")
        sees(page, ".stick", "+0.00 +0.00")
        assert page.locator(".lane.still .name").all_text_contents() == ["unused"]
        with serve("--listen", daemon.address, env=env):
            sees(page, "#state", re.compile("^live"))
            sees(page, "#facts", "0 presses")
        assert (page.locator("img").count(), requests) == (0, [url])
