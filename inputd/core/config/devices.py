"""The part of a config that is about hardware: sticks, triggers, and rules for particular pads."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Literal

from msgspec import Struct

from inputd.core.events import Identity


class Stick(Struct, frozen=True):
    deadzone: float = 0.15
    outer: float = 0.95
    bounce: Literal["auto", "jump", "off"] = "auto"
    invert_x: bool = False
    invert_y: bool = False
    curve: float = 1.0  # the exponent of the response
    center: tuple[float, float] = (0.0, 0.0)  # where a worn stick rests


class Sticks(Struct, frozen=True):
    left: Stick = Stick()
    right: Stick = Stick()


class Travel(Struct, frozen=True):
    """The settings of a trigger or a raw axis."""

    deadzone: float | None = None  # None means the device's own flat zone, if it has one
    threshold: float = 0.5
    ends: tuple[float, float] | None = None  # what a pedal reads at rest, and on the floor


Travels = Mapping[str, Travel]  # by control; only those that the config has settings for


class PadRule(Struct, frozen=True):
    """Settings for the devices that match every pattern given."""

    label: str = ""
    name: str | None = None
    serial: str | None = None
    port: str | None = None
    keyboard: bool = False
    mouse: bool = False
    seat: int | None = None
    ignore: bool = False
    grab: bool = False
    sticks: Sticks | None = None  # None means the config's own
    travels: Travels | None = None  # likewise

    @property
    def is_for_pads(self) -> bool:
        return not (self.keyboard or self.mouse)

    def matches(self, identity: Identity) -> bool:
        path = identity.sysfs_path
        phys = "" if identity.port == path else identity.port
        return (
            self._is_for_its_kind(identity)
            and _fits(self.name, identity.name)
            and _fits(self.serial, identity.serial)
            and (_fits(self.port, phys) or (bool(path) and _fits(self.port, path)))
        )

    def _is_for_its_kind(self, identity: Identity) -> bool:
        if identity.keyboard or identity.mouse:
            return (self.keyboard and identity.keyboard) or (self.mouse and identity.mouse)
        return self.is_for_pads


def rule_for(identity: Identity, rules: Iterable[PadRule]) -> PadRule | None:
    """The first rule that matches, in file order."""
    return next((rule for rule in rules if rule.matches(identity)), None)


def _fits(pattern: str | None, text: str) -> bool:
    # Names hold brackets often enough that only * and ? are special.
    return pattern is None or fnmatchcase(text.lower(), pattern.lower().replace("[", "[[]"))
