"""Each player's legend, and whose the last ticks have changed."""

from collections.abc import Iterable

from inputd.core.config import Config
from inputd.core.engine import Player
from inputd.core.engine.prompts import legend_of
from inputd.core.runner import Runner
from inputd_protocol.legend import Legend
from inputd_protocol.table import MAX_PLAYERS

_EVERY_PLAYER = range(1, MAX_PLAYERS + 1)


class Labelling:
    """Most players that a watcher follows have had no pad and no command, and share a legend."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._config = runner.config
        self._known: dict[int, Legend | None] = {}  # the other players' legends, as last seen
        self._unknown: dict[int, Legend] = {}  # by player where the config names one, and else 0

    def meet(self, players: Iterable[int]) -> None:
        """These have a pad, or have been given a command."""
        for player in players:
            self._known.setdefault(player, None)

    def legend(self, player: int) -> Legend:
        if player in self._known:
            return self._runner.legend(player)
        key = player if player in self._config.players else 0
        if key not in self._unknown:
            self._unknown[key] = Player(player, self._config, {}).legend
        return self._unknown[key]

    def legend_under(self, config: Config, player: int) -> Legend:
        """What it will be for a new game, once that config is in force."""
        fresh = Player(player, config, {})
        if not self._runner.pads_of(player):
            return fresh.legend
        return legend_of(fresh.keymap, self._runner.legend(player).family, frozenset())

    def pop_changed(self) -> list[int]:
        changed, runner = [], self._runner
        for player, before in self._known.items():
            if (legend := runner.legend(player)) is not before:
                self._known[player] = legend
                changed.append(player)
        if runner.config is self._config:
            return changed
        self._config, self._unknown = runner.config, {}
        return list(_EVERY_PLAYER)
