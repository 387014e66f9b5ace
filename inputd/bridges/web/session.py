"""One WebSocket, from its challenge to its close."""

import asyncio
import contextlib
import secrets
from typing import NamedTuple

from websockets.exceptions import ConnectionClosed

from inputd.bridges.web import frames, limits
from inputd.bridges.web.connection import Connection
from inputd.bridges.web.counts import Counts
from inputd.bridges.web.frames import BadFrameError, Query, event
from inputd.bridges.web.gate import WebGate
from inputd.bridges.web.relay import Relay
from inputd_client.errors import ConnectError
from inputd_protocol.wire.messages import GameConfig, Step


class WebSettings(NamedTuple):
    address: str  # the daemon's
    key: str | None
    gate: WebGate
    allow_config: bool


class Session:
    def __init__(self, socket: Connection, settings: WebSettings, counts: Counts) -> None:
        self._socket = socket
        self._settings = settings
        self._counts = counts

    async def run(self, query_text: str) -> None:
        try:
            await self._run(query_text)
        except ConnectError as error:
            self._socket.send_now([event("rejected", reason=error.reason, text=str(error))])
        except ConnectionClosed:
            pass

    async def _run(self, query_text: str) -> None:
        await self._challenge()
        try:
            query = frames.read_query(query_text)
        except ValueError as error:
            raise ConnectError(f"the socket's address: {error}", "setting") from None
        if self._counts.sessions >= limits.MAX_SESSIONS:
            self._counts.refused["full"] += 1
            raise ConnectError(f"the bridge is full, with {limits.MAX_SESSIONS} sockets", "full")
        self._counts.sessions += 1
        try:
            await self._relay(query, await self._read_config() if query.brings_config else None)
        finally:
            self._counts.sessions -= 1

    async def _challenge(self) -> None:
        if not self._settings.gate.has_key:
            return
        nonce = secrets.token_hex(16)
        self._socket.send_now([event("challenge", nonce=nonce)])
        with contextlib.suppress(TimeoutError, BadFrameError):
            if self._settings.gate.is_answer(
                nonce, frames.read_answer(await self._read_greeting())
            ):
                return
        self._counts.refused["key"] += 1
        raise ConnectError("wrong key. Answer the challenge with the daemon's key", "key")

    async def _read_config(self) -> GameConfig:
        if not self._settings.allow_config:
            cause = "the bridge takes no config. Start it with `inputd bridge web --allow-config`"
            raise ConnectError(cause, "config")
        self._socket.send_now([event("config_wanted")])
        try:
            return frames.read_config(await self._read_greeting())
        except TimeoutError:
            raise ConnectError(f"no config came in {limits.MAX_GREETING_S} s", "config") from None
        except BadFrameError as error:
            self._counts.dropped[error.cause] += 1
            raise ConnectError(f"the config comes first: {error}", "config") from None

    async def _read_greeting(self) -> str | bytes:
        return await asyncio.wait_for(self._socket.recv(), limits.MAX_GREETING_S)

    async def _relay(self, query: Query, config: GameConfig | None) -> None:
        settings = self._settings
        relay = Relay(settings.address, settings.key, query, config, self._socket.send_now)
        self._socket.on_slow = lambda is_slow: self._hold(relay, "slow", is_slow)
        try:
            await relay.join()
            await self._read_frames(relay)
        finally:
            self._socket.on_slow = lambda is_slow: None
            await relay.close()

    async def _read_frames(self, relay: Relay) -> None:
        pinging = asyncio.create_task(self._keep_pinging(relay))
        try:
            async for frame in self._socket:
                self._pass_up(relay, frame)
        finally:
            pinging.cancel()

    def _pass_up(self, relay: Relay, frame: str | bytes) -> None:
        relay.count_frame()
        try:
            relay.request(request := frames.read_request(frame))
            if isinstance(request, Step):  # such a game runs as fast as the machine can
                self._socket.restart_second()
        except BadFrameError as error:
            self._counts.dropped[error.cause] += 1
            if not self._socket.paused:
                self._socket.send_now([event("refused", text=str(error))])

    def _hold(self, relay: Relay, cause: str, is_held: bool) -> None:
        self._counts.held[cause] += is_held
        relay.hold(cause, is_held)

    async def _keep_pinging(self, relay: Relay) -> None:
        """A ping waits behind the lines, so its pong shows that they have been read."""
        loop = asyncio.get_running_loop()
        with contextlib.suppress(ConnectionClosed):
            while True:
                await asyncio.sleep(limits.PING_EVERY_S)
                # Lines do not grow old under a stepped clock, so there a game may stop to think.
                is_held = not relay.is_stepped
                overdue = loop.call_later(limits.MAX_PONG_S, self._hold, relay, "silent", is_held)
                try:
                    async with asyncio.timeout(limits.MAX_SILENCE_S):
                        await (await self._socket.ping())
                except TimeoutError:
                    return self._socket.transport.abort()
                finally:
                    overdue.cancel()
                relay.hold("silent", False)
