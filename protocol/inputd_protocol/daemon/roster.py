"""Who is connected, who owns which player, and who is owed a datagram."""

from operator import attrgetter

from inputd_protocol.daemon.admission import RefusedError
from inputd_protocol.daemon.ahead import Ahead
from inputd_protocol.daemon.events import ClientEvent, Joined, Left, PlayerLost
from inputd_protocol.daemon.peer import Peer
from inputd_protocol.table import MAX_PLAYERS
from inputd_protocol.wire import limits
from inputd_protocol.wire.datagrams import Join, Kind, Role, start_of

Peers = dict[Peer, None]  # a set that keeps its order, so that two runs send the same batches

EVERYONE = 0
NOBODY = -1


class Roster:
    def __init__(self) -> None:
        self.events: list[ClientEvent] = []
        self.by_connection: dict[int, Peer] = {}
        self.by_start: dict[bytes, Peer] = {}  # of their ups
        self.by_number: dict[int, Peer] = {}
        self.owners: dict[int, Peer] = {}
        self.audiences: dict[int, Peers] = {}  # by the player followed, or EVERYONE, or NOBODY
        # Owners that bring a config are in no audience until it is in force.
        self.unwelcomed: Peers = {}
        self.ahead: dict[Peer, Ahead] = {}
        # These spare the daemon a look at clients that need nothing.
        self.owed: Peers = {}  # a datagram at the next flush
        self.unacknowledged: Peers = {}  # resends
        self.unanswered: Peers = {}  # the keepalive again
        self.backed_up: Peers = {}  # more than their sender holds
        self.with_postscript: list[Peer] = []
        self.stepping: Peers = {}  # word that their tick has run
        self.unsettled: Peers = {}  # word that their commands about bindings have been applied
        self._extra_tools: list[Peer] = []

    def seat(self, now_ns: int, join: Join) -> int | None:
        """The player that a new client gets. Raises RefusedError if it cannot be let in."""
        player = None if join.role is Role.TOOL else join.player
        if player is not None and not 1 <= player <= MAX_PLAYERS:
            raise RefusedError("player")
        if join.config and join.role is not Role.OWN:
            raise RefusedError("config")
        if join.role is Role.OWN:
            player = self._free_player(now_ns, player)
        self._make_room(join.role)
        return player

    def add(self, peer: Peer) -> None:
        if len(self.by_number) - len(self._extra_tools) >= limits.MAX_CLIENTS:
            self._extra_tools.append(peer)
        self.by_connection[peer.connection] = self.by_number[peer.number] = peer
        self.by_start[start_of(Kind.UP, peer.connection)] = peer
        if peer.role is Role.OWN:
            self.owners[followed_by(peer)] = peer
        self.events.append(Joined(peer.info()))

    def let_follow(self, peer: Peer) -> None:
        self.audiences.setdefault(followed_by(peer), {})[peer] = None

    def remove(self, peer: Peer, reason: str) -> None:
        del self.by_connection[peer.connection], self.by_number[peer.number]
        del self.by_start[start_of(Kind.UP, peer.connection)]
        followed = followed_by(peer)
        audience = self.audiences.get(followed, {})
        owed = self.owed, self.unacknowledged, self.unanswered, self.backed_up, self.stepping
        for peers in audience, self.unwelcomed, self.unsettled, *owed:
            peers.pop(peer, None)
        self.ahead.pop(peer, None)
        if not audience:
            self.audiences.pop(followed, None)
        self.events.append(Left(peer.info(), reason))
        if peer.role is Role.OWN:
            del self.owners[followed]
            self.events.append(PlayerLost(followed))

    def _make_room(self, role: Role) -> None:
        """A tool may have an extra place, which it keeps until newer ones have used them all."""
        tools = self.audiences.get(NOBODY, {})
        self._extra_tools = [peer for peer in self._extra_tools if peer in tools]
        if len(self.by_number) - len(self._extra_tools) < limits.MAX_CLIENTS:
            return
        if role is not Role.TOOL:
            raise RefusedError("full")
        if len(self._extra_tools) >= limits.MAX_EXTRA_TOOLS:
            self.remove(self._extra_tools.pop(0), "a newer tool took its extra place")

    def _free_player(self, now_ns: int, wanted: int | None) -> int:
        """A player that nobody owns or, failing that, the one whose owner is longest silent."""
        players = range(1, MAX_PLAYERS + 1) if wanted is None else [wanted]
        for player in players:
            if player not in self.owners:
                return player
        owner = min((self.owners[player] for player in players), key=attrgetter("heard_ns"))
        if not is_silent(owner, now_ns):
            raise RefusedError("full" if wanted is None else "owned")
        self.remove(owner, "another game took over")
        return followed_by(owner)


def is_silent(peer: Peer, now_ns: int) -> bool:
    # A client speaks when spoken to, so after a stall of the daemon it is not to blame.
    return now_ns - peer.heard_ns >= limits.SILENCE_NS and peer.missed_keepalives > 1


def followed_by(peer: Peer) -> int:
    return NOBODY if peer.role is Role.TOOL else peer.player or EVERYONE
