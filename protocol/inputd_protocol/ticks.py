"""Between ticks and game time. Tick `n` is due at `n / tick_hz` seconds."""

SECOND_NS = 1_000_000_000
MILLISECOND_NS = 1_000_000


def tick_time_ns(tick: int, tick_hz: int) -> int:
    return tick * SECOND_NS // tick_hz


def tick_taking(time_ns: int, tick_hz: int) -> int:
    """The first tick due at or after a time: the one that takes input stamped then."""
    return -(-time_ns * tick_hz // SECOND_NS)


def last_tick_due(time_ns: int, tick_hz: int) -> int:
    """The last tick due at or before a time."""
    return tick_taking(time_ns + 1, tick_hz) - 1


def earliest(one: int | None, other: int | None) -> int | None:
    """Of two moments, where None is never."""
    return other if one is None or (other is not None and other < one) else one
