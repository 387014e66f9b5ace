"""A daemon's life on the event loop: opening its parts, waking it, signals, and closing."""

import asyncio
import gc
import logging
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from importlib import import_module
from typing import TypeVar

from inputd.core.config import Config
from inputd.core.runner import Runner
from inputd.errors import InputError
from inputd.io.sources.live import open_source
from inputd.server import systemd
from inputd.server.config_watch import ConfigWatch, log_hints
from inputd.server.daemon import Server
from inputd.server.network import ImpairedNetwork, Network
from inputd.server.settings import Settings
from inputd.server.udp import UdpSocket
from inputd.server.waker import CAN_GO_DEAF, Waker
from inputd_client.clock import monotonic_ns

T = TypeVar("T")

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
    try:
        import uvloop
    except ModuleNotFoundError:  # it is installed only where it has a wheel
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()


async def _serve(settings: Settings, on_ready: Callable[[str], None]) -> None:
    with ExitStack() as stack:
        if sys.platform == "win32":
            from inputd.server import windows

            stack.enter_context(windows.fine_timers())
            stack.enter_context(windows.waking_for_signals())
        socket = stack.enter_context(closing(UdpSocket(*settings.listen)))
        _check_exposure(socket, settings)
        source = open_source(settings.source, settings.config)
        if source is not None:
            stack.callback(source.close)
        impairment = settings.impairment
        network = Network(socket) if impairment is None else ImpairedNetwork(socket, impairment)
        daemon = Server(
            settings, _runner(settings, stack), network, source, monotonic_ns, CAN_GO_DEAF
        )
        waker = Waker(daemon, socket.fileno(), None if source is None else source.fileno())
        stack.callback(waker.close)
        _on_signal(("SIGTERM", "SIGINT", "SIGBREAK"), partial(_stop, waker, "a signal came"))
        _follow_config(settings, waker.reconfigure, stack)
        stack.callback(asyncio.create_task(systemd.feed_watchdog()).cancel)
        gc.freeze()  # or a full collection, which takes milliseconds, could hold up a tick
        _log_start(settings)
        waker.start()
        for stopper in settings.stoppers:
            _stop_after(stopper, waker)
        # Only an error's wording needs it, which would then make a tick wait for the disk.
        threading.Thread(target=import_module, args=("difflib",), daemon=True).start()
        on_ready(socket.name)
        systemd.notify("READY=1")
        await waker.finished


def _stop_after(stopper: Callable[[], str], waker: Waker) -> None:
    stop = _from_any_thread(partial(_stop, waker))
    threading.Thread(target=lambda: stop(stopper()), name="inputd-stopper", daemon=True).start()


def _from_any_thread(act: Callable[[T], None]) -> Callable[[T], None]:
    loop = asyncio.get_running_loop()

    def hand_over(argument: T) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(act, argument)

    return hand_over


def _stop(waker: Waker, reason: str) -> None:
    log.info("stopping, as %s", reason)
    systemd.notify("STOPPING=1")
    waker.stop()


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
    watch = stack.enter_context(
        closing(ConfigWatch(settings.config_path, settings.config, _from_any_thread(apply)))
    )
    _on_signal(("SIGHUP",), watch.reload)


def _on_signal(names: tuple[str, ...], handle: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    for number in (signal.Signals[name] for name in names if hasattr(signal, name)):
        if sys.platform == "win32":
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(handle))
        else:
            loop.add_signal_handler(number, handle)
