"""Whether a config wants a device."""

from collections.abc import Iterable, Sequence

from inputd.core.config.devices import PadRule, rule_for
from inputd.core.events import Identity
from inputd.core.pads.device import Device
from inputd.core.pads.kinds import DeviceKind, could_be_pad, kind_of
from inputd.core.pads.quirks import VALVE

_STEAM_DECK = 0x1205


def identity_of(device: Device) -> Identity:
    is_keyboard = kind_of(device) is DeviceKind.KEYBOARD
    port = device.port or device.sysfs_path
    return Identity(device.name, device.serial, port, is_keyboard, device.sysfs_path)


def kind_under(device: Device, rules: Iterable[PadRule]) -> DeviceKind:
    """What we take for no pad is a joystick if the user's rule names it.

    A pad's touchpad and motion sensor share its serial, its port and the start of its name. So
    a device that could be one of those is named only by the whole of its own name.
    """
    kind = kind_of(device)
    rule = rule_for(identity_of(device), rules) if kind is DeviceKind.OTHER else None
    if rule is None or rule.ignore:
        return kind
    has_pattern = any((pattern or "").strip("*") for pattern in (rule.name, rule.serial, rule.port))
    has_whole_name = (rule.name or "").lower() == device.name.lower() != ""
    return DeviceKind.JOYSTICK if has_whole_name or (has_pattern and could_be_pad(device)) else kind


def why_unused(device: Device, rules: Sequence[PadRule]) -> str | None:
    """The reason in words for the user, or None for a device that is used."""
    identity = identity_of(device)
    rule = rule_for(identity, rules)
    if kind_under(device, rules) is DeviceKind.OTHER:
        return "not a pad or a keyboard"
    if rule is None:
        return "a keyboard that the config does not name" if identity.keyboard else None
    return "ignored by the config" if rule.ignore else None


def caveat(device: Device) -> str | None:
    """Why a pad that is used may still do nothing, in words for the user."""
    if (device.vendor, device.product) == (VALVE, _STEAM_DECK):
        return "its driver sends nothing until Start (the menu button) has been held for a second"
    return None
