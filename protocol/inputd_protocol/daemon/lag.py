"""Lag under a stepped clock, where a delay in wall time would change nothing but the wait.

An owner that lags by 2 is told when each tick has run, so its `step` returns. But its lines, and
the game time in its datagrams, are those of 2 ticks before:

    the daemon has run      1     2     3     4     5
    the game is told of     0     0     1     2     3
"""

from collections import deque
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from inputd_protocol.address import Batch
from inputd_protocol.daemon.outgoing import Outgoing, Share, in_blocks
from inputd_protocol.daemon.peer import Moment, Peer
from inputd_protocol.daemon.roster import Peers, Roster, followed_by
from inputd_protocol.lines import Line
from inputd_protocol.ticks import tick_time_ns
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import frame

LagOf = Callable[[int], int]  # a player's, in ticks. It may change between any two


class _Way:
    """The lines on their way to one owner."""

    def __init__(self, peer: Peer, tick: int) -> None:
        self.peer = peer
        self.tick = tick  # the last whose lines have arrived. It never goes back
        self.lines: deque[Line] = deque()


class LaggingOutgoing(Outgoing):
    def __init__(self, roster: Roster, tick_hz: int, lag_of: LagOf) -> None:
        super().__init__(roster, may_skip_axes=False)
        self._tick_hz = tick_hz
        self._lag_of = lag_of
        self._ways: dict[int, _Way] = {}  # by player

    def follow_from(self, peer: Peer, tick: int) -> None:
        if peer.role is Role.OWN:
            self._ways[followed_by(peer)] = _Way(peer, tick)

    def write_lines(self, peer: Peer, lines: Iterable[Line]) -> None:
        way = self._ways[followed_by(peer)]
        way.lines += lines
        self._let_arrive(way)

    def note_tick(self, tick: int, *, is_last: bool = False) -> None:
        for player, peer in self._roster.owners.items():
            if (way := self._ways.get(player)) and way.peer is peer:
                way.tick = max(way.tick, tick if is_last else tick - self._lag_of(player))
                self._let_arrive(way)

    def _publish_to(self, audience: Peers, moment: Moment, share: Share, batch: Batch) -> None:
        for peer in audience:
            if peer.role is Role.OWN:
                self.write_lines(peer, share.lines)
        watchers = {peer: None for peer in audience if peer.role is not Role.OWN}
        super()._publish_to(watchers, moment, share, batch)

    def _serve(self, peer: Peer, moment: Moment) -> Batch:
        if (way := self._ways.get(followed_by(peer))) and way.peer is peer:
            moment = replace(moment, time_ns=tick_time_ns(way.tick, self._tick_hz))
        return super()._serve(peer, moment)

    def _let_arrive(self, way: _Way) -> None:
        frames = []
        while way.lines and getattr(way.lines[0], "tick", 0) <= way.tick:
            frames.append(frame(way.lines.popleft()))
        if frames:
            way.peer.write(in_blocks(frames))
            self.owe(way.peer)
