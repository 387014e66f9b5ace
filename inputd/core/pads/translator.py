"""Turns one device's kernel events into the strengths of controls."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from inputd.core.controls import BUTTONS, is_signed
from inputd.core.pads.codes import ABS_X, EV_ABS, EV_KEY
from inputd.core.pads.conventions import conventional_layout
from inputd.core.pads.device import AxisRange, Device
from inputd.core.pads.keys import KEY_CONTROLS
from inputd.core.pads.kinds import DeviceKind, kind_of
from inputd.core.pads.layout import UNMAPPED, Layout, Route, axis, button
from inputd.core.pads.mappings import Mappings, layout_for
from inputd.core.pads.numbering import numbering_of

_AUTO_REPEAT = 2
# A button that is wired to an axis still reads 0 or 1, or a d-pad would drift like a stick.
_DOWN_AT, _UP_BELOW = 0.5, 0.375


class Translator:
    def __init__(self, device: Device, layout: Layout) -> None:
        self.origin = layout.origin
        self._axes = device.axes
        self._routes: dict[str, list[Route]] = defaultdict(list)
        self._controls: dict[tuple[int, int], list[str]] = defaultdict(list)
        for route in layout.routes:
            self._routes[route.control].append(route)
            self._controls[route.input.type, route.input.code].append(route.control)
        self._raw: dict[tuple[int, int], int] = {}
        self._strengths = dict.fromkeys(self._routes, 0.0)
        self._touched: dict[str, None] = {}  # a set that keeps the order of the events
        for code, span in device.axes.items():
            if span.value is not None:
                self.feed(EV_ABS, code, span.value)

    def feed(self, type: int, code: int, value: int) -> None:
        """Take one event of a report. What drives no control is not even remembered."""
        controls = self._controls.get((type, code))
        if controls and not (type == EV_KEY and value == _AUTO_REPEAT):
            self._raw[type, code] = value
            for control in controls:
                self._touched[control] = None

    def flush(self) -> dict[str, float]:
        """End the report, and give the controls that it changed."""
        changed = {}
        for control in self._touched:
            strength = self._strength(control)
            if strength != self._strengths[control]:
                changed[control] = self._strengths[control] = strength
        self._touched.clear()
        return changed

    def _strength(self, control: str) -> float:
        routes = self._routes[control]
        if is_signed(control):
            return max(-1.0, min(1.0, sum(map(self._deflection, routes))))
        travel = max(map(self._travel, routes))
        if control in BUTTONS:
            return float(travel >= (_UP_BELOW if self._strengths[control] else _DOWN_AT))
        return travel

    def _deflection(self, route: Route) -> float:
        """What a route adds to an axis that runs from -1 to 1."""
        source = route.input
        if route.half or source.half or source.type == EV_KEY:
            return (route.half or 1) * self._travel(route)
        raw = self._raw.get((EV_ABS, source.code))
        if raw is None:
            return 0.0
        position = from_centre(raw, self._axes[source.code])
        return -position if source.inverted else position

    def _travel(self, route: Route) -> float:
        """How far its input is pressed, from 0 to 1. One not yet heard from is at rest."""
        source = route.input
        raw = self._raw.get((source.type, source.code))
        if source.type == EV_KEY:
            return float(bool(raw))
        span = self._axes[source.code]
        if raw is None or span.maximum <= span.minimum:
            return 0.0
        if source.half:
            position = from_centre(raw, span) * source.half
            return max(0.0, -position if source.inverted else position)
        travel = max(0.0, min(1.0, (raw - span.minimum) / (span.maximum - span.minimum)))
        return 1.0 - travel if source.inverted else travel


def from_centre(raw: int, span: AxisRange) -> float:
    """From -1 to 1. Each half has its own scale, so that the middle value reads exactly 0."""
    if span.maximum <= span.minimum:
        return 0.0
    if raw >= span.maximum:
        return 1.0
    centre = (span.minimum + span.maximum + 1) // 2
    end = span.maximum if raw > centre else span.minimum
    return max(-1.0, (raw - centre) / abs(end - centre))


def translator_for(device: Device, mappings: Mappings, bound: frozenset[str]) -> Translator:
    """`bound` is every control that the config binds."""
    kind = kind_of(device)
    if kind is DeviceKind.OTHER:
        return Translator(device, Layout(UNMAPPED, ()))
    if kind is DeviceKind.KEYBOARD:
        return Translator(device, Layout("keys by place", _only(_keys(), bound)))
    layout = layout_for(device, mappings)
    if kind is DeviceKind.JOYSTICK:
        return Translator(
            device, Layout(layout.origin, layout.routes + _spare_hat(device, layout) + _raw(device))
        )
    routes = layout.routes + _only(_raw(device), bound)
    return Translator(_without_unset_values(device), Layout(layout.origin, routes))


def _without_unset_values(device: Device) -> Device:
    """Until a pad's first report the kernel has 0 for every axis: on many, both sticks up left."""
    is_centred_at_0 = ABS_X in device.axes and device.axes[ABS_X].minimum < 0
    if is_centred_at_0 or any(span.value for span in device.axes.values()):
        return device
    return replace(device, axes={c: replace(span, value=None) for c, span in device.axes.items()})


def _spare_hat(device: Device, layout: Layout) -> tuple[Route, ...]:
    """A joystick's hat is its d-pad, unless a mapping line has another use for either."""
    hat = conventional_layout(device).routes
    taken = any(a.input == b.input or a.control == b.control for a in hat for b in layout.routes)
    return () if taken else hat


def _keys() -> Iterable[Route]:
    return (button(code, name) for code, names in KEY_CONTROLS.items() for name in names)


def _raw(device: Device) -> tuple[Route, ...]:
    numbering = numbering_of(device)
    return (
        *(button(code, f"button_{number}") for number, code in enumerate(numbering.buttons)),
        *(axis(code, f"axis_{number}") for number, code in enumerate(numbering.axes)),
    )


def _only(routes: Iterable[Route], bound: frozenset[str]) -> tuple[Route, ...]:
    # The filters make `axis_2_negative` out of `axis_2`.
    wanted = {control.removesuffix("_negative") for control in bound}
    return tuple(route for route in routes if route.control in wanted)
