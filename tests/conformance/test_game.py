"""The feature `game`. protocol/vectors/game/ has its rules that need made-up time."""

from functools import partial
from pathlib import Path

import pytest

from inputd_client import Client
from inputd_client.tool import Tool
from tests.conformance.driver import parse
from tests.conformance.test_delivery import engine_edges, is_subsequence
from tests.releases.versions import RELEASED
from tests.support import daemon as daemons
from tests.support.daemon import PATIENCE_S, inputd
from tests.support.relay import lossy_relay

NEEDS = "game"
pytestmark = pytest.mark.system

GAME = Path(__file__).with_name("game.toml")
PADS = "0t plug playstation\n2t tap south\n30t tap west\n150t tap dpad_up"
COMMANDS = {  # by the tick on which they take effect
    10: ["input key_space 1 key_w 1", "flag armed on"],
    14: ["input key_space 0 key_w 0 key_p 1", "move mouse 12 -3"],
    20: ["input wheel_up 1", "rumble 0.25 0 500"],
    40: ["time_scale 0.25", "input mouse_left 1"],
    60: ["focus_lost", "time_scale 0"],
    70: ["input key_q 1", "input key_escape 1"],
    75: ["input key_q 0 key_escape 0", "time_scale 1 at 80"],
    90: ["tune look scale 2 invert_y on", "rebind move right_stick"],
    95: ["move gyro 1.5 2"],
    100: ["listen jump keep swap"],
    105: ["input key_q 1"],
    110: ["input key_q 0", "listen move.left cancel key_escape"],
    115: ["input key_escape 1"],
    120: ["input key_escape 0", "rebind dash south"],
    140: ["listen dash keep", "key_labels key_q A"],
}


def replay(script):
    done = inputd("replay", "--json", "-c", GAME, script)
    assert done.returncode == 0, done.stderr
    return [parse(line) for line in done.stdout.splitlines()]


def as_scripted(command):
    return command + ("ms" if command.startswith("rumble") else "t" * (" at " in command))


def playing(commands):
    """Instructions for a driver, and the same as steps of a script."""
    instructions, steps, tick = [], [], 0
    for due, given in commands.items():
        instructions += [f"step {due - 1 - tick}", *given]
        steps += [f"{due}t {as_scripted(each)}" for each in given]
        tick = due - 1
    return [*instructions, "step 100"], steps


def untimed(lines):
    """A script's keys are pressed at the end of their tick's span, and a stepping game's early."""
    return [line | {"input_ns": None} for line in lines]


def answers(lines, key):
    return [line for line in lines if key in line and "tick" not in line]


@pytest.fixture
def stepped(serve):
    return partial(serve, "-c", GAME, "--clock", "stepped")


def test_every_command_of_a_game_through_a_lossy_link_acts_as_in_a_replay(drive, stepped, script):
    instructions, steps = playing(COMMANDS)
    with stepped("--play", script(PADS)) as daemon, lossy_relay(daemon.address) as relay:
        lines = untimed(drive(relay.address, *instructions).finish())
    expected = untimed(replay(script(PADS, *steps, name="with-commands.script")))
    told = {"motion", "device", "time_scale", "rumble", "rebound", "listen_cancelled"}
    assert told <= {line.get("event") for line in lines}
    assert engine_edges(lines) == engine_edges(expected)
    assert is_subsequence(expected, lines)


def test_prompts_follow_the_device_and_the_layout(drive, stepped, script):
    asked = ("family", "caption jump", "caption move.up")
    instructions = ["step 5", *asked, "key_labels key_w Z", "input key_space 1", "step 1", *asked]
    with stepped("--play", script(PADS)) as daemon:
        lines = drive(daemon.address, *instructions).finish()
    assert [line["family"] for line in answers(lines, "family")] == ["playstation", "keyboard"]
    captions = answers(lines, "caption")
    assert [captions[at]["prompt"] for at in (0, 2, 3)] == ["Cross", "Space", "Z"]
    assert captions[0]["bindings"] == ["south", "key_space"]


def test_a_controls_menu_saves_what_another_run_loads(drive, stepped, tmp_path):
    asked = ("caption jump", "caption move", "tuning look", "save_bindings")
    changes = ["rebind move dpad", "tune look scale 2", "listen jump keep", "listening"]
    changes += ["input key_j 1", "step 1", "listening"]
    with stepped() as daemon:
        first = drive(daemon.address, *changes, *asked).finish()
        assert answers(first, "listening") == [{"listening": "jump"}, {"listening": None}]
        (tmp_path / "saved").write_text(first[-1]["saved"] + "\n" * 100_000)
        (tmp_path / "edited").write_text(first[-1]["saved"].replace("jump", "leap"))
        second = drive(daemon.address, f"load_bindings {tmp_path}/saved", "step 1", *asked).finish()
        third = drive(daemon.address, f"load_bindings {tmp_path}/edited", "step 1", *asked).finish()
    assert [first[-4]["bindings"], first[-3]["bindings"]] == [["south", "key_j"], ["dpad"]]
    assert first[-2]["scale"] == 2
    assert second[-4:] == first[-4:]
    assert (third[-4]["bindings"], third[-3:-1]) == (["south", "key_space"], first[-3:-1])
    assert [line for line in third if line.get("event") == "warning" and "leap" in line["text"]]


