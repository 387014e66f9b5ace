"""`inputd watch`: a client that only looks."""

import signal
from contextlib import suppress
from pathlib import Path

import click

from inputd.cli._connect import as_run_errors, find_daemon, key_file_option
from inputd.tools.display import print_lines, show
from inputd_client import Client
from inputd_protocol.table import MAX_PLAYERS


@click.command("watch")
@click.argument("address", metavar="[HOST:PORT]", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option(
    "--player", type=click.IntRange(1, MAX_PLAYERS), metavar="N", help="Follow only this player."
)
@key_file_option
def command(address: str | None, as_json: bool, player: int | None, key_file: Path | None) -> None:
    """Show a daemon's actions as they happen, until it says goodbye.

    A terminal gets a live view, and anything else gets lines. No player is owned.
    """
    address, key = find_daemon(address, key_file)
    # Like Ctrl-C, so that the terminal is put back as it was.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        as_run_errors(),
        Client(address, player, watch=True, key=key) as client,
    ):
        if as_json:
            print_lines(client, as_json=True)
        else:
            show(client)
