"""When ticks run: on wall time, or when games ask for them. The time is always handed in."""

from abc import ABC, abstractmethod
from collections import deque
from sys import maxsize
from typing import NamedTuple

from msgspec.structs import replace

from inputd.core.events import Event, Fed, Order, PadEvent, Report, Unplug
from inputd.core.queue import Origin
from inputd.core.runner import Runner
from inputd_protocol.lines import Line
from inputd_protocol.ticks import last_tick_due, tick_taking, tick_time_ns

_LATENESS_SAMPLES = 1000


class Allowance(NamedTuple):
    """No further tick runs once there have been so many, or they have made so many lines."""

    ticks: int = maxsize
    lines: int = maxsize


_ALL = Allowance()


class Clock(ABC):
    """Runs those ticks on which something can happen, and puts real pads into game time."""

    def __init__(self, runner: Runner) -> None:
        self.started = False
        self._runner = runner
        self._tick_hz = runner.tick_hz

    @property
    def is_running(self) -> bool:
        """Whether game time passes by itself."""
        return False

    def start(self, now_ns: int) -> None:
        """Let tick 0 run."""
        self.started = True

    @abstractmethod
    def submit(self, event: Fed) -> None:
        """Pass on an event that is stamped in monotonic time, as a real pad's are."""

    @abstractmethod
    def advance(self, now_ns: int, allowance: Allowance = _ALL) -> list[Line]:
        """Run the ticks that may run by now."""

    @abstractmethod
    def deadline_ns(self) -> int | None:
        """When `advance` is next needed, if nothing else comes in."""

    @abstractmethod
    def game_time_ns(self, now_ns: int) -> int:
        """True just after `advance` or `observe`; never past an unrun tick, and -1 until tick 0."""

    def observe(self, now_ns: int) -> None:
        """Make the readings true for this time, and run no tick."""
        self.advance(now_ns, Allowance(ticks=0))

    def tick(self, now_ns: int) -> int:
        """The last tick that is over, whether or not anything happened on it."""
        return last_tick_due(self.game_time_ns(now_ns), self._tick_hz)

    def stamp_ns(self, now_ns: int) -> int:
        """The game time for something that happens now, which the next tick takes."""
        return self.game_time_ns(now_ns) + 1

    def _time_ns(self, tick: int) -> int:
        return tick_time_ns(tick, self._tick_hz)


