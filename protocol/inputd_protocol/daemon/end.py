"""Given datagrams, lines and the time, gives back datagrams, events and its next deadline."""

import itertools
import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from inputd_protocol.address import Address, Batch
from inputd_protocol.daemon.admission import Admission, RefusedError, issued_ns, refusal
from inputd_protocol.daemon.events import Called, ClientEvent, ClientInfo, Commanded
from inputd_protocol.daemon.outgoing import Outgoing
from inputd_protocol.daemon.peer import Moment, Peer
from inputd_protocol.daemon.roster import EVERYONE, NOBODY, Roster, followed_by
from inputd_protocol.lines import Goodbye, Line, TableChange
from inputd_protocol.table import Table
from inputd_protocol.ticks import tick_time_ns
from inputd_protocol.view import View
from inputd_protocol.wire import datagrams, limits, messages
from inputd_protocol.wire.datagrams import Envelope, Kind, Role, Up
from inputd_protocol.wire.messages import Call, Message, Refused, Reply, Step, Stepped, frame
from inputd_protocol.wire.packing import BadDataError, convert, unpack

_MAX_TEXT_CHARS = 1000
_YEAR_S = 365 * 24 * 3600


class DaemonEnd:
    """Every `now_ns` is a reading of one monotonic clock."""

    def __init__(
        self,
        table: Table,
        key: bytes | None = None,
        stepped: bool = False,
        random_bytes: Callable[[int], bytes] = secrets.token_bytes,
    ) -> None:
        self.dropped: Counter[str] = Counter()
        self._stepped = stepped
        self._epoch = int.from_bytes(random_bytes(4))
        self._admission = Admission(key, random_bytes(32))
        self._roster = Roster()
        self._outgoing = Outgoing(self._roster, may_skip_axes=not stepped)
        self._mirror = View(table)
        self._unmirrored: Sequence[Line] = ()
        self._numbers = itertools.count(1)
        self._handshakes: Batch = []
        self._tick = -1
        self._tick_0_ns: int | None = None  # None while game time stands still
        self._closed_ns: int | None = None

    @property
    def audience(self) -> int:
        """How many games and watchers are connected."""
        return len(self._roster.by_number) - len(self._roster.audiences.get(NOBODY, ()))

    @property
    def finished(self) -> bool:
        """Whether, after `close`, no client is left to wait for."""
        return self._closed_ns is not None and not self._roster.by_number

    def clients(self) -> list[ClientInfo]:
        return [peer.info() for peer in self._roster.by_number.values()]

    def client(self, number: int) -> ClientInfo | None:
        peer = self._roster.by_number.get(number)
        return peer.info() if peer else None

    def pop_events(self) -> list[ClientEvent]:
        events, self._roster.events = self._roster.events, []
        return events

    def next_deadline_ns(self) -> int | None:
        """When `flush` is next needed."""
        return 0 if self._handshakes else self._outgoing.next_deadline_ns()

    def set_clock(self, now_ns: int, game_ns: int) -> None:
        """Game time runs, and this is its reading now."""
        self._tick_0_ns = now_ns - game_ns

    def receive(self, now_ns: int, datagram: bytes, address: Address) -> None:
        try:
            envelope = datagrams.read_envelope(datagram)
            self._dispatch(now_ns, envelope, datagram, address)
        except RefusedError as reason:
            self.dropped[f"refused: {reason}"] += 1
            self._handshakes.append((refusal(envelope.connection, str(reason)), address))
        except BadDataError as cause:
            self.dropped[str(cause)] += 1

    def publish(self, now_ns: int, tick: int, lines: Sequence[Line]) -> Batch:
        """The ticks up to this one have run, and made these lines."""
        self._update_mirror()
        self._tick, self._unmirrored = tick, lines
        batch = self._outgoing.publish(self._moment(now_ns), lines) if lines else []
        if self._roster.stepping:
            self._confirm_steps()
            batch += self.flush(now_ns)
        return batch

    def flush(self, now_ns: int) -> Batch:
        """Whatever is due: answers, acknowledgements, resends and keepalives."""
        self._update_mirror()
        if self._closed_ns is not None:
            self._give_up_on_goodbyes(now_ns, self._closed_ns)
        self._admission.forget_expired(now_ns)
        batch, self._handshakes = self._handshakes, []
        return batch + self._outgoing.flush(self._moment(now_ns))

    def step_limit(self, now_ns: int) -> int:
        """The last tick that a stepped clock may run."""
        roster = self._roster
        for peer in roster.by_number.values():
            is_behind = len(peer.sender.backlog) > limits.WINDOW_BYTES
            if is_behind and (peer.role is Role.OWN or now_ns - peer.heard_ns < limits.SILENCE_NS):
                return self._tick
        asked = [peer.step_tick for peer in roster.owners.values() or roster.stepping]
        return max(self._tick, min(asked, default=-1))

    def refuse(self, commanded: Commanded, reason: str) -> None:
        name = commanded.command.__struct_config__.tag
        self._tell(commanded.client, Refused(f"{name}: {reason}"[:_MAX_TEXT_CHARS]))

    def answer(self, called: Called, result: dict[str, Any]) -> None:
        if called.id is not None:
            try:
                self._tell(called.client, Reply(called.id, result))
            except ValueError as too_long:
                self.fail(called, str(too_long))

    def fail(self, called: Called, text: str) -> None:
        if called.id is None:
            self._tell(called.client, Refused(f"{called.method}: {text}"[:_MAX_TEXT_CHARS]))
        else:
            self._tell(called.client, Reply(called.id, error=text[:_MAX_TEXT_CHARS]))

    def close(self, now_ns: int) -> None:
        """Say goodbye. It stands last in each stream, so no client gets it ahead of an edge."""
        self._closed_ns = now_ns
        for peer in list(self._roster.by_number.values()):
            self._outgoing.write(peer, frame(Goodbye()))

    def _update_mirror(self) -> None:
        """Only newcomers need the mirror, so it waits until a tick's datagrams have left."""
        for line in self._unmirrored:
            self._mirror.apply(line)
            if isinstance(line, TableChange):
                self._mirror.forget_removed()
        self._unmirrored = ()

    def _moment(self, now_ns: int) -> Moment:
        if self._tick_0_ns is not None:
            return Moment(now_ns, max(0, now_ns - self._tick_0_ns), running=True)
        time_ns = tick_time_ns(max(0, self._tick), self._mirror.table.tick_hz)
        return Moment(now_ns, time_ns, running=False)

    def _dispatch(self, now_ns: int, envelope: Envelope, datagram: bytes, address: Address) -> None:
        if envelope.kind == Kind.HELLO:
            challenge = self._admission.challenge(now_ns, envelope, datagram, address)
            self._handshakes.append((challenge, address))
            return
        if envelope.version != datagrams.VERSION:
            raise BadDataError("malformed")
        peer = self._roster.by_connection.get(envelope.connection)
        if envelope.kind == Kind.JOIN:
            if peer is None:
                self._join(now_ns, envelope.connection, datagram, address)
        elif envelope.kind not in (Kind.UP, Kind.LEAVE):
            raise BadDataError("malformed")
        elif peer is None:
            if envelope.kind != Kind.LEAVE:  # every client sends that several times
                raise BadDataError("unknown connection")
        else:
            peer.check(datagram, envelope.counter, address)
            fields = unpack(datagrams.body_of(datagram))
            if envelope.kind == Kind.LEAVE:
                self._roster.remove(peer, "it said goodbye")
            else:
                self._receive_up(now_ns, peer, convert(fields, Up))

    def _join(self, now_ns: int, connection: int, datagram: bytes, address: Address) -> None:
        join, key = self._admission.admit(now_ns, connection, datagram, address)
        if join.resume in self._roster.by_connection:
            peer = self._roster.by_connection[join.resume]
            peer.address, peer.heard_ns = address, now_ns
            self._roster.owed[peer] = None
            return
        if self._closed_ns is not None:
            raise BadDataError("too late")
        player = self._roster.seat(now_ns, join)
        peer = Peer(next(self._numbers), connection, key, address, join.role, player)
        peer.heard_ns = now_ns
        # The handshake took a round trip, or more if it lost a datagram.
        peer.round_trip_ns = min(now_ns - issued_ns(join.cookie), limits.KEEPALIVE_RESEND_NS)
        peer.sender.follow(peer.round_trip_ns)
        self._roster.add(peer)
        self._outgoing.write(peer, self._welcome(peer))
        peer.snapshot_end = len(peer.sender.backlog)

    def _welcome(self, peer: Peer) -> bytes:
        self._update_mirror()
        mirror, followed = self._mirror, followed_by(peer)
        mirror.advance(self._tick)
        # Tick 0 runs unasked, so every game counts its steps from there, however early it joined.
        tick = max(self._tick, 0) if self._stepped else self._tick
        opening: list[Message] = [
            messages.Welcome(self._epoch, self._stepped, tick, mirror.table, peer.player),
            *mirror.snapshot(mirror.players if followed == EVERYONE else [followed]),
            messages.Ready(),
        ]
        return b"".join(map(frame, opening))

    def _receive_up(self, now_ns: int, peer: Peer, up: Up) -> None:
        # A stepped clock has no deadline to protect, and is meant to run as fast as it can.
        if not (peer.spend(now_ns, 1) or self._stepped):
            raise BadDataError("over the rate")
        requests = peer.receive(now_ns, up)
        self._outgoing.heard(peer, wants_ack=bool(up.data))
        for packed in requests:
            if peer.number in self._roster.by_number:
                self._receive_request(now_ns, peer, packed)

    def _receive_request(self, now_ns: int, peer: Peer, packed: bytes) -> None:
        peer.spend(now_ns, 1)
        try:
            request = messages.read_request(packed)
        except BadDataError as cause:
            self.dropped["bad request"] += 1
            self._outgoing.write(peer, frame(Refused(f"a request: {cause}")))
            return
        if isinstance(request, Call):
            peer.spend(now_ns, 0 if request.id is None else limits.CALL_COST)
            called = Called(peer.info(), request.method, request.params, request.id)
            self._roster.events.append(called)
        elif isinstance(request, Step):
            self._receive_step(peer, request.tick)
        elif peer.role is Role.OWN:
            self._roster.events.append(Commanded(peer.info(), request))
        else:
            self.refuse(Commanded(peer.info(), request), "only a player's owner may command it")

    def _receive_step(self, peer: Peer, tick: int) -> None:
        if tick > limits.MAX_STEPPED_YEARS * _YEAR_S * self._mirror.table.tick_hz:
            text = f"step: tick {tick} is over {limits.MAX_STEPPED_YEARS} years away"
            self._outgoing.write(peer, frame(Refused(text)))
            return
        peer.step_tick = max(peer.step_tick, tick)
        self._roster.stepping[peer] = None
        self._confirm_steps()

    def _confirm_steps(self) -> None:
        for peer in [peer for peer in self._roster.stepping if peer.step_tick <= self._tick]:
            del self._roster.stepping[peer]
            self._outgoing.write(peer, frame(Stepped(self._tick)))

    def _tell(self, client: ClientInfo, message: Message) -> None:
        peer = self._roster.by_number.get(client.number)
        if peer is not None and self._closed_ns is None:
            self._outgoing.write(peer, frame(message))

    def _give_up_on_goodbyes(self, now_ns: int, closed_ns: int) -> None:
        is_late = now_ns - closed_ns >= limits.MAX_GOODBYE_NS
        for peer in list(self._roster.by_number.values()):
            if not peer.sender.backlog:
                self._roster.remove(peer, "the daemon is stopping")
            elif is_late or now_ns - max(peer.heard_ns, closed_ns) >= limits.GOODBYE_SILENCE_NS:
                self._roster.remove(peer, "it did not answer the goodbye")
