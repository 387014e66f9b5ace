"""Given datagrams, requests and the time, gives back datagrams, lines and its next deadline.

There is at most one link and one attempt at a new one:

    link   attempt
    -      yes       connecting, or reconnecting
    yes    -         connected
    yes    yes       silent; whichever is heard from first is kept, and the other dropped
"""

import secrets
from collections import Counter, deque
from collections.abc import Callable

from msgspec.structs import replace

from inputd_protocol.client.clock import DaemonClock
from inputd_protocol.client.lasting import LastingCommands
from inputd_protocol.client.link import Attempt, Link
from inputd_protocol.client.mailbox import Mailbox
from inputd_protocol.client.outbox import TOO_OLD, Outbox
from inputd_protocol.client.sync import PollSync
from inputd_protocol.commands import (
    Command,
)
from inputd_protocol.legend import Legend
from inputd_protocol.lines import AxisChange, Edge, Goodbye, Line, Moved, Rebound, TableChange
from inputd_protocol.table import MAX_PLAYERS
from inputd_protocol.ticks import MILLISECOND_NS, last_tick_due
from inputd_protocol.wire import datagrams, limits, messages
from inputd_protocol.wire.datagrams import Down, Envelope, Join, Kind, Refusal, Role
from inputd_protocol.wire.messages import (
    FedRumble,
    GameConfig,
    LegendChange,
    Message,
    Part,
    Polled,
    Ready,
    Refused,
    Rejected,
    Reply,
    Request,
    Settled,
    Stepped,
    Welcome,
)
from inputd_protocol.wire.packing import BadDataError, convert, unpack
from inputd_protocol.wire.parts import frames
from inputd_protocol.wire.totals import TotalsSince, totals_since

# Silence is judged in two looks, so that the socket is drained between them even if this process
# was held up just before the first.
_SECOND_LOOK_NS = 10 * MILLISECOND_NS
_MAX_KEPT_UNREAD = 256
_NO_LEGEND = Legend()


