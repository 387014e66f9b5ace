"""What the game tells the engine about its world, and coyote time."""

from collections.abc import Iterable, Mapping
from itertools import chain

from msgspec.structs import replace

from inputd.core.config.model import Condition, FlagSpec
from inputd.core.engine.clock import PlayerClock
from inputd.core.engine.wishes import forget_oldest_absent, wish
from inputd.core.events import Resume
from inputd_protocol.commands import Flag
from inputd_protocol.table import TICK_PARTS


class Flags:
    def __init__(self, specs: Mapping[str, FlagSpec], clock: PlayerClock) -> None:
        self._clock = clock
        self._specs = specs
        self.reset()

    def reset(self) -> None:
        self._on = {name: spec.default for name, spec in self._specs.items()}
        self._wishes: dict[str, bool] = {}
        self.lingers_until: dict[str, int] = {}
        self._turned_off: dict[str, tuple[int, int]] = {}  # a reading of the timer, and the linger
        self._spent_parts: dict[str, int] = {}

    def configure(self, specs: Mapping[str, FlagSpec]) -> None:
        self._specs = specs
        known = self._on | self._wishes
        self._on = {name: known.get(name, spec.default) for name, spec in specs.items()}
        self._spent_parts = {name: at for name, at in self._spent_parts.items() if name in specs}
        self._turned_off = {name: at for name, at in self._turned_off.items() if name in specs}
        forget_oldest_absent(self._wishes, specs)
        self.lingers_until = {name: at for name, at in self.lingers_until.items() if name in specs}

    def retime(self) -> None:
        """The time scale has changed."""
        for name in self.lingers_until:
            self.lingers_until[name] = self._clock.scaled.after(*self._turned_off[name])

    def is_on(self, name: str) -> bool:
        return self._on.get(name, False) or self._clock.now < self.lingers_until.get(name, 0)

    def places_on(self) -> list[int]:
        """In the config's order, those that are set. A linger does not count."""
        return [place for place, on in enumerate(self._on.values()) if on]

    def hold(self, conditions: Iterable[Condition]) -> bool:
        return self.first_unmet(conditions) is None

    def first_unmet(self, conditions: Iterable[Condition]) -> Condition | None:
        for condition in conditions:
            for name, on in condition:
                if self.is_on(name) == on:
                    break
            else:
                return condition
        return None

    def set(self, name: str, on: bool) -> None:
        """Take the game's word."""
        wish(self._wishes, name, on, self._specs)
        if name not in self._on or self._on[name] == on:
            return
        self._on[name] = on
        now_parts, linger_ticks = self._clock.scaled.parts(), self._specs[name].linger_ticks
        spent_parts = self._spent_parts.pop(name, None)
        # A jump leaves the ground a moment after its trigger, and earns no coyote time by that.
        if not on and (spent_parts is None or now_parts - spent_parts > linger_ticks * TICK_PARTS):
            self._turned_off[name] = now_parts, linger_ticks
            self.lingers_until[name] = self._clock.scaled.after(now_parts, linger_ticks)

    def note_trigger(self, requires: Iterable[Condition], sets: Mapping[str, bool]) -> None:
        """Spend the linger of the flags that a trigger needed, and set those that it sets."""
        for name, on in chain.from_iterable(requires):
            if on:
                self.lingers_until.pop(name, None)
                self._spent_parts[name] = self._clock.scaled.parts()
        for name, on in sets.items():
            self.set(name, on)
            self.lingers_until.pop(name, None)

    # From one part of a journal to the next

    def is_lingering(self) -> bool:
        return any(self._clock.now < until for until in self.lingers_until.values())

    def commands(self) -> list[Flag]:
        """Those that set new flags as these are."""
        changed = {name: on for name, on in self._on.items() if on != self._specs[name].default}
        unwished = {name: on for name, on in changed.items() if name not in self._wishes}
        return [Flag(name, on) for name, on in (unwished | self._wishes).items()]

    def remember(self, memory: Resume) -> Resume:
        now_parts = self._clock.scaled.parts()
        spent = tuple((name, now_parts - parts) for name, parts in self._spent_parts.items())
        return replace(memory, spent=spent)

    def resume(self, memory: Resume) -> None:
        now_parts = self._clock.scaled.parts()
        self._spent_parts = {name: now_parts - age for name, age in memory.spent}
        self.lingers_until.clear()  # those that `commands` began
