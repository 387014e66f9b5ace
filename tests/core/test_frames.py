"""Frames as `Local(sync=True)` cuts them, with reports stamped as a kernel would."""

from itertools import pairwise
from random import Random

import pytest

from inputd.core.clocks import RealClock
from inputd.core.config import parse_config
from inputd.core.events import Barrier, Identity, Plug, Report
from inputd.core.frames import Frames, Pace
from inputd.core.runner import Runner, replay
from inputd_protocol.lines import Edge

MS = 1_000_000
START = 9_000 * MS


class Game:
    def __init__(self, tick_hz=60):
        self.config = parse_config(f'tick_hz = {tick_hz}\nactions.jump = "south"', "test.toml")
        self.journal, self.lines, self.ticks = [], [], []
        self.runner = Runner(self.config, record=self.journal.append)
        self.clock = RealClock(self.runner)
        self.frames, self.pace = Frames(self.clock, tick_hz), Pace(tick_hz)
        self.now_ns, self.is_down = START, False
        self.clock.start(START)
        self.clock.submit(Plug(START, "pad", Identity("Pad")))
        self.frame(0)

    def frame(self, length_ms, reports_at_ms=()):
        """Gives the edges. Each report, so long after the last poll, toggles the button."""
        for at_ms in reports_at_ms:
            self.is_down = not self.is_down
            values = {"south": float(self.is_down)}
            self.clock.submit(Report(self.now_ns + round(at_ms * MS), "pad", values))
        self.now_ns += round(length_ms * MS)
        self.pace.note_poll(self.now_ns)
        self.frames.cut(self.now_ns, self.pace)
        lines = self.clock.advance(self.now_ns)
        self.lines += lines
        self.ticks.append(self.clock.tick(self.now_ns))
        return [line for line in lines if isinstance(line, Edge)]

    def run(self, lengths_ms):
        """Gives how many ticks each frame got."""
        first = len(self.ticks) - 1
        for length_ms in lengths_ms:
            self.frame(length_ms)
        return [later - earlier for earlier, later in pairwise(self.ticks[first:])]


def jittered(fps, count, jitter_ms, seed=1):
    rng = Random(seed)
    times_ms = [1000 * number / fps + rng.uniform(0, jitter_ms) for number in range(count + 1)]
    return [later - earlier for earlier, later in pairwise(times_ms)]


@pytest.mark.parametrize("fps", [57.5, 59.94, 60, 62.5])
@pytest.mark.parametrize("jitter_ms", [0, 1, 4])
def test_within_five_percent_every_frame_gets_one_tick(fps, jitter_ms):
    assert set(Game().run(jittered(fps, 2000, jitter_ms))) == {1}


@pytest.mark.parametrize(
    ("fps", "tick_hz", "counts"),
    [(30, 60, {2}), (144, 60, {0, 1}), (120, 60, {0, 1}), (50, 60, {1, 2}), (66, 60, {0, 1})],
)
def test_at_other_rates_game_time_keeps_the_pace_of_the_wall(fps, tick_hz, counts):
    game = Game(tick_hz)
    assert set(game.run(jittered(fps, 2000, 2))) == counts
    assert game.ticks[-1] == pytest.approx(2000 * tick_hz / fps, abs=3)


@pytest.mark.parametrize(("fps", "tick_hz"), [(59.94, 60), (62.5, 60), (30, 60), (60, 1000)])
def test_a_press_just_before_a_poll_is_in_it(fps, tick_hz):
    game = Game(tick_hz)
    for length_ms in jittered(fps, 300, 3):
        edges = game.frame(length_ms, [length_ms - 0.001])
        assert edges[-1].kind == ("trigger" if game.is_down else "end")


def test_a_game_that_changes_its_rate_gains_or_loses_only_a_few_ticks():
    game, seconds = Game(), 0
    for fps in (60, 144, 60, 30, 60, 240, 20):
        game.run(jittered(fps, 2 * fps, 1))
        seconds += 2
    assert game.ticks[-1] == pytest.approx(60 * seconds, abs=6)


@pytest.mark.parametrize(("hitch_ms", "ticks"), [(25, 1), (33.4, 2), (100, 6), (5000, 300)])
def test_a_hitch_gets_the_ticks_that_it_lasted_and_the_lock_holds(hitch_ms, ticks):
    game = Game()
    game.run([16] * 100)
    assert game.run([hitch_ms] + [16] * 100) == [ticks] + [1] * 100


@pytest.mark.parametrize("fps", [30, 60, 144])
def test_the_time_that_a_stall_drops_is_not_played_in_later_frames(fps):
    game = Game()
    game.run([1000 / fps] * 100)
    game.frame(2000, [1])
    assert game.clock.dropped_ns == pytest.approx(1740 * MS, abs=20 * MS)
    assert sum(game.run([1000 / fps] * fps)) == pytest.approx(60, abs=1)


def test_a_burst_of_quick_frames_gains_no_more_than_a_tick():
    game = Game()
    game.run([16.67] * 100)
    assert sum(game.run([2.5] * 4)) == 1


def test_polls_that_claim_to_be_locked_cannot_hurry_game_time():
    game = Game()
    game.run([16.67] * 100)
    game.pace.note_poll = lambda time_ns: None
    assert sum(game.run([2] * 1000)) == pytest.approx(120 * 1.07, abs=2)


def reports_ns(game):
    return [event.time_ns for event in game.journal if isinstance(event, Report)]


@pytest.mark.parametrize("length_ms", [12, 16, 16.683, 21, 33.3])
def test_reports_keep_their_spacing_however_long_the_frame(length_ms):
    game = Game()
    game.run([16.683] * 20)
    game.frame(length_ms, [0.5, 4.5, 8.5, 11])
    assert [b - a for a, b in pairwise(reports_ns(game))] == [4 * MS, 4 * MS, 2.5 * MS]


def test_reports_that_span_more_than_their_tick_are_drawn_together_evenly():
    game = Game()
    game.run([16.683] * 20)
    game.frame(21, range(1, 22))
    gaps = [b - a for a, b in pairwise(reports_ns(game))]
    assert gaps == pytest.approx([833_333] * 20, abs=1)


@pytest.mark.parametrize("seed", range(20))
def test_whatever_the_frames_time_never_goes_back_and_the_journal_replays(seed):
    rng, game = Random(seed), Game()
    for _ in range(12):
        usual_ms = rng.choice([1, 7, 16, 16.7, 33, 120, 600])
        for _ in range(rng.randrange(30)):
            length_ms = usual_ms * rng.uniform(0.7, 1.3)
            game.frame(
                length_ms, sorted(rng.uniform(0, length_ms) for _ in range(rng.randrange(4)))
            )
    lines = game.lines + game.runner.close(game.ticks[-1] + 1)
    barriers = [event.time_ns for event in game.journal if isinstance(event, Barrier)]
    for times in game.ticks, barriers, reports_ns(game):
        assert times == sorted(times)
    assert list(replay(game.config, game.journal)) == lines
