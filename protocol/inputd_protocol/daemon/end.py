"""Given datagrams, lines and the time, gives back datagrams, events and its next deadline."""

import itertools
import secrets
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from inputd_protocol.address import Address, Batch
from inputd_protocol.daemon.admission import Admission, RefusedError, issued_ns, refusal
from inputd_protocol.daemon.ahead import Ahead
from inputd_protocol.daemon.events import Called, ClientEvent, ClientInfo, Commanded
from inputd_protocol.daemon.incoming import Incoming
from inputd_protocol.daemon.lag import LaggingOutgoing, LagOf
from inputd_protocol.daemon.legends import Legends
from inputd_protocol.daemon.mirror import Mirror
from inputd_protocol.daemon.outgoing import Outgoing
from inputd_protocol.daemon.peer import LegendOf, Moment, Peer
from inputd_protocol.daemon.roster import NOBODY, Roster, is_silent
from inputd_protocol.daemon.steps import Steps
from inputd_protocol.lines import Goodbye, Line
from inputd_protocol.table import Table
from inputd_protocol.ticks import tick_time_ns
from inputd_protocol.wire import datagrams, limits, messages
from inputd_protocol.wire.datagrams import Envelope, Kind, Role, Up
from inputd_protocol.wire.messages import (
    MAX_TEXT_CHARS,
    Message,
    Polled,
    Refused,
    Reply,
    frame,
)
from inputd_protocol.wire.packing import BadDataError, unpack


