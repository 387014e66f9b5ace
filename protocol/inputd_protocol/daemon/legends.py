"""Keeps the clients that ask told of their players' legends, and of which commands those include.

A legend stands *before* the lines of the tick that changed it, so that a game which sees a
`rebound` can save its bindings at once. It is framed only when a client has room for it, and then
as it is by that time: so one that is behind skips legends, and costs no memory for them.
"""

from collections.abc import Collection, Iterable, Iterator

from inputd_protocol.daemon.outgoing import Outgoing
from inputd_protocol.daemon.peer import LegendOf, LegendReader, Peer
from inputd_protocol.daemon.roster import EVERYONE, Roster, followed_by
from inputd_protocol.legend import Legend
from inputd_protocol.table import MAX_PLAYERS
from inputd_protocol.wire.messages import LegendChange, Refused, Settled, frame
from inputd_protocol.wire.parts import frames

_MAX_KEPT_FRAMINGS = 2 * MAX_PLAYERS

_Change = tuple[Legend | None, Legend]


class Legends:
    def __init__(self, roster: Roster, outgoing: Outgoing, legend_of: LegendOf | None) -> None:
        self._roster = roster
        self._outgoing = outgoing
        self._legend_of = legend_of
        self._tick = -1
        # Clients are mostly told the same. Each value keeps its legends, whose ids are in its key.
        self._framings: dict[tuple[int, ...], tuple[_Change, list[bytes]]] = {}

    def add(self, peer: Peer) -> None:
        if self._legend_of is not None:
            players = [peer.player] if peer.player else range(1, MAX_PLAYERS + 1)
            peer.reader = LegendReader(players, self._legend_of)

    def open(self, peer: Peer, legend_of: LegendOf | None) -> Iterator[bytes]:
        """The legends of a newcomer's snapshot. They go by `legend_of` until `catch_up`."""
        if peer.reader is None:
            return iter(())
        peer.reader.legend_of = legend_of or peer.reader.legend_of
        return self._news(peer.reader)

    def catch_up(self, peer: Peer) -> None:
        """The config that it brought is now in force."""
        if peer.reader is not None and self._legend_of is not None:
            peer.reader.legend_of = self._legend_of
            self._make_stale(peer, [followed_by(peer)])

    def expect(self, peer: Peer, read_bytes: int, tick: int) -> None:
        """That tick takes a command about bindings, which ends so far into the peer's stream."""
        if reader := peer.reader:
            if reader.unsettled and reader.unsettled[-1][0] >= tick:
                tick = reader.unsettled.pop()[0]
            reader.unsettled.append((tick, read_bytes))
            self._roster.unsettled[peer] = None

    def follow(self, tick: int, changed: Collection[int]) -> None:
        """The ticks up to this one have run, and may have changed these players' legends."""
        self._tick, roster = tick, self._roster
        if changed:
            self._framings.clear()  # which would keep the legends of every earlier config
        for player in changed:
            for peer in roster.audiences.get(player, ()):
                self._make_stale(peer, [player])
        for peer in roster.audiences.get(EVERYONE, ()) if changed else ():
            self._make_stale(peer, changed)
        for peer in list(roster.unsettled):
            self._settle(peer)

    def _settle(self, peer: Peer) -> None:
        reader = peer.reader
        assert reader is not None
        while reader.unsettled and reader.unsettled[0][0] <= self._tick:
            reader.settled_bytes, reader.has_settled_more = reader.unsettled.popleft()[1], True
            self._make_stale(peer, [followed_by(peer)])
        if not reader.unsettled:
            del self._roster.unsettled[peer]

    def _make_stale(self, peer: Peer, players: Iterable[int]) -> None:
        if (reader := peer.reader) is None:
            return
        if not reader.stale:
            peer.write_later(self._news(reader))
            self._outgoing.owe(peer)
        reader.stale.update(players)

    def _news(self, reader: LegendReader) -> Iterator[bytes]:
        stale, reader.stale = sorted(reader.stale), set()
        groups: dict[tuple[int, int], tuple[_Change, list[int]]] = {}
        for player in stale:
            old, new = reader.told.get(player), reader.legend_of(player)
            if old is not new:
                reader.told[player] = new
                groups.setdefault((id(old), id(new)), ((old, new), []))[1].append(player)
                reader.has_settled_more |= old is not None and _wished(old) != _wished(new)
        is_owed, reader.has_settled_more = reader.has_settled_more, False
        settled = None
        if is_owed and reader.settled_bytes:  # so it is an owner, and follows one player
            [legend] = reader.told.values()
            settled = Settled(reader.settled_bytes, max(self._tick, 0), _wished(legend))
        for change, players in groups.values():
            yield from self._framed(change, players)
        yield from _frames_of(settled)

    def _framed(self, change: _Change, players: list[int]) -> list[bytes]:
        key = (*map(id, change), *players)
        if key not in self._framings:
            if len(self._framings) >= _MAX_KEPT_FRAMINGS:
                self._framings.clear()
            self._framings[key] = change, _frames_of(LegendChange.between(*change, players))
        return self._framings[key][1]


def _wished(legend: Legend) -> str:
    return legend.wished or legend.saved


def _frames_of(message: LegendChange | Settled | None) -> list[bytes]:
    try:
        return frames(message) if message else []
    except ValueError as too_long:
        return [frame(Refused(f"to send the prompts and bindings: {too_long}"))]
