"""`inputd bridge dsu`"""

from contextlib import closing

from inputd.cli.bridge._shared import bridge, listen_options


@bridge("dsu")
@listen_options(
    "127.0.0.1:26760", insecure="Listen beyond loopback, where anyone can read the pads."
)
def command(address: str, key: str | None, listen: tuple[str, int], insecure: bool) -> None:
    """Serve players 1 to 4 to emulators, as DSU (cemuhook) pads.

    Actions and axes that are named after controls work them. `inputd init --pad` writes a config
    that passes everything through.
    """
    from inputd.bridges.dsu.bridge import serve_dsu
    from inputd.bridges.listening import check_exposure
    from inputd.server.udp import UdpSocket
    from inputd_client import Client

    with closing(UdpSocket(*listen)) as udp:
        check_exposure(udp, insecure=insecure, risk="read the pads, since DSU has no key")
        with Client(address, watch=True, key=key) as client:
            serve_dsu(client, udp)
