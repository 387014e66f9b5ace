"""The client for a game with a main loop."""

import contextlib
import math
import socket
import threading
from collections.abc import Callable
from time import sleep
from typing import Self

from inputd_client.base import LINGER_S, MAX_DRAINED, BaseClient, PlayerChoice, seconds_left
from inputd_client.clock import monotonic_ns
from inputd_client.game_config import ConfigPath
from inputd_client.sockets import connect, resolve, wait_readable
from inputd_protocol.lines import Edge
from inputd_protocol.ticks import MILLISECOND_NS, SECOND_NS

# A game that waits reads the socket itself, since a hand-over between threads takes longer than
# all else. If it is *prompt*, and waits again as soon as it has polled, the thread stays away, and
# even the acknowledgement is left for that next wait.
_PROMPT_NS = MILLISECOND_NS
_MAX_JOIN_S = 1.0
_NAP_NS = 50 * MILLISECOND_NS  # after which a waiter sees what another thread has done


class Client(BaseClient):
    """Connects at once, or raises `ConnectError`. A background thread keeps the connection.

    It owns `player` (1 unless given; `"any"` takes the lowest that is free). With `watch` it owns
    none, and follows `player` or else all. `address` defaults to the variable `INPUTD_ADDRESS`, or
    else 127.0.0.1:7477, and `key` to `INPUTD_KEY`, or else the file that `INPUTD_KEY_FILE` names.
    With `sync`, the game's frame is the tick: `poll()` has the input up to that moment.
    `config` is the path of the game's own config, whose actions the daemon then goes by.
    """

    _socket: socket.socket

    def __init__(
        self,
        address: str | None = None,
        player: PlayerChoice = None,
        *,
        watch: bool = False,
        key: str | None = None,
        timeout: float = 5.0,
        sync: bool = False,
        config: ConfigPath | None = None,
    ) -> None:
        super().__init__(
            address, player, watch=watch, key=key, timeout=timeout, sync=sync, config=config
        )
        deadline_s = self._connect_deadline_s()
        self._socket = self._open_first_socket(deadline_s)
        self._alarm, self._alarm_button = socket.socketpair()
        self._alarm_button.setblocking(False)
        self._asleep_until_ns = 0
        self._thread_reads = False
        self._attended_until_ns = 0  # till then the game sees to the socket
        self._waiters = 0
        self._waited_ns = 0  # when the last wait ended
        self._thread = threading.Thread(target=self._keep, name="inputd client", daemon=True)
        self._thread.start()
        try:
            if not self._wait_for(self._has_joined, seconds_left(deadline_s)):
                raise self._failure()
        except BaseException:
            self.close()
            raise
        self._apply_welcome()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def wait(self, timeout: float | None = None) -> bool:
        """Block until there is something to poll, or for so many seconds. Says which it was."""
        return self._wait_for(self._has_news, timeout)

    def step(
        self, ticks: int = 1, *, wait: bool = True, timeout: float | None = None
    ) -> list[Edge]:
        """Let a stepped clock run so many more ticks, wait until it has, and poll."""
        self._ask_to_step(ticks)
        if not wait:
            return []
        if not self._wait_for(self._has_stepped, timeout):
            raise self._step_timeout()
        return self.poll()

    def close(self) -> None:
        """See the last commands through, and free the player."""
        if self._is_forked:
            return
        self._release_motion()
        self._wait_for(self._has_sent_all, LINGER_S)
        with self._lock:
            if self._closed:
                return
            self._closed = True
            self._transmit(self._end.leave())
            self._wake_thread()
        # Not for ever: this may be a signal's handler, inside a poll that holds the thread's lock.
        self._thread.join(_MAX_JOIN_S)

    def _wait_for(self, condition: Callable[[], bool], timeout_s: float | None) -> bool:
        start_ns = monotonic_ns()
        until_ns = math.inf if timeout_s is None else start_ns + timeout_s * SECOND_NS
        with self._lock:
            if condition():
                return True
            self._waiters += 1
        try:
            return self._attend(condition, until_ns)
        finally:
            with self._lock:
                self._waiters -= 1
                if start_ns - self._waited_ns > _PROMPT_NS:
                    self._flush_soon()
                self._waited_ns = self._read_ns = monotonic_ns()

    def _attend(self, condition: Callable[[], bool], until_ns: float) -> bool:
        while True:
            with self._lock:
                if not self._closed:
                    self._drain()
                if condition():
                    return True
                now_ns = monotonic_ns()
                wake_ns = min(
                    until_ns, now_ns + _NAP_NS, math.inf if self._closed else self._flush()
                )
                if (is_met := condition()) or now_ns >= until_ns or self._closed:
                    return is_met
                self._attended_until_ns = now_ns + 2 * _NAP_NS
                if self._thread_reads:
                    self._wake_thread()
                udp = self._socket
            wait_readable([udp], wake_ns - monotonic_ns())

    def _flush_soon(self) -> None:
        if self._closed:
            return
        deadline_ns = self._flush()
        if not self._waiters:
            self._attended_until_ns = 0
        if deadline_ns < self._asleep_until_ns or not (self._thread_reads or self._waiters):
            self._wake_thread()

    def _wake_thread(self) -> None:
        self._asleep_until_ns, self._thread_reads = 0, not self._attended_until_ns
        with contextlib.suppress(OSError):
            self._alarm_button.send(b"!")

    def _keep(self) -> None:
        while watched := self._run_turn():
            if self._alarm in wait_readable(watched, self._asleep_until_ns - monotonic_ns()):
                self._alarm.recv(MAX_DRAINED)
        for each in (self._socket, self._alarm, self._alarm_button):
            each.close()

    def _run_turn(self) -> list[socket.socket]:
        """Gives the sockets to wait on, or none once the client is closed."""
        with self._lock:
            must_renew = not self._closed and self._needs_new_socket(self._socket)
        if must_renew:
            self._renew_socket()
        with self._lock:
            if self._closed:
                return []
            self._thread_reads = monotonic_ns() >= self._attended_until_ns
            if self._thread_reads:
                self._drain()
                self._asleep_until_ns = self._flush()
                return [self._alarm, self._socket]
            # A command from another thread, while the game waits, is resent from here.
            is_sending = self._end.backlog_bytes or self._end.holds_motion
            resend_ns = self._flush() if is_sending else self._attended_until_ns
            self._asleep_until_ns = min(resend_ns, self._attended_until_ns)
            return [self._alarm]

    def _renew_socket(self) -> None:
        with contextlib.suppress(OSError):
            new = connect(*resolve(self._host, self._port))
            with self._lock:
                old, self._socket = self._socket, new
            old.close()

    def _open_first_socket(self, deadline_s: float) -> socket.socket:
        while True:
            try:
                return connect(*resolve(self._host, self._port))
            except OSError as error:
                sleep(self._seconds_until_next_look_up(error, deadline_s))
