"""A daemon's life on the event loop: opening its parts, waking it, signals, and closing."""

import asyncio
import gc
import logging
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from importlib import import_module

from inputd.core.config import Config
from inputd.core.runner import Runner
from inputd.errors import InputError
from inputd.io.sources.live import open_source
from inputd.server import systemd
from inputd.server.alarm import best_alarm
from inputd.server.config_watch import ConfigWatch, log_hints
from inputd.server.daemon import Server
from inputd.server.head_start import HeadStart
from inputd.server.network import ImpairedNetwork, Network
from inputd.server.settings import Settings
from inputd.server.udp import UdpSocket

log = logging.getLogger(__name__)

# How long a thread that parses a config or a journal may keep a tick from the interpreter.
_MAX_GIL_WAIT_S = 0.0002


def run(settings: Settings, on_ready: Callable[[str], None]) -> None:
    """Serve until a signal or the end of the file. `on_ready` is given the address."""
    sys.setswitchinterval(_MAX_GIL_WAIT_S)
    with asyncio.Runner(loop_factory=new_loop) as runner:
        runner.run(_serve(settings, on_ready))


def new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.SelectorEventLoop()  # the default loop there cannot watch a socket
    import uvloop

    return uvloop.new_event_loop()


async def _serve(settings: Settings, on_ready: Callable[[str], None]) -> None:
    with ExitStack() as stack:
        socket = stack.enter_context(closing(UdpSocket(*settings.listen)))
        _check_exposure(socket, settings)
        source = open_source(settings.source, settings.config)
        if source is not None:
            stack.callback(source.close)
        impairment = settings.impairment
        network = Network(socket) if impairment is None else ImpairedNetwork(socket, impairment)
        daemon = Server(settings, _runner(settings, stack), network, source)
        waker = _Waker(daemon, socket.fileno(), None if source is None else source.fileno())
        stack.callback(waker.close)
        _on_signal(("SIGTERM", "SIGINT"), waker.stop)
        _follow_config(settings, waker.reconfigure, stack)
        stack.callback(asyncio.create_task(systemd.feed_watchdog()).cancel)
        gc.freeze()  # or a full collection, which takes milliseconds, could hold up a tick
        _log_start(settings)
        waker.wake()
        # Only an error's wording needs it, which would then make a tick wait for the disk.
        threading.Thread(target=import_module, args=("difflib",), daemon=True).start()
        on_ready(socket.name)
        systemd.notify("READY=1")
        await waker.finished


def _check_exposure(socket: UdpSocket, settings: Settings) -> None:
    if socket.is_loopback or settings.key is not None:
        return
    if not settings.insecure:
        raise InputError(
            socket.name,
            "others could reach this address, so it needs a key. Make one with `inputd keygen` "
            "and give it as --key-file or INPUTD_KEY, or add --insecure",
        )
    log.warning("there is no key: whoever reaches %s can watch and command players", socket.name)


def _log_start(settings: Settings) -> None:
    log.info("the actions are those of %s", settings.config.origin)
    log_hints(settings.config)
    if settings.wait_clients:
        log.info("tick 0 waits for clients: %d must join", settings.wait_clients)


def _runner(settings: Settings, stack: ExitStack) -> Runner:
    record = None
    if settings.record is not None:
        from inputd.io.journal import Recorder

        record = stack.enter_context(closing(Recorder(settings.record, settings.overwrite))).write
    return Runner(
        settings.config,
        settings.playback,
        played_seats=settings.played_seats,
        close_when_done=settings.exit_when_done,
        record=record,
    )


def _follow_config(settings: Settings, apply: Callable[[Config], None], stack: ExitStack) -> None:
    if settings.config_path is None:
        _on_signal(("SIGHUP",), lambda: log.warning("there is no config file to reload"))
        return
    loop = asyncio.get_running_loop()

    def hand_over(config: Config) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(apply, config)

    watch = stack.enter_context(
        closing(ConfigWatch(settings.config_path, settings.config, hand_over))
    )
    _on_signal(("SIGHUP",), watch.reload)


def _on_signal(names: tuple[str, ...], handle: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    for number in (signal.Signals[name] for name in names if hasattr(signal, name)):
        if sys.platform == "win32":
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(handle))
        else:
            loop.add_signal_handler(number, handle)


class _Waker:
    """Gives the daemon a turn whenever its socket, its pads or its deadline call for one."""

    def __init__(self, daemon: Server, socket_fd: int, pads_fd: int | None) -> None:
        self._loop = asyncio.get_running_loop()
        self.finished = self._loop.create_future()
        self._daemon = daemon
        self._socket_fd = socket_fd
        self._pads_fd = pads_fd
        self._watches_pads = False
        self._head_start = HeadStart()
        self._alarm = best_alarm(self.wake)
        self._loop.add_reader(socket_fd, self.wake)

    def wake(self, then: Callable[[int], None] | None = None) -> None:
        if self.finished.done():
            return
        try:
            self._turn(then)
        except Exception as error:  # the loop would log it and serve on, in who knows what state
            self.finished.set_exception(error)

    def stop(self) -> None:
        log.info("stopping")
        systemd.notify("STOPPING=1")
        self.wake(self._daemon.stop)

    def reconfigure(self, config: Config) -> None:
        self.wake(lambda now_ns: self._daemon.reconfigure(now_ns, config))

    def close(self) -> None:
        self._watch_pads(False)
        self._loop.remove_reader(self._socket_fd)
        self._alarm.close()

    def _turn(self, then: Callable[[int], None] | None) -> None:
        now_ns = time.monotonic_ns()
        self._daemon.turn(now_ns)
        if then is not None:
            then(now_ns)  # after the turn, so that game time has caught up
        tick_ns = self._daemon.tick_deadline_ns()
        if tick_ns is not None and self._head_start.spin_until(tick_ns):
            self._daemon.turn(time.monotonic_ns())
            tick_ns = self._daemon.tick_deadline_ns()
        self._watch_pads(self._daemon.reads_pads)
        wake_ns = None if tick_ns is None else self._head_start.wake_ns(tick_ns)
        self._alarm.set(self._daemon.deadline_ns(wake_ns))
        if self._daemon.finished:
            self.finished.set_result(None)

    def _watch_pads(self, wanted: bool) -> None:
        if self._pads_fd is not None and wanted != self._watches_pads:
            self._watches_pads = wanted
            if wanted:
                self._loop.add_reader(self._pads_fd, self.wake)
            else:
                self._loop.remove_reader(self._pads_fd)
