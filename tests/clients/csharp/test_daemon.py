"""Against the real daemon. tests/conformance has the scenarios that all clients share."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from inputd_client import Client
from tests.support.csharp import program
from tests.support.daemon import PATIENCE_S, serve, wait_until
from tests.support.puppet import ThrownError

CONFIG = Path(__file__).parents[2] / "conformance/inputd.toml"
GAME = CONFIG.with_name("game.toml")
KEY = bytes(range(32)).hex()
MEASURED_TICKS = 30


def stepped(*options, **more):
    return serve("-c", CONFIG, "--clock", "stepped", *options, **more)


def written(path, *steps):
    path.write_text("\n".join(steps))
    return path


@contextmanager
def connected(csharp, address, player=1, key=None, sync=False):
    pad = csharp.InputdClient.Connect(address, player, key, PATIENCE_S, sync)
    try:
        yield pad
    finally:
        pad.Dispose()


@pytest.fixture(scope="module")
def address():
    with stepped() as daemon:
        yield daemon.address


def test_polls_axis_changes_flags_and_keepalives_make_no_garbage(csharp, tmp_path):
    sweep = [f"{tick}t set left_x {0.3 + tick % 50 / 100}" for tick in range(1, 700)]
    pads = written(tmp_path / "pads.script", "1t press south", *sweep)
    assert csharp.Garbage.OfAnArray(100) >= 100
    with (
        stepped("--play", pads, env={"INPUTD_KEY": KEY}) as daemon,
        connected(csharp, daemon.address, key=KEY) as pad,
    ):
        measures = (csharp.Garbage.Measure(pad, MEASURED_TICKS) for _ in range(10))
        seen = next(each for each in measures if not each["gaps"])  # a stalled machine has gaps
    assert seen["updates"] == MEASURED_TICKS
    assert seen["background_sends"] > MEASURED_TICKS
    assert (seen["game_bytes"], seen["background_bytes"]) == (0, 0)


def test_synced_polls_make_no_garbage(csharp):
    with serve("-c", CONFIG) as daemon, connected(csharp, daemon.address, sync=True) as pad:
        # The runtime allocates when it first runs a method, and a stalled machine has gaps.
        assert 0 in (csharp.Garbage.OfSyncedFrames(pad, MEASURED_TICKS) for _ in range(10))


def test_keys_motion_and_prompts_make_no_garbage(csharp):
    with stepped("-c", GAME) as daemon, connected(csharp, daemon.address) as pad:
        measures = (csharp.Garbage.OfKeysAndMouse(pad, MEASURED_TICKS) for _ in range(10))
        seen = next(each for each in measures if not each["bytes"])
    assert seen["moved"] == 50 * MEASURED_TICKS


def test_a_config_may_be_brought_as_text(csharp, address):
    def connect(text):
        return csharp.InputdClient.Connect(address, 1, None, PATIENCE_S, False, "an asset", text)

    with pytest.raises(ThrownError, match=r"an asset: actions\.leap") as info:
        connect('actions.leap = "sooth"')
    pad = connect('\ufeffactions.leap = "key_space"')
    assert (info.value.reason, pad.Prompt("leap")) == ("config", "Space")
    pad.Dispose()


def test_a_client_outlives_a_daemon_and_finds_the_next(csharp, tmp_path):
    pads = written(tmp_path / "pads.script", "2t tap lb")
    with stepped("--play", pads) as first, connected(csharp, first.address) as pad:
        game, seen = csharp.Game.Follow(pad), []
        pad.Step(5)
        first.process.kill()
        wait_until(lambda: pad.Poll() or not pad.IsActive("channel"))
        with stepped("--play", pads, "--listen", first.address):
            restart = {"event": "gap", "reason": "restart"}
            wait_until(lambda: seen.extend(game.Poll()) or restart in seen)
            pad.Step(5)
            assert pad.IsActive("channel")
    assert not any("wrong thread" in line for line in seen)


def test_two_games_in_one_thread_step_together(csharp, address):
    with connected(csharp, address, 1) as one, connected(csharp, address, None) as two:
        one.Step(0)
        start = one.Tick()
        with pytest.raises(ThrownError, match=r"TimeoutException: tick \d+ has not run"):
            one.Step(1, True, 0.05)
        one.Step(2, False)
        two.Step(3)
        one.Step(0)
        assert (two.Player(), one.Tick(), two.Tick()) == (2, start + 3, start + 3)
        with pytest.raises(ThrownError, match="100 years"):
            one.Step(2**63 - 1)


def test_a_command_of_many_datagrams_arrives_and_its_refusal_is_a_warning(csharp, address):
    with connected(csharp, address) as pad:
        game = csharp.Game.Follow(pad)
        pad.Rebind("jump", " ".join(["nonsense"] * 500))
        pad.Step()
        (warning,) = (line["warning"] for line in game.PopAll() if "warning" in line)
    assert warning.startswith("inputd refused rebind")


def test_disposing_frees_the_player_and_ends_the_client(csharp, address):
    with connected(csharp, address.replace("127.0.0.1", "localhost"), 3) as pad:
        pass
    pad.Dispose()
    assert not pad.IsConnected()
    with pytest.raises(ThrownError, match="ObjectDisposedException"):
        pad.Poll()
    Client(address, 3, timeout=PATIENCE_S).close()


def test_a_refusal_names_the_address_and_the_cause(csharp, address):
    with pytest.raises(ThrownError, match=f"ConnectException: {address}: a key was given") as info:
        csharp.InputdClient.Connect(address, 1, KEY, PATIENCE_S)
    assert info.value.reason == "key"


@pytest.mark.parametrize("text", ["", "7477", "::1", "localhost:", "localhost:70000", "a b"])
def test_a_badly_written_address_is_refused(csharp, text):
    with pytest.raises(ThrownError, match=r"ArgumentException: .* is not an address"):
        csharp.InputdClient.Connect(text)


def test_a_badly_written_key_is_refused_without_being_quoted(csharp, address):
    with pytest.raises(ThrownError, match="64 hexadecimal digits") as info:
        csharp.InputdClient.Connect(address, 1, KEY[:-1])
    assert KEY[:8] not in str(info.value)


def test_the_example_plays_over_ipv6(runtime, tmp_path):
    pads = written(tmp_path / "pads.script", "1t set left_x 1", "5t tap west")
    command = [*program(runtime), "example"]
    with serve("-c", CONFIG, "--play", pads, "--exit-when-done", "--listen", "[::1]:0") as daemon:
        printed = subprocess.check_output([*command, daemon.address], text=True, timeout=PATIENCE_S)
    assert "tick 5: player 1 attack Trigger\n" in printed
    assert "swing towards " in printed
