"""The client for a game with a main loop."""

import contextlib
import selectors
import socket
import threading
from collections.abc import Callable
from time import monotonic_ns, sleep
from typing import Self

from inputd_client.base import (
    LINGER_S,
    MAX_DRAINED,
    BaseClient,
    PlayerChoice,
    seconds_left,
    seconds_until,
)
from inputd_client.resolve import connect, resolve
from inputd_protocol.lines import Edge, Line


class Client(BaseClient):
    """Connects at once, or raises `ConnectError`. A background thread keeps the connection.

    It owns `player` (1 unless given; `"any"` takes the lowest that is free). With `watch` it owns
    none, and follows `player` or else all. `address` defaults to the variable `INPUTD_ADDRESS`, or
    else 127.0.0.1:7477, and `key` to `INPUTD_KEY`, or else the file that `INPUTD_KEY_FILE` names.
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
    ) -> None:
        super().__init__(address, player, watch=watch, key=key, timeout=timeout)
        deadline_s = self._connect_deadline_s()
        self._socket = self._open_first_socket(deadline_s)
        self._changed = threading.Condition(self._lock)
        self._alarm, self._alarm_button = socket.socketpair()
        self._alarm_button.setblocking(False)
        self._asleep_until_ns = 0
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
        with self._lock:
            self._wait_for(lambda: not (self.connected and self._end.backlog_bytes), LINGER_S)
            if self._closed:
                return
            self._closed = True
            self._transmit(self._end.leave())
            self._changed.notify_all()
            self._wake_thread()
        self._thread.join()
        for each in (self._socket, self._alarm, self._alarm_button):
            each.close()

    def _wait_for(self, condition: Callable[[], bool], timeout_s: float | None) -> bool:
        with self._lock:
            return self._changed.wait_for(condition, timeout_s)

    def _receive(self) -> tuple[list[Line], int]:
        with self._lock:
            # A busy game keeps the thread from running, so it takes what has arrived itself.
            if not self._closed and self._drain():
                self._flush_soon()
            return super()._receive()

    def _flush_soon(self) -> None:
        if not self._closed and self._flush() < self._asleep_until_ns:
            self._wake_thread()

    def _wake_thread(self) -> None:
        self._asleep_until_ns = 0
        with contextlib.suppress(BlockingIOError):
            self._alarm_button.send(b"!")

    def _keep(self) -> None:
        while not self._closed:
            with selectors.DefaultSelector() as selector:
                selector.register(self._socket, selectors.EVENT_READ)
                selector.register(self._alarm, selectors.EVENT_READ)
                while self._run_turn():
                    ready = selector.select(seconds_until(self._asleep_until_ns))
                    if any(key.fileobj is self._alarm for key, _ in ready):
                        self._alarm.recv(MAX_DRAINED)
            if not self._closed:
                self._renew_socket()

    def _run_turn(self) -> bool:
        """Returns whether to go on with this socket."""
        with self._lock:
            if self._closed:
                return False
            self._drain()
            self._asleep_until_ns = self._flush()
            return not self._needs_new_socket(self._socket)

    def _flush(self) -> int:
        """Returns the next deadline."""
        self._transmit(self._end.flush(monotonic_ns()))
        self._log_warnings()
        self._changed.notify_all()
        return self._end.next_deadline_ns()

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
