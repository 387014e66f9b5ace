"""`inputd devices`: what is plugged in, and what would be made of it."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
from msgspec import Struct, to_builtins
from msgspec.structs import replace

from inputd.core.config import Config
from inputd.core.events import Plug
from inputd.core.pads.device import Device
from inputd.core.pads.kinds import DeviceKind
from inputd.core.pads.layout import GUESSED, UNMAPPED
from inputd.core.pads.mappings import Mappings
from inputd.core.pads.numbering import numbering_of
from inputd.core.pads.sdl_lines import guid_of
from inputd.core.pads.seating import Seating
from inputd.core.pads.usage import caveat, identity_of, kind_under, why_unused
from inputd.core.pads.wiring import wiring_for
from inputd.errors import RunError, printable
from inputd.io.files import TextFile, load_config
from inputd.io.sources.mappings import load_mappings
from inputd.io.sources.recording.formats import parse_recording

_ADVICE: dict[str | None, str] = {
    UNMAPPED: ". Bind its raw controls, or run `inputd devices --map`",
    GUESSED: ". If they are in the wrong places, run `inputd devices --map`",
}


class _Found(NamedTuple):
    path: str
    device: Device
    unused: str | None
    # These are known only of a live pad.
    rumble: bool | None = None
    rumble_reason: str | None = None
    gyro: bool | None = None


class _Entry(Struct, frozen=True, kw_only=True):
    """One line of `--json`."""

    path: str
    name: str
    kind: DeviceKind
    used: bool
    reason: str | None
    seat: int | None = None
    mapping: str | None = None
    buttons: int | None = None
    axes: int | None = None
    guid: str
    serial: str
    port: str
    sysfs_path: str
    note: str | None
    family: str | None = None
    rumble: bool | None = None
    rumble_reason: str | None = None
    gyro: bool | None = None


@click.command("devices")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@click.option("-c", "--config", "config_path", type=click.Path(path_type=Path), help="The config.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a device.")
@click.option("--map", "is_mapping", is_flag=True, help="Ask for each control; save a mapping.")
def command(
    files: tuple[Path, ...], config_path: Path | None, as_json: bool, is_mapping: bool
) -> None:
    """List input devices, with their seats and mappings.

    Seats are those that a daemon started now would give. With FILES from evemu, evtest or
    libinput record, it describes those devices instead.
    """
    if is_mapping and (files or as_json):
        raise click.UsageError("--map asks about a live pad, so it takes neither FILES nor --json")
    if not files and sys.platform != "linux":
        raise RunError("live devices are listed on Linux only. `inputd watch` shows a daemon's")
    config = load_config(config_path)
    if is_mapping:
        from inputd.cli._map import map_a_pad

        map_a_pad(config)
        return
    entries = _entries([_in_file(path, config) for path in files] or _live(config), config)
    for entry in entries:
        click.echo(json.dumps(to_builtins(entry)) if as_json else "\n".join(_words(entry)))
    if not files and not any(entry.used for entry in entries):
        click.echo("No pad is in use. If one is plugged in, run `inputd doctor`.", err=True)


def _in_file(path: Path, config: Config) -> _Found:
    with TextFile(path) as file:
        device, _ = parse_recording(file.peek(), file.lines(None), file.origin)
    return _Found(str(path), device, why_unused(device, config.pads))


def _live(config: Config) -> list[_Found]:
    from inputd.io.sources.evdev.survey import scan, why_no_rumble

    found = []
    for node in scan(config):
        one = _Found(str(node.path), node.device or Device(node.path.name), node.unused)
        if node.is_pad and not node.unused:
            reason = why_no_rumble(node)
            one = one._replace(rumble=not reason, rumble_reason=reason, gyro=bool(node.sensor))
        found.append(one)
    return found


def _entries(found: Sequence[_Found], config: Config) -> list[_Entry]:
    seating, mappings = Seating(config), load_mappings()
    for index, one in enumerate(found):
        if not one.unused:
            seating.route(Plug(0, str(index), identity_of(one.device, config.pads)))
    seats = {int(plug.pad): plug.player for plug in seating.pads()}
    return [_entry(one, seats.get(index), mappings, config) for index, one in enumerate(found)]


def _entry(found: _Found, seat: int | None, mappings: Mappings, config: Config) -> _Entry:
    path, device, unused, *_ = found
    identity = identity_of(device, config.pads)
    entry = _Entry(
        path=path,
        name=device.name,
        kind=kind_under(device, config.pads),
        used=seat is not None,
        reason=None if seat else unused or "every seat is taken",
        guid=guid_of(device),
        serial=device.serial,
        port=identity.port,
        sysfs_path=device.sysfs_path,
        note=caveat(device),
    )
    if seat is None:
        return entry
    entry = replace(entry, seat=seat, mapping=wiring_for(device, mappings, identity).origin)
    if identity.keyboard or identity.mouse:
        return replace(entry, family="keyboard")
    entry = replace(entry, family=identity.family, gyro=found.gyro)
    entry = replace(entry, rumble=found.rumble, rumble_reason=found.rumble_reason)
    numbering = numbering_of(device)
    return replace(entry, buttons=len(numbering.buttons), axes=len(numbering.axes))


def _words(entry: _Entry) -> Iterator[str]:
    yield f"{printable(entry.path)}  {click.style(printable(entry.name), bold=entry.used)}"
    if not entry.used:
        yield printable(f"  not used: {entry.reason}")
        return
    yield f"  {entry.kind} in seat {entry.seat}"
    counts = {"button": entry.buttons, "axis": entry.axes}
    details = {
        "mapping": f"{entry.mapping}{_ADVICE.get(entry.mapping, '')}",
        "raw controls": ", ".join(_span(name, count) for name, count in counts.items() if count),
        "family": entry.family if entry.kind is DeviceKind.GAMEPAD else None,
        "rumble": "yes" if entry.rumble else entry.rumble_reason and f"no, {entry.rumble_reason}",
        "gyro": "yes" if entry.gyro else None,
        "serial": entry.serial,
        "port": " or ".join(filter(None, dict.fromkeys((entry.port, entry.sysfs_path)))),
        "note": entry.note,
    }
    yield from (printable(f"  {label}: {text}") for label, text in details.items() if text)


def _span(name: str, count: int) -> str:
    return f"{name}_0 to {name}_{count - 1}" if count > 1 else f"{name}_0"
