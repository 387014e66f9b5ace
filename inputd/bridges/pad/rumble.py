"""Takes a game's rumble back to the daemon, and so to the player's real pads.

Only a player's owner may rumble. A bridge otherwise just watches, so that it stands in nobody's
way, and takes a player over at the first rumble. That may wait, and so has a thread of its own.
"""

import logging
import threading
from collections.abc import Callable

from inputd.bridges.pad.effects import EffectRequest, Mixer
from inputd.io.sources.threads import Worker
from inputd_client import Client, ConnectError
from inputd_client.clock import monotonic_ns
from inputd_protocol.commands import MAX_RUMBLE_MS
from inputd_protocol.lines import Gap
from inputd_protocol.ticks import MILLISECOND_NS, SECOND_NS

log = logging.getLogger(__name__)

_MAX_RUMBLE_NS = MAX_RUMBLE_MS * MILLISECOND_NS
_POLL_NS = SECOND_NS // 2
_RETRY_NS = 5 * SECOND_NS


class RumbleReturn:
    def __init__(
        self, player: int, connect: Callable[[int], Client], on_error: Callable[[Exception], None]
    ) -> None:
        self._player = player
        self._connect = connect
        self._owner: Client | None = None
        self._retry_ns = 0
        self._told = ""
        self._mixer = Mixer()
        self._lock = threading.Lock()  # around the mixer
        self._sent: tuple[float, float, int] | None = None  # the strengths, and when they end
        self._has_news = threading.Event()
        self._is_closing = False
        self._worker = Worker("rumble", self._run, on_error)

    def apply(self, request: EffectRequest) -> None:
        """Never waits."""
        with self._lock:
            self._mixer.apply(monotonic_ns(), request)
        self._has_news.set()

    def close(self) -> None:
        """The daemon stops the rumble of an owner that leaves, or dies."""
        self._is_closing = True
        self._has_news.set()
        self._worker.join()

    def _run(self) -> None:
        try:
            while not self._is_closing:
                wake_ns = self._run_turn()
                self._has_news.wait(wake_ns and max(0, wake_ns - monotonic_ns()) / SECOND_NS)
                self._has_news.clear()
        finally:
            if self._owner:
                self._owner.close()

    def _run_turn(self) -> int | None:
        """Gives when to run the next."""
        if self._owner:
            self._owner.poll()
        with self._lock:
            now_ns = monotonic_ns()
            low, high, until_ns = self._mixer.strengths(now_ns)
        if self._owner:
            self._send(self._owner, now_ns, low, high, until_ns)
        elif not (low or high):
            return until_ns
        elif now_ns >= self._retry_ns:
            self._own_player()
            return now_ns
        return min(until_ns or now_ns + _POLL_NS, now_ns + _POLL_NS)

    def _send(
        self, owner: Client, now_ns: int, low: float, high: float, until_ns: int | None
    ) -> None:
        """A rumble that is longer than the daemon allows is renewed half way."""
        is_running = self._sent is not None and now_ns < self._sent[2]
        end_ns = min(until_ns or now_ns + _MAX_RUMBLE_NS, now_ns + _MAX_RUMBLE_NS)
        if self._sent and is_running and (low or high) and self._sent[:2] == (low, high):
            is_cut_short = end_ns == now_ns + _MAX_RUMBLE_NS
            if abs(end_ns - self._sent[2]) <= is_cut_short * _MAX_RUMBLE_NS // 2:
                return
        if owner.connected and (low or high or is_running):
            self._sent = (low, high, end_ns) if low or high else None
            try:
                owner.rumble(low, high, (end_ns - now_ns) / SECOND_NS if self._sent else 0)
            except RuntimeError as error:  # the daemon is too old
                self._tell(error)

    def _own_player(self) -> None:
        try:
            self._owner = self._connect(self._player)
        except ConnectError as error:
            self._retry_ns = monotonic_ns() + _RETRY_NS
            self._tell(error)
        else:
            self._owner.on_line(self._note_line)

    def _note_line(self, line: object) -> None:
        if isinstance(line, Gap) and self._sent:
            self._sent = 0.0, 0.0, self._sent[2]  # it may have stopped, so it is sent anew

    def _tell(self, error: Exception) -> None:
        if str(error) != self._told:
            self._told = str(error)
            log.warning("player %d gets no rumble: %s", self._player, error)
