"""What every kind of bridge takes, and how each ends.

A kind's module offers `command`, and imports what only it needs inside that function, since
`inputd bridge --help` loads them all:

    @bridge("web")
    @listen_options("127.0.0.1:7478", insecure="Listen beyond loopback with no key.")
    def command(address: str, key: str | None, listen: tuple[str, int], insecure: bool) -> None:
"""

import functools
import re
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from inputd.cli import _logs
from inputd.cli._connect import as_run_errors, find_daemon, key_file_option
from inputd.errors import InputError
from inputd_protocol.address import parse_address

_Run = Callable[..., None]


def bridge(kind: str) -> Callable[[_Run], click.Command]:
    """Makes the command of a function that is given the daemon's `address` and `key`.

    Any signal to stop is Ctrl-C to it: a `KeyboardInterrupt`, or under `asyncio.Runner` the
    cancelling of the main task. The status is then 0.
    """

    def make(run: _Run) -> click.Command:
        @click.command(kind)
        @click.argument("address", metavar="[HOST:PORT]", required=False)
        @key_file_option
        @functools.wraps(run)
        def command(address: str | None, key_file: Path | None, **options: Any) -> None:
            _logs.set_up()
            _stop_on_signals()
            with suppress(KeyboardInterrupt), as_run_errors():
                address, key = find_daemon(address, key_file)
                run(address=address, key=key, **options)

        return command

    return make


def listen_options(default: str, *, insecure: str) -> Callable[[_Run], _Run]:
    """`--listen`, which comes as a host and a port, and `--insecure`, with this for its help."""

    def parse(_ctx: click.Context, _option: click.Parameter, text: str) -> tuple[str, int]:
        try:
            host, port = parse_address(text)
        except ValueError as error:
            raise InputError("--listen", str(error)) from None
        return host, port if re.search(r":\d+\s*$", text) else parse_address(default)[1]

    listen = click.option(
        "--listen",
        metavar="HOST:PORT",
        default=default,
        show_default=True,
        callback=parse,
        help="Port 0 picks a free one.",
    )
    return lambda run: listen(click.option("--insecure", is_flag=True, help=insecure)(run))


def _stop_on_signals() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's `&` has it ignored
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as nohup leaves it
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
