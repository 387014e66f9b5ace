"""Strips the keys that nothing binds, whatever a client sends, before anything is journalled."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from inputd.core.commands import parsed, saved_in
from inputd.core.config.saved import Choices
from inputd.core.engine.keymap import controls_in, passable_of
from inputd.core.engine.player import Player
from inputd.core.events import GameLost, Order
from inputd_protocol.commands import FocusLost, Keys, Listen, LoadBindings, Move, Rebind
from inputd_protocol.keyboard import ANY_BUTTON, KeyScreen

_OF_CONCERN = (Keys, Move, FocusLost, Listen, Rebind, LoadBindings)


class Privacy:
    """Is shown a tick's orders before it runs, so it allows for what they are about to bind."""

    def __init__(self, player: Callable[[int], Player]) -> None:
        self._player = player
        self._screens: defaultdict[int, KeyScreen] = defaultdict(KeyScreen)
        self._listens: dict[int, Listen | None] = {}  # by player, as of this tick's orders so far
        self._binding: dict[int | None, frozenset[str]] = {}  # likewise. None stands for all

    def end_tick(self) -> None:
        self._listens.clear()
        self._binding.clear()

    def note_reload(self, controls: frozenset[str]) -> None:
        self._binding[None] = controls

    def note_lost(self, lost: GameLost) -> None:
        self._screens.pop(lost.player, None)
        self._listens[lost.player] = None

    def screened(self, order: Order) -> Order | None:
        number, command = order.player, order.command
        if not isinstance(
            command, _OF_CONCERN
        ):  # a flag may come on every tick, and `match` is slow
            return order
        match command:
            case Keys():
                return self._keys(order, command)
            case Move(control):
                return order if control in self._bound(number) else None
            case FocusLost():
                self._screens.pop(number, None)
            case Listen(at_tick=None):
                self._listens[number] = command
            case Rebind(at_tick=None) | LoadBindings(at_tick=None):
                self._binding[number] = self._binding.get(number, frozenset()) | _named_by(command)
        return order

    def _keys(self, order: Order, keys: Keys) -> Order | None:
        number, player = order.player, self._player(order.player)
        bound, screen = self._bound(number), self._screens[number]
        listen = self._listens.get(number, player.listening)
        slot = player.keymap.slot(listen.action or "", listen.axis) if listen else None
        if listen and slot:
            bound |= passable_of(frozenset(listen.cancel))
        hears_keys = slot is not None and not slot.is_whole_axis
        was_down = {ANY_BUTTON, *screen.named}
        values = screen.passed(keys.values, bound, hears_keys)
        if hears_keys and any(values[key] for key in values.keys() - was_down):
            self._listens[number] = None  # it hears just the first
        return replace(order, command=Keys(values)) if values else None

    def _bound(self, number: int) -> frozenset[str]:
        bound = self._player(number).keymap.passed
        coming = [self._binding[key] for key in (None, number) if key in self._binding]
        return bound.union(*map(passable_of, coming)) if coming else bound


def _named_by(command: Rebind | LoadBindings) -> frozenset[str]:
    if isinstance(command, LoadBindings):
        return controls_in(saved_in(command).choices or Choices())
    with suppress(ValueError):
        rebind = parsed(command)
        return controls_in(Choices({"": rebind.chords}, {"": rebind.sources}))
    return frozenset()
