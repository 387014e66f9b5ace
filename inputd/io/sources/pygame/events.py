"""Turns pygame's events into pad events, whoever runs the event loop. Changes no SDL setting."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from inputd.core.config import Config
from inputd.core.config.devices import rule_for
from inputd.core.controls import KEYS
from inputd.core.events import Identity, Movement, PadEvent, Plug, Report, Unplug
from inputd.core.log_events import log_event
from inputd.core.pads.quirks import BRIDGE_PAD
from inputd.errors import printable
from inputd.io.sources.pygame import sdl
from inputd.io.sources.pygame.gyro import Sample
from inputd.io.sources.pygame.pad import SdlPad
from inputd.io.sources.pygame.sdl import Joystick, Listing
from inputd.io.sources.rumble import vibration
from inputd.io.sources.shared_keyboard import KEYBOARD
from inputd.io.sources.steam import is_steam_virtual

if TYPE_CHECKING:
    from pygame.event import Event

log = logging.getLogger(__name__)

# SDL's numbers, which pygame keeps. Importing it for them would print its banner.
_RAW_AXIS, _RAW_HAT, _RAW_DOWN, _RAW_UP, _ADDED, _REMOVED = 0x600, *range(0x602, 0x607)
_AXIS, _DOWN, _UP = range(0x650, 0x653)
_PAD_INPUT = frozenset((_RAW_AXIS, _RAW_HAT, _RAW_DOWN, _RAW_UP, _AXIS, _DOWN, _UP))

_KEYBOARD_PAD = "sdl:keyboard"


class PygameEvents:
    """With `keyboard`, one is plugged in while keys are bound. Its keys come as commands."""

    def __init__(self, config: Config, keyboard: bool = True) -> None:
        sdl.start()
        self._config = config
        self._offers_keyboard = keyboard
        self._pads: dict[int, SdlPad] = {}  # by instance id
        self._has_keyboard = False
        self._wanted: frozenset[str] = frozenset()
        self._bound = config.controls  # with the wanted ones, as of the last `translate`
        self._has_changed = self._has_new_rules = True
        self._events: list[PadEvent] = []
        self._now_ns = 0

    @property
    def has_pads(self) -> bool:
        return bool(self._pads)

    @property
    def pads_with_motors(self) -> frozenset[str]:
        return frozenset(pad.name for pad in self._pads.values() if pad.joystick.has_motors)

    @property
    def reads_a_gyro(self) -> bool:
        return any(pad.gyro for pad in self._pads.values())

    def translate(
        self,
        events: Iterable["Event"],
        now_ns: int,
        samples: Mapping[int, Sequence[Sample]] | None = None,
    ) -> list[PadEvent]:
        """Take events of any type. The first call also gives the pads already plugged in.

        Without `samples`, which a game's own loop has thrown away, each gyro is sampled now.
        """
        self._now_ns = now_ns
        if self._has_changed:
            self._has_changed = False
            self._apply_changes()
        for event in events:
            if event.type in _PAD_INPUT:
                if pad := self._pads.get(getattr(event, "instance_id", -1)):
                    self._report(pad.name, _changes(pad, event))
            elif event.type in (_ADDED, _REMOVED):
                if event.type == _REMOVED and event.instance_id in self._pads:
                    self._withdraw_releases(self._pads[event.instance_id].name)
                    self._unplug(event.instance_id)
                self._plug_new_pads()
        self._turn(samples)
        translated, self._events = self._events, []
        return translated

    def configure(self, config: Config) -> None:
        """Takes effect at the next `translate`."""
        self._config, self._has_changed, self._has_new_rules = config, True, True

    def want(self, controls: frozenset[str]) -> None:
        """Takes effect at the next `translate`."""
        if controls is not self._wanted:
            self._wanted, self._has_changed = controls, True

    def rumble(self, pad: str, low: float, high: float, duration_ns: int) -> None:
        for each in self._pads.values():
            if each.name == pad:
                each.joystick.rumble(vibration(low, high, duration_ns))

    def close(self) -> None:
        for instance_id in list(self._pads):
            self._unplug(instance_id)
        sdl.stop()

    def _apply_changes(self) -> None:
        self._bound = self._config.controls | self._wanted
        self._plug_or_unplug_keyboard()
        for instance_id, pad in list(self._pads.items()):
            if self._is_ignored(pad.joystick.identity):
                self._unplug(instance_id)
            else:
                self._report(pad.name, pad.rebind(self._bound))
        if self._has_new_rules:  # opening a pad can wait, and a mere rebind must not
            self._has_new_rules = False
            self._plug_new_pads()

    def _turn(self, samples: Mapping[int, Sequence[Sample]] | None) -> None:
        for instance_id, pad in self._pads.items():
            own = None if samples is None else samples.get(instance_id, ())
            if pad.gyro and (turned := pad.gyro.turned(own)):
                self._events.append(Movement(self._now_ns, pad.name, "gyro", *turned))

    def _plug_new_pads(self) -> None:
        for listing in sorted(sdl.listings(), key=_is_steam_virtual):
            is_ours = (listing.vendor, listing.product) == BRIDGE_PAD
            if not (listing.instance_id in self._pads or is_ours or self._is_doubled(listing)):
                self._plug(listing)

    def _plug(self, listing: Listing) -> None:
        try:
            joystick = Joystick(listing)
        except OSError as error:
            log.warning(
                "SDL cannot open a pad: %s", printable(str(error)), extra=log_event("pad_trouble")
            )
            return
        if self._is_ignored(joystick.identity):
            joystick.close()
            return
        pad = self._pads[listing.instance_id] = SdlPad(joystick, self._bound)
        for instance_id, other in list(self._pads.items()):
            if self._is_doubled(other.joystick.listing):
                self._unplug(instance_id)  # before the Plug, which so inherits its seat
        self._events.append(Plug(self._now_ns, pad.name, joystick.identity, values=pad.values()))

    def _unplug(self, instance_id: int) -> None:
        pad = self._pads.pop(instance_id)
        pad.close()
        self._events.append(Unplug(self._now_ns, pad.name))

    def _withdraw_releases(self, pad: str) -> None:
        """SDL returns every control to rest as a pad leaves, which would fire a charged attack."""
        taken: set[str] = set()
        for index, event in reversed(list(enumerate(self._events))):
            if isinstance(event, Report) and event.pad == pad:
                kept = {name: value for name, value in event.values.items() if name in taken}
                taken.update(event.values)
                self._events[index : index + 1] = [Report(event.time_ns, pad, kept)] if kept else []

    def _is_doubled(self, listing: Listing) -> bool:
        others = (pad.joystick.listing for pad in self._pads.values())
        return _is_steam_virtual(listing) and any(
            other.is_gamepad and not _is_steam_virtual(other) for other in others
        )

    def _is_ignored(self, identity: Identity) -> bool:
        rule = rule_for(identity, self._config.pads)
        return rule is not None and rule.ignore

    def _plug_or_unplug_keyboard(self) -> None:
        binds_keys = not self._bound.isdisjoint(KEYS)
        wanted = self._offers_keyboard and binds_keys and not self._is_ignored(KEYBOARD)
        if wanted and not self._has_keyboard:
            player = None if rule_for(KEYBOARD, self._config.pads) else 1
            self._events.append(Plug(self._now_ns, _KEYBOARD_PAD, KEYBOARD, player))
        elif not wanted and self._has_keyboard:
            self._events.append(Unplug(self._now_ns, _KEYBOARD_PAD))
        self._has_keyboard = wanted

    def _report(self, pad: str, values: dict[str, float]) -> None:
        """SDL splits a report into an event for each control. Join them up again."""
        if not values:
            return
        last = self._events[-1] if self._events else None
        if isinstance(last, Report) and last.pad == pad and values.keys().isdisjoint(last.values):
            self._events[-1] = Report(self._now_ns, pad, {**last.values, **values})
        else:
            self._events.append(Report(self._now_ns, pad, values))


def _is_steam_virtual(listing: Listing) -> bool:
    return is_steam_virtual(listing.vendor, listing.product)


def _changes(pad: SdlPad, event: "Event") -> dict[str, float]:
    if event.type == _AXIS:
        return pad.axis(event.axis, event.value)
    if event.type in (_DOWN, _UP):
        return pad.button(event.button, event.type == _DOWN)
    if event.type == _RAW_AXIS:
        return pad.raw_axis(event.axis, max(-32768, min(32767, round(event.value * 32768))))
    if event.type == _RAW_HAT:
        right, up = event.value
        return pad.raw_hat(
            event.hat, (up > 0) | (right > 0) << 1 | (up < 0) << 2 | (right < 0) << 3
        )
    return pad.raw_button(event.button, event.type == _RAW_DOWN)
