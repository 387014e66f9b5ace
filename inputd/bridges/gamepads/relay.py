"""The loop of a bridge that stands in for gamepads."""

import logging
from collections.abc import Callable, Container
from typing import NoReturn

from inputd.bridges.gamepads.model import Gamepads
from inputd.bridges.gamepads.pacing import HOLD_NS, GamepadState
from inputd.errors import quote
from inputd_client import Client
from inputd_client.clock import monotonic_ns
from inputd_protocol.lines import Gap, Goodbye, Line, TableChange
from inputd_protocol.ticks import SECOND_NS

log = logging.getLogger(__name__)

_MAX_WAIT_NS = SECOND_NS // 4  # Windows delivers Ctrl-C only between waits
_QUIET_NS = 10 * SECOND_NS
_MAX_NAMES_TOLD = 8


class PadRelay:
    def __init__(self, client: Client, players: Container[int]) -> None:
        self._client = client
        self._players = players
        self._pads = Gamepads(client.table)
        self._failure: Exception | None = None
        self._has_daemon = True
        self._told_of_drops = 0
        self._quiet_until_ns = 0
        self._tell_of_table()
        client.on_line(self._apply)

    def fail(self, error: Exception) -> None:
        """For another thread, whose error then ends `run`."""
        self._failure = error

    def run(self, show: Callable[[int, GamepadState | None], None]) -> NoReturn:
        """`show` is given a player and their new state, or None on first hearing of them."""
        known: set[int] = set()
        while self._failure is None:
            self._client.poll()
            wake_ns = monotonic_ns() + _MAX_WAIT_NS
            for player, pacer in self._pads.pacers.items():
                if player not in known:
                    known.add(player)
                    show(player, None)
                if (state := pacer.advance(monotonic_ns())) is not None:
                    show(player, state)
                    pacer.note_shown(monotonic_ns())
                if (due_ns := pacer.due_ns) is not None:
                    wake_ns = min(wake_ns, due_ns)
            self._tell_of_trouble()
            self._client.wait(max(0, wake_ns - monotonic_ns()) / SECOND_NS)
        raise self._failure

    def _apply(self, line: Line) -> None:
        if isinstance(line, TableChange | Gap | Goodbye) or line.player in self._players:
            self._pads.apply(line)
        if isinstance(line, TableChange):
            self._tell_of_table()

    def _tell_of_table(self) -> None:
        unused = self._pads.unused
        if not self._pads.has_controls:
            log.warning(
                "no action or axis of the daemon's config is named after a control, so the pads "
                "will do nothing. `inputd init --pad` writes a config that passes everything on"
            )
        elif unused:
            more = ", ..." if len(unused) > _MAX_NAMES_TOLD else ""
            names = ", ".join(map(quote, unused[:_MAX_NAMES_TOLD]))
            log.info("these stand for no control, and are not passed on: %s%s", names, more)

    def _tell_of_trouble(self) -> None:
        if self._client.connected != self._has_daemon:
            self._has_daemon = not self._has_daemon
            if self._has_daemon:
                log.info("the daemon is back")
            else:
                log.warning("the daemon is lost, so the pads are at rest until it is back")
        dropped = sum(pacer.dropped_taps for pacer in self._pads.pacers.values())
        if dropped > self._told_of_drops and monotonic_ns() >= self._quiet_until_ns:
            log.warning(
                "dropped taps: %d. A game can see at most %d of one button in a second",
                dropped - self._told_of_drops,
                SECOND_NS // (2 * HOLD_NS),
            )
            self._told_of_drops, self._quiet_until_ns = dropped, monotonic_ns() + _QUIET_NS
