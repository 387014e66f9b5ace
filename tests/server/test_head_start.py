from inputd.server.head_start import LEAD_NS, REST_NS, HeadStart
from inputd_client.clock import monotonic_ns


def test_a_spin_never_ends_before_the_deadline():
    for _ in range(100):
        tick_ns = monotonic_ns() + LEAD_NS
        assert HeadStart().has_begun(tick_ns)
        HeadStart().spin_until(tick_ns)
        assert monotonic_ns() >= tick_ns


def test_a_far_tick_is_slept_for():
    tick_ns = monotonic_ns() + 3600 * 10**9
    assert not HeadStart().has_begun(tick_ns)
    assert HeadStart().wake_ns(tick_ns) == tick_ns - LEAD_NS


def test_one_tick_in_eight_gets_a_head_start_at_1000_hz():
    head_start, ticks_ns = HeadStart(), range(0, 80_000_000, 1_000_000)  # long past
    wakes = []
    for tick_ns in ticks_ns:
        wakes.append((head_start.wake_ns(tick_ns), head_start.has_begun(tick_ns)))
        if head_start.has_begun(tick_ns):
            head_start.spin_until(tick_ns)
    assert wakes == [(ns, False) if ns % REST_NS else (ns - LEAD_NS, True) for ns in ticks_ns]
