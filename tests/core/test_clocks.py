from hypothesis import given
from hypothesis import strategies as st

from inputd.core.clocks import RealClock, SteppedClock
from inputd.core.config import parse_config
from inputd.core.events import Identity, Plug, Report, Unplug
from inputd.core.runner import Runner, replay
from inputd.io.sources.script.parse import parse_script
from inputd_protocol.lines import Edge

MS = 1_000_000
START = 5_000 * MS
CONFIG = """
tick_hz = 100
actions.jump = "south"
actions.attack = { bind = "west", duration = "1s" }
"""


def started(kind=RealClock, config=CONFIG, script="", **options):
    config = parse_config(config, "test.toml")
    clock = kind(Runner(config, parse_script(script, "test", config), **options))
    clock.start(START)
    clock.submit(Plug(START, "pad", Identity("Pad")))
    clock.advance(START)
    return clock


def report(clock, at_ms, **values):
    clock.submit(Report(START + int(at_ms * MS), "pad", values))


def edges(lines):
    return [
        " ".join(filter(None, (str(e.tick), e.action, e.kind, e.reason)))
        for e in lines
        if isinstance(e, Edge)
    ]


def test_no_tick_runs_a_nanosecond_early():
    clock = started()
    report(clock, 12, south=1.0)
    assert clock.deadline_ns() == START + 20 * MS
    assert clock.advance(START + 20 * MS - 1) == []
    assert edges(clock.advance(START + 20 * MS)) == ["2 jump begin", "2 jump trigger"]


def test_deadlines_have_not_drifted_after_a_day():
    clock = started(config='tick_hz = 60\nactions.jump = "south"')
    report(clock, 86_400_000, south=1.0)
    assert clock.deadline_ns() == START + 86_400_000 * MS
    assert clock.advance(clock.deadline_ns())[0].tick == 86_400 * 60


def test_an_idle_clock_and_a_held_button_need_no_tick():
    clock = started()
    assert clock.deadline_ns() is None
    report(clock, 5, south=1.0)
    clock.advance(START + 10 * MS)
    assert clock.deadline_ns() is None


def test_input_is_placed_by_its_stamp_and_not_by_when_it_was_read():
    clock = started()
    clock.advance(START + 100 * MS)
    report(clock, 31, south=1.0)
    report(clock, 55, south=0.0)
    lines = clock.advance(START + 200 * MS)
    assert edges(lines) == ["4 jump begin", "4 jump trigger", "6 jump end"]
    assert lines[0].input_ns == 31 * MS


def test_input_too_late_for_its_tick_goes_to_the_next():
    clock = started()
    report(clock, 18, west=1.0)
    clock.advance(START + 20 * MS)
    report(clock, 19, south=1.0)
    assert edges(clock.advance(START + 30 * MS)) == ["3 jump begin", "3 jump trigger"]


def test_a_long_idle_time_is_no_stall():
    clock = started()
    report(clock, 60_000, south=1.0)
    assert edges(clock.advance(START + 60_001 * MS)) == ["6000 jump begin", "6000 jump trigger"]
    assert clock.dropped_ns == 0


def test_a_stall_drops_all_but_the_last_quarter_second():
    clock = started()
    report(clock, 5, south=1.0)
    clock.advance(START + 10 * MS)
    report(clock, 15, south=0.0)
    report(clock, 500, west=1.0)
    report(clock, 1900, south=1.0)
    lines = clock.advance(START + 2000 * MS)
    assert clock.dropped_ns == 1730 * MS
    assert sorted(edges(lines)[:2]) == ["2 attack missed stale", "2 jump end"]
    assert edges(lines)[2:] == ["17 jump begin", "17 jump trigger"]
    assert lines[-1].input_ns == 170 * MS
    assert clock.tick(START + 2000 * MS) == 27


