"""What the daemon is told of its clients."""

from typing import Any

from msgspec import Struct

from inputd_protocol.address import Address
from inputd_protocol.commands import Command
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import GameConfig, Poll


class ClientInfo(Struct, frozen=True):
    number: int  # counts connections from 1; unlike a connection's id, it is safe to show
    address: Address
    role: Role
    player: int | None  # None for a tool, and for a watcher of all players
    round_trip_ns: int
    loss: float  # of the datagrams from the client
    backlog_bytes: int
    heard_ns: int  # when its last datagram came


class Joined(Struct, frozen=True):
    client: ClientInfo


class Left(Struct, frozen=True):
    client: ClientInfo
    reason: str


class PlayerLost(Struct, frozen=True):
    """The game that owned the player is gone."""

    player: int


class Commanded(Struct, frozen=True):
    """The owner of `client.player` gave a command."""

    client: ClientInfo
    command: Command
    read_bytes: int = 0  # of the client's stream, to the end of this


class Brought(Struct, frozen=True):
    """A game's config has come. Its client waits for `welcome` or `reject`."""

    client: ClientInfo
    config: GameConfig


class Polling(Struct, frozen=True):
    """A client that syncs its frames has begun one."""

    client: ClientInfo
    poll: Poll
    least_round_trip_ns: int


class Called(Struct, frozen=True):
    client: ClientInfo
    method: str
    params: dict[str, Any]  # not checked
    id: int | None  # None if no reply is wanted


ClientEvent = Joined | Left | PlayerLost | Commanded | Brought | Polling | Called
