"""Tells systemd that the daemon is ready, alive or stopping. Without systemd it does nothing."""

import asyncio
import logging
import os
import socket
import sys

from inputd.core.log_events import log_event

log = logging.getLogger(__name__)


def notify(state: str) -> None:
    """Send one line of the sd_notify protocol, such as `READY=1`."""
    address = os.environ.get("NOTIFY_SOCKET", "")
    if sys.platform != "linux" or not address.startswith(("/", "@")):
        return
    if address.startswith("@"):
        address = "\0" + address[1:]
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as sender:
            sender.sendto(state.encode(), address)
    except OSError as error:
        log.warning(
            "cannot tell systemd %s: %s",
            state,
            error.strerror,
            extra=log_event("systemd_unreachable"),
        )


async def feed_watchdog() -> None:
    """Runs on the daemon's own loop: it stops when that hangs, and goes on when that idles."""
    period_us = os.environ.get("WATCHDOG_USEC", "")
    is_ours = os.environ.get("WATCHDOG_PID") in (None, str(os.getpid()))
    while is_ours and period_us.isdecimal() and int(period_us) > 0:
        notify("WATCHDOG=1")
        await asyncio.sleep(int(period_us) / 1e6 / 3)
