"""A Linux input device as the kernel describes it, whether it is live or in a recording."""

from collections.abc import Mapping

from msgspec import Struct

RESTS_AT_END = 0.6  # an axis that rests this far from its centre is a trigger or a pedal


class AxisRange(Struct, frozen=True):
    minimum: int
    maximum: int
    value: int | None = None  # where it stood when it was described, if known
    fuzz: int = 0
    flat: int = 0
    resolution: int = 0

    def position(self, raw: int) -> float:
        """From -1 to 1. Each half has its own scale, so that the middle value reads exactly 0."""
        if self.maximum <= self.minimum:
            return 0.0
        if raw >= self.maximum:
            return 1.0
        centre = (self.minimum + self.maximum + 1) // 2
        end = self.maximum if raw > centre else self.minimum
        return max(-1.0, (raw - centre) / abs(end - centre))

    @property
    def rest(self) -> float | None:
        """Its position when it was described, if known."""
        return None if self.value is None else self.position(self.value)


class Device(Struct, frozen=True):
    name: str
    bus: int = 0
    vendor: int = 0
    product: int = 0
    version: int = 0
    serial: str = ""
    port: str = ""
    keys: frozenset[int] = frozenset()
    axes: Mapping[int, AxisRange] = {}
    relative_axes: frozenset[int] = frozenset()
    properties: frozenset[int] = frozenset()
    sysfs_path: str = ""  # of the socket or adapter that it hangs on
    effects: frozenset[int] = frozenset()  # the kinds of force feedback that it can play
