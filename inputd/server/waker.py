"""Gives the daemon a turn whenever its socket, its pads or its deadline call for one."""

import asyncio
from collections.abc import Callable
from functools import partial
from time import monotonic_ns

from inputd.core.config import Config
from inputd.server.alarm import best_alarm
from inputd.server.daemon import Server
from inputd.server.head_start import HeadStart
from inputd_protocol.wire.limits import EAGER_RESEND_NS

# Acknowledgements are read together, no later than the first resend would be due. Waking for each
# costs more than all else that a small tick does.
_GATHER_NS = EAGER_RESEND_NS


class Waker:
    def __init__(self, server: Server, socket_fd: int, pads_fd: int | None) -> None:
        self._loop = asyncio.get_running_loop()
        self.finished = self._loop.create_future()
        self._server = server
        self._socket_fd = socket_fd
        self._pads_fd = pads_fd
        self._watched: set[int] = set()
        self._unwatched_ns: int | None = None  # since when the socket has been
        self._head_start = HeadStart()
        self._alarm = best_alarm(self.wake)

    def wake(self, first: Callable[[], None] | None = None) -> None:
        if self.finished.done():
            return
        try:
            if first is not None:
                first()
            self._turn()
        except Exception as error:  # the loop would log it and serve on, in who knows what state
            self.finished.set_exception(error)

    def stop(self) -> None:
        self.wake(self._server.stop)

    def reconfigure(self, config: Config) -> None:
        self.wake(partial(self._server.reconfigure, config))

    def close(self) -> None:
        for descriptor in list(self._watched):
            self._watch(descriptor, False)
        self._alarm.close()

    def _turn(self) -> None:
        server = self._server
        server.turn(0 if self._unwatched_ns is None else monotonic_ns() - self._unwatched_ns)
        tick_ns = server.tick_deadline_ns
        if tick_ns is not None and self._head_start.spin_until(tick_ns):
            server.turn()
            tick_ns = server.tick_deadline_ns
        wake_ns = server.deadline_ns(None if tick_ns is None else self._head_start.wake_ns(tick_ns))
        self._unwatched_ns = monotonic_ns() if server.expects_acks else None
        if self._unwatched_ns is not None and wake_ns is not None:
            wake_ns = min(wake_ns, self._unwatched_ns + _GATHER_NS)
        self._watch(self._socket_fd, self._unwatched_ns is None)
        if self._pads_fd is not None:
            self._watch(self._pads_fd, server.reads_pads)
        self._alarm.set(wake_ns)
        if server.finished:
            self.finished.set_result(None)

    def _watch(self, descriptor: int, wanted: bool) -> None:
        if wanted and descriptor not in self._watched:
            self._watched.add(descriptor)
            self._loop.add_reader(descriptor, self.wake)
        elif not wanted and descriptor in self._watched:
            self._watched.remove(descriptor)
            self._loop.remove_reader(descriptor)