class RealClock(Clock):
    """Tick `n` is due `n / tick_hz` after the origin, which only stalls and `make_due` move.

           last tick                                             now
    wall   ----|............ dropped ............|---|---|---|---|
                 presses in here are stale        <-max_catch_up->
    game   ----|---|---|---|---|

    Under overload time is dropped too. But the game is only slow, so those presses count.
    """

    def __init__(self, runner: Runner) -> None:
        super().__init__(runner)
        self.dropped_ns = 0
        self.behind_ns = 0  # how overdue the first tick is that the last `advance` left unrun
        self.lateness_ns: deque[int] = deque(maxlen=_LATENESS_SAMPLES)  # of the latest ticks run
        self._period_ns = self._time_ns(1)
        self._origin_ns = 0
        self._over_ns = -1  # the game time at the last `advance`
        self._unrun_ns = maxsize  # the time of that tick, or of one that is held
        self._held_tick = maxsize
        self._held_until_ns = 0
        self._advanced_ns = 0
        self._fresh_from_ns = 0  # in game time; what is stamped earlier fell into dropped time
        self._was_frozen = True  # then, and not merely slow
        self._latest_ns: dict[str, int] = {}  # by pad, in wall time
        self._unplugged_ns = 0

    @property
    def is_running(self) -> bool:
        return self.started

    @property
    def last_tick(self) -> int:
        """The last that was over at the last `advance`."""
        return last_tick_due(self._over_ns, self._tick_hz)

    def start(self, now_ns: int) -> None:
        super().start(now_ns)
        self._origin_ns = now_ns

    def submit(self, event: Fed) -> None:
        time_ns = event.time_ns if isinstance(event, Order) else self._in_order_ns(event)
        self._runner.add(self._placed(event, time_ns - self._origin_ns), Origin.PAD)

    def advance(self, now_ns: int, allowance: Allowance = _ALL) -> list[Line]:
        lines: list[Line] = []
        self.behind_ns = ticks_run = 0
        self._unrun_ns = self._time_ns(self._held_tick) if now_ns < self._held_until_ns else maxsize
        while (tick := self._next_tick()) is not None and (due_ns := self._due_ns(tick)) <= now_ns:
            late_ns = now_ns - due_ns
            if ticks_run >= allowance.ticks or len(lines) >= allowance.lines:
                self.behind_ns, self._unrun_ns = late_ns + 1, self._time_ns(tick)
                break
            self.lateness_ns.append(late_ns)
            is_in_time = now_ns < self.on_time_ns(tick + 1)
            lines += self._runner.run(tick, 0 if is_in_time else self._drop_stall(tick, now_ns))
            ticks_run += 1
            if is_in_time:
                break  # no other can be due, and these lines should not wait for the search
        self._over_ns = self.game_time_ns(now_ns)
        if allowance.ticks or now_ns - self._advanced_ns < self._max_catch_up_ns():
            self._advanced_ns = now_ns
        return lines

    def deadline_ns(self) -> int | None:
        tick = self._next_tick()
        return None if tick is None else self._due_ns(tick)

    def game_time_ns(self, now_ns: int) -> int:
        return min(now_ns - self._origin_ns, self._unrun_ns - 1) if self.started else -1

    def on_time_ns(self, tick: int) -> int:
        """When a tick is due unless it is held."""
        return self._origin_ns + self._time_ns(tick)

    def hold(self, tick: int, until_ns: int) -> None:
        """Keep this tick and those after it from running, until then or until `make_due`."""
        self._held_tick, self._held_until_ns = tick, until_ns

    def make_due(self, tick: int, now_ns: int) -> int:
        """Move game time so that this tick is due now, and gets all input up to now.

        Gives how far that moved it forward. Waiting reports move with it, and so keep their
        spacing. They are drawn together only if they span more than the ticks that take them.
        """
        was_ns, end_ns = now_ns - self._origin_ns, self._time_ns(tick)
        start_ns = max(self._time_ns(self.last_tick) + 1, self._fresh_from_ns)
        self._origin_ns, self._held_until_ns = now_ns - end_ns, 0
        first_ns, last_ns = self._runner.span_of_pads_ns(was_ns) or (was_ns, was_ns)
        new_first_ns = max(first_ns + end_ns - was_ns, start_ns)
        span_ns = last_ns - first_ns
        new_span_ns = min(span_ns, end_ns - new_first_ns)

        def moved(event: Event) -> Event:
            if event.time_ns > was_ns:  # it came while the pads were being read
                return replace(event, time_ns=event.time_ns + end_ns - was_ns)
            offset_ns = (event.time_ns - first_ns) * new_span_ns // (span_ns or 1)
            return replace(event, time_ns=new_first_ns + offset_ns)

        self._runner.retime_pads(moved)
        return end_ns - was_ns

    def _in_order_ns(self, event: PadEvent) -> int:
        """The kernel stamps reports and the source stamps plugs; neither may overtake the other."""
        time_ns = max(event.time_ns, self._latest_ns.pop(event.pad, self._unplugged_ns))
        if isinstance(event, Unplug):
            self._unplugged_ns = time_ns
        else:
            self._latest_ns[event.pad] = time_ns
        return time_ns

    def _next_tick(self) -> int | None:
        return self._runner.next_tick() if self.started else None

    def _due_ns(self, tick: int) -> int:
        due_ns = self._origin_ns + self._time_ns(tick)
        return max(due_ns, self._held_until_ns) if tick >= self._held_tick else due_ns

    def _max_catch_up_ns(self) -> int:
        return max(self._runner.config.max_catch_up_ns, self._period_ns + 1)

    def _drop_stall(self, tick: int, now_ns: int) -> int:
        """Move the origin by whole ticks, until `tick` is no later than `max_catch_up`."""
        excess_ns = now_ns - self._due_ns(tick) - self._max_catch_up_ns()
        if excess_ns <= 0:
            return 0
        dropped_ns = self._time_ns(tick_taking(excess_ns, self._tick_hz))
        self._was_frozen = now_ns - self._advanced_ns >= self._max_catch_up_ns()
        self._origin_ns += dropped_ns
        self.dropped_ns += dropped_ns
        self._fresh_from_ns = max(self._time_ns(tick - 1) + 1, 0)
        self._runner.retime_pads(lambda event: self._placed(event, event.time_ns - dropped_ns))
        return dropped_ns

    def _placed(self, event: Event, time_ns: int) -> Event:
        """The event at that game time or, if that was dropped, just after it."""
        if time_ns < self._fresh_from_ns and self._was_frozen and isinstance(event, Report):
            return replace(event, time_ns=self._fresh_from_ns, stale=True)
        return replace(event, time_ns=max(time_ns, self._fresh_from_ns))


class SteppedClock(Clock):
    """Game time stands still, but for the ticks that it is allowed."""

    def __init__(self, runner: Runner) -> None:
        super().__init__(runner)
        self.allowed_tick = -1
        self._tick = -1

    def submit(self, event: Fed) -> None:
        self._runner.add(replace(event, time_ns=self._time_ns(self._tick + 1)), Origin.PAD)

    def advance(self, now_ns: int, allowance: Allowance = _ALL) -> list[Line]:
        lines: list[Line] = []
        for _ in range(allowance.ticks):
            if not self._may_run() or len(lines) >= allowance.lines:
                break
            tick = self._runner.next_tick()
            if tick is None or tick > self.allowed_tick:
                self._tick = self.allowed_tick
                break
            lines += self._runner.run(tick)
            self._tick = max(self._tick, tick)
        return lines

    def deadline_ns(self) -> int | None:
        return 0 if self._may_run() else None

    def game_time_ns(self, now_ns: int) -> int:
        return max(self._time_ns(self._tick), -1)

    def stamp_ns(self, now_ns: int) -> int:
        # Tick 0 runs unasked, so a game cannot know whether it spoke before or after it.
        return max(super().stamp_ns(now_ns), 1)

    def _may_run(self) -> bool:
        return self.started and self._tick < self.allowed_tick and not self._runner.closed
