"""When there is more to do than one core can, game time slows down, and no client is dropped.

One slow client must not slow the game, so it is dropped once it is too far behind. Many that are
near, and behind together, show that the load is at fault, and then the ticks wait for them.
"""

import logging
from typing import Literal

from msgspec import Struct

from inputd.core.clocks import Allowance
from inputd.core.log_events import log_event
from inputd_protocol.daemon import DaemonEnd
from inputd_protocol.ticks import MILLISECOND_NS, SECOND_NS

log = logging.getLogger(__name__)

TURN = Allowance(ticks=64, lines=256)  # about a window, and then the socket is seen to
MAX_FULL_BACKLOGS = 8  # or as much between more clients
MAX_LATENESS_NS = 50 * MILLISECOND_NS

_LOOK_AGAIN_NS = 20 * MILLISECOND_NS
_PERIOD_NS = SECOND_NS
_QUIET_NS = 10 * SECOND_NS
_CAUSES = {
    "ticks": "its ticks take longer than they last. Lower tick_hz, or use fewer actions or players",
    "clients": "its clients need more than it can send, or they can read. Use fewer watchers",
}


class Behind(Struct, frozen=True):
    """Over the last second."""

    reason: Literal["ticks", "clients"]
    speed: float  # of game time, where 1 is the wall's

    def __str__(self) -> str:
        return f"game time runs at {self.speed:.0%}, as {_CAUSES[self.reason]}"


class Overload:
    def __init__(self, end: DaemonEnd) -> None:
        self.behind: Behind | None = None
        self.waits_until_ns: int | None = None  # while ticks wait: when to look again
        self._end = end
        self._crowded_until_ns = 0
        self._sending_until_ns = 0
        self._quiet_until_ns = 0
        self._has_warned = False
        self._since: tuple[int, int] | None = None  # the wall and game time, while it lags
        self._ticking_ns = 0  # since then

    def allowance(self, now_ns: int) -> Allowance:
        backlogs = self._end.backlogs(now_ns)
        if sum(min(each, 1) for each in backlogs) > MAX_FULL_BACKLOGS:
            self._crowded_until_ns = now_ns + _PERIOD_NS
            must_wait = True
        elif now_ns < self._crowded_until_ns:  # the last of a crowd are not to blame either
            must_wait = max(backlogs, default=0) > 0.5
        else:
            must_wait = bool(backlogs) and now_ns < self._sending_until_ns
        self.waits_until_ns = now_ns + _LOOK_AGAIN_NS if must_wait else None
        return Allowance(ticks=0) if must_wait else TURN

    def note(self, start_ns: int, end_ns: int, game_ns: int, behind_ns: int) -> None:
        """Ticks ran between these times, and the next is overdue by `behind_ns`."""
        if behind_ns and self.waits_until_ns is None:
            self._sending_until_ns = 2 * end_ns - start_ns  # their lines get as long to leave
        lags = behind_ns > MAX_LATENESS_NS or end_ns < self._crowded_until_ns
        if self._since is None:
            self._since, self._ticking_ns = (start_ns, game_ns) if lags else None, 0
        elif not lags:
            self._catch_up()
        else:
            self._ticking_ns += end_ns - start_ns
            if end_ns - self._since[0] >= _PERIOD_NS:
                self._fall_behind(end_ns - self._since[0], game_ns - self._since[1], end_ns)
                self._since, self._ticking_ns = (end_ns, game_ns), 0

    def _fall_behind(self, wall_ns: int, game_ns: int, now_ns: int) -> None:
        speed = round(min(max(game_ns / wall_ns, 0), 1), 3)
        self.behind = Behind("ticks" if 2 * self._ticking_ns > wall_ns else "clients", speed)
        if now_ns >= self._quiet_until_ns:
            self._quiet_until_ns, self._has_warned = now_ns + _QUIET_NS, True
            log.warning(
                "the daemon is behind: %s",
                self.behind,
                extra=log_event("behind", reason=self.behind.reason, speed=speed),
            )

    def _catch_up(self) -> None:
        if self._has_warned:
            log.info("the daemon has caught up", extra=log_event("caught_up"))
        self.behind, self._since, self._has_warned = None, None, False
