"""Virtual pads, which feeders play into the daemon over the network.

A feeder stamps its events in game time, a little ahead, so that the network's jitter does not reach
their timing. One that still comes late puts off those behind it too, so that taps stay apart.
"""

from contextlib import suppress
from typing import Any

from msgspec import Struct, convert
from msgspec.structs import replace

from inputd.core.clocks import Clock
from inputd.core.commands import checked
from inputd.core.controls import parse_control
from inputd.core.events import Fed, GameLost, Order, Plug, Report, Unplug
from inputd.core.pads.states import PadStates
from inputd.core.runner import MAX_WAITING_EVENTS, Runner
from inputd.errors import quote
from inputd.io.journal.records import read_line
from inputd_protocol.daemon import DaemonEnd
from inputd_protocol.lines import RumbleChange
from inputd_protocol.ticks import SECOND_NS, last_tick_due
from inputd_protocol.wire.messages import FedRumble

MAX_FED_PADS = 128
MAX_AHEAD_NS = 60 * SECOND_NS
MAX_LATENESS_NS = SECOND_NS  # a press that comes later than this is stale
SILENCE_NS = SECOND_NS
_SLIP_RECOVERY = 10  # a feed that was put off runs a tenth faster until it is back on time


class FeedParams(Struct, frozen=True):
    records: tuple[str, ...] = ()  # as in a journal
    any_seat: bool = False  # pads take free seats, whichever their records name
    until_ns: int | None = None  # a stepped clock waits for this feeder at this time


class _Feed:
    def __init__(self, number: int, runner: Runner, clock: Clock) -> None:
        self.until_ns: int | None = None
        self.pads = PadStates()
        self.commanded: set[int] = set()  # players
        self._number = number
        self._runner = runner
        self._clock = clock
        self._is_unplugged = False
        self._written_ns = 0  # the latest time that an event bore
        self._played_ns = 0  # and the latest that one was given
        self._slip_ns = 0

    def play(self, event: Fed, now_ns: int) -> None:
        earliest_ns = self._clock.stamp_ns(now_ns)
        if self._is_unplugged:
            earliest_ns = max(earliest_ns, self._played_ns)
            self._plug_in_again(earliest_ns)
        is_stale = self._clock.is_running and earliest_ns - event.time_ns > MAX_LATENESS_NS
        if is_stale and isinstance(event, Report):
            event = replace(event, stale=True)
        if self._clock.is_running and not is_stale:
            self._slip(event.time_ns, earliest_ns)
        event = replace(event, time_ns=max(event.time_ns + self._slip_ns, earliest_ns))
        self._played_ns = max(self._played_ns, event.time_ns)
        if isinstance(event, Order):
            self.commanded.add(event.player)
        else:
            event = replace(event, pad=_prefix(self._number) + event.pad)
            self.pads.note(event)
        self._runner.add(event)

    def unplug(self, now_ns: int) -> None:
        """After whatever it has already sent."""
        if not self._is_unplugged:
            self._is_unplugged = True
            self._played_ns = max(self._played_ns, self._clock.stamp_ns(now_ns))
            for plug in self.pads.plugs(self._played_ns):
                self._runner.add(Unplug(plug.time_ns, plug.pad))

    def close(self, now_ns: int, owned: set[int | None]) -> None:
        """A feeder that gave commands stood in for a game, and is lost like one."""
        self.unplug(now_ns)
        time_ns = max(self._played_ns, self._clock.stamp_ns(now_ns))
        for player in sorted(self.commanded - owned):
            self._runner.add(GameLost(time_ns, player))

    def _plug_in_again(self, time_ns: int) -> None:
        self._is_unplugged = False
        for plug in self.pads.plugs(time_ns):
            self._runner.add(plug)

    def _slip(self, time_ns: int, earliest_ns: int) -> None:
        recovered_ns = max(time_ns - self._written_ns, 0) // _SLIP_RECOVERY
        self._slip_ns = max(self._slip_ns - recovered_ns, earliest_ns - time_ns, 0)
        self._written_ns = max(self._written_ns, time_ns)


