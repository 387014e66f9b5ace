"""`inputd bridge web`: WebSocket, a live page and metrics."""

import re
from contextlib import closing

import click

from inputd.cli.bridge._shared import bridge, listen_options
from inputd.errors import RunError

_OLDEST_WEBSOCKETS = "15.0.1"  # as the extra has it


def _numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", version)]


def _has_extra() -> bool:
    """Another package may have brought a `websockets` that is too old."""
    try:
        from websockets.version import version
    except ImportError:
        return False
    return _numbers(version) >= _numbers(_OLDEST_WEBSOCKETS)


@bridge("web")
@listen_options("127.0.0.1:7478", insecure="Listen beyond loopback with no key.")
@click.option(
    "--origin",
    "origins",
    multiple=True,
    metavar="ORIGIN",
    help="Let in pages from here, and requests for this host. May be repeated.",
)
@click.option("--allow-config", is_flag=True, help="Let a page bring its game's config.")
def command(
    address: str,
    key: str | None,
    listen: tuple[str, int],
    insecure: bool,
    origins: tuple[str, ...],
    allow_config: bool,
) -> None:
    """Serve browser games, a live timeline and metrics.

    The WebSocket is at /ws, the page at /, and Prometheus' format at /metrics.
    """
    if not _has_extra():
        fix = f'pip install "websockets>={_OLDEST_WEBSOCKETS}"'
        raise RunError(f"the web bridge needs inputd's extra `web`: {fix}")
    from inputd.bridges.listening import TcpListener, announce, check_exposure
    from inputd.bridges.web.gate import WebGate
    from inputd.bridges.web.server import run
    from inputd.bridges.web.session import WebSettings

    settings = WebSettings(address, key, WebGate(origins, key), allow_config)
    with closing(TcpListener(*listen)) as listener:
        if key is None:
            check_exposure(
                listener,
                insecure=insecure,
                risk="watch and command every player",
                remedy="Give the daemon and the bridge a key (`inputd keygen`), or add",
            )
        run(listener.socket, settings, lambda: announce(listener))
