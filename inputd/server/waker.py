"""Gives the daemon a turn whenever its socket, its pads or its deadline call for one."""

import asyncio
import select
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from inputd.core.config import Config
from inputd.server.alarm import best_alarm
from inputd.server.daemon import Server
from inputd.server.head_start import HeadStart

# Other systems' timers are too coarse to end so short a deafness.
CAN_GO_DEAF = sys.platform == "linux"


class Waker:
    def __init__(self, server: Server, socket_fd: int, pads_fd: int | None) -> None:
        self._loop = asyncio.get_running_loop()
        self.finished = self._loop.create_future()
        self._server = server
        self._pads_fd = pads_fd
        self._watches_pads = False
        self._head_start = HeadStart()
        self._alarm = best_alarm(partial(self._wake, self._on_alarm))
        self._socket = _SocketWatch(socket_fd, partial(self._wake, server.turn))

    def start(self) -> None:
        self._server.worker.start(self._wake_from_thread)
        self._wake(self._server.turn)

    def stop(self) -> None:
        self._wake(self._server.stop)

    def reconfigure(self, config: Config) -> None:
        self._wake(partial(self._server.reconfigure, config))

    def set_keys(self, keys: Sequence[bytes]) -> None:
        self._wake(partial(self._server.set_keys, keys))

    def close(self) -> None:
        self._watch_pads(False)
        self._socket.close()
        self._alarm.close()

    def _wake_from_thread(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._wake, self._server.turn)

    def _wake(self, act: Callable[[], object]) -> None:
        if self.finished.done():
            return
        try:
            act()
            self._sleep()
        except Exception as error:  # the loop would log it and serve on, in who knows what state
            self.finished.set_exception(error)

    def _on_alarm(self) -> None:
        server, tick_ns = self._server, self._server.tick_deadline_ns
        is_early = tick_ns is not None and self._head_start.has_begun(tick_ns)
        if tick_ns is not None and is_early and server.is_awaited and not server.is_deaf:
            server.tick()  # none is due, but the way there is warm afterwards
            self._head_start.spin_until(tick_ns)
        server.ring()

    def _sleep(self) -> None:
        server, tick_ns = self._server, self._server.tick_deadline_ns
        if tick_ns is not None and server.is_awaited:
            tick_ns = self._head_start.wake_ns(tick_ns)
        self._socket.set_deaf(server.is_deaf)
        self._alarm.set(server.deadline_ns(tick_ns))
        if self._pads_fd is not None:
            self._watch_pads(server.reads_pads)
        if server.finished:
            self.finished.set_result(None)

    def _watch_pads(self, wanted: bool) -> None:
        if self._pads_fd is not None and wanted != self._watches_pads:
            self._watches_pads = wanted
            if wanted:
                self._loop.add_reader(self._pads_fd, self._wake, self._server.tick)
            else:
                self._loop.remove_reader(self._pads_fd)


class _SocketWatch:
    """It is made deaf through an epoll of ours, as the loop takes long to forget a descriptor."""

    def __init__(self, descriptor: int, wake: Callable[[], None]) -> None:
        self._is_deaf = False
        self._descriptor = self._watched = descriptor
        if sys.platform == "linux":
            self._epoll = select.epoll()
            self._epoll.register(descriptor, select.EPOLLIN)
            self._watched = self._epoll.fileno()
        asyncio.get_running_loop().add_reader(self._watched, wake)

    def set_deaf(self, wanted: bool) -> None:
        if sys.platform == "linux" and wanted != self._is_deaf:
            self._is_deaf = wanted
            self._epoll.modify(self._descriptor, 0 if wanted else select.EPOLLIN)

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._watched)
        if sys.platform == "linux":
            self._epoll.close()
