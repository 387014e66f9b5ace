"""`inputd doctor`: why a daemon would not start here, or would not see a pad."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from inputd.cli._connect import read_key
from inputd.cli._options import ANY_SOURCE
from inputd.core.config import Config, builtin_config
from inputd.errors import InputError, printable
from inputd.io.files import find_config, load_config
from inputd.tools.doctor.finding import Finding
from inputd.tools.doctor.port import check_port
from inputd_protocol.address import DEFAULT_ADDRESS, parse_address

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}
_MARGIN = 7


@click.command("doctor", short_help="Find out why pads or the port do not work.")
@click.option(
    "-c",
    "--config",
    "config_path",
    type=click.Path(path_type=Path, readable=False),
    envvar="INPUTD_CONFIG",
    help="The config.",
)
@click.option("--listen", metavar="HOST:PORT", envvar="INPUTD_LISTEN", help="As for serve.")
@click.option(
    "--source",
    type=ANY_SOURCE,
    envvar="INPUTD_SOURCE",
    help="As for serve.",
)
def command(config_path: Path | None, listen: str | None, source: str | None) -> None:
    """Check the config, the port and access to pads, and print the fix for each fault.

    It changes nothing, and exits 1 if there is a fault. Run it as the daemon's user.
    """
    faults = 0
    for finding in _findings(find_config(config_path), listen, source):
        _show(finding)
        faults += finding.level == "fault"
    click.echo(f"\n{faults or 'No'} fault{'s' * (faults != 1)} found.")
    if faults:
        sys.exit(1)


def _findings(
    config_path: Path | None, listen: str | None, source: str | None
) -> Iterator[Finding]:
    try:
        config = load_config(config_path)
        text = f"{config_path} is valid" if config_path else "the built-in config is used"
        yield Finding("ok", text)
    except InputError as error:
        config = builtin_config()
        fix = "Mend that and run this again. The checks below go by the built-in config"
        yield Finding("fault", str(error), (fix,))
    yield from _check_listening(config, config_path, listen)
    yield from _check_pads(config, source or config.serve.get("source", "auto"))


def _check_listening(
    config: Config, config_path: Path | None, listen: str | None
) -> Iterator[Finding]:
    key_file = Path(given) if (given := os.environ.get("INPUTD_KEY_FILE")) else None
    if key_file is None and config_path and "key_file" in config.serve:
        key_file = config_path.parent / str(config.serve["key_file"])
    try:
        has_key = read_key(key_file) is not None
    except InputError as error:
        has_key = True
        yield Finding("fault", str(error), ("`inputd keygen` makes a key",))
    try:
        host, port = parse_address(listen or str(config.serve.get("listen", DEFAULT_ADDRESS)))
    except ValueError as error:
        place = "--listen or INPUTD_LISTEN" if listen else f"serve.listen in {config_path}"
        yield Finding("fault", str(error), (f"Change {place}",))
        return
    insecure = os.environ.get("INPUTD_INSECURE") or config.serve.get("insecure", False)
    yield from check_port(host, port, may_be_exposed=has_key or click.BOOL(insecure))


def _check_pads(config: Config, source: object) -> Iterator[Finding]:
    if source == "none":
        yield Finding("ok", 'the source is "none", so no pad is needed')
    elif source == "pygame" or (source == "auto" and sys.platform != "linux"):
        from inputd.tools.doctor.pygame import check_pygame

        yield from check_pygame(config)
    elif sys.platform == "linux":
        from inputd.tools.doctor.evdev import check_evdev
        from inputd.tools.doctor.machine import this_machine

        yield from check_evdev(config, this_machine())
    else:
        yield Finding("fault", "evdev needs Linux", ("Run:", "  inputd serve --source pygame"))


def _show(finding: Finding) -> None:
    level = click.style(finding.level.ljust(_MARGIN), fg=_COLOURS[finding.level], bold=True)
    click.echo(level + printable(finding.text))
    for line in finding.fix:
        click.echo(" " * _MARGIN + printable(line))
