"""One keyboard and mouse, shared out among the players of a game that has them all."""

from collections.abc import Callable, Collection, Iterable, Iterator

from inputd.core.events import Identity
from inputd_protocol.commands import FocusLost, Keys, Move, WindowInput
from inputd_protocol.keyboard import WHEEL

KEYBOARD = Identity("Keyboard", keyboard=True)  # as rules know the game's own


class SharedKeyboard:
    """A key's release goes to those who got its press, whatever has been rebound since."""

    def __init__(self, own_controls: Callable[[int], Collection[str]]) -> None:
        self._own_controls = own_controls
        self._holders: dict[str, list[int]] = {}  # by key

    def share(
        self, command: WindowInput, home: int | None, others: Iterable[int], listeners: list[int]
    ) -> Iterator[tuple[int, WindowInput]]:
        """`home` gets all, and the others their own. A press goes only to those who listen."""
        players = sorted({*others, *filter(None, [home])})

        def takers(control: str) -> list[int]:
            return [each for each in players if each == home or control in self._own_controls(each)]

        if isinstance(command, FocusLost):
            self._holders.clear()
            yield from ((player, command) for player in players)
        elif isinstance(command, Move):
            yield from ((player, command) for player in takers(command.control))
        else:
            values: dict[int, dict[str, float]] = {}
            for key, strength in command.values.items():
                holders = self._holders.pop(key, None) or (strength and listeners) or takers(key)
                if strength and key not in WHEEL:
                    self._holders[key] = holders
                for player in holders:
                    values.setdefault(player, {})[key] = strength
            yield from ((player, Keys(each)) for player, each in values.items())
