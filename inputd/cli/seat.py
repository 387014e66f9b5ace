"""`inputd seat`: moves pads between the players of a running daemon."""

from pathlib import Path

import click

from inputd.cli._connect import as_run_errors, find_daemon, key_file_option
from inputd.errors import printable
from inputd_client.tool import Tool
from inputd_protocol.table import MAX_PLAYERS

_SEAT = click.IntRange(1, MAX_PLAYERS)


@click.command("seat")
@click.argument("from_seat", metavar="[FROM", type=_SEAT, required=False)
@click.argument("to_seat", metavar="TO]", type=_SEAT, required=False)
@click.option("--to", "address", metavar="HOST:PORT", help="The daemon. Else as for `status`.")
@key_file_option
def command(
    from_seat: int | None, to_seat: int | None, address: str | None, key_file: Path | None
) -> None:
    """Move the pad in seat FROM to seat TO. If a pad sits there, the two swap.

    With no seats, list who sits where.
    """
    if from_seat is not None and to_seat is None:
        raise click.UsageError(f"name the seat to move to as well: inputd seat {from_seat} TO")
    address, key = find_daemon(address, key_file)
    with as_run_errors(), Tool(address, key=key) as tool:
        if from_seat is None:
            pads = tool.call("status")["pads"]
        else:
            pads = tool.call("seat", {"from_seat": from_seat, "to_seat": to_seat})["pads"]
    rows = [printable(f"seat {pad['seat']}: {pad['name']}") for pad in pads]
    click.echo("\n".join(rows) or "no pad is plugged in")
