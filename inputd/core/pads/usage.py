"""Whether a config wants a device, and as what."""

from collections.abc import Sequence

from msgspec.structs import replace

from inputd.core.config.devices import PadRule, rule_for
from inputd.core.events import Identity
from inputd.core.pads.device import Device
from inputd.core.pads.family import family_of
from inputd.core.pads.kinds import DeviceKind, could_be_pad, has_gyro, is_mouse, kind_of
from inputd.core.pads.quirks import BRIDGE_PAD, VALVE

_STEAM_DECK = 0x1205


def identity_of(device: Device, rules: Sequence[PadRule] = ()) -> Identity:
    """It is a mouse only if a rule names it as one, and then a keyboard only if one names that."""
    is_keyboard = kind_of(device) is DeviceKind.KEYBOARD
    port = device.port or device.sysfs_path
    identity = Identity(
        device.name, device.serial, port, is_keyboard, device.sysfs_path, family_of(device)
    )
    if is_mouse(device) and _is_named(replace(identity, keyboard=False, mouse=True), rules):
        return replace(identity, keyboard=is_keyboard and _is_named(identity, rules), mouse=True)
    return identity


def _is_named(identity: Identity, rules: Sequence[PadRule]) -> bool:
    rule = rule_for(identity, rules)
    return rule is not None and not rule.ignore


def kind_under(device: Device, rules: Sequence[PadRule]) -> DeviceKind:
    """What we take for no pad is a joystick if the user's rule names it.

    A pad's touchpad and motion sensor share its serial, its port and the start of its name. So
    a device that could be one of those is named only by the whole of its own name.
    """
    kind, identity = kind_of(device), identity_of(device, rules)
    if identity.mouse and not identity.keyboard:
        return DeviceKind.MOUSE
    rule = rule_for(identity, rules) if kind is DeviceKind.OTHER else None
    if rule is None or rule.ignore:
        return kind
    has_pattern = any((pattern or "").strip("*") for pattern in (rule.name, rule.serial, rule.port))
    has_whole_name = (rule.name or "").lower() == device.name.lower() != ""
    return DeviceKind.JOYSTICK if has_whole_name or (has_pattern and could_be_pad(device)) else kind


def why_unused(device: Device, rules: Sequence[PadRule]) -> str | None:
    """The reason in words for the user, or None for a device that is used."""
    if (device.vendor, device.product) == BRIDGE_PAD:
        return "made by `inputd bridge pad`, for games to read"
    identity = identity_of(device, rules)
    if kind_under(device, rules) is DeviceKind.OTHER:
        if not is_mouse(device):
            return "not a pad or a keyboard"
        identity = replace(identity, mouse=True)
    rule = rule_for(identity, rules)
    if rule is not None:
        return "ignored by the config" if rule.ignore else None
    if identity.keyboard or identity.mouse:
        return f"a {'keyboard' if identity.keyboard else 'mouse'} that the config does not name"
    return None


def is_sensor_of(sensor: Device, pad: Device) -> bool:
    """A driver gives a pad and its motion sensor the same ids, serial and port."""

    def origin(device: Device) -> tuple[object, ...]:
        ids = device.bus, device.vendor, device.product
        return ids, device.serial, device.port, device.sysfs_path

    return has_gyro(sensor) and origin(sensor) == origin(pad)


def caveat(device: Device) -> str | None:
    """Why a pad that is used may still do nothing, in words for the user."""
    if (device.vendor, device.product) == (VALVE, _STEAM_DECK):
        return "its driver sends nothing until Start (the menu button) has been held for a second"
    return None
