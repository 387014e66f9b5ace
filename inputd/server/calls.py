"""What tools may ask of the daemon. protocol/CALLS.md describes each method."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct, convert, to_builtins

from inputd.core.clocks import Clock
from inputd.core.runner import Runner
from inputd.errors import no_such
from inputd.server.feeds import FeedParams, Feeds
from inputd.server.status import gather_status
from inputd_protocol.daemon import Called, DaemonEnd


class SeatParams(Struct, frozen=True):
    from_seat: int
    to_seat: int


class Calls:
    def __init__(self, runner: Runner, clock: Clock, end: DaemonEnd, feeds: Feeds | None) -> None:
        self._runner = runner
        self._clock = clock
        self._end = end
        self._feeds = feeds
        self._methods: dict[str, Callable[[Called, int], Any]] = {
            "status": self._status,
            "seat": self._seat,
            "feed": self._feed,
        }

    def answer(self, called: Called, now_ns: int) -> None:
        """Raises ValueError with the cause."""
        if called.method not in self._methods:
            raise ValueError(no_such("method", called.method, self._methods))
        self._end.answer(called, to_builtins(self._methods[called.method](called, now_ns)))

    def _status(self, called: Called, now_ns: int) -> Any:
        feeders = self._feeds or ()
        return gather_status(self._runner, self._clock, self._end, feeders, called.client, now_ns)

    def _seat(self, called: Called, now_ns: int) -> Any:
        params = convert(called.params, SeatParams)
        moved = self._runner.move_pads(
            self._clock.stamp_ns(now_ns), params.from_seat, params.to_seat
        )
        return {"pads": [{"seat": seat, "name": identity.name} for seat, identity in moved]}

    def _feed(self, called: Called, now_ns: int) -> Any:
        if self._feeds is None:
            raise ValueError("the daemon takes no fed input. Start it with `serve --allow-feed`")
        return self._feeds.receive(called.client.number, convert(called.params, FeedParams), now_ns)
