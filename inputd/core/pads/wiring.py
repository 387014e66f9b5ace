"""Everything that a device's inputs can drive: its layout, its raw controls or its keys."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.pads.codes import ABS_X
from inputd.core.pads.conventions import conventional_layout
from inputd.core.pads.device import AxisRange, Device
from inputd.core.pads.keys import KEY_CONTROLS
from inputd.core.pads.kinds import DeviceKind, kind_of
from inputd.core.pads.layout import UNMAPPED, Layout, Route, axis, button
from inputd.core.pads.mappings import Mappings, layout_for
from inputd.core.pads.numbering import numbering_of


class Wiring(Struct, frozen=True):
    origin: str  # of its layout, in words for the user
    axes: Mapping[int, AxisRange] = {}
    always: tuple[Route, ...] = ()
    if_bound: tuple[Route, ...] = ()

    def routes_for(self, bound: frozenset[str]) -> tuple[Route, ...]:
        # The filters make `axis_2_negative` out of `axis_2`.
        return self.always + tuple(
            route
            for route in self.if_bound
            if route.control in bound or f"{route.control}_negative" in bound
        )


def wiring_for(device: Device, mappings: Mappings) -> Wiring:
    """Slow: it looks through every mapping line, and may have to fetch a library's."""
    kind = kind_of(device)
    if kind is DeviceKind.OTHER:
        return Wiring(UNMAPPED)
    if kind is DeviceKind.KEYBOARD:
        keys = (button(code, name) for code, names in KEY_CONTROLS.items() for name in names)
        return Wiring("keys by place", if_bound=tuple(keys))
    layout = layout_for(device, mappings)
    if kind is DeviceKind.JOYSTICK:
        routes = layout.routes + _spare_hat(device, layout) + _raw(device)
        return Wiring(layout.origin, device.axes, routes)
    return Wiring(layout.origin, _without_unset_values(device), layout.routes, _raw(device))


def _without_unset_values(device: Device) -> Mapping[int, AxisRange]:
    """Until a pad's first report the kernel has 0 for every axis: on many, both sticks up left."""
    is_centred_at_0 = ABS_X in device.axes and device.axes[ABS_X].minimum < 0
    if is_centred_at_0 or any(span.value for span in device.axes.values()):
        return device.axes
    return {code: replace(span, value=None) for code, span in device.axes.items()}


def _spare_hat(device: Device, layout: Layout) -> tuple[Route, ...]:
    """A joystick's hat is its d-pad, unless a mapping line has another use for either."""
    hat = conventional_layout(device).routes
    taken = any(a.input == b.input or a.control == b.control for a in hat for b in layout.routes)
    return () if taken else hat


def _raw(device: Device) -> tuple[Route, ...]:
    numbering = numbering_of(device)
    return (
        *(button(code, f"button_{number}") for number, code in enumerate(numbering.buttons)),
        *(axis(code, f"axis_{number}") for number, code in enumerate(numbering.axes)),
    )
