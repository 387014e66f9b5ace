"""Commands that name a tick to come."""

from bisect import insort
from collections.abc import Iterator, Sequence

from inputd.core.events import GameLost
from inputd_protocol.commands import Command

MAX_DEFERRED = 1024


class DeferredCommands:
    def __init__(self, horizon_ticks: int) -> None:
        self._horizon_ticks = horizon_ticks
        self.waiting: list[tuple[int, Command]] = []  # by tick, then in the order they came

    def due(self, tick: int, new: Sequence[Command | GameLost]) -> Iterator[Command | GameLost]:
        """The commands for this tick, in the order they came. Later ones are kept."""
        while self.waiting and self.waiting[0][0] <= tick:
            yield self.waiting.pop(0)[1]
        for command in new:
            if isinstance(command, GameLost) or command.at_tick is None or command.at_tick <= tick:
                yield command
            elif len(self.waiting) < MAX_DEFERRED and command.at_tick - tick <= self._horizon_ticks:
                insort(self.waiting, (command.at_tick, command), key=lambda entry: entry[0])
