"""The feeder's end of the `feed` call. Its events bear the daemon's game time."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from inputd.core.events import Event, Fed, Order, Plug
from inputd.core.queue import EventQueue
from inputd.io.journal.records import write_line
from inputd_client.tool import Tool
from inputd_protocol.ticks import SECOND_NS, tick_taking, tick_time_ns

AHEAD_NS = SECOND_NS  # how long before its time an event is sent, if it is known by then
LINGER_NS = SECOND_NS  # unplugging voids strokes, so the last ones get time to play out

_RECORDS_A_CALL = 64
_PATIENCE_S = 30.0
_NAP_S = {True: 0.1, False: 0.005}  # a stepped clock may be waiting for us


class Feeder:
    """Raises CallError if the daemon takes no fed input.

    With `hold`, a stepped clock stands still until `pump` or `finish` lets it go on.
    """

    def __init__(
        self, tool: Tool, *, any_seat: bool = False, hold: bool = False, ahead_ns: int = AHEAD_NS
    ) -> None:
        self.tool = tool
        self.is_running = False  # whether game time passes by itself
        self.time_ns = 0  # as of the last call
        self._any_seat = any_seat
        self._ahead_ns = ahead_ns
        self._queue = EventQueue[Fed]()
        self._last_ns = 0
        self._call([], until_ns=0 if hold else None)

    def origin_ns(self, delay_ns: int) -> int:
        """A start for a script. It lies on a tick, so that the edges are those of a replay."""
        if not self.is_running:
            return self.time_ns
        return self._on_tick_ns(self.tool.time_ns + delay_ns)

    def add(self, events: Iterable[Event], origin_ns: int) -> None:
        """Queue pads' events and commands whose times count from an origin."""
        for event in events:
            if isinstance(event, Fed):
                self._queue.add(self._shifted(event, origin_ns))
                self._last_ns = max(self._last_ns, event.time_ns + origin_ns)

    def pump(self, until_ns: int | None = None) -> None:
        """Send what is near. A stepped clock may then run until that time, or freely."""
        now_ns = max(self.time_ns, self.tool.time_ns) if self.is_running else self.time_ns
        last_ns = max(now_ns + self._ahead_ns, until_ns or 0)
        events = [event for event, _ in iter(lambda: self._queue.pop(last_ns), None)]
        while len(events) > _RECORDS_A_CALL:
            part, events = events[:_RECORDS_A_CALL], events[_RECORDS_A_CALL:]
            self._call(part, None if until_ns is None else min(until_ns, events[0].time_ns - 1))
        self._call(events, until_ns)

    def play(self, events: Iterable[Event], origin_ns: int) -> None:
        """Send a file's events, reading it no further than need be."""
        for event in events:
            time_ns = event.time_ns + origin_ns
            self._pump_until(time_ns - AHEAD_NS, hold_ns=time_ns - 1)
            self.add([event], origin_ns)

    def finish(self) -> None:
        """Return when all has been played."""
        end_ns = self._on_tick_ns(self._last_ns + LINGER_NS)
        self._pump_until(end_ns, hold_ns=end_ns)

    def notify(self, events: Sequence[Fed]) -> None:
        """Send at once, and wait for no reply."""
        for start in range(0, len(events), _RECORDS_A_CALL):
            self.tool.notify("feed", self._params(events[start : start + _RECORDS_A_CALL], None))

    def _pump_until(self, time_ns: int, hold_ns: int) -> None:
        """Until the daemon has reached a time. A stepped clock gets no further than `hold_ns`."""
        while self.time_ns < time_ns:
            self.pump(min(self.time_ns + AHEAD_NS, hold_ns))
            if self.time_ns < time_ns:
                time.sleep(_NAP_S[self.is_running])

    def _on_tick_ns(self, time_ns: int) -> int:
        """The time of the tick that takes input stamped then."""
        tick_hz = self.tool.table.tick_hz
        return tick_time_ns(tick_taking(time_ns, tick_hz), tick_hz)

    def _shifted(self, event: Fed, origin_ns: int) -> Fed:
        if isinstance(event, Order) and event.command.at_tick is not None:
            at_tick = event.command.at_tick + tick_taking(origin_ns, self.tool.table.tick_hz)
            event = replace(event, command=replace(event.command, at_tick=at_tick))
        return replace(event, time_ns=event.time_ns + origin_ns)

    def _call(self, events: Sequence[Fed], until_ns: int | None) -> None:
        reply = self.tool.call("feed", self._params(events, until_ns), _PATIENCE_S)
        self.time_ns, self.is_running = reply["time_ns"], reply["running"]

    def _params(self, events: Sequence[Fed], until_ns: int | None) -> dict[str, Any]:
        # A record of a plug names a seat, even if the daemon is to choose another.
        seated = (replace(e, player=e.player or 1) if isinstance(e, Plug) else e for e in events)
        records = [write_line(event).decode().rstrip() for event in seated]
        return {"records": records, "any_seat": self._any_seat, "until_ns": until_ns}
