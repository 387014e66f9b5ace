"""`inputd demo`: daemon, scripted pad and live view in one command."""

import logging
import signal
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import count

import click
from msgspec.structs import replace

from inputd.cli import _logs
from inputd.cli._connect import as_run_errors
from inputd.cli._options import ANY_SOURCE
from inputd.core.config import Config, builtin_config
from inputd.core.events import Event, Plug
from inputd.errors import InputError, RunError
from inputd.io.sources.live import SourceName
from inputd.io.sources.script.parse import parse_script
from inputd.server import lifecycle
from inputd.server.settings import Settings
from inputd.server.udp import UdpSocket
from inputd.tools.display import has_screen, show
from inputd_client import Client
from inputd_client.defaults import find_key
from inputd_protocol.address import DEFAULT_ADDRESS, parse_address
from inputd_protocol.ticks import SECOND_NS

_ROUND_NS = 12 * SECOND_NS
_ROUND = """
0.3s    set left_x 1
0.7s    tap south 300ms           # a running jump
1.3s    set left_x 0.7 left_y -0.7
1.7s    set left_x 0 left_y 0

2.2s    tap west                  # an attack
+200ms  tap west                  # the next, pressed early: it is buffered

3.6s    tap west
+100ms  tap west                  # pressed too early: it is missed

4.6s    tap north 1100ms          # a heavy attack, charged and let go

6.8s    set left_x -1
7.0s    tap west
+150ms  tap east                  # a dodge interrupts the attack
+350ms  tap east                  # and cannot be repeated while it cools down
8.0s    set left_x 0

8.6s    tap north 250ms           # let go before it was charged
9.3s    tap north 1800ms          # a full charge fires by itself
"""


@click.command("demo")
@click.option(
    "--source",
    type=ANY_SOURCE,
    default="auto",
    show_default=True,
    help="How to read real pads.",
)
def command(source: SourceName) -> None:
    """Watch a scripted player try the built-in actions. A real pad joins as player 2."""
    logs: deque[str] = deque(maxlen=2)
    _logs.set_up("warning", handler=_Keep(logs) if has_screen() else None)
    config = builtin_config()
    try:
        key = find_key(None)  # as its viewer will, and any game
    except ValueError as error:
        raise InputError("the environment", str(error)) from None
    settings = Settings(
        config=config,
        listen=_usual_address_if_free(),
        key=key,
        source=source,
        playback=_rounds(config),
        played_seats=frozenset([1]),
        wait_clients=1,
    )
    viewing: list[Future[None]] = []
    with as_run_errors(), ThreadPoolExecutor(1) as viewer:
        lifecycle.run(settings, lambda at: viewing.append(viewer.submit(_view, at, logs)))
        viewing[0].result()


def _view(address: str, logs: Sequence[str]) -> None:
    try:
        with Client(address, watch=True) as client:
            show(client, f"Games can connect to {address}. Ctrl-C quits.", logs)
    except BaseException:
        signal.raise_signal(signal.SIGINT)  # the daemon has nobody left to show anything to
        raise


def _rounds(config: Config) -> Iterator[Event]:
    events = parse_script(_ROUND, "the demo", config)
    for number in count():
        for event in events:
            if number == 0 or not isinstance(event, Plug):
                yield replace(event, time_ns=event.time_ns + number * _ROUND_NS)


def _usual_address_if_free() -> tuple[str, int]:
    host, port = parse_address(DEFAULT_ADDRESS)
    try:
        with closing(UdpSocket(host, port)):
            return host, port
    except RunError:
        return host, 0


class _Keep(logging.Handler):
    """Keeps the latest lines for the live view, which a write to stderr would tear."""

    def __init__(self, lines: deque[str]) -> None:
        super().__init__()
        self._lines = lines

    def emit(self, record: logging.LogRecord) -> None:
        self._lines.append(self.format(record))
