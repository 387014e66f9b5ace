"""Hands each player's rumble to the pads in that seat, real or fed."""

from collections.abc import Callable, Sequence

from inputd.core.runner import Runner
from inputd.io.sources.source import Source
from inputd_protocol.lines import Line, PadChange, RumbleChange
from inputd_protocol.ticks import MILLISECOND_NS

Rumbler = Callable[[str, RumbleChange], None]
"""Given a pad's name. It ignores a pad that is not its own."""


class Rumbles:
    def __init__(self, runner: Runner, source: Source | None) -> None:
        self._runner = runner
        self._motors: list[Rumbler] = []
        self._rumbled: dict[int, list[str]] = {}  # by player, the pads that may still rumble
        if source is not None:
            self.add(
                lambda pad, r: source.rumble(pad, r.low, r.high, r.duration_ms * MILLISECOND_NS)
            )

    def add(self, motors: Rumbler) -> None:
        self._motors.append(motors)

    def follow(self, lines: Sequence[Line]) -> None:
        rumbles: dict[int, RumbleChange] = {}  # each player's last replaces those before it
        for line in lines:
            if type(line) is PadChange:
                self._quiet_pads_that_left(line)
            elif type(line) is RumbleChange:
                rumbles[line.player] = line
        for player, rumble in rumbles.items():
            self._rumbled[player] = self._runner.pads_of(player)
            self._rumble(self._rumbled[player], rumble)

    def _quiet_pads_that_left(self, change: PadChange) -> None:
        """No later line of their old player could stop them."""
        if rumbled := self._rumbled.get(change.player):
            seated = self._runner.pads_of(change.player)
            self._rumbled[change.player] = [pad for pad in rumbled if pad in seated]
            stop = RumbleChange(change.tick, change.time_ns, change.player, 0.0, 0.0, 0)
            self._rumble([pad for pad in rumbled if pad not in seated], stop)

    def _rumble(self, pads: list[str], rumble: RumbleChange) -> None:
        for pad in pads:
            for motors in self._motors:
                motors(pad, rumble)
