"""All that `Client` and `AsyncClient` have in common, which is all but how they wait."""

import contextlib
import logging
import math
import os
import socket
import threading
import weakref
from abc import abstractmethod
from typing import Literal, NoReturn, SupportsIndex, cast

from inputd_client.clock import HAS_FINE_TIMERS, monotonic_ns, monotonic_s
from inputd_client.defaults import find_address, find_key
from inputd_client.errors import ConnectError, refused
from inputd_client.game_config import ConfigPath, read_game_config
from inputd_client.sockets import has_moved, wait_readable
from inputd_protocol.address import format_address
from inputd_protocol.client import ClientEnd
from inputd_protocol.client.outbox import TOO_OLD
from inputd_protocol.commands import Command, Move
from inputd_protocol.game_input import GameInput, tick_count
from inputd_protocol.lines import Edge, Gap, Line, TableChange
from inputd_protocol.table import MAX_PLAYERS, Table
from inputd_protocol.ticks import SECOND_NS
from inputd_protocol.wire import limits
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import GameConfig, Step
from inputd_protocol.wording import printable

PlayerChoice = int | Literal["any"] | None

LINGER_S = 1.0  # on closing, for the last commands to be acknowledged
MAX_DRAINED = 64  # datagrams at a time, so that a flood cannot hold up the game
_TAKEOVER_NS = 3 * limits.SILENCE_NS  # a game that just died still owns its player for a while
_LOOK_UP_AGAIN_S = 0.25
_MAX_WAIT_NS = limits.MAX_POLL_WAIT_NS - 400_000  # the system wakes a little late
_JUST_NOW_NS = 200_000
_ONE_PROCESS = "A client works only in the process that connected it. Connect another in the child"

logger = logging.getLogger(__name__)
_clients: "weakref.WeakSet[BaseClient]" = weakref.WeakSet()


class _Movers(threading.local):
    """The clients that hold back motion which this thread gave them."""

    def __init__(self) -> None:
        self.clients: weakref.WeakSet[BaseClient] = weakref.WeakSet()


_movers = _Movers()


class _ForkedLock:
    """What a child has for the lock, which a thread that it did not inherit may be holding."""

    def __enter__(self) -> NoReturn:
        raise RuntimeError(f"this client was inherited through fork. {_ONE_PROCESS}")

    def __exit__(self, *exception: object) -> None: ...


