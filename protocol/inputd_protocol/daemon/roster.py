"""Who is connected, who owns which player, and who is owed a datagram."""

from operator import attrgetter

from inputd_protocol.daemon.admission import RefusedError
from inputd_protocol.daemon.events import ClientEvent, Joined, Left, PlayerLost
from inputd_protocol.daemon.peer import Peer
from inputd_protocol.table import MAX_PLAYERS
from inputd_protocol.wire import limits
from inputd_protocol.wire.datagrams import Join, Role

Peers = dict[Peer, None]  # a set that keeps its order, so that two runs send the same batches

EVERYONE = 0
NOBODY = -1


class Roster:
    def __init__(self) -> None:
        self.events: list[ClientEvent] = []
        self.by_connection: dict[int, Peer] = {}
        self.by_number: dict[int, Peer] = {}
        self.owners: dict[int, Peer] = {}
        self.audiences: dict[int, Peers] = {}  # by the player followed, or EVERYONE, or NOBODY
        # These spare the daemon a look at clients that need nothing.
        self.owed: Peers = {}  # a datagram at the next flush
        self.unacknowledged: Peers = {}  # resends
        self.unanswered: Peers = {}  # the keepalive again
        self.stepping: Peers = {}  # word that their tick has run

    def seat(self, now_ns: int, join: Join) -> int | None:
        """The player that a new client gets. Raises RefusedError if it cannot be let in."""
        player = None if join.role is Role.TOOL else join.player
        if player is not None and not 1 <= player <= MAX_PLAYERS:
            raise RefusedError("player")
        if join.role is Role.OWN:
            player = self._free_player(now_ns, player)
        if len(self.by_number) >= limits.MAX_CLIENTS:
            raise RefusedError("full")
        return player

    def add(self, peer: Peer) -> None:
        self.by_connection[peer.connection] = self.by_number[peer.number] = peer
        self.audiences.setdefault(followed_by(peer), {})[peer] = None
        if peer.role is Role.OWN:
            self.owners[followed_by(peer)] = peer
        self.events.append(Joined(peer.info()))

    def remove(self, peer: Peer, reason: str) -> None:
        del self.by_connection[peer.connection], self.by_number[peer.number]
        followed = followed_by(peer)
        audience = self.audiences[followed]
        for peers in (audience, self.owed, self.unacknowledged, self.unanswered, self.stepping):
            peers.pop(peer, None)
        if not audience:
            del self.audiences[followed]
        self.events.append(Left(peer.info(), reason))
        if peer.role is Role.OWN:
            del self.owners[followed]
            self.events.append(PlayerLost(followed))

    def _free_player(self, now_ns: int, wanted: int | None) -> int:
        """A player that nobody owns or, failing that, the one whose owner is longest silent."""
        players = range(1, MAX_PLAYERS + 1) if wanted is None else [wanted]
        for player in players:
            if player not in self.owners:
                return player
        owner = min((self.owners[player] for player in players), key=attrgetter("heard_ns"))
        # An owner speaks when spoken to, so after a stall of the daemon it is not to blame.
        if now_ns - owner.heard_ns < limits.SILENCE_NS or owner.missed_keepalives <= 1:
            raise RefusedError("full" if wanted is None else "owned")
        self.remove(owner, "another game took over")
        return followed_by(owner)


def followed_by(peer: Peer) -> int:
    return NOBODY if peer.role is Role.TOOL else peer.player or EVERYONE
