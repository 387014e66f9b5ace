"""A daemon's life on the event loop: opening its parts, waking it, signals, and closing."""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from importlib import import_module
from typing import TypeVar

from inputd import __version__
from inputd.core.log_events import log_event
from inputd.core.runner import Runner
from inputd.errors import InputError
from inputd.io.sources.live import open_source
from inputd.server import systemd
from inputd.server.config_watch import ConfigWatch, log_hints
from inputd.server.daemon import Server
from inputd.server.key_file import KeyWatch
from inputd.server.network import ImpairedNetwork, Network
from inputd.server.settings import Settings
from inputd.server.udp import UdpSocket
from inputd.server.vitals import Vitals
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
        logging.getLogger().addHandler(vitals := Vitals(monotonic_ns))
        stack.callback(logging.getLogger().removeHandler, vitals)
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
            settings, _runner(settings, stack), network, source, monotonic_ns, CAN_GO_DEAF, vitals
        )
        waker = Waker(daemon, socket.fileno(), None if source is None else source.fileno())
        stack.callback(waker.close)
        _on_signal(("SIGTERM", "SIGINT", "SIGBREAK"), partial(_stop, waker, "a signal came"))
        _follow_files(settings, waker, vitals, stack)
        stack.callback(asyncio.create_task(systemd.feed_watchdog()).cancel)
        gc.freeze()  # or a full collection, which takes milliseconds, could hold up a tick
        _log_start(settings, socket.name)
        on_ready(socket.name)  # while it may still wait: what clients send keeps in the socket
        waker.start()
        for stopper in settings.stoppers:
            _stop_after(stopper, waker)
        # Only an error's wording needs it, which would then make a tick wait for the disk.
        threading.Thread(target=import_module, args=("difflib",), daemon=True).start()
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
    log.info("stopping, as %s", reason, extra=log_event("stopping", reason=reason))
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
    text = "there is no key: whoever reaches %s can watch and command players"
    log.warning(text, socket.name, extra=log_event("insecure", address=socket.name))


def _log_start(settings: Settings, address: str) -> None:
    origin = settings.config.origin
    event = log_event(
        "started", address=address, config=origin, version=__version__, pid=os.getpid()
    )
    log.info("the actions are those of %s", origin, extra=event)
    log_hints(settings.config)
    if settings.wait_clients:
        event = log_event("waiting_for_clients", count=settings.wait_clients)
        log.info("tick 0 waits for clients: %d must join", settings.wait_clients, extra=event)


def _runner(settings: Settings, stack: ExitStack) -> Runner:
    record = before_tick = None
    if settings.record is not None and settings.record_limit_bytes is not None:
        from inputd.io.journal.parts import PartRecorder

        parts = PartRecorder(settings.record, settings.record_limit_bytes)
        record, before_tick = stack.enter_context(closing(parts)).write, parts.before_tick
    elif settings.record is not None:
        from inputd.io.journal import Recorder

        record = stack.enter_context(closing(Recorder(settings.record, settings.overwrite))).write
    runner = Runner(
        settings.config,
        settings.playback,
        played_seats=settings.played_seats,
        close_when_done=settings.exit_when_done,
        record=record,
    )
    runner.before_tick = before_tick
    return runner


def _follow_files(settings: Settings, waker: Waker, vitals: Vitals, stack: ExitStack) -> None:
    watches: list[ConfigWatch | KeyWatch] = []
    if path := settings.config_path:
        apply = _from_any_thread(waker.reconfigure)
        watches.append(ConfigWatch(path, settings.config, apply, vitals.note_reload))
    if path := settings.key_path:
        watches.append(KeyWatch(path, settings.keys, _from_any_thread(waker.set_keys)))
    for watch in watches:
        stack.callback(watch.close)

    def reload() -> None:
        for watch in watches:
            watch.reload()
        if not watches:
            log.warning("there is no config file to reload", extra=log_event("nothing_to_reload"))

    _on_signal(("SIGHUP",), reload)


def _on_signal(names: tuple[str, ...], handle: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    for number in (signal.Signals[name] for name in names if hasattr(signal, name)):
        if sys.platform == "win32":
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(handle))
        else:
            loop.add_signal_handler(number, handle)
