"""Whether a config wants a device."""

from collections.abc import Iterable

from inputd.core.config.devices import PadRule, rule_for
from inputd.core.events import Identity
from inputd.core.pads.device import Device
from inputd.core.pads.kinds import DeviceKind, kind_of


def identity_of(device: Device) -> Identity:
    return Identity(device.name, device.serial, device.port, kind_of(device) is DeviceKind.KEYBOARD)


def why_unused(kind: DeviceKind, identity: Identity, rules: Iterable[PadRule]) -> str | None:
    """The reason in words for the user, or None for a device that is used."""
    rule = rule_for(identity, rules)
    if kind is DeviceKind.OTHER:
        return "not a pad or a keyboard"
    if rule is None:
        return "a keyboard that the config does not name" if identity.keyboard else None
    return "ignored by the config" if rule.ignore else None
