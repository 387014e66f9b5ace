"""The daemon's socket, behind a bad network if one was asked for."""

from collections.abc import Callable
from functools import reduce

from inputd.server.impairment import BadLink, Impairment
from inputd.server.udp import UdpSocket
from inputd_protocol.address import Address, Batch
from inputd_protocol.ticks import earliest

_OTHERS = 0  # in place of a player

_Link = BadLink[tuple[bytes, Address]]


class Network:
    def __init__(self, socket: UdpSocket) -> None:
        self.socket = socket

    def receive(self, now_ns: int) -> Batch:
        return self.socket.drain()

    def send(self, batch: Batch, now_ns: int) -> None:
        if batch:
            self.socket.send_batch(batch)

    def deadline_ns(self) -> int | None:
        """When a delayed datagram next arrives, at either end."""
        return None


class ImpairedNetwork(Network):
    """The game of a player who is named, or who lags, has links of its own."""

    def __init__(self, socket: UdpSocket, impairment: Impairment) -> None:
        super().__init__(socket)
        self._impairment = impairment
        self._links: dict[str, dict[int, _Link]] = {"in": {}, "out": {}}  # by player
        self._player_of: Callable[[bytes], int | None] = lambda _: None
        self._lag_ns: Callable[[int], int] = lambda _: 0

    def tell_games_apart(
        self, player_of: Callable[[bytes], int | None], lag_ns: Callable[[int], int]
    ) -> None:
        self._player_of, self._lag_ns = player_of, lag_ns

    def receive(self, now_ns: int) -> Batch:
        return self._carry("in", super().receive(now_ns), now_ns)

    def send(self, batch: Batch, now_ns: int) -> None:
        super().send(self._carry("out", batch, now_ns), now_ns)

    def deadline_ns(self) -> int | None:
        links = (link for by_player in self._links.values() for link in by_player.values())
        return reduce(earliest, (link.deadline_ns() for link in links), None)

    def _carry(self, direction: str, batch: Batch, now_ns: int) -> Batch:
        links, arrived = self._links[direction], []
        for datagram in batch:
            player = self._player_of(datagram[0]) or _OTHERS
            lag_ns = self._lag_ns(player) if player else 0
            if not lag_ns and player not in self._impairment.players:
                player = _OTHERS
            if player not in links:
                impairment = self._impairment.players.get(player, self._impairment)
                links[player] = BadLink(impairment, f"{direction} {player or ''}".strip())
            arrived += links[player].carry([datagram], now_ns, lag_ns)
        return arrived + [each for link in links.values() for each in link.carry((), now_ns)]