class ClientEnd:
    """Every `now_ns` is a reading of one monotonic clock."""

    def __init__(
        self,
        now_ns: int,
        role: Role,
        player: int | None,
        key: bytes | None = None,
        random_bytes: Callable[[int], bytes] = secrets.token_bytes,
        sync: bool = False,
        config: GameConfig | None = None,
    ) -> None:
        """Raises ValueError if the config is too large to send."""
        self.sync: PollSync | None = None  # unless it is wanted, and the daemon has it
        self.player = player
        self.welcome: Welcome | None = None  # of the latest connection
        self.connections = 0  # that got as far as the end of their snapshot
        self.refusal: str | None = None  # of the latest attempt; anyone could have sent it
        self.rejection: str | None = None  # why the config was not taken, until it is
        self.legends: dict[int, Legend] = {}  # by player. A change makes a new dict
        self.first_totals: list[Moved] = []  # of the first snapshot: motion from before the game
        self.totals_since: TotalsSince = {}
        self.fed_rumbles: deque[FedRumble] = deque(maxlen=_MAX_KEPT_UNREAD)
        self.stepped_tick = -1
        self.clock = DaemonClock()
        self.replies: deque[Reply] = deque(maxlen=_MAX_KEPT_UNREAD)
        self.warnings: deque[str] = deque(maxlen=_MAX_KEPT_UNREAD)
        self.dropped: Counter[str] = Counter()
        self._wants_sync = sync
        features = () if role is Role.TOOL else ("game",)
        self._join = Join(b"", role, features=features, config=config is not None)
        self._config_frames = b"".join(frames(config)) if config else b""
        self._key = key
        self._random_bytes = random_bytes
        self._outbox = Outbox(self.warnings)
        self._mailbox: Mailbox | None = None
        self._link: Link | None = None
        self._attempt: Attempt | None = self._new_attempt(now_ns)
        self._has_welcome = False
        # A game's ids and ticks are those of the stream that it has polled up to.
        self._game_is_behind = False
        self.game_epoch: int | None = None
        self._leaving: list[bytes] = []
        self._ran_ns = now_ns
        self._second_look_ns: int | None = None

    @property
    def is_connected(self) -> bool:
        return self._attempt is None

    @property
    def connection(self) -> int | None:
        """The id of the link, be it silent. Requests are safe for as long as it stays the same."""
        return self._link.connection if self._link else None

    @property
    def has_welcome(self) -> bool:
        """Whether there is a link, and `welcome` came on it."""
        return self._link is not None and self._has_welcome

    @property
    def has_game(self) -> bool:
        """Whether the latest daemon has the feature `game`."""
        return self._outbox.has_game

    @property
    def lasting(self) -> LastingCommands:
        return self._outbox.lasting

    @property
    def holds_motion(self) -> bool:
        return bool(self._outbox.motion.waiting)

    @property
    def backlog_bytes(self) -> int:
        """How much of the requests the daemon has yet to acknowledge."""
        return len(self._link.sender.backlog) if self._link else 0

    @property
    def has_unacknowledged(self) -> bool:
        """Whether the daemon has yet to get a command or a call. A poll is not worth a wait."""
        link = self._link
        return link is not None and link.sender.offset < link.wanted_bytes

    @property
    def has_lines(self) -> bool:
        return bool(self._mailbox)

    def pop_lines(self, now_ns: int) -> list[Line]:
        return [] if self._mailbox is None else self._mailbox.pop_all(now_ns)

    def tick(self, now_ns: int) -> int:
        """The last tick whose lines should have arrived."""
        if self._mailbox is None:
            return 0
        if self.sync is not None and self.is_connected and self.sync.tick is not None:
            return self.sync.tick
        return last_tick_due(self.clock.arrived_ns(now_ns), self._mailbox.mirror.table.tick_hz)

    def begin_poll(self, now_ns: int) -> PollSync | None:
        """If this poll is to be synced: flush, wait while that `is_awaited`, and `finish` it."""
        if self.sync is None or not self.is_connected or not (poll := self.sync.ask(now_ns)):
            return None
        self.request(poll)
        return self.sync

    def note_delivered(self, line: Line) -> None:
        """The game is being given this line of those that were popped."""
        if (
            self._game_is_behind
            and self._mailbox is not None
            and line is self._mailbox.new_stream_gap
        ):
            assert self.welcome
            self._game_is_behind, self.game_epoch = False, self.welcome.epoch

    def command(self, command: Command) -> bool:
        """False if it was dropped: until the game is in the stream of a link, most are."""
        if self.welcome and self.welcome.epoch != self.game_epoch:
            command = replace(command, at_tick=None)
        return self._outbox.command(command, is_behind=self._game_is_behind)

    def release_motion(self) -> None:
        """Queue the motion that has been summed."""
        self._outbox.release_motion()

    def request(self, request: Request) -> None:
        """Queue a request for the next flush. With no link, it is dropped."""
        self._outbox.request(self._link, request)

    def receive(self, now_ns: int, datagram: bytes) -> None:
        self._check_for_freeze(now_ns)
        try:
            self._dispatch(now_ns, datagrams.read_envelope(datagram), datagram)
        except BadDataError as cause:
            self.dropped[str(cause)] += 1

    def flush(self, now_ns: int) -> list[bytes]:
        """Whatever is due. Drain the socket first, or what waits there will pass for silence."""
        self._check_for_freeze(now_ns)
        if self._link:
            self._check_for_silence(now_ns, self._link)
        self._outbox.flush(now_ns)
        batch, self._leaving = self._leaving, []
        if self._link:
            batch += self._link.flush(now_ns, is_silent=not self.is_connected)
        if self._attempt:
            join = replace(self._join, player=self.player, resume=self.connection)
            batch += self._attempt.flush(now_ns, join)
        return batch

    def next_deadline_ns(self) -> int:
        """When `flush` is next needed, if nothing is received or requested before."""
        if self._attempt:
            return self._attempt.send_ns
        assert self._link
        quiet_ns = self._link.heard_ns + limits.SILENCE_NS - _SECOND_LOOK_NS
        look_ns = self._second_look_ns or quiet_ns
        sender = self._link.sender
        if (motion_ns := self._outbox.motion_due_ns) is not None:
            look_ns = min(look_ns, motion_ns)
        return min(look_ns, sender.resend_ns) if sender.in_flight else look_ns

    def leave(self) -> list[bytes]:
        """The last datagrams, which free the player at once."""
        link = self._link or (self._attempt and self._attempt.link)
        return self._leaving + (link.leave() if link else [])

    def _new_attempt(self, send_ns: int) -> Attempt:
        return Attempt(int.from_bytes(self._random_bytes(8)), self._key, send_ns)

    def _check_for_freeze(self, now_ns: int) -> None:
        """What the socket gathered while this process stood still is old presses."""
        is_stepped = self.welcome is not None and self.welcome.stepped
        if now_ns - self._ran_ns > (limits.FORGET_NS if is_stepped else limits.FROZEN_NS):
            self._give_up(now_ns)
        self._ran_ns = now_ns

    def _check_for_silence(self, now_ns: int, link: Link) -> None:
        quiet_ns = now_ns - link.heard_ns
        if quiet_ns < limits.SILENCE_NS - _SECOND_LOOK_NS:
            return
        if self._second_look_ns is None:
            self._second_look_ns = now_ns + _SECOND_LOOK_NS
        elif now_ns >= self._second_look_ns and self.is_connected:
            self._fall_silent(now_ns)
        elif quiet_ns >= limits.FORGET_NS:
            self._link = self._outbox.link = None

    def _fall_silent(self, send_ns: int) -> None:
        self._attempt = self._new_attempt(send_ns)
        if self._mailbox is not None:
            self._mailbox.fall_silent()

    def _give_up(self, send_ns: int) -> None:
        self._leaving = self.leave()
        self._link = self._outbox.link = None
        self._fall_silent(send_ns)

    def _dispatch(self, now_ns: int, envelope: Envelope, datagram: bytes) -> None:
        attempt = self._attempt
        if attempt and envelope.connection != attempt.connection:
            attempt = None
        link = self._link if envelope.connection == self.connection else attempt and attempt.link
        if attempt and envelope.kind == Kind.REFUSAL:
            self._receive_refusal(now_ns, convert(unpack(datagrams.body_of(datagram)), Refusal))
        elif envelope.version != datagrams.VERSION:
            raise BadDataError("malformed")
        elif attempt and envelope.kind == Kind.CHALLENGE:
            attempt.receive_challenge(now_ns, datagram)
        elif link and envelope.kind == Kind.DOWN:
            self._receive_down(now_ns, link, envelope.counter, datagram)
        else:
            raise BadDataError("unknown connection")

    def _receive_refusal(self, now_ns: int, refusal: Refusal) -> None:
        if refusal.reason != "cookie":  # which a fresh attempt cures
            self.refusal = refusal.reason
        self._attempt = self._new_attempt(now_ns + limits.HANDSHAKE_RESEND_NS)

    def _receive_down(self, now_ns: int, link: Link, counter: int, datagram: bytes) -> None:
        newest, completed = link.receive(now_ns, counter, datagram)
        if link is not self._link:
            self._link, self._has_welcome, self.sync = link, False, None
            self._outbox.link = None
            link.queue(self._config_frames, is_wanted=False)
        elif self._mailbox is not None and self._has_welcome:
            self._mailbox.resume()
        self._attempt = self._second_look_ns = self.refusal = None
        if newest:
            self._receive_newest(now_ns, newest)
        for packed in completed:
            if link is not self._link:
                break
            try:
                message = messages.read_message(packed)
                if isinstance(message, Part) and (whole := link.joiner.add(message)) is not None:
                    message = messages.read_message(whole)
                self._receive_message(now_ns, message)
            except BadDataError:
                self.dropped["bad message"] += 1

    def _receive_newest(self, now_ns: int, down: Down) -> None:
        self.clock.receive(now_ns, down)
        if self._has_welcome and self.welcome:
            tick = last_tick_due(down.time_ns, self.welcome.table.tick_hz)
            self._outbox.lasting.note_down(down.ack, tick)

    def _receive_message(self, now_ns: int, message: Message) -> None:
        match message:
            case Edge() | AxisChange() | Moved():  # nearly all
                self._receive_line(now_ns, message)
            case Polled():
                if self.sync is not None:
                    self.sync.answer = message
            case Welcome() | Rejected():
                self._receive_verdict(now_ns, message)
            case Ready():
                self._receive_ready()
            case Stepped():
                self.stepped_tick = message.tick
            case Reply() | Refused() | LegendChange() | Settled() | FedRumble() | Part():
                self._receive_word(message)
            case _:
                self._receive_line(now_ns, message)

    def _receive_ready(self) -> None:
        if not self.connections and self._mailbox is not None:
            states = self._mailbox.mirror.players.values()
            self.first_totals = [moved for state in states for moved in state.moved.values()]
        self.connections += 1

    def _receive_word(self, message: Message) -> None:
        """What the library keeps for itself, and the game gets no line of."""
        match message:
            case Reply():
                self.replies.append(message)
            case Refused():
                self.warnings.append(message.text)
            case LegendChange():
                self._receive_legends(message)
            case Settled():
                self._outbox.lasting.note_settled(message)
            case FedRumble():
                self.fed_rumbles.append(message)

    def _receive_verdict(self, now_ns: int, verdict: Welcome | Rejected) -> None:
        if isinstance(verdict, Rejected):
            self.rejection = verdict.text
        elif self._join.config and "game" not in verdict.features:
            self.rejection = f"a game's own config {TOO_OLD}"
        else:
            self._receive_welcome(now_ns, verdict)
            return
        self._give_up(now_ns + limits.REJECTED_REST_NS)

    def _receive_legends(self, change: LegendChange) -> None:
        players = [each for each in set(change.players) if 1 <= each <= MAX_PLAYERS]
        self.legends = self.legends | {
            each: change.applied_to(self.legends.get(each, _NO_LEGEND)) for each in players
        }

    def _receive_line(self, now_ns: int, line: Line) -> None:
        if self._mailbox is None:
            return
        self._mailbox.put(now_ns, line)
        if isinstance(line, Rebound) and not self.has_game:
            self._outbox.lasting.note_rebound(line)
        elif isinstance(line, TableChange):
            self._outbox.lasting.reload_tick = line.tick
            self.totals_since = totals_since(self.totals_since, line.table, line.tick)
        elif isinstance(line, Goodbye):
            self._give_up(now_ns + limits.SILENCE_NS)

    def _receive_welcome(self, now_ns: int, welcome: Welcome) -> None:
        has_restarted = self.welcome is not None and welcome.epoch != self.welcome.epoch
        if self._mailbox is None:
            self._mailbox = Mailbox(now_ns, welcome.table)
            self.game_epoch = welcome.epoch
        else:
            self._game_is_behind = True
            reason = "restart" if has_restarted else "reconnect"
            self._mailbox.start_again(reason, welcome.tick, welcome.table)
        self._mailbox.lines_age = not welcome.stepped
        self._has_welcome = True
        self.welcome, self.rejection = welcome, None
        has_game = "game" in welcome.features
        self._outbox.open(self._link, has_game=has_game, has_restarted=has_restarted)
        self.player = welcome.player
        self.totals_since = totals_since(welcome.totals_since or {}, welcome.table, 0)
        self.stepped_tick = welcome.tick
        may_sync = "sync" in welcome.features and not welcome.stepped
        self.sync = PollSync(max(welcome.tick, 0)) if self._wants_sync and may_sync else None
