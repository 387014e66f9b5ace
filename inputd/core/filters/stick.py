"""One stick's way through the filters: centre, bounce, then shape."""

from collections.abc import Mapping

from inputd.core.config.devices import Stick
from inputd.core.events import Plug
from inputd.core.filters.bounce import Jump, Unfiltered
from inputd.core.filters.gate import Gate
from inputd.core.filters.shape import Point, recenter, shape

_RULES = {"off": Unfiltered, "jump": Jump, "auto": Gate}


class StickFilter:
    def __init__(self, side: str, settings: Stick, plug: Plug) -> None:
        self._x, self._y = f"{side}_x", f"{side}_y"
        self._directions = [f"{side}_stick_{way}" for way in ("left", "right", "up", "down")]
        self.raw = {axis: plug.values[axis] for axis in (self._x, self._y) if axis in plug.values}
        self.stale = False  # of its last report, and so of what the bounce rule shows late
        self.configure(plug.time_ns, settings)

    def configure(self, time_ns: int, settings: Stick) -> None:
        self.settings = settings
        self.bounce = _RULES[settings.bounce](time_ns, self._position())

    def apply(self, time_ns: int, values: Mapping[str, float], stale: bool) -> bool:
        """Follow a report. Says whether it was about this stick."""
        if self._x not in values and self._y not in values:
            return False
        for axis in (self._x, self._y):
            if axis in values:
                self.raw[axis] = values[axis]
        self.stale = stale
        self.bounce.move(time_ns, self._position())
        return True

    def strengths(self) -> dict[str, float]:
        """Its two axes and four directions."""
        x, y = shape(self.bounce.shown, self.settings)
        left, right, up, down = self._directions
        return {
            self._x: x,
            self._y: y,
            left: -x if x < 0.0 else 0.0,
            right: x if x > 0.0 else 0.0,
            up: -y if y < 0.0 else 0.0,
            down: y if y > 0.0 else 0.0,
        }

    def _position(self) -> Point:
        # An axis that has never been reported is at rest, wherever that is.
        rest_x, rest_y = self.settings.center
        x, y = self.raw.get(self._x, rest_x), self.raw.get(self._y, rest_y)
        return recenter(x, rest_x), recenter(y, rest_y)
