"""A Linux input device as the kernel describes it, whether it is live or in a recording."""

from collections.abc import Mapping

from msgspec import Struct


class AxisRange(Struct, frozen=True):
    minimum: int
    maximum: int
    value: int | None = None  # where it stood when it was described, if known
    fuzz: int = 0
    flat: int = 0
    resolution: int = 0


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
