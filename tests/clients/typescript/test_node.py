"""What the conformance scenarios leave out: the package, and a bridge that fails."""

import hmac
import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

from inputd_client import Client
from inputd_protocol.keyboard import PASSABLE
from tests.support import typescript
from tests.support.bridge import bridge
from tests.support.daemon import PATIENCE_S, serve

pytestmark = pytest.mark.system

GAME = typescript.ROOT / "tests" / "conformance" / "game.toml"
MANUAL = typescript.ROOT / "docs" / "typescript.md"
HOLD = "pad.input({ key_space: 1 }); await until(() => pad.isActive('jump')); lines.length = 0"


@pytest.fixture
def node():
    def run(code, *, throws=False):
        puppet.stdin.write(json.dumps(code) + "\n")
        puppet.stdin.flush()
        outcome = json.loads(puppet.stdout.readline())
        assert ("thrown" in outcome) == throws, outcome
        return outcome.get("thrown", outcome.get("result"))

    command = [*typescript.NODE, typescript.program(Path(__file__).with_name("puppet.js"))]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as puppet:
        yield run


@pytest.fixture(scope="module")
def daemon():
    with serve("-c", GAME) as running:
        yield running


@pytest.fixture
def web(daemon, node):
    with bridge("web", daemon.address) as running:
        node(f"await join({{ url: 'ws://{running.address}' }})")
        yield running
        node("await pad.close()")
        running.stop()


def test_the_package_stands_alone_and_its_types_hold_the_manual_and_catch_a_mistake():
    folder = typescript.installed()
    assert [each.name for each in folder.glob("node_modules/[!.]*")] == ["inputd"]
    code = "".join(re.findall(r"```ts\n(.*?)```", MANUAL.read_text("utf-8"), re.S))
    code += "pad.onLine((line) => line.event === 'rebound' && line.bind.length);\n"
    code += "// @ts-expect-error\npad.rumble('hard');\n"
    (folder / "manual.ts").write_text(code)
    options = ("--strict", "--noEmit", "--module", "nodenext", "--target", "es2022")
    assert typescript.run("./tsc", *options, "manual.ts", folder=folder) == ""


def test_the_manual_has_every_call(node):
    calls = node("return Object.getOwnPropertyNames(Client.prototype)")
    documented = re.findall(r"`(\w+)[(`]", MANUAL.read_text("utf-8"))
    assert set(calls) - set(documented) == {"constructor"}


def test_its_keys_and_its_hmac_are_those_of_python(node):
    dist, key = (
        (typescript.installed() / "node_modules/inputd/dist").as_uri(),
        bytes(range(200, 232)),
    )
    assert set(node(f"return [...(await import('{dist}/keys.js')).PASSABLE]")) == PASSABLE
    nonces = ["é" + "a" * length for length in range(0, 140, 3)]
    answers = node(
        f"const {{ answerTo }} = await import('{dist}/hmac.js');"
        f"return {json.dumps(nonces)}.map((nonce) => answerTo(nonce, '{key.hex()}'))"
    )
    assert answers == [hmac.digest(key, f"websocket {n}".encode(), "sha256").hex() for n in nonces]


def test_settings_that_cannot_work_are_named(node):
    def failure(options):
        return node(f"return connect({options}).catch((error) => [error.reason, error.message])")

    assert failure("{ url: '127.0.0.1:7478' }")[0] == "setting"
    reason, message = failure(f"{{ key: '{'ab' * 31}' }}")
    assert (reason, "abab" in message) == ("setting", False)
    with serve() as gone:
        pass
    reason, message = failure(f"{{ url: 'ws://{gone.address}', timeoutMs: 100 }}")
    assert (reason, "inputd bridge web" in message) == ("unreachable", True)
    node("delete globalThis.WebSocket")
    assert "--experimental-websocket" in failure("{}")[1]


def test_a_bridge_that_is_killed_reads_neutral_and_the_next_gets_the_player_back(node, web, daemon):
    node("pad.flag('armed'); pad.timeScale(0.5); pad.timeScale(2, { atTick: 1e9 })")
    node("pad.keyLabels({ key_j: 'Ж' }); pad.listen('dash', { keep: true })")
    node("pad.input({ key_j: 1 }); await until(() => !pad.listening()); pad.input({ key_j: 0 })")
    node("pad.move('mouse', 8, 0); await until(() => pad.delta('look')[0])")
    node(HOLD)
    web.process.kill()
    assert node("await until(() => !pad.isActive('jump')); return [lines, pad.connected]") == [
        ["jump interrupt gap (synthetic)", "gap silence"],
        False,
    ]
    node("pad.tune('look', { scale: 3 }); globalThis.scales = []; globalThis.moved = 0")
    node("pad.onLine((line) => { if (line.event === 'time_scale') scales.push(line.scale) })")
    with bridge("web", daemon.address, "--listen", web.address):
        done = "(moved += pad.delta('look')[0], pad.tuning('look').scale === 3)"
        node(f"await until(() => {done} && lines.includes('gap reconnect'))")
        node("pad.input({ wheel_up: 1 }); await until(() => pad.justTriggered('shoot'))")
        state = "[pad.prompt('dash'), scales.at(-1), moved, pad.isActive('jump'), pad.connected]"
        assert node(f"return {state}") == ["Ж", 0.5, 0, False, True]
        node("await pad.close()")


