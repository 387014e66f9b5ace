"""A game's own condition on an action, for use in process."""

from collections.abc import Callable, Mapping
from enum import Enum

from inputd.core.engine.clock import PlayerClock


class Verdict(Enum):
    ACCEPT = "accept"
    RETRY = "retry"  # keep the stroke while it is alive
    REJECT = "reject"  # drop it


Guard = Callable[[int], Verdict]
"""Given the player's number. It must have no side effects."""


class Guards:
    """Asks each guard at most once a tick."""

    def __init__(self, guards: Mapping[str, Guard], player: int, clock: PlayerClock) -> None:
        self.by_action = guards
        self._player = player
        self._clock = clock
        self._answers: dict[str, tuple[int, Verdict]] = {}

    def ask(self, action: str) -> Verdict:
        answer = self._answers.get(action)
        if answer is None or answer[0] != self._clock.tick:
            answer = self._answers[action] = self._clock.tick, self.by_action[action](self._player)
        return answer[1]
