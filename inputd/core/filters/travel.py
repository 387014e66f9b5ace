"""Triggers and raw axes: their range, then their deadzone."""

from collections.abc import Mapping
from math import copysign

from inputd.core.config.devices import Travel, Travels
from inputd.core.controls import STICK_AXES, is_signed

_DEFAULT = Travel()


class TravelFilter:
    """Passes on every control but the sticks, and adds the negative half of each raw axis."""

    def __init__(self, settings: Travels, flat_zones: Mapping[str, float]) -> None:
        self.settings = settings
        self._flat_zones = flat_zones
        self.raw: dict[str, float] = {}  # of the analog controls that have been reported

    def apply(self, values: Mapping[str, float]) -> dict[str, float]:
        strengths = {}
        for control, value in values.items():
            if control in STICK_AXES:
                continue
            is_axis = is_signed(control)
            if is_axis or control.endswith("_trigger"):
                self.raw[control] = value
                travel = self.settings.get(control, _DEFAULT)
                value = _strength(value, travel, self._flat_zones.get(control, 0.0))
            strengths[control] = value
            if is_axis:
                strengths[f"{control}_negative"] = max(0.0, -value)
        return strengths


def thresholds_of(settings: Travels) -> dict[str, float]:
    return {
        half: travel.threshold
        for control, travel in settings.items()
        for half in (control, f"{control}_negative")
    }


def _strength(value: float, travel: Travel, flat_zone: float) -> float:
    if travel.ends is not None:
        start, end = travel.ends
        value = max(0.0, min(1.0, (value - start) / (end - start)))
    elif travel.deadzone is None:
        # The flat zone only cuts: the user chose thresholds by the readings outside it.
        return 0.0 if abs(value) <= flat_zone else value
    deadzone = travel.deadzone or 0.0
    if abs(value) <= deadzone:
        return 0.0
    return copysign((abs(value) - deadzone) / (1 - deadzone), value)
