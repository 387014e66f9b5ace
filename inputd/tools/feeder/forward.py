"""Forwards this machine's real pads to a daemon that cannot see them."""

import logging

from msgspec.structs import replace

from inputd.core.events import PadEvent, Plug
from inputd.core.pads.states import PadStates
from inputd.errors import quote
from inputd.io.sources.live import wait_and_read
from inputd.io.sources.source import Source
from inputd.tools.feeder.feeder import Feeder
from inputd_client.clock import monotonic_ns
from inputd_protocol.ticks import MILLISECOND_NS

log = logging.getLogger(__name__)

_IDLE_S = 0.01  # the longest that a rumble waits
# The estimate of the daemon's clock wobbles. Following every wobble would bend the pad's timing.
_STEADY_NS = 2 * MILLISECOND_NS


class Forwarder:
    def __init__(self, feeder: Feeder, delay_ns: int, player: int | None) -> None:
        self._feeder = feeder
        self._delay_ns = delay_ns
        self._player = player
        self._pads = PadStates()
        self._rumbled: set[str] = set()  # pads
        self._connection = feeder.tool.connections
        self._offset_ns = 0  # from our monotonic time to the daemon's game time
        self._latest_ns = 0

    def run(self, source: Source) -> None:
        while True:
            self.forward(wait_and_read(source, _IDLE_S))
            self.pass_rumbles(source)

    def pass_rumbles(self, source: Source) -> None:
        """With the daemon gone, nobody is left to stop one."""
        tool = self._feeder.tool
        for told in tool.pop_rumbles():
            source.rumble(told.pad, told.low, told.high, told.duration_ms * MILLISECOND_NS)
            self._rumbled.add(told.pad)
        while self._rumbled and not tool.connected:
            source.rumble(self._rumbled.pop(), 0, 0, 0)

    def forward(self, events: list[PadEvent]) -> None:
        tool, now_ns = self._feeder.tool, monotonic_ns()
        offset_ns = tool.time_ns + self._delay_ns - now_ns
        if abs(offset_ns - self._offset_ns) > _STEADY_NS:
            self._offset_ns = offset_ns
        if tool.connections != self._connection:
            # The daemon has forgotten our pads, and if it is a new one its time has begun again.
            self._connection = tool.connections
            self._latest_ns = tool.time_ns
            self._feeder.notify(self._pads.plugs(self._latest_ns))
        self._feeder.notify([self._prepared(event) for event in events])

    def _prepared(self, event: PadEvent) -> PadEvent:
        self._latest_ns = max(self._latest_ns, event.time_ns + self._offset_ns)
        event = replace(event, time_ns=self._latest_ns)
        if isinstance(event, Plug):
            log.info("forwarding %s", quote(event.identity.name))
            event = replace(event, player=self._player)
        self._pads.note(event)
        return event
