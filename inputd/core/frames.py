r"""`sync=True`: the game's frame is the tick, so that a press never waits for both.

Each poll *cuts* game time: the tick that is nearest is made due at that moment, and so takes all
input up to it. Until then that tick is held. Below, `|` is a poll and a number is a tick that runs.

    LOCKED: within 5% of the tick rate.       SLOWER: ticks between polls run on time, and
    Game time follows the polls               the last of each frame is the poll's

    polls  |------|------|-------|            polls  |-------------|-------------|
    ticks  1      2      3       4            ticks  1      2      3      4      5

    FASTER: a poll gets the tick that is      HITCH: a held tick waits three quarters of its
    nearest, or none if that one has run      length. Then ticks go on, until a poll cuts again

    polls  |--|--|--|--|--|--|--|             polls  |------|----------------------|------|
    ticks  1     2        3     4             ticks  1      2           3 4        5      6

Unless locked, what cuts have gained and lost is made up, so game time keeps the wall's pace.
"""

from collections import deque

from inputd.core.clocks import RealClock
from inputd_protocol.ticks import MILLISECOND_NS, SECOND_NS

LOCKS_WITHIN = 0.05
UNLOCKS_BEYOND = 0.07  # or a game just inside the limit would fall in and out
HOLD_TICKS = 0.75
MAX_STEADY_JITTER_NS = 3 * MILLISECOND_NS // 2

_RATE_FRAMES = 64
_PERIOD_FRAMES = 9
_MAX_JITTER_NS = 4 * MILLISECOND_NS  # what one frame may count for, however late
_MAX_DRIFT_TICKS = 0.75  # from the wall, for the sake of as many ticks in each frame


class Pace:
    """What a game's last frames tell of its next."""

    def __init__(self, tick_hz: int) -> None:
        self.period_ns = 0  # of its frames; 0 until it is known
        self.is_locked = False
        self.polled_ns: int | None = None
        self._tick_ns = SECOND_NS // tick_hz
        self._latest_ns: deque[int] = deque(maxlen=_PERIOD_FRAMES)
        self._usual_ns: deque[int] = deque(maxlen=_RATE_FRAMES)  # all but hitches
        self._jitter_ns = _MAX_JITTER_NS

    @property
    def is_steady(self) -> bool:
        """Whether the next poll can be foreseen well enough to run its tick ahead of it."""
        return self._jitter_ns < MAX_STEADY_JITTER_NS

    def note_poll(self, time_ns: int) -> None:
        last_ns, self.polled_ns = self.polled_ns, time_ns
        if last_ns is None or time_ns <= last_ns:
            return
        length_ns = time_ns - last_ns
        self._jitter_ns += (
            min(abs(length_ns - self.period_ns), _MAX_JITTER_NS) - self._jitter_ns
        ) // 8
        self._latest_ns.append(length_ns)
        self.period_ns = sorted(self._latest_ns)[len(self._latest_ns) // 2]
        if length_ns < self.period_ns * (1 + HOLD_TICKS):
            self._usual_ns.append(length_ns)
        if abs(self.period_ns / self._tick_ns - 1) > 0.25:  # it has changed its rate, at a stroke
            self._usual_ns.clear()
        rate = self._tick_ns * len(self._usual_ns) / (sum(self._usual_ns) or 1)
        self.is_locked = abs(rate - 1) <= (UNLOCKS_BEYOND if self.is_locked else LOCKS_WITHIN)


class Frames:
    """Gives a game's frames their ticks. Each call is to be followed by the clock's `advance`."""

    def __init__(self, clock: RealClock, tick_hz: int) -> None:
        self._clock = clock
        self._tick_hz = tick_hz
        self._hold_ns = round(HOLD_TICKS * SECOND_NS / tick_hz)
        self._frame_tick = -1  # the last of the last frame
        self._gained_ns = 0  # by cuts, on the wall
        self._spare_ns = 0  # how much more they may gain, as of the last one
        self._cut_ns = 0

    def cut(self, now_ns: int, pace: Pace) -> None:
        """A frame begins now. If it is to have no new tick, the next one is held."""
        tick = max(self._tick_for(now_ns, pace), self._clock.last_tick)
        # Its tick has run unasked, without what came since: the keys that the game just passed on.
        is_spent = self._frame_tick < tick == self._clock.last_tick
        self._frame_tick = tick = tick + (is_spent and self._may_gain(tick + 1, now_ns))
        if tick > self._clock.last_tick:
            gained_ns = self._clock.make_due(tick, now_ns)
            self._gained_ns = 0 if pace.is_locked else self._gained_ns + gained_ns
            self._spare_ns, self._cut_ns = self._spare_at_ns(now_ns) - gained_ns, now_ns
        else:
            self._clock.hold(tick + 1, now_ns + self._hold_ns)

    def expect(self, poll_ns: int, pace: Pace) -> None:
        """Hold the tick that a poll at that time would get."""
        tick = max(self._tick_for(poll_ns, pace), self._clock.last_tick + 1)
        self._clock.hold(tick, max(poll_ns, self._clock.on_time_ns(tick)) + self._hold_ns)

    def let_go(self) -> None:
        """No game leads any more."""
        self._clock.hold(0, 0)
        self._gained_ns = 0

    def _spare_at_ns(self, now_ns: int) -> int:
        """Whatever a game's polls claim, game time cannot outrun the wall by more than a lock."""
        earned_ns = round((now_ns - self._cut_ns) * UNLOCKS_BEYOND)
        return min(self._spare_ns + earned_ns, SECOND_NS // self._tick_hz)

    def _may_gain(self, tick: int, poll_ns: int) -> bool:
        return self._clock.on_time_ns(tick) - poll_ns <= max(self._spare_at_ns(poll_ns), 0)

    def _tick_for(self, poll_ns: int, pace: Pace) -> int:
        self._frame_tick = min(self._frame_tick, self._clock.last_tick)  # a stall drops ticks
        since_ns = poll_ns - self._clock.on_time_ns(self._frame_tick)
        ticks = (since_ns - (0 if pace.is_locked else self._gained_ns)) * self._tick_hz / SECOND_NS
        usual = round(pace.period_ns * self._tick_hz / SECOND_NS)
        if pace.is_locked and ticks < 1 + HOLD_TICKS:
            return self._frame_tick + self._may_gain(self._frame_tick + 1, poll_ns)
        if usual and abs(ticks - usual) < _MAX_DRIFT_TICKS:
            return self._frame_tick + usual
        return self._frame_tick + round(ticks)
