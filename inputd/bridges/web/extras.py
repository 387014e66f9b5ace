"""What a socket is told beside the lines, if its address asks for it by `with=`."""

from collections import defaultdict
from collections.abc import Callable

from msgspec import Struct, convert

from inputd.bridges.web.frames import as_request, event
from inputd_protocol.client import ClientEnd
from inputd_protocol.legend import Legend
from inputd_protocol.table import Table
from inputd_protocol.ticks import SECOND_NS
from inputd_protocol.wire.limits import KEEPALIVE_NS
from inputd_protocol.wire.messages import Call, LegendChange, Reply, Settled, Welcome
from inputd_protocol.wire.packing import fields_of

_FLAGS_EVERY_NS = SECOND_NS // 60


class _PlayerFlags(Struct):
    player: int
    on: list[int]


class _Flags(Struct):
    tick: int
    names: list[str]
    players: list[_PlayerFlags]


class Extras:
    """Each `tell_of` says only what is new."""

    def __init__(self, end: ClientEnd, wanted: frozenset[str], tell: Callable[[str], None]) -> None:
        self.frames_read = 0  # of the socket's, since it was let in
        self._end = end
        self._has_session = "session" in wanted
        self._has_legend = "legend" in wanted
        self._has_flags = "flags" in wanted
        self._tell = tell
        self._welcome: Welcome | None = None
        self._legends: dict[int, Legend] = {}
        self._settled: Settled | None = None
        self._clock_ns = 0  # when it is next due
        self._flags_ns = 0
        self._flags_asked_on: int | None = None  # a connection. If it refused, it is asked no more
        self._flags: dict[int, list[str]] = {}

    def tell_of_welcome(self, now_ns: int) -> None:
        end, welcome = self._end, self._end.welcome
        if welcome is None or welcome is self._welcome:
            return
        self._welcome, self._flags = welcome, {}
        if self._has_session:
            self._tell(
                event(
                    "welcome",
                    epoch=str(welcome.epoch),  # a number of JSON has only 53 bits
                    player=welcome.player,
                    stepped=welcome.stepped,
                    tick=welcome.tick,
                    features=[each for each in welcome.features if each == "game"],
                    totals_since=end.totals_since,
                )
            )
            self._tell_clock(now_ns)

    def tell_of_ready(self) -> None:
        if self._has_session:
            self._tell(event("ready"))

    def tell_of_step(self, now_ns: int) -> None:
        if self._has_session:
            self._tell_clock(now_ns)  # by which a game that lags has its tick
        self._tell(event("stepped", tick=self._end.stepped_tick))

    def tell_of_changes(self) -> None:
        end = self._end
        if self._has_legend and end.legends is not self._legends:
            self._tell_legends()
        if self._has_session and end.lasting.settled is not self._settled:
            self._settled = end.lasting.settled
            commands = list(map(as_request, end.lasting.about_bindings()))
            self._tell(event("settled", frames=self.frames_read, commands=commands))
        while end.replies:
            self._tell_flags(end.replies.popleft())

    def tell_of_time(self, now_ns: int, table: Table) -> int | None:
        """Gives when to call it again."""
        due_ns = []
        if self._has_session:
            if now_ns >= self._clock_ns:
                self._tell_clock(now_ns)
            due_ns.append(self._clock_ns)
        if self._has_flags and self._flags_asked_on != self._end.connection:
            if now_ns >= self._flags_ns:
                self._ask_for_flags(now_ns, table)
            due_ns.append(self._flags_ns)
        return min(due_ns, default=None)

    def _tell_clock(self, now_ns: int) -> None:
        end = self._end
        self._clock_ns = now_ns + KEEPALIVE_NS
        self._tell(
            event(
                "clock",
                time_ns=end.clock.arrived_ns(now_ns),
                running=end.clock.running and end.is_connected,
                connected=end.is_connected and end.has_welcome,
            )
        )

    def _tell_legends(self) -> None:
        """Most players of a watcher have the same legend, which is said once."""
        alike: defaultdict[str, list[int]] = defaultdict(list)
        changes = {}
        for player, legend in sorted(self._end.legends.items()):
            if change := LegendChange.between(self._legends.get(player), legend, []):
                alike[key := repr(change)].append(player)
                changes[key] = fields_of(change)
        self._legends = self._end.legends
        for key, players in alike.items():
            self._tell(event("legend", **changes[key] | {"players": players}))

    def _ask_for_flags(self, now_ns: int, table: Table) -> None:
        end = self._end
        has_flags = end.has_welcome and bool(table.flags)
        self._flags_ns = now_ns + (_FLAGS_EVERY_NS if has_flags else KEEPALIVE_NS)
        if has_flags:
            self._flags_asked_on = end.connection
            end.request(Call("flags", id=0))

    def _tell_flags(self, reply: Reply) -> None:
        if reply.result is None:
            return
        self._flags_asked_on = None
        flags = convert(reply.result, _Flags)
        for each in flags.players:
            on = [flags.names[index] for index in each.on]
            if self._end.player in (None, each.player) and self._flags.get(each.player) != on:
                self._flags[each.player] = on
                self._tell(event("flags", tick=flags.tick, player=each.player, on=on))
