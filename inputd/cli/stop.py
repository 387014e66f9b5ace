"""`inputd stop`: ends a daemon that was detached."""

import socket
from ipaddress import ip_address

import click

from inputd.cli._connect import find_address
from inputd.errors import RunError
from inputd.server.detached import running
from inputd_protocol.address import parse_address


@click.command("stop")
@click.argument("address", metavar="[HOST:PORT]", required=False)
@click.option(
    "--timeout",
    type=click.IntRange(1, 3600),
    default=15,
    show_default=True,
    metavar="SECONDS",
    help="How long the daemon may take to end.",
)
def command(address: str | None, timeout: int) -> None:
    """End the daemon that you started there with `serve --detach`, and wait until it has gone.

    With no address, it is the one that `inputd status` would ask.
    """
    address, _ = find_address(address)
    daemons = list(running())
    host, port = parse_address(address)
    hosts = _resolved(host)
    there = [each for each in daemons if _listens_at(each[0].address, hosts, port)]
    if not there:
        others = ", ".join(sorted(note.address for note, _ in daemons))
        hint = f"Yours are at {others}" if others else "Any other stops on Ctrl-C or SIGTERM"
        raise RunError(f"no daemon that you detached is running at {address}. {hint}")
    note, stop = next((each for each in there if each[0].address == address), there[0])
    if not stop(timeout):
        raise RunError(
            f"the daemon at {note.address} has not ended after {timeout} s. "
            f"If it hangs, kill its process, which is {note.pid}"
        )
    click.echo(f"stopped the daemon at {note.address}")


def _resolved(host: str) -> set[str]:
    try:
        return {str(each[4][0]) for each in socket.getaddrinfo(host, None, type=socket.SOCK_DGRAM)}
    except (OSError, UnicodeError):
        return set()


def _listens_at(bound: str, hosts: set[str], port: int) -> bool:
    bound_host, bound_port = parse_address(bound)
    if bound_port != port:
        return False
    is_everywhere = ip_address(bound_host).is_unspecified
    return bound_host in hosts or (is_everywhere and any(map(_is_of_this_machine, hosts)))


def _is_of_this_machine(host: str) -> bool:
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            probe.bind((host, 0))
    except OSError:
        return False
    return True
