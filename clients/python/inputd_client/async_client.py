"""The client for a program on asyncio."""

import asyncio
import contextlib
import select
import socket
from collections import deque
from collections.abc import Callable
from typing import Self

from inputd_client.base import (
    LINGER_S,
    BaseClient,
    PlayerChoice,
    seconds_left,
    seconds_until,
)
from inputd_client.game_config import ConfigPath
from inputd_client.sockets import connect, resolve
from inputd_protocol.lines import Edge, Goodbye, Line

_MAX_SELECT_S = 0.1  # for which a closed client may still hold a thread


class AsyncClient(BaseClient):
    """Takes the arguments of `Client`, and connects on `async with`.

    `async for` polls whenever lines arrive, and yields edges until the daemon says goodbye.
    """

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
        self._keeper: asyncio.Task[None] | None = None
        self._flush_wanted = asyncio.Event()
        self._changed = asyncio.Event()
        self._unyielded: deque[Edge] = deque()
        self._said_goodbye = False
        self.on_line(self._note_goodbye)

    async def __aenter__(self) -> Self:
        deadline_s = self._connect_deadline_s()
        udp = self._socket = await self._open_first_socket(deadline_s)
        self._keeper = asyncio.create_task(self._keep(udp), name="inputd client")
        try:
            if not await self._wait_for(self._has_joined, seconds_left(deadline_s)):
                raise self._failure()
        except BaseException:
            await self.close()
            raise
        self._apply_welcome()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Edge:
        if self._is_forked:
            self.poll()  # which says what is wrong
        while not self._unyielded:
            if self._said_goodbye or (self._closed and not self._end.has_lines):
                self._said_goodbye = False
                raise StopAsyncIteration
            await self.wait()
            self._unyielded += self.poll()
        return self._unyielded.popleft()

    async def wait(self, timeout: float | None = None) -> bool:
        """Wait until there is something to poll, or for so many seconds. Says which it was."""
        return await self._wait_for(self._has_news, timeout)

    async def step(
        self, ticks: int = 1, *, wait: bool = True, timeout: float | None = None
    ) -> list[Edge]:
        """Let a stepped clock run so many more ticks, wait until it has, and poll."""
        self._ask_to_step(ticks)
        if not wait:
            return []
        if not await self._wait_for(self._has_stepped, timeout):
            raise self._step_timeout()
        return self.poll()

    async def close(self) -> None:
        """See the last commands through, and free the player."""
        if self._is_forked:
            return
        self._release_motion()
        try:
            await self._wait_for(self._has_sent_all, LINGER_S)
        finally:
            self._closed = True
            self._changed.set()
            self._flush_wanted.set()
        if self._keeper:
            await self._keeper

    def _flush_soon(self) -> None:
        if self._socket is not None and not self._closed:
            self._flush()
        self._flush_wanted.set()

    def _note_goodbye(self, line: Line) -> None:
        self._said_goodbye = isinstance(line, Goodbye)

    async def _wait_for(self, condition: Callable[[], bool], timeout_s: float | None) -> bool:
        def holds() -> bool:
            with self._lock:
                return condition()

        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                while not holds():
                    self._changed.clear()
                    await self._changed.wait()
        return holds()

    async def _keep(self, udp: socket.socket) -> None:
        try:
            while True:
                await self._use(udp)
                if self._closed:
                    return self._transmit(self._end.leave())
                with contextlib.suppress(OSError):
                    old, udp = udp, await self._open_socket()
                    self._socket = udp
                    old.close()
        finally:
            udp.close()

    async def _use(self, udp: socket.socket) -> None:
        reader = asyncio.create_task(self._read(udp))
        try:
            while not (self._closed or self._needs_new_socket(udp)):
                self._drain()
                self._flush_wanted.clear()
                deadline_ns = self._flush()
                self._changed.set()
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(seconds_until(deadline_ns)):
                        await self._flush_wanted.wait()
        finally:
            reader.cancel()
            await asyncio.wait([reader])  # the loop must let go of the socket before it is closed

    async def _read(self, udp: socket.socket) -> None:
        while not self._closed:
            await _until_readable(udp.fileno())
            if self._drain():
                self._flush_wanted.set()

    async def _open_first_socket(self, deadline_s: float) -> socket.socket:
        while True:
            try:
                return await self._open_socket()
            except OSError as error:
                await asyncio.sleep(self._seconds_until_next_look_up(error, deadline_s))

    async def _open_socket(self) -> socket.socket:
        # The look-up cannot be cancelled, so it must not make a socket that nobody would close.
        return connect(*await asyncio.to_thread(resolve, self._host, self._port))


async def _until_readable(descriptor: int) -> None:
    """It may return early. Each wait is a new one, since uvloop drops a reader at an error."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    try:
        loop.add_reader(descriptor, readable.set)
    except NotImplementedError:
        # Windows's loop, whose own ways to read go deaf after one datagram that found nobody.
        await asyncio.to_thread(select.select, [descriptor], [], [], _MAX_SELECT_S)
        return
    try:
        await readable.wait()
    finally:
        loop.remove_reader(descriptor)
