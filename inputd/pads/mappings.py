"""Chooses a pad's layout: the user's lines, then an installed library's, then the conventions."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from inputd.controls import STICK_AXES
from inputd.pads import codes
from inputd.pads.conventions import conventional_layout
from inputd.pads.device import Device
from inputd.pads.layout import Input, Layout, Route
from inputd.pads.quirks import quirk_for
from inputd.pads.sdl_lines import MappingLine, crc_of, guid_of, routes_of

_VERSION = slice(24, 28)  # of a GUID in hex


class Mappings(Struct, frozen=True):
    """Of two lines that suit a pad equally, the later is taken, as in SDL."""

    user: Sequence[MappingLine] = ()
    library: Callable[[], Sequence[MappingLine]] = tuple  # slow, so called only when needed


def layout_for(device: Device, mappings: Mappings) -> Layout:
    conventional = conventional_layout(device)
    known = conventional.routes if _is_well_known(device) else ()
    for line in _candidates(mappings.user, device):
        routes = routes_of(line, device)
        if routes and (line.guid == guid_of(device) or _fits(line, routes, known)):
            return Layout(line.origin, routes)
    for line in _candidates(mappings.library(), device):
        routes = routes_of(line, device)
        if _fits(line, routes, known) and _agree(routes, known, ("south", "west")):
            return Layout(line.origin, routes)
    return conventional


def _candidates(lines: Sequence[MappingLine], device: Device) -> Iterator[MappingLine]:
    """The lines for this very version of the pad, then those for its other versions."""
    guid, crc = guid_of(device), crc_of(device)
    named = [line for line in reversed(lines) if line.crc in (0, crc)]
    yield from (line for line in named if line.guid == guid)
    if device.vendor:
        model = _without_version(guid)
        yield from (ln for ln in named if ln.guid != guid and _without_version(ln.guid) == model)


def _without_version(guid: str) -> str:
    return guid[: _VERSION.start] + guid[_VERSION.stop :]


def _is_well_known(device: Device) -> bool:
    """Whether the conventions are sure of it: a driver named its buttons, or a quirk has its ids."""
    if quirk := quirk_for(device):
        return quirk.vendor is not None
    return codes.BTN_START in device.keys and codes.BTN_C not in device.keys


def _fits(line: MappingLine, routes: Sequence[Route], known: Sequence[Route]) -> bool:
    """The same pad has other layouts under other drivers, and a line may be for one of those."""
    is_whole = len(routes) == len(line.elements)
    return is_whole and _agree(routes, known, STICK_AXES) and _agree(routes, known, ("start",))


def _agree(routes: Sequence[Route], known: Sequence[Route], controls: Sequence[str]) -> bool:
    """Whether `routes` takes these controls only from inputs that are known to be them."""
    expected = _inputs(known, controls)
    return not expected or _inputs(routes, controls) <= expected


def _inputs(routes: Sequence[Route], controls: Sequence[str]) -> set[Input]:
    return {Input(r.input.type, r.input.code) for r in routes if r.control in controls}
