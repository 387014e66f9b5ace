"""Chooses a pad's layout: the user's lines, then an installed library's, then the conventions."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.controls import BUTTONS, STICK_AXES, TRIGGERS
from inputd.core.pads import codes
from inputd.core.pads.conventions import buttons_left_over, conventional_layout
from inputd.core.pads.device import Device
from inputd.core.pads.layout import Input, PadLayout, Route
from inputd.core.pads.quirks import quirk_for
from inputd.core.pads.sdl_lines import MappingLine, crc_of, guid_of, routes_of

_VERSION = slice(24, 28)  # of a GUID in hex

_OFTEN_MOVED = (*TRIGGERS, "right_x", "right_y")

_Groups = Sequence[Sequence[str]]
# A user may move buttons on purpose, but sticks and start move only when the driver changes.
_LANDMARKS: _Groups = (STICK_AXES, ("start",))
# Capabilities do not always tell west from north, so there a library may know better.
_EITHER_WAY = ("west", "north")
_EVERY_CONTROL: _Groups = (
    _EITHER_WAY,
    *((name,) for name in (*BUTTONS, *TRIGGERS, *STICK_AXES) if name not in _EITHER_WAY),
)


class Mappings(Struct, frozen=True):
    """Of two lines that suit a pad equally, the later is taken, as in SDL."""

    user: Sequence[MappingLine] = ()
    # Given a GUID, at least the lines for that model. Slow, so called only when needed.
    library: Callable[[str], Sequence[MappingLine]] = lambda _: ()


def layout_for(device: Device, mappings: Mappings) -> PadLayout:
    conventional = conventional_layout(device)
    known = conventional.routes if _is_well_known(device) else ()
    is_vouched_for = bool(known) and not any(route.is_guess for route in known)

    def borrowed(line: MappingLine, routes: Sequence[Route]) -> PadLayout:
        """It may be for another driver, which has the right stick where the line has triggers."""
        kept = _without_slips(routes)
        return PadLayout(line.origin, kept if is_vouched_for else tuple(map(_doubting, kept)))

    for line in _candidates(mappings.user, device):
        routes = routes_of(line, device)
        if routes and line.guid == guid_of(device):
            return PadLayout(line.origin, _without_slips(routes))
        if routes and _fits(line, routes, known, _LANDMARKS):
            return borrowed(line, routes)
    for line in _candidates(mappings.library(guid_of(device)), device):
        routes = routes_of(line, device)
        if _fits(line, routes, known, _EVERY_CONTROL) and _controls(routes) >= _controls(known):
            # The user did not choose this line, so what it leaves out must not be lost.
            unsure = frozenset() if is_vouched_for else buttons_left_over(routes, device)
            return replace(borrowed(line, routes), unsure_buttons=unsure)
    return conventional


def _doubting(route: Route) -> Route:
    is_plain_axis = route.input == Input(codes.EV_ABS, route.input.code)
    return replace(
        route, is_guess=is_plain_axis and not route.half and route.control in _OFTEN_MOVED
    )


def _without_slips(routes: Sequence[Route]) -> tuple[Route, ...]:
    """A few lines take the whole of a stick's axis for a button too, which is then never up."""
    whole = [route for route in routes if route.input.type == codes.EV_ABS and not route.input.half]
    sticks = {r.input.code for r in whole if r.control in STICK_AXES and not r.half}
    slips = {r for r in whole if r.input.code in sticks and r.control not in STICK_AXES}
    return tuple(route for route in routes if route not in slips)


def _candidates(lines: Sequence[MappingLine], device: Device) -> Iterator[MappingLine]:
    """The lines for this very version of the pad, then those for its other versions."""
    guid, crc = guid_of(device), crc_of(device)
    named = [line for wanted in (crc, 0) for line in reversed(lines) if line.crc == wanted]
    yield from (line for line in named if line.guid == guid)
    if device.vendor:
        model = _without_version(guid)
        yield from (ln for ln in named if ln.guid != guid and _without_version(ln.guid) == model)


def _without_version(guid: str) -> str:
    return guid[: _VERSION.start] + guid[_VERSION.stop :]


def _is_well_known(device: Device) -> bool:
    """Whether a quirk has its ids, or it is a whole pad whose driver named the buttons."""
    if quirk := quirk_for(device):
        return quirk.vendor is not None
    is_whole = device.keys >= {codes.BTN_SOUTH, codes.BTN_START} and codes.ABS_X in device.axes
    return is_whole and codes.BTN_C not in device.keys


def _fits(
    line: MappingLine, routes: Sequence[Route], known: Sequence[Route], groups: _Groups
) -> bool:
    """Whether the device has all that the line names, and each group is where it is known to be.

    A pad has other layouts under other drivers, and a line may be for one of those.
    """
    return len(routes) == len(line.elements) and all(
        _inputs(routes, group) <= _inputs(known, group) for group in groups if _inputs(known, group)
    )


def _inputs(routes: Sequence[Route], controls: Sequence[str]) -> set[tuple[int, int]]:
    return {(route.input.type, route.input.code) for route in routes if route.control in controls}


def _controls(routes: Sequence[Route]) -> set[str]:
    return {route.control for route in routes}
