"""Which player each pad belongs to.

A pad that arrives takes the seat the config pins it to, else the seat it had before if that is
still free, else the lowest free seat. An absent pad's seat is not kept empty for it: whoever swaps
a flat pad for a charged one expects to go on playing. With `seating = "press"` it arrives only with
its first press, which it is then found holding.
"""

import logging
from collections import deque
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.config import Config
from inputd.core.config.devices import PadRule, rule_for
from inputd.core.controls import is_pressable_button
from inputd.core.events import Identity, Movement, PadEvent, Plug, Report, Unplug
from inputd.core.log_events import log_event
from inputd.errors import quote
from inputd_protocol.commands import MAX_MOTION
from inputd_protocol.table import MAX_PLAYERS

log = logging.getLogger(__name__)

_SEATS = range(1, MAX_PLAYERS + 1)
_REMEMBERED_PADS = 256
_NO_RULE = PadRule()


class _Pad(Struct):
    id: str
    identity: Identity
    values: dict[str, float]
    latest_ns: int
    asked_seat: int | None  # the player that its Plug named
    flat_zones: Mapping[str, float]
    seat: int | None = None
    has_joined: bool = False  # by a press

    def plug(self) -> Plug:
        values = dict(self.values)
        return Plug(self.latest_ns, self.id, self.identity, self.seat, values, self.flat_zones)


