"""A pad made with uinput, to a game whose frames are the ticks."""

import time
from random import Random

import pytest
from msgspec.structs import replace

from inputd import Local
from inputd_client import Client
from tests.end_to_end.test_kernel_pad import ONLY_THESE_PADS, PATIENT, has_pads
from tests.support.daemon import PATIENCE_S, Seen, serve
from tests.support.scripts import as_printed, replayed
from tests.support.uinput import BTN_EAST, BTN_SOUTH, XBOX_PAD, VirtualDevice

pytestmark = pytest.mark.kernel

CONFIG = PATIENT + 'tick_hz = 20\n[actions]\njump = "south"\ndodge = "east"\n' + ONLY_THESE_PADS
BUTTONS = {"jump": BTN_SOUTH, "dodge": BTN_EAST}
FRAME_S = 0.05
TAPS = 30


def play(seen):
    """Taps that fall anywhere in a frame, and last for none to two. Gives their actions."""
    random, made = Random(1), []
    with VirtualDevice(replace(XBOX_PAD, port="test/1")) as pad:
        seen.until(has_pads(1))
        seen.until(lambda _: seen.client.synced)
        for _ in range(TAPS):
            # On a slow machine two taps could fall in one tick, where the newer replaces the older.
            if count(seen, "trigger") < len(made):
                seen.until(lambda _: count(seen, "trigger") >= len(made))
            made.append(random.choice(list(BUTTONS)))
            before_s = random.uniform(0, FRAME_S)
            time.sleep(before_s)
            pad.press(BUTTONS[made[-1]])
            for _ in range(random.randrange(3)):
                time.sleep(FRAME_S - before_s)
                seen.poll()
                time.sleep(before_s)
            pad.release(BUTTONS[made[-1]])
            time.sleep(FRAME_S - before_s)
            seen.poll()
        seen.until(lambda _: count(seen, "end") >= TAPS)
    seen.until(has_pads(0))
    return made


def real_edges(seen):
    return [edge for edge in seen.edges if not edge.synthetic]


def count(seen, kind):
    return sum(edge.kind == kind for edge in real_edges(seen))


def check(seen, made):
    triggers = [edge for edge in real_edges(seen) if edge.kind == "trigger"]
    assert [edge.action for edge in sorted(triggers, key=lambda edge: edge.input_ns)] == made
    assert [edge.action for edge in triggers] == made
    assert len(real_edges(seen)) == 3 * TAPS


def test_taps_reach_a_synced_client_once_and_in_order_and_the_journal_replays_them(tmp_path):
    config, journal = tmp_path / "inputd.toml", tmp_path / "journal"
    config.write_text(CONFIG)
    with (
        serve("-c", config, "--source", "evdev", "--record", journal) as daemon,
        Client(daemon.address, timeout=PATIENCE_S, sync=True) as client,
    ):
        made = play(seen := Seen(client))
        assert daemon.stop() == 0
    check(seen, made)
    assert as_printed(seen.edges) == replayed(journal)


def test_taps_reach_a_synced_local_once_and_in_order():
    with Local(toml=CONFIG, source="evdev", sync=True) as local:
        made = play(seen := Seen(local))
    check(seen, made)
