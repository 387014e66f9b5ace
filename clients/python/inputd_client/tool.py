"""A client that calls the daemon's methods. It is for inputd's own commands, not for games."""

import itertools
from typing import Any

from inputd_client.base import PlayerChoice
from inputd_client.client import Client
from inputd_client.errors import ConnectError
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.limits import WINDOW_BYTES
from inputd_protocol.wire.messages import Call, FedRumble
from inputd_protocol.wording import printable


class CallError(Exception):
    """The daemon's reason for not doing what was asked."""


class Tool(Client):
    """Owns `player` if one is given, and otherwise follows none."""

    def __init__(
        self,
        address: str | None = None,
        player: PlayerChoice = None,
        *,
        key: str | None = None,
        timeout: float = 5.0,
    ) -> None:
        super().__init__(address, player, key=key, timeout=timeout)
        self._call_ids = itertools.count(1)

    @property
    def connections(self) -> int:
        """When this rises, the daemon has forgotten whatever it kept for the tool."""
        return self._end.connections

    def call(
        self, method: str, params: dict[str, Any] | None = None, timeout: float = 5.0
    ) -> dict[str, Any]:
        call = Call(method, params or {}, next(self._call_ids))
        connection = self._request(call)
        self._wait_for(lambda: self._is_answered(call, connection), timeout)
        with self._lock:
            reply = next((each for each in self._end.replies if each.id == call.id), None)
            if reply is not None:
                self._end.replies.remove(reply)
        if reply is None:
            raise ConnectError(f"{self._address}: no answer to {method} came in {timeout:g} s")
        if reply.error is not None:
            raise CallError(printable(reply.error))
        return reply.result or {}

    def notify(self, method: str, params: dict[str, Any]) -> None:
        """Call without a reply. While there is no connection, the call is dropped."""
        self._request(Call(method, params))

    def pop_rumbles(self) -> list[FedRumble]:
        """What the pads that it feeds have been told to do since the last call."""
        with self._lock:
            rumbles = list(self._end.fed_rumbles)
            self._end.fed_rumbles.clear()
        return rumbles

    def _role_for(self, player: PlayerChoice, watch: bool) -> tuple[Role, int | None]:
        return (Role.TOOL, None) if player is None else super()._role_for(player, watch)

    def _request(self, call: Call) -> int | None:
        """Returns the connection that took it."""
        self._wait_for(lambda: self._end.backlog_bytes < 4 * WINDOW_BYTES, None)
        with self._lock:
            self._end.request(call)
            self._flush_soon()
            return self._end.connection

    def _is_answered(self, call: Call, connection: int | None) -> bool:
        if any(reply.id == call.id for reply in self._end.replies):
            return True
        self._check_connection(connection)
        return False