class Seating:
    def __init__(self, config: Config) -> None:
        self._rules = config.pads
        self._joins_by_press = config.seating == "press"
        self._pads: dict[str, _Pad] = {}
        self.reserved: set[int] = set()
        self._absent: deque[tuple[Identity, int]] = deque(maxlen=_REMEMBERED_PADS)

    def route(self, event: PadEvent) -> list[PadEvent]:
        """Seat a Plug that names no player, and drop the events of pads that have no seat."""
        if isinstance(event, Report | Movement):
            return self._report(event)
        if isinstance(event, Plug):
            return self._unplug(event.time_ns, event.pad) + self._plug(event)
        return self._unplug(event.time_ns, event.pad) + self._seat_waiting(event.time_ns)

    def reserve(self, players: Iterable[int]) -> None:
        """Keep these seats for pads that ask for them, as those of a script do."""
        self.reserved.update(players)

    def move(self, time_ns: int, from_seat: int, to_seat: int) -> list[PadEvent]:
        """Exchange what sits in two seats. Raises ValueError with the cause."""
        for seat in (from_seat, to_seat):
            if seat not in _SEATS:
                raise ValueError(f"there is no seat {seat}. Seats run from 1 to {MAX_PLAYERS}")
        if not any(pad.seat == from_seat for pad in self._pads.values()):
            raise ValueError(f"no pad is in seat {from_seat}")
        before = self._seats()
        self.exchange(from_seat, to_seat)
        return self._changes(time_ns, before)

    def exchange(self, one: int, other: int) -> None:
        """Follow a game's `seat`, for which the pipeline moves the pads itself."""
        seats = {one: other, other: one}
        for pad in self._pads.values():
            if pad.seat in seats:
                pad.seat = seats[pad.seat]

    def configure(self, time_ns: int, config: Config) -> list[PadEvent]:
        """Go by a reloaded config. Only the pads that its changes touch are moved."""
        before = self._seats()
        old_rules = {pad.id: self._rule(pad) for pad in self._pads.values()}
        old_pins = self._pinned_seats()
        self._rules, self._joins_by_press = config.pads, config.seating == "press"
        new_pins = self._pinned_seats() - old_pins
        for pad in self._pads.values():
            pad.has_joined &= self._joins_by_press  # so that the next game's lobby starts empty
            old, new = old_rules[pad.id], self._rule(pad)
            newly_pinned = new.seat not in (None, old.seat)
            in_the_way = new.seat is None and pad.seat in new_pins
            must_leave = pad.asked_seat is None and (new.ignore or newly_pinned or in_the_way)
            if must_leave or self._awaits_press(pad):
                pad.seat = None
        self._fill_seats()
        return self._changes(time_ns, before)

    def pads(self) -> list[Plug]:
        """Each seated pad as it is now, in order of seat."""
        seated = (pad.plug() for pad in self._pads.values() if pad.seat is not None)
        return sorted(seated, key=lambda plug: plug.player or 0)

    def _report(self, report: Report | Movement) -> list[PadEvent]:
        pad = self._pads.get(report.pad)
        if pad is None:
            return []
        if isinstance(report, Movement):
            # A sensor's NaN would stay in its axis's total for good.
            if not (abs(report.dx) <= MAX_MOTION and abs(report.dy) <= MAX_MOTION):
                log.debug("dropped impossible motion of %s", quote(pad.identity.name))
                return []
        else:
            joins = self._awaits_press(pad) and _pressed(report.values) - _pressed(pad.values)
            pad.values.update(report.values)
            if joins:
                pad.has_joined = True
                return self._seat_waiting(report.time_ns)
        if report.time_ns < pad.latest_ns:
            # Made before a move and read after it: it must not overtake the new Plug.
            report = replace(report, time_ns=pad.latest_ns)
        pad.latest_ns = report.time_ns
        return [] if pad.seat is None else [report]

    def _plug(self, plug: Plug) -> list[PadEvent]:
        values = dict(plug.values)
        pad = _Pad(plug.pad, plug.identity, values, plug.time_ns, plug.player, plug.flat_zones)
        self._pads[pad.id] = pad
        # So comes the pad of a journal that is fed: as it was when it had joined.
        pad.has_joined = self._joins_by_press and bool(plug.player and _pressed(values))
        pad.seat = self._seat_for(pad)
        if pad.seat is None and not self._rule(pad).ignore and not self._awaits_press(pad):
            log.warning(
                "%s waits for a seat: all are taken",
                quote(pad.identity.name),
                extra=log_event("pad_unseated", name=pad.identity.name),
            )
        return [] if pad.seat is None else [pad.plug()]

    def _unplug(self, time_ns: int, pad_id: str) -> list[PadEvent]:
        pad = self._pads.pop(pad_id, None)
        if pad is None or pad.seat is None:
            return []
        if pad.asked_seat is None and self._rule(pad).seat is None:
            self._absent.append((pad.identity, pad.seat))
        return [Unplug(max(time_ns, pad.latest_ns), pad_id)]

    def _seat_waiting(self, time_ns: int) -> list[PadEvent]:
        before = self._seats()
        self._fill_seats()
        return self._changes(time_ns, before)

    def _fill_seats(self) -> None:
        for pad in self._pads.values():
            if pad.seat is None:
                pad.seat = self._seat_for(pad)

    def _changes(self, time_ns: int, before: Mapping[str, int | None]) -> list[PadEvent]:
        """A pad changes seat by leaving and arriving as it is, so what it holds presses nothing."""
        moved = [pad for pad in self._pads.values() if pad.seat != before[pad.id]]
        for pad in moved:
            pad.latest_ns = max(pad.latest_ns, time_ns)
        return [
            *(Unplug(pad.latest_ns, pad.id) for pad in moved if before[pad.id] is not None),
            *(pad.plug() for pad in moved if pad.seat is not None),
        ]

    def _awaits_press(self, pad: _Pad) -> bool:
        return self._joins_by_press and not pad.has_joined

    def _seat_for(self, pad: _Pad) -> int | None:
        if self._awaits_press(pad):
            return None
        if pad.asked_seat is not None:
            return pad.asked_seat
        rule = self._rule(pad)
        if rule.ignore:
            return None
        free = self._free_seats()
        return (
            rule.seat
            or self._desk_seat(rule)
            or self._claim_old_seat(pad.identity, free)
            or min(free, default=None)
        )

    def _desk_seat(self, rule: PadRule) -> int | None:
        """One keyboard or mouse is often several devices, so those of one rule sit together."""
        if rule.is_for_pads:
            return None
        seats = (pad.seat for pad in self._pads.values() if self._rule(pad) is rule)
        return next(filter(None, seats), None)

    def _claim_old_seat(self, identity: Identity, free: set[int]) -> int | None:
        """Twins with no serial are told apart by port, but a pad may also change its port."""
        alike = [
            (absent, seat)
            for absent, seat in self._absent
            if replace(absent, port=identity.port, sysfs_path=identity.sysfs_path) == identity
        ]
        in_same_port = [(absent, seat) for absent, seat in alike if absent == identity]
        open_to_it = [entry for entry in in_same_port or alike if entry[1] in free]
        claimed = min(open_to_it, key=lambda entry: entry[1], default=None)
        # Only its last seat counts next time, whether or not it gets this one.
        for entry in [claimed] if claimed else in_same_port[:1]:
            self._absent.remove(entry)
        return claimed[1] if claimed else None

    def _free_seats(self) -> set[int]:
        taken = {pad.seat for pad in self._pads.values() if not self._shares_seat(pad)}
        return set(_SEATS) - taken - self.reserved - self._pinned_seats()

    def _shares_seat(self, pad: _Pad) -> bool:
        """A keyboard or mouse that was told where to sit leaves room there for a pad."""
        is_pad = not (pad.identity.keyboard or pad.identity.mouse)
        return not is_pad and (pad.asked_seat or self._rule(pad).seat) is not None

    def _pinned_seats(self) -> set[int]:
        return {rule.seat for rule in self._rules if rule.seat and rule.is_for_pads}

    def _seats(self) -> dict[str, int | None]:
        return {pad.id: pad.seat for pad in self._pads.values()}

    def _rule(self, pad: _Pad) -> PadRule:
        return rule_for(pad.identity, self._rules) or _NO_RULE


def _pressed(values: Mapping[str, float]) -> set[str]:
    return {name for name, value in values.items() if value >= 0.5 and is_pressable_button(name)}
