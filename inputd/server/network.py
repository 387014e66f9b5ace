"""The daemon's socket, behind a bad network if one was asked for."""

from inputd.server.impairment import BadLink, Impairment
from inputd.server.udp import UdpSocket
from inputd_protocol.address import Address, Batch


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
    def __init__(self, socket: UdpSocket, impairment: Impairment) -> None:
        super().__init__(socket)
        self._inward = BadLink[tuple[bytes, Address]](impairment, "in")
        self._outward = BadLink[tuple[bytes, Address]](impairment, "out")

    def receive(self, now_ns: int) -> Batch:
        return self._inward.carry(super().receive(now_ns), now_ns)

    def send(self, batch: Batch, now_ns: int) -> None:
        super().send(self._outward.carry(batch, now_ns), now_ns)

    def deadline_ns(self) -> int | None:
        deadlines = (self._inward.deadline_ns(), self._outward.deadline_ns())
        return min((each for each in deadlines if each is not None), default=None)
