"""How far clients let a stepped clock run, and word to them when it has."""

from inputd_protocol.daemon.outgoing import Outgoing
from inputd_protocol.daemon.peer import Peer
from inputd_protocol.daemon.roster import Roster
from inputd_protocol.wire import limits
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import Refused, Stepped, frame

_YEAR_S = 365 * 24 * 3600


class Steps:
    def __init__(self, roster: Roster, outgoing: Outgoing, tick_hz: int) -> None:
        self.tick = -1  # the last that has run, under either clock
        self._roster = roster
        self._outgoing = outgoing
        self._max_tick = limits.MAX_STEPPED_YEARS * _YEAR_S * tick_hz

    def limit(self, now_ns: int) -> int:
        roster = self._roster
        for peer in roster.backed_up:
            is_behind = peer.backlog_bytes > limits.WINDOW_BYTES
            if is_behind and (peer.role is Role.OWN or now_ns - peer.heard_ns < limits.SILENCE_NS):
                return self.tick
        asked = [peer.step_tick for peer in roster.owners.values() or roster.stepping]
        return max(self.tick, min(asked, default=-1))

    def receive(self, peer: Peer, tick: int) -> None:
        if tick > self._max_tick:
            text = f"step: tick {tick} is over {limits.MAX_STEPPED_YEARS} years away"
            self._outgoing.write(peer, frame(Refused(text)))
            return
        peer.step_tick = max(peer.step_tick, tick)
        self._roster.stepping[peer] = None
        self.confirm()

    def awaited_players(self) -> list[int]:
        owners = self._roster.owners
        return sorted(player for player, peer in owners.items() if peer.step_tick <= self.tick)

    def confirm(self) -> None:
        self._outgoing.note_tick(self.tick)
        for peer in [peer for peer in self._roster.stepping if peer.step_tick <= self.tick]:
            del self._roster.stepping[peer]
            self._outgoing.write(peer, frame(Stepped(self.tick)))