class DaemonEnd:
    """Every `now_ns` is a reading of one monotonic clock."""

    def __init__(
        self,
        table: Table,
        key: bytes | None = None,
        stepped: bool = False,
        random_bytes: Callable[[int], bytes] = secrets.token_bytes,
        features: tuple[str, ...] = (),
        legend_of: LegendOf | None = None,
        lag_of: LagOf | None = None,
    ) -> None:
        self.dropped: Counter[str] = Counter()
        self._stepped = stepped
        self._epoch = int.from_bytes(random_bytes(4))
        self._admission = Admission(key, random_bytes(32))
        self._roster = Roster()
        self._outgoing = (
            LaggingOutgoing(self._roster, table.tick_hz, lag_of)
            if stepped and lag_of
            else Outgoing(self._roster, may_skip_axes=not stepped)
        )
        self._steps = Steps(self._roster, self._outgoing, table.tick_hz)
        self._incoming = Incoming(self._roster, self._outgoing, self._steps)
        self._legends = Legends(self._roster, self._outgoing, legend_of)
        self._mirror = Mirror(table)
        self._tick_hz = table.tick_hz
        self._features = features
        self._max_patience_ns = limits.MAX_PATIENCE_NS
        self._numbers = itertools.count(1)
        self._handshakes: Batch = []
        self._tick_0_ns: int | None = None  # None while game time stands still
        self._closed_ns: int | None = None

    @property
    def audience(self) -> int:
        """How many games and watchers have been welcomed."""
        roster = self._roster
        others = len(roster.audiences.get(NOBODY, ())) + len(roster.unwelcomed)
        return len(roster.by_number) - others

    @property
    def finished(self) -> bool:
        """Whether, after `close`, no client is left to wait for."""
        return self._closed_ns is not None and not self._roster.by_number

    @property
    def has_owner(self) -> bool:
        return bool(self._roster.owners)

    @property
    def has_events(self) -> bool:
        return bool(self._roster.events)

    @property
    def awaits_acks(self) -> bool:
        return bool(self._roster.unacknowledged)

    @property
    def is_backed_up(self) -> bool:
        return bool(self._roster.backed_up)

    def backlogs(self, now_ns: int) -> list[float]:
        """As a share of the limit, for each client that is near and working through one."""
        since_ns = now_ns - limits.SILENCE_NS
        roster = self._roster
        return [
            peer.backlog_bytes / limits.MAX_BACKLOG_BYTES
            for peer in roster.backed_up
            if peer.timing.least_ns < limits.KEEPALIVE_RESEND_NS  # or its link is the cause
            if peer.progress_ns > since_ns or peer in roster.owed  # which is the daemon's fault
        ]

    def clients(self) -> list[ClientInfo]:
        return [peer.info() for peer in self._roster.by_number.values()]

    def client(self, number: int) -> ClientInfo | None:
        peer = self._roster.by_number.get(number)
        return peer.info() if peer else None

    def player_of(self, datagram: bytes) -> int | None:
        """The player whose owner it is to or from, going by its envelope alone."""
        peer = self._roster.by_connection.get(datagrams.connection_of(datagram))
        return peer.player if peer and peer.role is Role.OWN else None

    def pop_events(self) -> list[ClientEvent]:
        events, self._roster.events = self._roster.events, []
        return events

    def next_deadline_ns(self) -> int | None:
        """When `flush` is next needed."""
        return 0 if self._handshakes else self._outgoing.next_deadline_ns()

    def set_clock(self, now_ns: int, game_ns: int | None) -> None:
        """Game time runs, and this is its reading now. With None, it stands at the last tick."""
        self._tick_0_ns = None if game_ns is None else now_ns - game_ns

    def set_keys(self, keys: Sequence[bytes]) -> None:
        """Admit only these. Whoever joined under another is sent nothing more."""
        assert keys, "a daemon that has a key never goes without"
        self._admission.keys = keys
        for peer in list(self._roster.by_number.values()):
            if peer.shared_key not in keys:
                self._roster.remove(peer, "its key was removed")

    def receive(self, now_ns: int, datagram: bytes, address: Address, unread_ns: int = 0) -> None:
        """It may have lain in the socket for `unread_ns`, which is then no fault of the link."""
        peer = self._roster.by_start.get(datagram[: datagrams.START_BYTES])
        try:
            if peer is not None and len(datagram) <= limits.MAX_DATAGRAM_BYTES:
                peer.check(now_ns, datagram, address)
                self._receive_up(now_ns, peer, datagrams.read_up(datagram), unread_ns)
            else:
                self._dispatch(
                    now_ns, envelope := datagrams.read_envelope(datagram), datagram, address
                )
        except RefusedError as reason:
            self.dropped[f"refused: {reason}"] += 1
            self._handshakes.append((refusal(envelope.connection, str(reason)), address))
        except BadDataError as cause:
            self.dropped[str(cause)] += 1

    def publish(
        self, now_ns: int, tick: int, lines: Sequence[Line], relabelled: Collection[int] = ()
    ) -> Batch:
        """The ticks up to this one have made these lines, and changed these players' legends."""
        self._steps.tick, batch = tick, []
        if relabelled or self._roster.unsettled:
            self._legends.follow(tick, relabelled)
        caught_up = self._publish_ahead(tick, lines) if self._roster.ahead else ()
        if lines or self._roster.with_postscript:
            self._mirror.follow(lines)
            batch = self._outgoing.publish(self._moment(now_ns), lines)
        for peer in caught_up:
            if self._roster.ahead.pop(peer, None):
                self._roster.let_follow(peer)
        if self._roster.stepping:
            self._steps.confirm()
            batch += self.flush(now_ns)
        return batch

    def flush(self, now_ns: int, has_unread: bool = False) -> Batch:
        """What is due: answers, acknowledgements, resends and keepalives. More may be left."""
        self._mirror.catch_up()
        if self._closed_ns is not None:
            self._give_up_on_goodbyes(now_ns, self._closed_ns)
        self._admission.forget_expired(now_ns)
        batch, self._handshakes = self._handshakes, []
        return batch + self._outgoing.flush(self._moment(now_ns), has_unread)

    def step_limit(self, now_ns: int) -> int:
        """The last tick that a stepped clock may run."""
        return self._steps.limit(now_ns)

    def awaited_players(self) -> list[int]:
        """Those whose owners have yet to allow a stepped clock its next tick."""
        return self._steps.awaited_players() if self._stepped else []

    def tell_after_lines(self, client: int, polled: Polled) -> None:
        """It follows the lines of the next `publish`."""
        if (peer := self._roster.by_number.get(client)) and self._closed_ns is None:
            peer.postscript = frame(polled)
            self._roster.with_postscript.append(peer)

    def welcome(
        self, now_ns: int, client: int, ahead: Ahead | None, legend_of: LegendOf | None
    ) -> None:
        """The config that it brought is taken. The last two stand in until that is in force."""
        if (peer := self._roster.by_number.get(client)) and self._closed_ns is None:
            del self._roster.unwelcomed[peer]
            self._welcome(peer, ahead, legend_of)
            self._read_requests(now_ns, peer)

    def welcomed_owners(self) -> list[ClientInfo]:
        roster = self._roster
        return [peer.info() for peer in roster.owners.values() if peer not in roster.unwelcomed]

    def oust_if_silent(self, now_ns: int, client: int) -> bool:
        """Says whether it is gone."""
        if (peer := self._roster.by_number.get(client)) and is_silent(peer, now_ns):
            self._roster.remove(peer, "another game took over")
        return client not in self._roster.by_number

    def resume(self, now_ns: int, client: int) -> None:
        """Its saved bindings have been dealt with, so its later requests may be read."""
        if peer := self._roster.by_number.get(client):
            self._read_requests(now_ns, peer)

    def settle_at(self, commanded: Commanded, tick: int) -> None:
        """That tick takes this command about bindings."""
        if peer := self._roster.by_number.get(commanded.client.number):
            self._legends.expect(peer, commanded.read_bytes, tick)

    def tell(self, client: int, message: Message) -> None:
        peer = self._roster.by_number.get(client)
        if peer is not None and self._closed_ns is None:
            self._outgoing.write(peer, frame(message))

    def refuse(self, commanded: Commanded, reason: str) -> None:
        name = commanded.command.__struct_config__.tag
        self.tell(commanded.client.number, Refused(f"{name}: {reason}"))

    def answer(self, called: Called, result: dict[str, Any]) -> None:
        if called.id is not None:
            try:
                self.tell(called.client.number, Reply(called.id, result))
            except ValueError as too_long:
                self.fail(called, str(too_long))

    def fail(self, called: Called, text: str) -> None:
        if called.id is None:
            self.tell(called.client.number, Refused(f"{called.method}: {text}"))
        else:
            self.tell(called.client.number, Reply(called.id, error=text[:MAX_TEXT_CHARS]))

    def close(self, now_ns: int) -> None:
        """Say goodbye. It stands last in each stream, so no client gets it ahead of an edge."""
        self._closed_ns = now_ns
        self._outgoing.note_tick(self._steps.tick, is_last=True)
        for peer in list(self._roster.by_number.values()):
            self._outgoing.write(peer, frame(Goodbye()))

    def _moment(self, now_ns: int) -> Moment:
        if self._tick_0_ns is not None:
            return Moment(now_ns, max(0, now_ns - self._tick_0_ns), running=True)
        time_ns = tick_time_ns(max(0, self._steps.tick), self._tick_hz)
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
        elif envelope.kind == Kind.UP:
            raise BadDataError("unknown connection")
        elif envelope.kind != Kind.LEAVE:
            raise BadDataError("malformed")
        elif peer is not None:  # every client sends it several times
            peer.check(now_ns, datagram, address)
            unpack(datagrams.body_of(datagram))
            self._roster.remove(peer, "it said goodbye")

    def _join(self, now_ns: int, connection: int, datagram: bytes, address: Address) -> None:
        join, (shared_key, key) = self._admission.admit(now_ns, connection, datagram, address)
        if join.resume in self._roster.by_connection:
            peer = self._roster.by_connection[join.resume]
            peer.address, peer.heard_ns = address, now_ns
            self._roster.owed[peer] = None
            return
        if self._closed_ns is not None:
            raise BadDataError("too late")
        player = self._roster.seat(now_ns, join)
        # The handshake took a round trip, or more if it lost a datagram.
        trip_ns = min(now_ns - issued_ns(join.cookie), limits.KEEPALIVE_RESEND_NS)
        peer = Peer(next(self._numbers), connection, key, address, join.role, player, trip_ns)
        peer.heard_ns = peer.progress_ns = now_ns
        peer.shared_key = shared_key
        self._roster.add(peer)
        clients = len(self._roster.by_number)
        self._max_patience_ns = limits.MAX_PATIENCE_NS + clients * limits.MAX_PATIENCE_A_CLIENT_NS
        if "game" in join.features and join.role is not Role.TOOL:
            self._legends.add(peer)
        if join.config and "game" in self._features:
            self._roster.unwelcomed[peer] = None
            self._outgoing.owe(peer)
        else:
            self._welcome(peer, None, None)

    def _welcome(self, peer: Peer, ahead: Ahead | None, legend_of: LegendOf | None) -> None:
        # Tick 0 runs unasked, so every game counts its steps from there, however early it joined.
        tick = max(self._steps.tick, 0) if self._stepped else self._steps.tick
        table = ahead.table if ahead else self._mirror.table
        since = (ahead or self._mirror).totals_since or None
        welcome = messages.Welcome(
            self._epoch, self._stepped, tick, table, peer.player, self._features, since
        )
        opening: list[Iterator[bytes]] = [map(frame, [welcome]), map(frame, [messages.Ready()])]
        if peer.role is not Role.TOOL:
            opening[1:1] = self._legends.open(peer, legend_of), self._snapshot(peer, ahead)
        peer.write_later(itertools.chain(*opening))
        self._outgoing.follow_from(peer, tick)
        self._outgoing.owe(peer)
        if ahead:
            self._roster.ahead[peer] = ahead
        else:
            self._roster.let_follow(peer)

    def _snapshot(self, peer: Peer, ahead: Ahead | None) -> Iterator[bytes]:
        return (
            b"".join(map(frame, ahead.fitting(lines, peer.player) if ahead else lines))
            for lines in self._mirror.snapshot(self._steps.tick, peer.player)
        )

    def _publish_ahead(self, tick: int, lines: Sequence[Line]) -> list[Peer]:
        """Gives the clients whose configs are now in force."""
        caught_up = []
        for peer, ahead in list(self._roster.ahead.items()):
            if tick >= ahead.tick:
                self._legends.catch_up(peer)
                caught_up.append(peer)
            self._outgoing.write_lines(peer, ahead.fitting(lines, peer.player))
        return caught_up

    def _receive_up(self, now_ns: int, peer: Peer, up: Up, unread_ns: int) -> None:
        # A stepped clock has no deadline to protect, and is meant to run as fast as it can.
        if not (peer.spend(now_ns, 1) or self._stepped):
            raise BadDataError("over the rate")
        peer.heard_ns, peer.missed_keepalives, sender = now_ns, 0, peer.sender
        if peer.echo < up.echo <= now_ns:
            peer.echo = up.echo
            peer.timing.measure(now_ns, now_ns - up.echo, unread_ns, self._max_patience_ns)
            sender.first_wait_ns = peer.timing.first_wait_ns
        if sender.acknowledge(now_ns, up.ack):
            peer.progress_ns = now_ns
        self._outgoing.heard(peer, up.data != b"")
        # What comes while it is held is not acknowledged, and so comes again.
        if up.data and not peer.is_held:
            peer.unread += peer.receiver.receive(up.offset, up.data)
            self._read_requests(now_ns, peer)

    def _read_requests(self, now_ns: int, peer: Peer) -> None:
        if bad := self._incoming.read(now_ns, peer):
            self.dropped["bad request"] += bad

    def _give_up_on_goodbyes(self, now_ns: int, closed_ns: int) -> None:
        is_late = now_ns - closed_ns >= limits.MAX_GOODBYE_NS
        for peer in list(self._roster.by_number.values()):
            if not (peer.sender.backlog or peer.is_backed_up):
                self._roster.remove(peer, "the daemon is stopping")
            elif is_late or now_ns - max(peer.heard_ns, closed_ns) >= limits.GOODBYE_SILENCE_NS:
                self._roster.remove(peer, "it did not answer the goodbye")
