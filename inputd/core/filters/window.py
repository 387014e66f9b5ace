"""The keys and mouse buttons that a player's game passes on, as readings."""

from collections.abc import Mapping

from inputd.core.controls import WHEEL, as_levels
from inputd.core.events import WINDOW_PAD, Reading
from inputd.core.filters.thresholds import Thresholds
from inputd_protocol.keyboard import with_modifiers


class WindowFilter:
    def __init__(self) -> None:
        self._thresholds = Thresholds(WINDOW_PAD, {})

    def is_at_rest(self) -> bool:
        return not self._thresholds.strengths

    def read(self, time_ns: int, values: Mapping[str, float]) -> list[Reading]:
        """A turn of the wheel gives two: its press, and its release."""
        thresholds = self._thresholds
        values = with_modifiers(as_levels(values), {**thresholds.strengths, **values})
        notches = {control: 0.0 for control in WHEEL if control in values}
        readings = (thresholds.read(time_ns, each, stale=False) for each in (values, notches))
        return [reading for reading in readings if reading is not None]
