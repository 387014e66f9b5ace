"""Strips the keys that nothing binds, whatever a client sends, before anything is journalled.

It is shown a tick's events before they run, so it allows for what they are about to bind. While
a game listens, it lets a key through only if that key will end the listening: by being bound, or
as one that the game has named to cancel with. So a replay needs no other.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from contextlib import suppress

from msgspec.structs import replace

from inputd.core.commands import ParsedReconfigure, parsed, saved_in
from inputd.core.config.saved import Choices
from inputd.core.controls import DOWN_AT, as_levels
from inputd.core.engine.keymap import controls_in, passable_of
from inputd.core.engine.player import Player
from inputd.core.events import Event, GameLost, Order
from inputd_protocol.commands import Command, FocusLost, Keys, Listen, LoadBindings, Move, Rebind
from inputd_protocol.keyboard import KeyScreen


class Privacy:
    def __init__(self, player: Callable[[int], Player]) -> None:
        self._player = player
        self._screens: defaultdict[int, KeyScreen] = defaultdict(KeyScreen)
        # The rest is about one tick, and by player.
        self._hearers: dict[int, Player] = {}  # who says what a listen hears, until it has
        self._deaf_until: dict[int, int] = {}  # the place of the last `listen` among the events
        self._binding: dict[int | None, frozenset[str]] = {}  # so far. None stands for all

    def screened(self, tick: int, events: Sequence[Event], played: Container[int]) -> list[Event]:
        """What is left to journal and to run. Those at the places `played` are nobody's typing."""
        self._foresee_listens(tick, events)
        kept: list[Event | None] = [*events]
        for place, event in enumerate(events):
            if isinstance(event, Order) and place not in played:
                kept[place] = self._order(event, place)
            elif isinstance(event, GameLost):
                self._screens.pop(event.player, None)
            elif isinstance(event, ParsedReconfigure):
                self._binding[None] = event.config.controls
        self._hearers, self._deaf_until, self._binding = {}, {}, {}
        return [event for event in kept if event is not None]

    def _foresee_listens(self, tick: int, events: Sequence[Event]) -> None:
        """A tick's commands all go before its input."""
        configs, typists = [], set()
        commands: defaultdict[int, list[Command | GameLost]] = defaultdict(list)
        for place, event in enumerate(events):
            if isinstance(event, Order):
                commands[event.player].append(event.command)
                if isinstance(event.command, Keys):
                    typists.add(event.player)
                elif isinstance(event.command, Listen):
                    self._deaf_until[event.player] = place
            elif isinstance(event, GameLost):
                commands[event.player].append(event)
            elif isinstance(event, ParsedReconfigure):
                configs.append(event.config)
        for number in typists:
            player = self._player(number)
            self._hearers[number] = player.rehearse(number, tick, configs, commands[number])

    def _order(self, order: Order, place: int) -> Order | None:
        number, command = order.player, order.command
        match command:
            case Keys(values):
                screen, bound = self._screens[number], self._bound(number)
                if place > self._deaf_until.get(number, -1):
                    bound = bound.union(self._heard(number, command, bound))
                values = screen.passed(values, bound, is_listening=False)
                return replace(order, command=Keys(values)) if values else None
            case Move(control):
                return order if control in self._bound(number) else None
            case FocusLost():
                self._screens.pop(number, None)
            case Rebind(at_tick=None) | LoadBindings(at_tick=None):
                self._binding[number] = self._binding.get(number, frozenset()) | _named_by(command)
        return order

    def _heard(self, number: int, keys: Keys, bound: frozenset[str]) -> list[str]:
        """The key among these that ends the player's listening, if one does."""
        if number not in self._hearers:
            return []
        screen = self._screens[number]
        down = (key for key, strength in as_levels(keys.values).items() if strength >= DOWN_AT)
        pressed = [key for key in down if not screen.is_down(key)]
        key = self._hearers[number].would_hear(pressed, bound)
        if key is not None:
            del self._hearers[number]
        return [] if key is None else [key]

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
