"""One TCP connection, held to the limits of sockets, fragments and rate, and its faults counted."""

import asyncio
import contextlib
import socket
from collections.abc import Callable
from typing import Any

from websockets.asyncio.server import ServerConnection
from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import Event, State

from inputd.bridges.web import limits
from inputd.bridges.web.counts import Counts
from inputd_client.clock import monotonic_s

_CAUSES: dict[int, str] = {
    CloseCode.PROTOCOL_ERROR: "malformed",
    CloseCode.INVALID_DATA: "malformed",
    CloseCode.MESSAGE_TOO_BIG: "oversized",
    CloseCode.POLICY_VIOLATION: "rate",
}


class Connection(ServerConnection):
    def __init__(self, counts: Counts, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.on_slow: Callable[[bool], None] = lambda is_slow: None
        self._counts = counts
        self._second_ends_s = 0.0
        self._frames = self._bytes = self._fragments = self._unread_pongs = 0
        self._has_failed = False

    def send_now(self, frames: list[str]) -> None:
        """In one write, and with no turn of the loop before it."""
        if self.protocol.state is State.OPEN and not self.transport.is_closing():
            for frame in frames:
                self.protocol.send_text(frame.encode())
            self.transport.write(b"".join(self.protocol.data_to_send()))

    def restart_second(self) -> None:
        """The rates count anew from the next frame."""
        self._second_ends_s = 0.0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._counts.connections += 1
        if self._counts.connections > limits.MAX_CONNECTIONS:
            self._counts.refused["full"] += 1
            self.transport.abort()
            return
        tcp = transport.get_extra_info("socket")
        with contextlib.suppress(OSError):  # it may have been reset already
            tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            tcp.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, limits.MAX_UNSENT_BYTES // 2)

    def connection_lost(self, exc: Exception | None) -> None:
        self._counts.connections -= 1
        sent = self.protocol.close_sent
        if sent and sent.code in _CAUSES and not self.protocol.close_rcvd_then_sent:
            self._counts.dropped[_CAUSES[sent.code]] += 1
        super().connection_lost(exc)

    def pause_writing(self) -> None:
        super().pause_writing()
        self.on_slow(True)

    def resume_writing(self) -> None:
        super().resume_writing()
        self._unread_pongs = 0
        self.on_slow(False)

    def process_event(self, event: Event) -> None:
        if self._has_failed:
            return
        if isinstance(event, Frame) and (excess := self._meter(event)):
            self._has_failed = True
            self.protocol.fail(CloseCode.POLICY_VIOLATION, excess)
            self.send_data()
            self.transport.abort()
            return
        super().process_event(event)

    def _meter(self, frame: Frame) -> str | None:
        """Which limit the frame is past. Each fragment and ping counts, since each costs."""
        if (now_s := monotonic_s()) >= self._second_ends_s:
            self._second_ends_s, self._frames, self._bytes = now_s + 1, 0, 0
        self._frames += 1
        self._bytes += len(frame.data)
        if frame.opcode in (Opcode.TEXT, Opcode.BINARY):
            self._fragments = 0
        self._fragments += frame.opcode is Opcode.CONT
        self._unread_pongs += frame.opcode is Opcode.PING and self.paused
        for what, count, limit in (
            ("frames a second", self._frames, limits.MAX_FRAMES_A_SECOND),
            ("bytes a second", self._bytes, limits.MAX_BYTES_A_SECOND),
            ("fragments", self._fragments, limits.MAX_FRAGMENTS - 1),
            ("pings whose pongs are not read", self._unread_pongs, limits.MAX_FRAMES_A_SECOND),
        ):
            if count > limit:
                return f"too many {what}"
        return None
