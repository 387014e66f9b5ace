"""A player's own time."""


class PlayerClock:
    """Counts the ticks that were not paused.

    A pause and the tick after it share one value of `now`. To every timer they are one long tick.
    """

    __slots__ = ("_resume_tick", "now", "paused", "tick")

    def __init__(self) -> None:
        self.tick = 0
        self.now = 0
        self.paused = False
        self._resume_tick = 0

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
        return None if timer_at is None else self.tick + timer_at - self.now


def earlier(one: int | None, other: int | None) -> int | None:
    """Of two timers, where None is never."""
    return other if one is None else one if other is None else min(one, other)
