"""Turns one device's kernel events into the strengths of controls."""

from collections import defaultdict

from inputd.core.controls import BUTTONS, TRIGGERS, is_signed
from inputd.core.pads.codes import EV_ABS, EV_KEY
from inputd.core.pads.guesses import Guesses
from inputd.core.pads.layout import Route
from inputd.core.pads.wiring import Wiring

_AUTO_REPEAT = 2
# A button that is wired to an axis still reads 0 or 1, or a d-pad would drift like a stick.
_DOWN_AT, _UP_BELOW = 0.5, 0.375


class Translator:
    def __init__(self, wiring: Wiring, bound: frozenset[str]) -> None:
        self._wiring = wiring
        self._axes = wiring.axes
        self._guesses = Guesses(wiring)
        self._raw: dict[tuple[int, int], int] = {}
        self.bind(bound)

    def bind(self, bound: frozenset[str]) -> None:
        """Go by these as the controls that the config or a game binds.

        The next flush gives every control that is not at rest. Inputs that drove none before
        stand as the device was found, until they are fed.
        """
        self._routes: dict[str, list[Route]] = defaultdict(list)
        self._controls: dict[tuple[int, int], list[str]] = defaultdict(list)
        for route in self._wiring.routes_for(bound):
            self._routes[route.control].append(route)
            self._controls[route.input.type, route.input.code].append(route.control)
        self._strengths = dict.fromkeys(self._routes, 0.0)
        self._touched: dict[str, None] = {}  # a set that keeps the order of the events
        found = {(EV_ABS, code): a.value for code, a in self._axes.items() if a.value is not None}
        known, self._raw = found | self._raw, {}
        for (type, code), value in known.items():
            self.feed(type, code, value)

    def feed(self, type: int, code: int, value: int) -> None:
        """Take one event of a report. What drives no control is not even remembered."""
        controls = self._controls.get((type, code))
        if controls and not (type == EV_KEY and value == _AUTO_REPEAT):
            if type == EV_ABS and code in self._guesses.unsettled:
                self._touched.update(dict.fromkeys(self._guesses.hear(code, value)))
            self._raw[type, code] = value
            for control in controls:
                self._touched[control] = None

    def flush(self) -> dict[str, float]:
        """End the report, and give the controls that it changed."""
        changed = {}
        for control in self._touched:
            strength = self._strength(control)
            if strength != self._strengths[control]:
                changed[control] = self._strengths[control] = strength
        self._touched.clear()
        if self._guesses.unsettled:
            self._guesses.end_report()
        return changed

    def _strength(self, control: str) -> float:
        routes = self._routes[control]
        if is_signed(control):
            return max(-1.0, min(1.0, sum(map(self._deflection, routes))))
        travel = max(map(self._travel, routes))
        if control in BUTTONS:
            return float(travel >= (_UP_BELOW if self._strengths[control] else _DOWN_AT))
        return travel

    def _is_pulled(self) -> bool:
        return any(self._strength(trigger) for trigger in TRIGGERS if trigger in self._routes)

    def _deflection(self, route: Route) -> float:
        """What a route adds to an axis that runs from -1 to 1."""
        source = route.input
        if route.half or source.half or source.type == EV_KEY:
            return (route.half or 1) * self._travel(route)
        raw = self._raw.get((EV_ABS, source.code))
        if raw is None or (route.is_guess and self._guesses.silences(route)):
            return 0.0
        position = self._axes[source.code].position(raw)
        return -position if source.inverted else position

    def _travel(self, route: Route) -> float:
        """How far its input is pressed, from 0 to 1. One not yet heard from is at rest."""
        source = route.input
        if route.is_guess and self._guesses.silences(route):
            return 0.0
        raw = self._raw.get((source.type, source.code))
        if source.type == EV_KEY:
            return float(bool(raw) and not (route.unless_pulled and self._is_pulled()))
        span = self._axes[source.code]
        if raw is None or span.maximum <= span.minimum:
            return 0.0
        if source.half:
            position = span.position(raw) * source.half
            return max(0.0, -position if source.inverted else position)
        travel = max(0.0, min(1.0, (raw - span.minimum) / (span.maximum - span.minimum)))
        return 1.0 - travel if source.inverted else travel