def test_a_press_from_a_stall_is_stale_even_if_it_is_read_after_it():
    clock = started()
    report(clock, 5, south=1.0)
    clock.advance(START + 2000 * MS)
    report(clock, 500, west=1.0)
    assert edges(clock.advance(START + 2010 * MS)) == ["2 attack missed stale"]


def test_a_press_counts_though_overload_has_dropped_its_time():
    clock = started()
    report(clock, 5, south=1.0)
    report(clock, 500, west=1.0)
    for at_ms in range(20, 2000, 20):
        clock.observe(START + at_ms * MS)
    assert edges(clock.advance(START + 2000 * MS))[2:] == ["1 attack begin", "1 attack trigger"]
    assert clock.dropped_ns == 1740 * MS


def test_a_report_does_not_overtake_the_plug_of_its_pad():
    clock = started()
    clock.submit(Unplug(START + 25 * MS, "pad"))
    clock.submit(Plug(START + 35 * MS, "pad", Identity("Pad")))
    report(clock, 29, south=1.0)
    assert edges(clock.advance(START + 50 * MS)) == ["4 jump begin", "4 jump trigger"]


SCRIPT = "10ms tap west\n0.9s tap west\n1s tap south 400ms\n3s press south"


@given(st.lists(st.integers(1, 900), min_size=1))
def test_a_played_file_gives_the_lines_of_a_replay_whatever_stalls(pauses_ms):
    config = parse_config(CONFIG, "test.toml")
    events = parse_script(SCRIPT, "test", config)
    clock = RealClock(Runner(config, events, close_when_done=True))
    clock.start(START)
    lines, turn = [], 0
    while (deadline_ns := clock.deadline_ns()) is not None:
        lines += clock.advance(deadline_ns + pauses_ms[turn % len(pauses_ms)] * MS)
        turn += 1
    assert lines == list(replay(config, events))


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(-30, 0), st.booleans()), max_size=40))
def test_what_is_recorded_replays_to_the_same_lines_despite_stalls_and_late_input(turns):
    journal = []
    config = parse_config(CONFIG, "test.toml")
    clock = RealClock(runner := Runner(config, record=journal.append))
    clock.start(START)
    clock.submit(Plug(START, "pad", Identity("Pad")))
    lines, now_ms = [], 0
    for pause_ms, late_ms, down in turns:
        report(clock, now_ms + late_ms, south=float(down), west=float(down))
        now_ms += pause_ms
        lines += clock.advance(START + now_ms * MS)
    lines += runner.close(clock.tick(START + now_ms * MS) + 1)
    assert list(replay(config, journal)) == lines


def test_a_stepped_clock_runs_just_the_ticks_allowed_whatever_the_time():
    clock = started(SteppedClock, script="50ms p2 tap south 20ms")
    clock.allowed_tick = 4
    assert edges(clock.advance(START + 10_000 * MS)) == []
    assert clock.deadline_ns() is None
    clock.allowed_tick = 6
    assert edges(clock.advance(0)) == ["5 jump begin", "5 jump trigger"]
    assert clock.tick(0) == 6


def test_a_stepped_clock_gives_a_real_press_to_its_next_tick():
    clock = started(SteppedClock)
    clock.allowed_tick = 9
    clock.advance(0)
    report(clock, 123_456, south=1.0)
    clock.allowed_tick = 20
    assert edges(clock.advance(0)) == ["10 jump begin", "10 jump trigger"]


def test_a_reload_before_tick_0_of_a_stepped_clock_replays_alike():
    config, journal = parse_config(CONFIG, "test.toml"), []
    runner = Runner(config, parse_script("0 tap south", "s", config), record=journal.append)
    clock = SteppedClock(runner)
    runner.reconfigure(clock.stamp_ns(0), parse_config(CONFIG + "# saved", "test.toml"))
    clock.start(0)
    clock.allowed_tick = 9
    assert clock.advance(0) + runner.close(10) == list(replay(config, journal))
    assert [event.time_ns for event in journal] == sorted(event.time_ns for event in journal)
