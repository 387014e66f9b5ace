"""Reads each client's requests in order, and holds them back while the daemon parses one."""

from inputd_protocol.commands import LoadBindings
from inputd_protocol.daemon.events import Brought, Called, Commanded, Polling
from inputd_protocol.daemon.outgoing import Outgoing
from inputd_protocol.daemon.peer import Peer
from inputd_protocol.daemon.roster import Roster
from inputd_protocol.daemon.steps import Steps
from inputd_protocol.wire import limits
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import (
    LENGTH_BYTES,
    Call,
    GameConfig,
    Part,
    Poll,
    Refused,
    Request,
    Step,
    frame,
    read_request,
)
from inputd_protocol.wire.packing import BadDataError


class Incoming:
    """A config or saved bindings *holds* its client until the next `read`: it has one at a time."""

    def __init__(self, roster: Roster, outgoing: Outgoing, steps: Steps) -> None:
        self._roster = roster
        self._outgoing = outgoing
        self._steps = steps

    def read(self, now_ns: int, peer: Peer) -> int:
        """Gives the number of bad requests."""
        bad = 0
        peer.is_held = False
        while peer.unread and not peer.is_held and peer.number in self._roster.by_number:
            packed = peer.unread.popleft()
            peer.read_bytes += LENGTH_BYTES + len(packed)
            peer.spend(now_ns, 1)
            try:
                self._dispatch(now_ns, peer, read_request(packed))
            except BadDataError as cause:
                bad += 1
                self._refuse(peer, f"a request: {cause}")
        return bad

    def _dispatch(self, now_ns: int, peer: Peer, request: Request) -> None:
        events = self._roster.events
        if isinstance(request, Part):
            self._receive_part(now_ns, peer, request)
        elif isinstance(request, GameConfig):
            self._receive_config(peer, request)
        elif peer in self._roster.unwelcomed:
            self._refuse(peer, "a request: the config that the join promised must come first")
        elif isinstance(request, Call):
            peer.spend(now_ns, 0 if request.id is None else limits.CALL_COST)
            events.append(Called(peer.info(), request.method, request.params, request.id))
        elif isinstance(request, Poll):
            events.append(Polling(peer.info(), request, peer.timing.least_ns))
        elif isinstance(request, Step):
            self._steps.receive(peer, request.tick)
        elif peer.role is Role.OWN:
            peer.is_held = isinstance(request, LoadBindings)
            events.append(Commanded(peer.info(), request, peer.read_bytes))
        else:
            name = request.__struct_config__.tag
            self._refuse(peer, f"{name}: only a player's owner may command it")

    def _receive_part(self, now_ns: int, peer: Peer, part: Part) -> None:
        if peer.role is not Role.OWN:  # or 512 clients could each park a megabyte here
            if part.last:
                self._refuse(peer, "part: only a player's owner may send a request in parts")
        elif (whole := peer.joiner.add(part)) is not None:
            request = read_request(whole, is_joined=True)
            if not isinstance(request, GameConfig | LoadBindings):
                raise BadDataError("only a config or saved bindings may come in parts")
            self._dispatch(now_ns, peer, request)

    def _receive_config(self, peer: Peer, config: GameConfig) -> None:
        if peer in self._roster.unwelcomed:
            peer.is_held = True
            self._roster.events.append(Brought(peer.info(), config))
        else:
            self._refuse(peer, "config: it may come only once, after a join that promised it")

    def _refuse(self, peer: Peer, text: str) -> None:
        self._outgoing.write(peer, frame(Refused(text)))
