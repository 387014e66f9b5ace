"""The DSU bridge's socket and threads: one follows the daemon, and one answers emulators."""

import logging
import secrets
import threading
from collections.abc import Callable
from contextlib import closing
from typing import NoReturn

from inputd.bridges.dsu.packets import SLOTS
from inputd.bridges.dsu.server import DsuServer
from inputd.bridges.dsu.undertaker import COPIES, Undertaker
from inputd.bridges.gamepads.pacing import GamepadState
from inputd.bridges.gamepads.relay import PadRelay
from inputd.bridges.listening import announce
from inputd.io.sources.threads import Inbox, Worker
from inputd.server.drops import DropLog
from inputd.server.udp import UdpSocket
from inputd_client import Client
from inputd_client.clock import monotonic_ns
from inputd_client.sockets import wait_readable
from inputd_protocol.address import Address
from inputd_protocol.ticks import SECOND_NS

log = logging.getLogger(__name__)

_IDLE_NS = SECOND_NS


def serve_dsu(client: Client, udp: UdpSocket) -> NoReturn:
    relay = PadRelay(client, {slot + 1 for slot in SLOTS})
    with closing(_Emulators(udp, relay.fail)) as emulators:
        announce(udp)
        relay.run(emulators.show)


class _Emulators:
    def __init__(self, udp: UdpSocket, on_error: Callable[[Exception], None]) -> None:
        self._udp = udp
        self._server = DsuServer(secrets.randbits(32))
        self._lock = threading.Lock()  # held while sending too, so that packets leave in order
        self._undertaker = Undertaker(udp.fileno())
        self._streams: list[tuple[Address, int]] = []  # as it knows them
        self._is_closing = False
        self._bell: Inbox[None] = Inbox()
        self._worker = Worker("dsu", self._answer, on_error)

    def show(self, player: int, state: GamepadState | None) -> None:
        if state is not None:
            with self._lock:
                self._udp.send_batch(self._server.show(monotonic_ns(), player - 1, state))

    def close(self) -> None:
        self._is_closing = True
        self._bell.post()
        self._worker.join()
        self._bell.close()
        self._udp.send_batch(COPIES * [(self._server.farewell(s), to) for to, s in self._streams])
        self._undertaker.close()
        if dropped := self._server.dropped.total():
            log.info("dropped datagrams in all: %d", dropped)

    def _answer(self) -> None:
        drops = DropLog(self._server.dropped)
        while not self._is_closing:
            arrived = self._udp.drain()
            with self._lock:
                now_ns = monotonic_ns()
                batch = self._server.flush(now_ns)
                for packet, sender in arrived:
                    batch += self._server.receive(now_ns, packet, sender)
                self._note_streams()  # first, so that no button is ever down unknown to it
                self._udp.send_batch(batch)
                wake_ns = self._server.next_deadline_ns or now_ns + _IDLE_NS
            drops.log_now_and_then(now_ns)
            wait_readable([self._udp, self._bell], wake_ns - monotonic_ns())  # type: ignore[list-item]

    def _note_streams(self) -> None:
        before, self._streams = self._streams, self._server.streams
        if self._streams == before:
            return
        self._undertaker.leave((self._server.farewell(s), to.remote) for to, s in self._streams)
        hosts, hosts_before = ({to.remote[0] for to, _ in each} for each in (self._streams, before))
        for host in sorted(hosts - hosts_before):
            log.info("an emulator on %s reads the pads", host)
