from types import SimpleNamespace

import pytest

from inputd.core.clocks import RealClock
from inputd.core.config import parse_config
from inputd.core.events import Identity, Order, Plug, Report, Shutdown
from inputd.core.runner import Runner
from inputd.io.journal.records import write_line
from inputd.server.feeds import Feeds
from inputd_protocol.commands import Flag
from inputd_protocol.lines import Edge

MS = 1_000_000


class Rig:
    """A daemon's feeds, with one feeder and a clock that the test turns."""

    def __init__(self):
        config = parse_config('tick_hz = 1000\nactions.jump = "south"', "test.toml")
        self.runner = Runner(config)
        self.clock = RealClock(self.runner)
        self.clock.start(0)
        self.feeder = SimpleNamespace(heard_ns=0)
        self.feeds = Feeds(
            self.runner, self.clock, SimpleNamespace(client=lambda number: self.feeder)
        )
        self.now_ms, self.edges = 0, []
        self.send(Plug(0, "pad", Identity("Pad"), 1))

    def send(self, *events):
        self.feeder.heard_ns = self.now_ms * MS
        records = tuple(write_line(event).decode() for event in events)
        self.feeds.receive(1, {"records": records}, self.now_ms * MS)

    def run_to(self, end_ms):
        while self.now_ms < end_ms:
            self.now_ms += 1
            lines = self.clock.advance(self.now_ms * MS)
            self.feeds.unplug_silent(self.now_ms * MS)
            self.edges += [line for line in lines if isinstance(line, Edge)]
        return [(e.tick, e.reason or e.kind) for e in self.edges if e.kind != "begin"]


def south(at_ms, value):
    return Report(at_ms * MS, "pad", {"south": value})


def test_input_sent_ahead_is_played_on_its_own_time():
    rig = Rig()
    rig.send(south(50, 1.0), south(55, 0.0))
    assert rig.run_to(100) == [(50, "trigger"), (55, "end")]


def test_taps_that_come_late_together_stay_apart():
    rig = Rig()
    rig.run_to(300)
    rig.send(south(100, 1.0), south(120, 0.0), south(140, 1.0), south(160, 0.0))
    assert rig.run_to(400) == [(301, "trigger"), (319, "end"), (337, "trigger"), (355, "end")]


def test_a_feed_that_came_late_gets_back_on_time():
    rig = Rig()
    rig.run_to(120)
    rig.send(south(100, 1.0), south(110, 0.0), south(900, 1.0))
    assert rig.run_to(950)[-1] == (900, "trigger")


def test_a_silent_feeder_is_unplugged_and_its_old_presses_are_stale_when_it_returns():
    rig = Rig()
    rig.send(south(50, 1.0))
    assert rig.run_to(3000) == [(50, "trigger"), (1002, "unplugged")]
    rig.send(south(1100, 0.0), south(1200, 1.0), south(1250, 0.0), south(3100, 1.0))
    assert rig.run_to(3200)[2:] == [(3001, "stale"), (3100, "trigger")]


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        ([south(10, 1.0), Shutdown(20)], "only pads and commands"),
        ([south(10, 1.0), Report(20, "pad", {"sooth": 1.0})], "no control"),
        ([Order(10, 1, Flag("x" * 3000, True, at_tick=999))], "at most 2,048 bytes"),
        ([south(10, 1.0), south(61_000, 0.0)], "at most 60s ahead"),
        ([Plug(0, str(n), Identity("Pad"), 1) for n in range(128)], "at most 128 pads"),
    ],
)
def test_a_call_with_one_bad_record_plays_none(events, cause):
    rig = Rig()
    with pytest.raises(ValueError, match=cause):
        rig.send(*events)
    assert rig.run_to(50) == []
    assert len(rig.runner.pads()) == 1
