"""The client for a program on asyncio."""

import asyncio
import contextlib
import socket
from collections import deque
from collections.abc import Callable
from time import monotonic_ns
from typing import Self

import asyncio_dgram
from asyncio_dgram.aio import DatagramClient

from inputd_client.base import LINGER_S, BaseClient, PlayerChoice, seconds_until
from inputd_client.resolve import resolve
from inputd_protocol.address import DEFAULT_ADDRESS
from inputd_protocol.lines import Edge, Goodbye, Line

_MAX_SEND_S = 0.05


class AsyncClient(BaseClient):
    """Takes the arguments of `Client`, and connects on `async with`.

    `async for` polls whenever lines arrive, and yields edges until the daemon says goodbye.
    """

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        player: PlayerChoice = None,
        *,
        watch: bool = False,
        key: str | None = None,
        timeout: float = 5.0,
    ) -> None:
        super().__init__(address, player, watch=watch, key=key, timeout=timeout)
        self._keeper: asyncio.Task[None] | None = None
        self._flush_wanted = asyncio.Event()
        self._changed = asyncio.Event()
        self._unyielded: deque[Edge] = deque()
        self._said_goodbye = False
        self.on_line(self._note_goodbye)

    async def __aenter__(self) -> Self:
        try:
            stream = await self._open_stream()
        except OSError as error:
            raise self._unreachable(error) from None
        self._keeper = asyncio.create_task(self._keep(stream), name="inputd client")
        try:
            if not await self._wait_for(self._has_joined, self._timeout_s):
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
        try:
            await self._wait_for(lambda: not (self.connected and self._end.backlog_bytes), LINGER_S)
        finally:
            self._closed = True
            self._changed.set()
            self._flush_wanted.set()
        if self._keeper:
            await self._keeper

    def _flush_soon(self) -> None:
        self._flush_wanted.set()

    def _note_goodbye(self, line: Line) -> None:
        self._said_goodbye = isinstance(line, Goodbye)

    async def _wait_for(self, condition: Callable[[], bool], timeout_s: float | None) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                while not condition():
                    self._changed.clear()
                    await self._changed.wait()
        return condition()

    async def _keep(self, stream: DatagramClient) -> None:
        try:
            while True:
                await self._use(stream)
                if self._closed:
                    return await _transmit(stream, self._end.leave())
                with contextlib.suppress(OSError):
                    old, stream = stream, await self._open_stream()
                    old.close()
        finally:
            stream.close()

    async def _use(self, stream: DatagramClient) -> None:
        # The stream's queue has no bound, so one task does nothing but empty it.
        reader = asyncio.create_task(self._read(stream))
        try:
            while not (self._closed or self._needs_new_socket(stream.socket)):
                self._flush_wanted.clear()
                await _transmit(stream, self._end.flush(monotonic_ns()))
                self._log_warnings()
                self._changed.set()
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(seconds_until(self._end.next_deadline_ns())):
                        await self._flush_wanted.wait()
        finally:
            reader.cancel()

    async def _read(self, stream: DatagramClient) -> None:
        with contextlib.suppress(asyncio_dgram.TransportClosed):
            while True:
                with contextlib.suppress(OSError):  # an earlier datagram found nobody
                    datagram, _ = await stream.recv()
                    self._end.receive(monotonic_ns(), datagram)
                    self._flush_wanted.set()

    async def _open_stream(self) -> DatagramClient:
        _, address = await asyncio.to_thread(resolve, self._host, self._port)
        # asyncio takes only a host and a port, so a link-local address needs its zone as text.
        host, _ = socket.getnameinfo(address, socket.NI_NUMERICHOST | socket.NI_NUMERICSERV)
        return await asyncio_dgram.connect((host, self._port))


async def _transmit(stream: DatagramClient, batch: list[bytes]) -> None:
    """What cannot be sent soon is lost, as it might be on the way."""
    with contextlib.suppress(TimeoutError, asyncio_dgram.TransportClosed):
        async with asyncio.timeout(_MAX_SEND_S):
            for datagram in batch:
                while not await _try_to_send(stream, datagram):
                    pass


async def _try_to_send(stream: DatagramClient, datagram: bytes) -> bool:
    """The stream raises the errors of earlier datagrams, one a call, instead of sending."""
    try:
        await stream.send(datagram)
    except OSError:
        return False
    return True
