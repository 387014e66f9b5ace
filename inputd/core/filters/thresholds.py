"""Strengths become presses and releases."""

from collections.abc import Mapping

from inputd.core.controls import DOWN_AT
from inputd.core.events import Reading

UP_SHARE = 0.75  # a control goes up again below this share of its threshold


class Thresholds:
    """Remembers one pad's strengths, and which of its controls are down."""

    def __init__(self, pad: str, down_at: Mapping[str, float]) -> None:
        self._pad = pad
        self._down_at = down_at  # for the controls that have their own
        self.strengths: dict[str, float] = {}  # those that are not 0, in the order they left it
        self._down: dict[str, bool] = {}  # whether it was pressed, and not merely found down

    def configure(self, down_at: Mapping[str, float]) -> None:
        """Each control goes by its new threshold when it next changes, or is `found`."""
        self._down_at = down_at

    def is_as_found(self) -> bool:
        """Whether nothing is pressed, or down only for not yet being far enough up."""
        return not any(
            is_pressed or self.strengths.get(control, 0.0) < self._down_at.get(control, DOWN_AT)
            for control, is_pressed in self._down.items()
        )

    def read(
        self, time_ns: int, strengths: Mapping[str, float], stale: bool, *, found: bool = False
    ) -> Reading | None:
        """What these strengths change, if anything. Those that were `found` so press nothing."""
        changed = {}
        pressed: tuple[str, ...] = ()
        released: tuple[str, ...] = ()
        for control, strength in strengths.items():
            if strength != self.strengths.get(control, 0.0):
                changed[control] = self.strengths[control] = strength
                if not strength:
                    del self.strengths[control]
            elif not found:
                continue
            down_at = self._down_at.get(control, DOWN_AT)
            if strength < down_at * UP_SHARE:
                if self._down.pop(control, False):
                    released += (control,)
                    changed[control] = strength
            elif strength >= down_at and control not in self._down:
                self._down[control] = not found
                if not found:
                    pressed += (control,)
        return Reading(time_ns, self._pad, changed, pressed, released, stale) if changed else None
