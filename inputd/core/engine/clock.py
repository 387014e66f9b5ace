"""A player's own time."""

from inputd_protocol.table import TICK_PARTS

NEVER = 2**62  # as a moment


class PlayerClock:
    """Counts the ticks that were not paused.

    A pause and the tick after it share one value of `now`. To every timer they are one long tick.
    """

    __slots__ = ("_resume_tick", "now", "paused", "plain", "scaled", "tick")

    def __init__(self) -> None:
        self.tick = 0
        self.now = 0
        self.paused = False
        self._resume_tick = 0
        self.scaled = Timer(self)
        self.plain = Timer(self)  # for actions that are unscaled

    def advance(self, tick: int) -> None:
        running_since = self._resume_tick if self.paused else self.tick
        self.paused = tick < self._resume_tick
        if not self.paused:
            self.now += tick - running_since
        self.tick = tick

    def pause(self, ticks: int) -> None:
        """Stand still from this tick on, in place of any pause that is running."""
        self._resume_tick = self.tick + ticks
        self.paused = ticks > 0

    def next_tick(self, timer_at: int | None) -> int | None:
        """The next tick to run for a timer: its own, or first the one that ends the pause."""
        if self.paused:
            return self._resume_tick
        return None if timer_at is None or timer_at >= NEVER else self.tick + timer_at - self.now


class Timer:
    """The time that actions go by, in 256ths of a tick. It moves by `rate` with each moment."""

    __slots__ = ("_clock", "_rate_before", "_since_at", "_since_parts", "rate")

    def __init__(self, clock: PlayerClock) -> None:
        self._clock = clock
        self.rate = self._rate_before = TICK_PARTS
        self._since_at = self._since_parts = 0  # when the rate last changed

    def parts(self) -> int:
        return self._since_parts + (self._clock.now - self._since_at) * self.rate

    def set_rate(self, rate: int) -> None:
        if self._clock.now != self._since_at:
            self._since_parts, self._since_at = self.parts(), self._clock.now
            self._rate_before = self.rate
        self.rate = rate

    def after(self, start_parts: int, ticks: int) -> int:
        """The first moment at which so many ticks have passed, if the rate stays.

        Every moment before the rate last changed is given as the last of them.
        """
        ahead = start_parts + ticks * TICK_PARTS - self._since_parts
        if ahead > 0:
            return self._since_at - (-ahead // self.rate) if self.rate else NEVER
        return self._since_at if ahead > -self._rate_before else self._since_at - 1


def earlier(one: int | None, other: int | None) -> int | None:
    """Of two timers, where None is never."""
    return other if one is None else one if other is None else min(one, other)
