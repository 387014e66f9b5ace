"""Everything that a device's inputs can drive: its layout, its raw controls or its keys."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.events import Identity
from inputd.core.pads.codes import ABS_X, EV_KEY
from inputd.core.pads.conventions import hat_routes
from inputd.core.pads.device import AxisRange, Device
from inputd.core.pads.keys import KEY_CONTROLS
from inputd.core.pads.kinds import TYPING_KEYS, DeviceKind, kind_of
from inputd.core.pads.layout import PadLayout, Route, axis, button
from inputd.core.pads.mappings import Mappings, layout_for
from inputd.core.pads.mouse import BUTTON_CONTROLS
from inputd.core.pads.numbering import numbering_of

_MAX_FLAT_ZONE = 0.5


class Wiring(Struct, frozen=True):
    origin: str  # of its layout, in words for the user
    axes: Mapping[int, AxisRange] = {}
    always: tuple[Route, ...] = ()
    if_bound: tuple[Route, ...] = ()
    is_gamepad: bool = False
    flat_zones: Mapping[str, float] = {}  # of its raw axes

    def routes_for(self, bound: frozenset[str]) -> tuple[Route, ...]:
        # The filters make `axis_2_negative` out of `axis_2`.
        return self.always + tuple(
            route
            for route in self.if_bound
            if route.control in bound or f"{route.control}_negative" in bound
        )


def wiring_for(device: Device, mappings: Mappings, identity: Identity | None = None) -> Wiring:
    """Slow: it looks through every mapping line, and may have to fetch a library's.

    A device that is no pad and no keyboard is wired as a joystick, for a rule that names it.
    `identity` says whether the config takes it for a mouse, and then whether for a keyboard too.
    """
    kind = kind_of(device)
    if identity and identity.mouse:
        buttons = tuple(button(*pair) for pair in BUTTON_CONTROLS.items())
        if identity.keyboard:
            return Wiring("a mouse's, and keys by place", always=buttons, if_bound=_keys())
        return Wiring("a mouse's", always=buttons)
    if kind is DeviceKind.KEYBOARD:
        return Wiring("keys by place", if_bound=_keys())
    device = replace(device, axes=_without_unset_values(device, kind))
    layout = layout_for(device, mappings)
    always, if_bound = list(layout.routes), list[Route]()
    is_gamepad = kind is DeviceKind.GAMEPAD
    if not is_gamepad:
        always += _spare_hat(device, layout)
    for route in _raw(device):
        key = route.input.code if route.input.type == EV_KEY else None
        is_sent = key in layout.spare_buttons if is_gamepad else key not in TYPING_KEYS
        (always if is_sent else if_bound).append(route)
        if not is_sent and key in layout.unsure_buttons:
            always.append(replace(route, unless_pulled=True))
    return Wiring(
        layout.origin, device.axes, tuple(always), tuple(if_bound), is_gamepad, _flat_zones(device)
    )


def _keys() -> tuple[Route, ...]:
    return tuple(button(code, name) for code, names in KEY_CONTROLS.items() for name in names)


def _without_unset_values(device: Device, kind: DeviceKind) -> Mapping[int, AxisRange]:
    """Until a device's first report the kernel has 0 for every axis.

    On many that is both sticks up left, or a pedal on the floor.
    """
    is_centred_at_0 = ABS_X in device.axes and device.axes[ABS_X].minimum < 0
    is_harmless = kind is DeviceKind.GAMEPAD and is_centred_at_0  # its triggers rest at 0 too
    has_reported = is_harmless or any(span.value for span in device.axes.values())
    return {
        code: span
        if span.value or (has_reported and span.minimum <= 0 <= span.maximum)
        else replace(span, value=None)
        for code, span in device.axes.items()
    }


def _flat_zones(device: Device) -> dict[str, float]:
    """As shares of the way from the centre to an end. A driver's mistake is left out."""
    spans = (device.axes[code] for code in numbering_of(device).axes)
    shares = (span.flat / max(1, (span.maximum - span.minimum) // 2) for span in spans)
    return {f"axis_{n}": share for n, share in enumerate(shares) if 0 < share < _MAX_FLAT_ZONE}


def _spare_hat(device: Device, layout: PadLayout) -> list[Route]:
    """A joystick's hat is its d-pad, unless its layout has another use for either."""
    hat = hat_routes(device)
    taken = any(a.input == b.input or a.control == b.control for a in hat for b in layout.routes)
    return [] if taken else hat


def _raw(device: Device) -> tuple[Route, ...]:
    numbering = numbering_of(device)
    return (
        *(button(code, f"button_{number}") for number, code in enumerate(numbering.buttons)),
        *(axis(code, f"axis_{number}") for number, code in enumerate(numbering.axes)),
    )
