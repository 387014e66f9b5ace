"""Pads made with uinput, through `inputd serve`, to a client."""

import json
import time
from itertools import groupby

import pytest
from msgspec.structs import replace

from inputd.core.controls import BUTTONS, STICK_DIRECTIONS, TRIGGERS
from inputd.io.sources.recording.evemu import parse_evemu
from inputd_client import Client
from inputd_protocol.lines import PadChange
from tests.support.daemon import PATIENCE_S, Seen, inputd, serve
from tests.support.uinput import BTN_EAST, BTN_SOUTH, KEYBOARD, XBOX_PAD, VirtualDevice

pytestmark = pytest.mark.kernel

KEY_A, KEY_SPACE = 30, 57
# So that a slow machine makes no press stale, and a real pad on it takes no seat.
PATIENT = 'max_catch_up = "600s"\n'
ONLY_THESE_PADS = '[pads.ours]\nport = "test/*"\n[pads.real]\nignore = true\n'

EVERY_CONTROL = "[actions]\n" + "".join(
    f'{control} = "{control}"\n' for control in (*BUTTONS, *TRIGGERS, *STICK_DIRECTIONS)
)
FOUR_PRESSES = [
    f"{control} {edge}"
    for control in ("dpad_down", "dpad_up", "dpad_up", "east")
    for edge in ("begin", "trigger", "end")
]
WITH_A_KEYBOARD = """
[actions]
jump = ["south", "key_space"]
heavy = { bind = "east", trigger = "release" }

[pads.keys]
keyboard = true
port = "test/*"
seat = 1
"""


def has_pads(count):
    def condition(seen):
        changes = (line for line in seen.lines if isinstance(line, PadChange))
        return count == sum(1 if change.plugged else -1 for change in changes)

    return condition


def play_in_real_time(pad, events, seen):
    """Returns the clock just before and after each report's write, by its time in the file."""
    written, due_ns, previous_ns = {}, 0, 0
    for time_ns, report in groupby(events, key=lambda event: event.time_ns):
        # From the report before, so that a stall here never squeezes two presses into one tick.
        time.sleep(max(0, due_ns + time_ns - previous_ns - time.monotonic_ns()) / 1e9)
        before_ns = time.monotonic_ns()
        pad.play([(event.type, event.code, event.value) for event in report])
        due_ns, previous_ns = time.monotonic_ns(), time_ns
        written[time_ns] = before_ns, due_ns
        seen.poll()  # a client throws away what its game leaves lying for long
    return written


def test_the_mad_catz_recording_reaches_a_client_as_replay_prints_it(data, tmp_path):
    recording, config = data / "evemu" / "madcatz-xbox360.events", tmp_path / "inputd.toml"
    config.write_text(PATIENT + EVERY_CONTROL)
    printed = inputd("replay", recording, "-c", config, "--json").stdout.splitlines()
    replayed = [line for line in map(json.loads, printed) if "edge" in line]
    assert [f"{line['action']} {line['edge']}" for line in replayed] == FOUR_PRESSES

    config.write_text(PATIENT + EVERY_CONTROL + ONLY_THESE_PADS)
    device, events = parse_evemu(recording.read_text().splitlines(), recording.name)
    with (
        serve("-c", config, "--source", "evdev") as daemon,
        Client(daemon.address, player=1, timeout=PATIENCE_S) as client,
    ):
        seen = Seen(client)
        with VirtualDevice(replace(device, port="test/1")) as pad:
            seen.until(has_pads(1))
            written = play_in_real_time(pad, list(events), seen)
            seen.until_edge("east end")
        seen.until(has_pads(0))
        assert daemon.stop() == 0
        seen.until_goodbye()
    assert seen.words == FOUR_PRESSES

    # One offset between the two clocks puts every press within the write that made it.
    presses = [
        (edge.input_ns, *written[line["input_ns"]])
        for edge, line in zip(seen.edges, replayed, strict=True)
        if edge.kind == "trigger"
    ]
    least_ns = max(before_ns - input_ns for input_ns, before_ns, _ in presses)
    most_ns = min(after_ns - input_ns for input_ns, _, after_ns in presses)
    assert least_ns <= most_ns + 1000  # the kernel's stamps are in microseconds


def test_a_pad_and_a_keyboard_share_a_player_and_an_unplug_fires_nothing(tmp_path):
    config, journal = tmp_path / "inputd.toml", tmp_path / "journal"
    config.write_text(PATIENT + WITH_A_KEYBOARD + ONLY_THESE_PADS)
    with (
        serve("-c", config, "--source", "evdev", "--record", journal) as daemon,
        Client(daemon.address, player=1, timeout=PATIENCE_S) as client,
    ):
        seen = Seen(client)
        with (
            VirtualDevice(replace(KEYBOARD, port="test/1")) as keyboard,
            VirtualDevice(replace(XBOX_PAD, port="test/2")) as pad,
        ):
            seen.until(has_pads(2))
            keyboard.tap(KEY_A)
            keyboard.tap(KEY_SPACE)
            seen.until_edge("jump end")
            pad.tap(BTN_SOUTH)
            seen.until(lambda _: seen.words.count("jump end") == 2)
            pad.press(BTN_EAST)
            seen.until_edge("heavy begin")
        seen.until(has_pads(0))
        assert daemon.stop() == 0
    jump = ["jump begin", "jump trigger", "jump end"]
    assert seen.words == [*jump, *jump, "heavy begin", "heavy cancel unplugged"]
    recorded = journal.read_text()
    assert recorded.count("key_space") >= 3  # in the config, its press and its release
    assert "key_a" not in recorded
