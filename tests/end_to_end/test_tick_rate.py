import sys
import time

import pytest

from benchmarks.speed.rig import wakeups
from inputd.core.config import builtin_config
from inputd_client import Client, Edge
from tests.support.daemon import Seen, serve
from tests.support.journals import mashing
from tests.support.play import play

CONFIG = builtin_config().text.replace("tick_hz = 60", "tick_hz = 1000")


@pytest.fixture
def serve_script(tmp_path):
    def start(script, *arguments):
        (tmp_path / "fast.toml").write_text(CONFIG)
        (tmp_path / "test.script").write_text(script)
        return serve("-c", tmp_path / "fast.toml", "--play", tmp_path / "test.script", *arguments)

    return start


def test_edges_at_1000_hz_are_exactly_those_of_replay(serve_script):
    script = mashing(seed=1, players=4, seconds=1)
    with (
        serve_script(script, "--exit-when-done") as daemon,
        Client(daemon.address, watch=True, timeout=60) as client,
    ):
        assert client.table.tick_hz == 1000
        got = [edge for edge in Seen(client).until_goodbye().edges if not edge.synthetic]
    assert got == [line for line in play(CONFIG, script) if isinstance(line, Edge)]


@pytest.mark.skipif(sys.platform != "linux", reason="wake-ups are counted in /proc")
def test_ticks_on_which_nothing_can_happen_wake_nobody(serve_script):
    with (
        serve_script("10ms press south", "--source", "evdev") as daemon,
        Client(daemon.address, timeout=60) as client,
    ):
        seen = Seen(client).until_edge("jump trigger")
        began_s, before, first_tick = time.monotonic(), wakeups(daemon.process.pid), client.tick
        seen.until(lambda _: client.tick > first_tick + 1000)
        per_second = (wakeups(daemon.process.pid) - before) / (time.monotonic() - began_s)
    # It is about 15. A client that is held up has its keepalive repeated 50 times a second.
    assert per_second < 200