def test_a_charge_follows_the_time_scale_unless_its_action_is_unscaled(drive, stepped):
    holds = ("time_scale 0.25", "input mouse_left 1 key_escape 1", "step 21")
    with stepped() as daemon:
        lines = drive(daemon.address, *holds, "state heavy", "state menu").finish()
    assert [line["charge"] for line in lines[-2:]] == [5, 20]


def test_at_25_percent_loss_the_summed_motion_is_what_was_sent(drive, serve):
    moves = [(number % 7 - 2, number % 3) for number in range(4000)]
    instructions = [
        each
        for number, (dx, dy) in enumerate(moves)
        for each in (f"move mouse {dx} {dy}", *["frames 1"] * (number % 100 == 0))
    ]
    instructions += ["input key_space 1", "until trigger 1", "total look"]
    with serve("-c", GAME) as daemon, lossy_relay(daemon.address) as relay:
        lines = drive(relay.address, *instructions, role="sync").finish()
    assert relay.lost > 0
    assert lines[-1] == {
        "total": "look",
        "value": [sum(each) / 2 for each in zip(*moves, strict=True)],
    }


def test_keys_that_nothing_binds_are_not_journalled(drive, stepped, tmp_path):
    typed = ("input key_semicolon 1", "input key_semicolon 0 key_space 1", "step 2")
    with stepped("--record", tmp_path / "journal") as daemon:
        drive(daemon.address, *typed).finish()
    journal = (tmp_path / "journal").read_text()
    assert ('"key_space":1' in journal, "semicolon" in journal) == (True, False)


def test_a_game_moves_a_pad_to_another_seat(drive, stepped):
    with stepped("--allow-feed") as daemon, Tool(daemon.address, timeout=PATIENCE_S) as tool:
        plug = '{"type": "plug", "ns": 0, "pad": "a", "player": 2, "name": "fed"}'
        tool.call("feed", {"records": [plug]})
        lines = drive(daemon.address, "step 1", "seat 2 1", "step 2").finish()
    assert [line["name"] for line in lines if line.get("event") == "plug"] == ["fed"]


def test_a_game_brings_a_config_larger_than_a_frame_through_a_lossy_link(drive, serve, tmp_path):
    (tmp_path / "game.toml").write_text("# padding\n" * 7000 + GAME.read_text())
    instructions = ("caption dash", "input key_q 1", "step 1", "state dash")
    with serve("--clock", "stepped") as daemon, lossy_relay(daemon.address) as relay:
        lines = drive(relay.address, *instructions, config=tmp_path / "game.toml").finish()
    assert lines[1] == {"caption": "dash", "prompt": "Q", "bindings": ["east", "key_q"]}
    assert lines[-1]["just_triggered"]
    assert "table" not in [line.get("event") for line in lines]


def test_a_config_is_refused_with_the_reason_config_and_the_cause(drive, serve, tmp_path):
    def refusal(config, **options):
        (line,) = drive(daemon.address, config=config, **options).finish(status=1)
        assert line["refused"] == "config"
        return line["message"]

    texts = {"wrong": 'actions.jump = "sooth"', "fast": "tick_hz = 120", "huge": "#" * 2**21}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    with serve() as daemon:
        assert "wrong: actions.jump" in refusal(tmp_path / "wrong")
        assert "tick_hz" in refusal(tmp_path / "fast")
        assert "limit" in refusal(tmp_path / "huge")
        assert "absent" in refusal(tmp_path / "absent")
        assert "watch" in refusal(GAME, role="watch")
        with Client(daemon.address, player=2, timeout=PATIENCE_S):
            assert "player 2" in refusal(GAME)


def test_after_a_restart_the_player_is_as_the_game_last_asked(drive, serve):
    asked = ("caption jump", "caption dash", "tuning look")
    changes = ["flag armed on", "time_scale 0.5", "key_labels key_q A", "tune look scale 2"]
    changes += ["listen jump keep swap", "input key_q 1", "until rebound 2", "input key_q 0"]
    again = ["until restart 1", "until time_scale 2", "input wheel_up 1", "until trigger 1"]
    with serve() as daemon:
        driver = drive(daemon.address, *changes, *asked, *again, *asked, config=GAME)
        driver.read_until("tuning")
        before = driver.lines[-3:]
    with serve("--listen", daemon.address):
        lines = driver.finish()
    assert [line["prompt"] for line in before[:2]] == ["A", "Space"]
    assert lines[-3:] == before
    assert [line["action"] for line in lines if line.get("edge") == "trigger"] == ["shoot"]


@pytest.mark.release
def test_what_needs_the_feature_fails_clearly_with_the_first_release(drive):
    calls = ["family", "caption jump", "input key_space 1", "move mouse 1 1", "time_scale 0"]
    calls += ["listen jump keep", "rebind move dpad", "rumble 1 1 100", "save_bindings"]
    with daemons.serve(program=RELEASED[0].inputd) as daemon:
        (line,) = drive(daemon.address, config=GAME).finish(status=1)
        lines = drive(daemon.address, *calls, "rebind jump north", "until rebound 1").finish()
    assert (line["refused"], "game" in line["message"]) == ("config", True)
    assert [each["lacks"] for each in answers(lines, "lacks")] == ["game"] * len(calls)
    assert [each["bind"] for each in lines if "bind" in each] == [["north"]]