class Feeds:
    def __init__(self, runner: Runner, clock: Clock, end: DaemonEnd) -> None:
        self._runner = runner
        self._clock = clock
        self._end = end
        self._feeds: dict[int, _Feed] = {}  # by client

    def __contains__(self, client: object) -> bool:
        return client in self._feeds

    def receive(self, client: int, fields: dict[str, Any], now_ns: int) -> dict[str, Any]:
        """Takes all of the records or, raising ValueError with the cause, none."""
        params = convert(fields, FeedParams)
        events = [_read(record, params.any_seat) for record in params.records]
        self._check_limits(events, now_ns)
        if client not in self._feeds:
            self._feeds[client] = _Feed(client, self._runner, self._clock)
        feed = self._feeds[client]
        for event in events:
            feed.play(event, now_ns)
        feed.until_ns = params.until_ns
        return {
            "time_ns": max(self._clock.game_time_ns(now_ns), 0),
            "running": self._clock.is_running,
        }

    def close(self, client: int, now_ns: int) -> None:
        if feed := self._feeds.pop(client, None):
            feed.close(now_ns, {each.player for each in self._end.clients() if each.role == "own"})

    def rumble(self, pad: str, rumble: RumbleChange) -> None:
        """If that pad is a fed one, tell its feeder."""
        for number in self._feeds:
            if (name := pad.removeprefix(_prefix(number))) != pad:
                with suppress(ValueError):  # its name fills a frame
                    told = FedRumble(name, rumble.low, rumble.high, rumble.duration_ms)
                    self._end.tell(number, told)

    def unplug_silent(self, now_ns: int) -> None:
        """Sooner than the client is forgotten, so that a dead feeder holds no button for long."""
        if not self._clock.is_running:
            return  # while time stands still, a slow feeder must change nothing
        for number, feed in self._feeds.items():
            client = self._end.client(number)
            if client is not None and now_ns - client.heard_ns > SILENCE_NS:
                feed.unplug(now_ns)

    def holds_start(self) -> bool:
        return any(feed.until_ns == 0 for feed in self._feeds.values())

    def hold_back(self, tick: int) -> int:
        """That tick, or the last before it for which every feeder has sent all its input."""
        for feed in self._feeds.values():
            if feed.until_ns is not None:
                tick = min(tick, last_tick_due(feed.until_ns, self._runner.tick_hz))
        return tick

    def _check_limits(self, events: list[Fed], now_ns: int) -> None:
        furthest_ns = self._clock.game_time_ns(now_ns) + MAX_AHEAD_NS
        if any(event.time_ns > furthest_ns for event in events):
            raise ValueError(f"input may be at most {MAX_AHEAD_NS // SECOND_NS}s ahead")
        if self._runner.waiting + len(events) > MAX_WAITING_EVENTS:
            raise ValueError(f"{MAX_WAITING_EVENTS:,} events already wait for their ticks")
        new_pads = sum(isinstance(event, Plug) for event in events)
        if new_pads and new_pads + sum(len(f.pads) for f in self._feeds.values()) > MAX_FED_PADS:
            raise ValueError(f"at most {MAX_FED_PADS} pads may be fed")


def _prefix(client: int) -> str:
    return f"feed:{client}:"


def _read(record: str, any_seat: bool) -> Fed:
    event = read_line(record)
    if not isinstance(event, Fed):
        raise ValueError(f"only pads and commands may be fed, not {quote(record)}")
    if isinstance(event, Plug | Report):
        event = replace(event, values={parse_control(c): v for c, v in event.values.items()})
    if isinstance(event, Order):
        event = replace(event, command=checked(event.command))
    return replace(event, player=None) if any_seat and isinstance(event, Plug) else event
