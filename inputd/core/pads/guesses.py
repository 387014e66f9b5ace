"""Checks a guessed layout's axes by where they rest.

A trigger or pedal taken for a stick holds it hard over, and a stick taken for a trigger pulls it
half way. Many devices tell where they rest only in their first report, so this follows events.
"""

from inputd.core.controls import TRIGGERS
from inputd.core.pads.codes import EV_ABS
from inputd.core.pads.device import RESTS_AT_END
from inputd.core.pads.layout import Route
from inputd.core.pads.wiring import Wiring

_NEAR = 0.2
_EXACTLY = 0.02
_PAIRS = (TRIGGERS, ("right_x", "right_y"))


class Guesses:
    """An axis that is first heard far from its rest is doubted, and drives nothing.

    It may only have been held. So it is believed again once it and its partner are both at rest.
    A joystick's X and Y have no partner, as a pedal passes its centre beside a centred wheel: they
    must jump there from an end, as a digital stick does.
    """

    def __init__(self, wiring: Wiring) -> None:
        guessed = [
            route for route in wiring.always if route.is_guess and route.input.type == EV_ABS
        ]
        self._controls = {route.input.code: route.control for route in guessed}
        self._axes = wiring.axes
        pairs = (*_PAIRS, ("left_x", "left_y")) if wiring.is_gamepad else _PAIRS
        self._partners = {one: other for pair in pairs for one, other in (pair, pair[::-1])}
        self._offsets: dict[int, float] = {}  # from rest, of those that have been heard
        self._has_reported = False
        self.doubted: set[int] = set()
        self.unsettled = set(self._controls)  # the axes that `hear` must be told of

    def hear(self, code: int, value: int) -> list[str]:
        """Gives the controls whose axes are believed from now on."""
        control = self._controls[code]
        before = self._offsets.get(code)
        rest = -1 if control in TRIGGERS else 0
        offset = self._offsets[code] = abs(self._axes[code].position(value) - rest)
        if before is None:
            # A trigger at rest is at the kernel's 0, and so is first heard when it is pulled.
            if offset >= RESTS_AT_END and not (control in TRIGGERS and self._has_reported):
                self.doubted.add(code)
            return []
        pair = [
            c
            for c, name in self._controls.items()
            if name in (control, self._partners.get(control))
        ]
        if control in self._partners:
            is_at_rest = all(self._offsets.get(each, 0) <= _NEAR for each in pair)
        else:
            is_at_rest = before == 1 and offset <= _EXACTLY
        believed = sorted(self.doubted.intersection(pair)) if is_at_rest else []
        self.doubted.difference_update(believed)
        if self.doubted.isdisjoint(pair) and all(each in self._offsets for each in pair):
            self.unsettled.difference_update(pair)
        return [self._controls[each] for each in believed]

    def end_report(self) -> None:
        self._has_reported = bool(self._offsets)

    def silences(self, route: Route) -> bool:
        """A guessed trigger's button stands in only while its axis is doubted."""
        if route.input.type == EV_ABS:
            return route.input.code in self.doubted
        return all(self._controls[code] != route.control for code in self.doubted)
