"""`inputd status`: how a running daemon fares."""

import json
from collections.abc import Iterator
from pathlib import Path

import click
from msgspec import convert

from inputd.cli._connect import as_run_errors, find_daemon, key_file_option
from inputd.errors import printable
from inputd.server.status import ClientStatus, Status
from inputd_client.tool import Tool


@click.command("status")
@click.argument("address", metavar="[HOST:PORT]", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 3600),
    default=2,
    show_default=True,
    metavar="SECONDS",
    help="How long the daemon may take to answer.",
)
@key_file_option
def command(address: str | None, as_json: bool, timeout: int, key_file: Path | None) -> None:
    """Show a daemon's config, errors, ticks, pads and clients. Exits 1 if it is absent or hung.

    With no address, it asks at INPUTD_ADDRESS, or else where `inputd serve` would listen here.
    """
    address, key = find_daemon(address, key_file)
    with as_run_errors(), Tool(address, key=key, timeout=timeout) as tool:
        answer = tool.call("status", timeout=timeout)
    if as_json:
        click.echo(json.dumps(answer))
    else:
        click.echo("\n".join(map(printable, _rows(convert(answer, Status), address))))


def _rows(status: Status, address: str) -> Iterator[str]:
    uptime = "" if status.uptime_ns is None else f", up {_span(status.uptime_ns)}"
    yield f"inputd {status.version} at {address}{uptime}"
    yield from _config_and_error(status)
    tick = f"at tick {status.tick:,}" if status.tick >= 0 else "tick 0 waits for clients"
    yield f"clock     {status.clock}, {status.tick_hz} Hz, {tick}"
    if late := status.lateness:
        yield (
            f"lateness  median {_ms(late.median_ns)}, 99% {_ms(late.p99_ns)}, "
            f"worst {_ms(late.worst_ns)}, of the last {late.ticks:,} ticks with work"
        )
    if status.behind:
        yield f"behind    {status.behind}"
    if status.stalled_ns:
        yield f"stalls    {_ms(status.stalled_ns)} dropped"
    if status.triggers is not None:
        reasons = ", ".join(f"{count:,} {why}" for why, count in status.miss_reasons.items())
        yield f"triggers  {status.triggers:,}"
        yield f"misses    {status.misses:,}" + (reasons and f": {reasons}")
    yield from _section("pads", [f"seat {pad.seat}: {pad.name}" for pad in status.pads])
    clients = list(map(_client, status.clients))
    if unlisted := status.client_count - len(clients):
        clients.append(f"and {unlisted} more")
    yield from _section("clients", clients)
    yield from _section("dropped", [f"{count:,} {why}" for why, count in status.dropped.items()])


def _config_and_error(status: Status) -> Iterator[str]:
    config, error = status.config, status.last_error
    if config is None:
        return
    whose = ", which a game brought" if config.from_game else ""
    yield f"config    {config.name}{whose}, since tick {config.since_tick:,}"
    if config.rejected:
        yield f"rejected  {config.rejected}"
    if error and not (config.rejected and error.event == "config_rejected"):
        yield f"error     {_span(error.age_ns)} ago: {error.message}"


def _section(title: str, rows: list[str]) -> Iterator[str]:
    for number, row in enumerate(rows or ["none"]):
        yield f"{'' if number else title:<10}{row}"


def _client(client: ClientStatus) -> str:
    whom = "all players" if client.player is None else f"player {client.player}"
    does = {"own": f"owns {whom}", "watch": f"watches {whom}", "feed": "feeds pads"}.get(
        client.role, "is a tool"
    )
    return (
        f"{client.address} {does}, round trip {_ms(client.round_trip_ns)}, loss {client.loss:.0%}"
    )


def _ms(time_ns: int) -> str:
    return f"{time_ns / 1e6:,.2f} ms"


def _span(time_ns: int) -> str:
    minutes, seconds = divmod(time_ns // 10**9, 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if hours or days:
        return f"{days} d {hours} h" if days else f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
