"""The part of a config that is about hardware: sticks, and rules for particular pads."""

from collections.abc import Iterable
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


class PadRule(Struct, frozen=True):
    """Settings for the devices that match every pattern given."""

    label: str = ""
    name: str | None = None
    serial: str | None = None
    port: str | None = None
    keyboard: bool = False
    seat: int | None = None
    ignore: bool = False
    grab: bool = False
    sticks: Sticks | None = None  # None means the config's own

    def matches(self, identity: Identity) -> bool:
        return (
            self.keyboard == identity.keyboard
            and _fits(self.name, identity.name)
            and _fits(self.serial, identity.serial)
            and _fits(self.port, identity.port)
        )


def rule_for(identity: Identity, rules: Iterable[PadRule]) -> PadRule | None:
    """The first rule that matches, in file order."""
    return next((rule for rule in rules if rule.matches(identity)), None)


def _fits(pattern: str | None, text: str) -> bool:
    # Names hold brackets often enough that only * and ? are special.
    return pattern is None or fnmatchcase(text.lower(), pattern.lower().replace("[", "[[]"))
