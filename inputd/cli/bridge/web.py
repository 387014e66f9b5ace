"""`inputd bridge web`: WebSocket, a live page and metrics."""

from contextlib import closing
from importlib.util import find_spec

import click

from inputd.cli.bridge._shared import bridge, listen_options
from inputd.errors import RunError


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
    if find_spec("websockets") is None:
        raise RunError("the web bridge needs inputd's extra `web`: pip install websockets")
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
