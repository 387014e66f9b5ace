from functools import partial
from pathlib import Path

import pytest

from tests.conformance.driver import parse
from tests.support.daemon import inputd
from tests.support.relay import lossy_relay
from tests.support.scripts import mashing

CONFIG = Path(__file__).with_name("inputd.toml")
KEY = bytes(range(32)).hex()
_OF_GAME = ("control", "fraction", "conflicts", "heard")
PADS = """
2t tap lb
5t set left_x 0.6 left_y -0.8 right_trigger 0.3
12t tap south
22t press north
40t release north
42t tap lb
52t tap west
54t tap west
62t tap east
82t tap start
92t tap west
112t tap rb
122t tap dpad_up
132t tap dpad_up
142t tap south
152t tap south
162t tap rb
"""
COMMANDS = {  # by the tick on which they take effect
    8: ["finish channel"],
    10: ["flag grounded off"],
    30: ["trigger heavy"],
    45: ["interrupt channel at 49"],
    57: ["clear"],
    60: ["capture on"],
    70: ["capture off", "flag grounded on at 150"],
    80: ["context menu"],
    95: ["pause 7"],
    110: ["rebind dodge rb lb+rb"],
    120: ["listen confirm"],
    140: ["listen attack", "listen"],
    160: ["rebind dodge"],
}


def replay(script):
    done = inputd("replay", "--json", "-c", CONFIG, script)
    assert done.returncode == 0, done.stderr
    return [parse(line) for line in done.stdout.splitlines()]


@pytest.fixture
def stepped(serve):
    return partial(serve, "-c", CONFIG, "--clock", "stepped", "--play")


def engine_edges(lines):
    """A machine that stands still adds synthetic edges, and loses none of the engine's."""
    return [line for line in plain(lines) if "edge" in line and not line.get("synthetic")]


def plain(lines):
    """Without the fields that only a client with the feature `game` has."""
    return [{key: line[key] for key in line if key not in _OF_GAME} for line in lines]


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(item in rest for item in part)


def test_a_lossy_link_gives_the_edges_of_a_replay(drive, serve, script):
    pads = script(mashing(3, players=2, length_ms=1000), "300ms p2 set left_x 0.5 left_y 0.4")
    with (
        serve("-c", CONFIG, "--play", pads, "--exit-when-done") as daemon,
        lossy_relay(daemon.address) as relay,
    ):
        lines = drive(relay.address, "until goodbye 1", role="watch", player=0).finish()
    assert min(relay.lost, relay.doubled, relay.reordered) > 0
    assert (lines[0], lines[-1]) == ({"connected": 0}, {"event": "goodbye"})
    assert engine_edges(lines) == engine_edges(replay(pads))


def test_every_command_through_a_lossy_link_with_a_key_acts_as_in_a_replay(drive, stepped, script):
    instructions, steps, tick = [], [], 0
    for due, commands in COMMANDS.items():
        instructions += [f"step {due - 1 - tick}", *commands]
        steps += [f"{due}t {each}{'t' * each[-1].isdigit()}" for each in commands]
        tick = due - 1
    with (
        stepped(script(PADS), env={"INPUTD_KEY": KEY}) as daemon,
        lossy_relay(daemon.address) as relay,
    ):
        lines = drive(relay.address, *instructions, "step 100", key=KEY).finish()
    expected = replay(script(PADS, *steps, name="with-commands.script"))
    assert engine_edges(lines) == engine_edges(expected)
    assert is_subsequence(plain(expected), plain(lines))


def test_the_state_follows_the_edges(drive, stepped, script):
    pads = script(
        "2t press north",
        "3t set left_x 1 right_trigger 1",
        "30t release north",
        "50t tap south 1t",
        "63t tap north 12t",
        "82t press north",
    )
    instructions = [
        *("step 10", "state heavy", "axis move", "axis throttle"),
        *("pause 5", "step 10", "state heavy"),
        *("step 10", "state heavy"),
        *("step 1", "state heavy"),
        *("step 10", "state heavy"),
        *("step 20", "state jump"),
        *("step 1", "state jump"),
        *("step 22", "state heavy"),
        *("step 1", "state heavy"),
    ]
    with stepped(pads) as daemon:
        lines = drive(daemon.address, *instructions).finish()
    states = [{k: v for k, v in line.items() if v} for line in lines if "state" in line]
    latched = {"just_triggered": True, "just_ended": True}
    assert states == [
        {"state": "heavy", "charging": True, "charge": 8},
        {"state": "move", "value": [1, 0]},
        {"state": "throttle", "value": [1, 0]},
        {"state": "heavy", "charging": True, "charge": 13},
        {"state": "heavy", "active": True, "just_triggered": True, "charge": 23, "strength": 1},
        {"state": "heavy", "active": True, "charge": 23, "strength": 1},
        {"state": "heavy", "just_ended": True},
        {"state": "jump", "strength": 1} | latched,
        {"state": "jump"},
        {"state": "heavy", "charging": True, "charge": 12, "strength": 1} | latched,
        {"state": "heavy", "charging": True, "charge": 3},
    ]


def test_a_restart_closes_what_was_open_and_gets_the_settings_again(drive, stepped, script):
    before = script("2t tap lb", "3t press north", "4t set left_x 1", name="before.script")
    after = script("5t tap south", "20t tap start", "30t tap rb", name="after.script")
    settings = ["flag grounded off", "context menu", "rebind attack rb"]
    with stepped(before) as first:
        driver = drive(
            first.address,
            *(*settings, "step 10", "state channel", "until restart 1"),
            *("state channel", "axis move", "step 60"),
        )
        assert driver.read_until("state")["active"]
        first.process.kill()
    seen = len(driver.lines)
    with stepped(after, "--listen", first.address):
        lines = driver.finish()[seen:]

    closes = [(e["action"], e["edge"], e["id"], e["reason"], e["synthetic"]) for e in lines[:2]]
    assert closes == [("channel", "interrupt", 1, "gap", True), ("heavy", "cancel", 2, "gap", True)]
    assert lines[2:4] == [{"event": "gap", "reason": each} for each in ("silence", "restart")]
    channel, move = (line for line in lines if "state" in line)
    assert (channel["active"], move["value"]) == (False, [0, 0])
    steps = [after.read_text(), *(f"1t {each}" for each in settings)]
    assert engine_edges(lines) == engine_edges(replay(script(*steps)))


def test_a_late_watcher_gets_a_snapshot_and_a_goodbye(drive, stepped, script):
    with stepped(script("2t press south", "3t press north")) as daemon:
        drive(daemon.address, "step 10", role="watch").finish()
        driver = drive(
            daemon.address,
            *("until begin 2", "state jump", "state heavy", "until goodbye 1"),
            role="watch",
        )
        jump, heavy = driver.read_until("state"), driver.read_until("state")
    assert (jump["active"], jump["just_triggered"], heavy["charge"]) == (True, False, 7)
    lines = driver.finish()
    assert [(e["action"], e["edge"]) for e in lines if e.get("synthetic")][:3] == [
        ("jump", "begin"),
        ("jump", "trigger"),
        ("heavy", "begin"),
    ]
    assert lines[-1] == {"event": "goodbye"}