class BaseClient(GameInput):
    _log = logger

    def __init__(
        self,
        address: str | None = None,
        player: PlayerChoice = None,
        *,
        watch: bool = False,
        key: str | None = None,
        timeout: float = 5.0,
        sync: bool = False,
        config: ConfigPath | GameConfig | None = None,
    ) -> None:
        super().__init__(Table(tick_hz=1))
        self._host, self._port = find_address(address)
        self._address = format_address(self._host, self._port)
        secret = find_key(key)
        self._has_key = secret is not None
        self._role, wanted = self._role_for(player, watch)
        if wanted is not None and wanted not in range(1, MAX_PLAYERS + 1):
            raise refused(self._address, "player", wanted, self._has_key)
        if config is not None and watch:
            raise refused(self._address, "config", wanted, self._has_key)
        brought = None if config is None else read_game_config(config)
        self._end = ClientEnd(monotonic_ns(), self._role, wanted, secret, sync=sync, config=brought)
        self._lock = threading.RLock()  # around every use of `_end`
        self._timeout_s = timeout
        self._socket: socket.socket | None = None
        self._closed = False
        self._is_forked = False
        self._read_ns = 0  # when a wait last ended, having read the socket
        self._asked: tuple[int | None, int] = (None, -1)  # a connection, and its last step
        self._first_refused_ns: int | None = None
        self._logged_refusal: str | None = None
        self._renew_socket_ns = monotonic_ns() + limits.FORGET_NS
        self._keep_socket_ns = 0  # until then, since a renewal that failed would only fail again
        self.on_line(self._note_delivered)
        _clients.add(self)

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a client cannot be pickled or copied. {_ONE_PROCESS}")

    @property
    def connected(self) -> bool:
        """False while the daemon is silent or gone. The client keeps trying."""
        return self._end.is_connected and self._end.has_welcome and not self._closed

    @property
    def synced(self) -> bool:
        """Whether this client's frames lead the ticks."""
        return self.connected and self._end.sync is not None and self._end.sync.leads

    @property
    def round_trip_ns(self) -> int:
        return self._end.clock.round_trip_ns

    @property
    def time_ns(self) -> int:
        """An estimate of the daemon's game time now."""
        with self._lock:
            return self._end.clock.game_ns(monotonic_ns())

    def age_ns(self, edge: Edge) -> int:
        """An estimate of how long ago the edge's tick was due."""
        return max(0, self.time_ns - edge.time_ns)

    @abstractmethod
    def _flush_soon(self) -> None:
        """Send what has been requested. Called with the lock held."""

    def _role_for(self, player: PlayerChoice, watch: bool) -> tuple[Role, int | None]:
        if player is None:
            return (Role.WATCH, None) if watch else (Role.OWN, 1)
        if player == "any" and not watch:
            return Role.OWN, None
        if not isinstance(player, SupportsIndex):
            raise ValueError(f'player is a whole number, or "any" to own one, not {player!r}')
        return Role.WATCH if watch else Role.OWN, int(player)

    def _require_game(self, call: str) -> None:
        if self._end.welcome is None:
            raise RuntimeError(f"{call} needs a connection. Enter `async with` first")
        if not self._end.has_game:
            raise RuntimeError(f"{self._address}: {call} {TOO_OLD}")

    def _receive(self) -> tuple[list[Line], int]:
        # The first poll of a frame runs the tick of every player, so all their motion goes first.
        while _movers.clients:
            _movers.clients.pop()._release_motion()
        with self._lock:
            now_ns = monotonic_ns()
            if not self._closed and self._socket is not None:
                self._catch_up(self._socket, now_ns)
            self.view.legends = self._end.legends
            return self._end.pop_lines(now_ns), self._end.tick(now_ns)

    def _catch_up(self, udp: socket.socket, now_ns: int) -> None:
        """A busy game keeps the thread or the loop from running, so it reads the socket itself."""
        if sync := self._end.begin_poll(now_ns):
            self._drain()
            self._flush_soon()
            while sync.is_awaited and (left_ns := now_ns + _MAX_WAIT_NS - monotonic_ns()) > 0:
                wait_ns = min(left_ns, self._flush() - monotonic_ns())
                wait_readable([udp], wait_ns if HAS_FINE_TIMERS else 0)
                if self._drain():
                    self._flush_soon()
            sync.finish(now_ns)
        elif now_ns - self._read_ns > _JUST_NOW_NS and self._drain():
            self._flush_soon()

    def _note_delivered(self, line: Line) -> None:
        if isinstance(line, Gap):
            with self._lock:
                epoch = self._end.game_epoch
                self._end.note_delivered(line)
                self._forget_ended_totals(has_restarted=epoch != self._end.game_epoch)

    def _forget_ended_totals(self, *, has_restarted: bool) -> None:
        """A gap may hide a restart, or tables that took a motion axis away and brought it back."""
        since = self._end.totals_since
        for state in self.view.players.values():
            moved = () if has_restarted else state.moved.items()
            state.moved = {axis: line for axis, line in moved if line.tick >= since.get(axis, 0)}

    def _send(self, player: int, command: Command) -> bool:
        if self._role is not Role.OWN:
            raise RuntimeError("a client that only watches can give no commands")
        with self._lock:
            was_summing = isinstance(command, Move) and self._end.holds_motion
            was_taken = self._end.command(command)
            if not was_summing:
                self._flush_soon()
            if self._end.holds_motion:
                _movers.clients.add(self)
        return was_taken

    def _release_motion(self) -> None:
        if self._end.holds_motion and not self._closed:
            with self._lock:
                self._end.release_motion()
                self._flush_soon()

    def _player(self, player: int | None) -> int:
        number = super()._player(player)
        if self._end.player not in (None, number):
            raise ValueError(f"this client follows only player {self._end.player}, not {number}")
        return number

    def _has_joined(self) -> bool:
        """Whether the first snapshot is in. Raises if a refusal means that it never will be."""
        if self._end.connections:
            return True
        if self._end.rejection is not None:
            raise self._failure()
        if self._end.refusal is not None:
            self._first_refused_ns = self._first_refused_ns or monotonic_ns()
            may_pass = self._end.refusal in ("owned", "full")
            if not may_pass or monotonic_ns() - self._first_refused_ns > _TAKEOVER_NS:
                raise self._failure()
        return False

    def _apply_welcome(self) -> None:
        assert self._end.welcome
        self.view.apply(TableChange(0, 0, self._end.welcome.table))
        self.view.legends = self._end.legends
        for moved in self._end.first_totals:  # since a gap may take the place of their lines
            self.view.player(moved.player).apply_motion(moved, counts=False)
        self.player = self._end.player or 1

    def _failure(self) -> ConnectError:
        if self._end.refusal is not None:
            return refused(self._address, self._end.refusal, self._end.player, self._has_key)
        if self._end.rejection is not None:
            return ConnectError(f"{self._address}: {self._end.rejection}", "config")
        if self._end.connection is not None and not self._end.has_welcome:
            cause = f"the daemon answers, but did not let the game in within {self._timeout_s:g} s"
            return ConnectError(f"{self._address}: {cause}. Give a longer timeout")
        return ConnectError(
            f"{self._address}: nobody is listening, or no answer came in {self._timeout_s:g} s. "
            "Is `inputd serve` running?"
        )

    def _connect_deadline_s(self) -> float:
        return math.inf if self._timeout_s is None else monotonic_s() + self._timeout_s

    def _seconds_until_next_look_up(self, error: OSError, deadline_s: float) -> float:
        """A name or a route may come later, as when containers start together."""
        left_s = deadline_s - monotonic_s()
        if left_s <= 0:
            cause = f"cannot be reached in {self._timeout_s:g} s: {error.strerror}"
            raise ConnectError(f"{self._address}: {cause}") from None
        return min(left_s, _LOOK_UP_AGAIN_S)

    def _drain(self) -> bool:
        """Returns whether anything had arrived."""
        assert self._socket
        for count in range(MAX_DRAINED):
            try:
                datagram = self._socket.recv(limits.MAX_DATAGRAM_BYTES + 1)
            except BlockingIOError:
                return count > 0
            except OSError:
                continue  # an earlier datagram found nobody, which the silence will tell
            self._end.receive(monotonic_ns(), datagram)
        return True

    def _flush(self) -> int:
        """Returns the next deadline."""
        self._transmit(self._end.flush(monotonic_ns()))
        self._log_warnings()
        return self._end.next_deadline_ns()

    def _transmit(self, batch: list[bytes]) -> None:
        """What cannot be sent at once is lost, as it might be on the way."""
        assert self._socket
        for datagram in batch:
            with contextlib.suppress(OSError):
                self._socket.send(datagram)

    def _disown(self) -> None:
        """In a forked child, where the socket and the player are still the parent's."""
        self._is_forked = self._closed = True
        self._lock = cast("threading.RLock", _ForkedLock())
        if self._socket is not None and self._socket.fileno() >= 0:
            # Unlike close(), this does not wait for an event loop to let go of the socket.
            os.close(self._socket.detach())
        self.view.apply(Gap("fork"))
        self.view.clear_latches()

    def _check_connection(self, connection: int | None) -> None:
        """Raise unless what was requested on that connection may still be answered."""
        if self._closed:
            raise ConnectError(f"{self._address}: the client is closed")
        if connection is None or connection != self._end.connection:
            raise ConnectError(f"{self._address}: the connection to the daemon was lost")

    def _ask_to_step(self, ticks: int) -> None:
        tick_count("ticks", ticks)
        with self._lock:
            end = self._end
            self._check_connection(end.connection if end.has_welcome else None)
            if not (end.welcome and end.welcome.stepped):
                raise RuntimeError("step() needs a daemon started with `--clock stepped`")
            connection, asked = self._asked
            start = max(end.stepped_tick, asked if connection == end.connection else -1)
            self._asked = end.connection, start + ticks
            end.request(Step(start + ticks))
            self._flush_soon()

    def _has_stepped(self) -> bool:
        # A long step may bring more lines than the mailbox holds. A silence is left there, to be
        # taken back, so that a slow machine gets the same edges as a fast one.
        if self._end.is_connected:
            self._arrived.extend(self._end.pop_lines(monotonic_ns()))
        connection, tick = self._asked
        if self._end.stepped_tick >= tick:
            return True
        self._check_connection(connection)
        return False

    def _step_timeout(self) -> TimeoutError:
        return TimeoutError(
            f"tick {self._asked[1]} has not run. It waits for every game that owns a player"
        )

    def _has_news(self) -> bool:
        has_legends = self.view.legends is not self._end.legends
        return self._end.has_lines or bool(self._arrived) or has_legends or self._closed

    def _has_sent_all(self) -> bool:
        return not (self.connected and self._end.has_unacknowledged)

    def _needs_new_socket(self, udp: socket.socket) -> bool:
        """The daemon's name may have moved, or this machine's own address."""
        now_ns = monotonic_ns()
        if self._end.is_connected:
            self._renew_socket_ns = now_ns + limits.FORGET_NS
            return False
        if now_ns < self._renew_socket_ns and (now_ns < self._keep_socket_ns or not has_moved(udp)):
            return False
        self._renew_socket_ns = now_ns + limits.FORGET_NS
        self._keep_socket_ns = now_ns + limits.SILENCE_NS
        return True

    def _log_warnings(self) -> None:
        end = self._end
        while end.warnings:
            logger.warning("inputd refused %s", printable(end.warnings.popleft()))
        refusal = end.refusal or end.rejection
        if end.connections and refusal == "owned":
            # As a rule the owner is this game's own last connection, which is about to give way.
            self._first_refused_ns = self._first_refused_ns or monotonic_ns()
            if monotonic_ns() - self._first_refused_ns < _TAKEOVER_NS:
                return
        elif end.connections:
            self._first_refused_ns = None
        if end.connections and refusal not in (None, self._logged_refusal):
            logger.warning("cannot reconnect to %s", self._failure())
        self._logged_refusal = refusal


def _disown_all() -> None:
    for client in _clients:
        client._disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)


def seconds_left(deadline_s: float) -> float | None:
    return None if deadline_s == math.inf else max(0, deadline_s - monotonic_s())


def seconds_until(deadline_ns: int) -> float:
    return max(0, deadline_ns - monotonic_ns()) / SECOND_NS
