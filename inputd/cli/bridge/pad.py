"""`inputd bridge pad`"""

import sys

import click

from inputd.cli.bridge._shared import bridge
from inputd.errors import RunError
from inputd_protocol.table import MAX_PLAYERS


@bridge("pad")
@click.option(
    "--players",
    type=click.IntRange(0, MAX_PLAYERS),
    default=1,
    show_default=True,
    metavar="N",
    help="Make the pads of players 1 to N at once. Others get theirs when they join.",
)
def command(address: str, key: str | None, players: int) -> None:
    """Give any Linux game a virtual pad for each player.

    Actions and axes that are named after controls work them. `inputd init --pad` writes a config
    that passes everything through.
    """
    if sys.platform != "linux":
        raise RunError("virtual pads need Linux. For an emulator, there is `inputd bridge dsu`")
    from inputd.bridges.pad.bridge import serve_pads

    serve_pads(address, key, players)