def test_a_bridge_that_hangs_reads_neutral_until_it_goes_on(node, web):
    node(HOLD)
    web.process.send_signal(signal.SIGSTOP)
    try:
        closed = node("await until(() => !pad.isActive('jump')); return lines.splice(0)")
    finally:
        web.process.send_signal(signal.SIGCONT)
    assert closed == ["jump interrupt gap (synthetic)", "gap silence"]
    # On a machine that stood still for seconds, it is a new connection, on which keys are void.
    node("await until(() => pad.isActive('jump') || lines.includes('gap reconnect'))")
    lines, is_new = node("return [lines, pad.justTriggered('jump')]")
    assert ("jump trigger (synthetic)" in lines or "gap reconnect" in lines, is_new) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("away", "gap"),
    [
        ("await sleep(3200)", "unpolled"),
        ("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3200)", "reconnect"),
    ],
    ids=["hidden", "frozen"],
)
def test_a_game_that_was_away_comes_back_to_no_old_press(node, web, away, gap):
    node(f"pad.poll(); pad.input({{ key_q: 1 }}); {away}")
    lines = node(
        "await until(() => lines.some((line) => /unpolled|reconn/.test(line))); return lines"
    )
    assert (f"gap {gap}" in lines, "dash trigger" in lines) == (True, False)


def test_a_listen_that_no_socket_took_waits_for_nothing(node, web):
    web.process.kill()
    node("await until(() => !pad.connected); pad.listen('dash')")
    node("await until(() => lines.includes('gap silence'))")
    assert node("return [pad.listening()]") == [None]


def test_a_listen_that_no_daemon_took_is_cancelled(node):
    with serve("-c", GAME) as daemon, bridge("web", daemon.address) as web:
        node(f"await join({{ url: 'ws://{web.address}' }})")
        daemon.process.terminate()
        node("await until(() => lines.includes('goodbye')); pad.listen('dash')")
        # The bridge refuses this name, after whatever it has to say of the listen.
        node("pad.rebind('jump', 'x'.repeat(3000)); await until(() => warnings.length)")
        assert node("return [pad.listening()]") == [None]


def test_a_listen_that_a_hidden_game_has_lost_ends_in_the_daemon_too(node, web):
    node("pad.poll(); pad.input({ key_q: 1 }); pad.input({ key_q: 0 })")
    node("await pad.wait(); pad.listen('dash'); await sleep(3200)")
    node("await until(() => lines.some((line) => /unpolled|reconn/.test(line)))")
    node("lines.length = 0; pad.input({ key_space: 1 })")  # a snapshot may have a rebound too
    node("await until(() => pad.isActive('jump') || lines.includes('dash rebound'))")
    assert node("return [pad.listening(), pad.isActive('jump')]") == [None, True]


def test_callbacks_run_once_a_tick_and_one_that_throws_loses_no_edge(node):
    with serve("-c", GAME, "--clock", "stepped") as daemon, bridge("web", daemon.address) as web:
        node(f"await join({{ url: 'ws://{web.address}' }}); globalThis.told = []")
        node("""pad.on("heavy", {
            charge: ({ charge }) => told.push(charge),
            trigger: () => { throw new Error("oops") },
            update: ({ tick }) => told.push(`${tick}t`),
        })""")
        node("pad.input({ mouse_left: 1 }); await pad.step(3); pad.input({ mouse_left: 0 })")
        assert node("await pad.step(10)", throws=True) == "Error: oops"
        assert node("return pad.poll().map(({ edge }) => edge)") == ["trigger", "end"]
        assert node("return told") == [0, 1, 2, "4t", "5t", "6t", "7t", "8t", "9t"]
        for call, words in {
            "isActive('jupm')": 'no action "jupm". Use one of: jump',
            "isActive('jump', 2)": "follows only player 1",
            "timeScale(NaN)": "from 0 to 4",
            "input({ south: 1 })": 'no key or mouse button "south"',
            "delta('move')": "no mouse or gyro",
            "prompt('constructor')": "no action or axis",
            "pause(1.5)": "whole number",
        }.items():
            assert re.match(f"RangeError: .*{words}", node(f"pad.{call}", throws=True))
        node("pad.rebind('jump', 'sooth'); await pad.step()")
        assert "sooth" in node("return warnings.join()")
        daemon.process.kill()
        assert "connection to the daemon was lost" in node("await pad.step()", throws=True)


def test_a_game_that_lags_has_the_tick_and_the_charge_of_a_python_game(node):
    lags = ("--clock", "stepped", "--impair", "p1:lag=6t")
    with serve("-c", GAME, *lags) as daemon, Client(daemon.address, timeout=PATIENCE_S) as game:
        game.input(mouse_left=1.0)
        game.step(30)
        expected = [game.tick, game.charge("heavy")]
    with serve("-c", GAME, *lags) as daemon, bridge("web", daemon.address) as web:
        node(f"await join({{ url: 'ws://{web.address}' }}); pad.input({{ mouse_left: 1 }})")
        assert node("await pad.step(30); return [pad.tick, pad.charge('heavy')]") == expected
    assert expected[0] == 24
