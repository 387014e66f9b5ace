"""Strengths become presses and releases."""

from collections.abc import Mapping

from inputd.core.events import Reading

DOWN_AT = 0.5
UP_BELOW = 0.375


class Thresholds:
    """Remembers one pad's strengths, and which of its controls are down."""

    def __init__(self, pad: str) -> None:
        self._pad = pad
        self._strengths: dict[str, float] = {}
        self._down: dict[str, bool] = {}  # whether it was pressed, and not merely found down

    def read(
        self, time_ns: int, strengths: Mapping[str, float], stale: bool, *, found: bool = False
    ) -> Reading | None:
        """What these strengths change, if anything. Those that were `found` so press nothing."""
        changed = {}
        pressed: tuple[str, ...] = ()
        released: tuple[str, ...] = ()
        for control, strength in strengths.items():
            if strength == self._strengths.get(control, 0.0):
                continue
            changed[control] = self._strengths[control] = strength
            if strength < UP_BELOW:
                if self._down.pop(control, False):
                    released += (control,)
            elif strength >= DOWN_AT and control not in self._down:
                self._down[control] = not found
                if not found:
                    pressed += (control,)
        return Reading(time_ns, self._pad, changed, pressed, released, stale) if changed else None
