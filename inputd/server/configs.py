"""Which config is in force: the daemon's own, or that merged with the one that games brought.

brought ──► parsed by the worker ──► weighed against the other owners ──► welcomed
                    │                          │
                    └──────── rejected ◄───────┘
"""

import logging
from functools import partial

from msgspec import Struct

from inputd.core.config import Config, merge_config
from inputd.core.log_events import log_event
from inputd.errors import printable, quote
from inputd.io.files import config_text
from inputd.server.ticker import Ticker
from inputd.server.worker import ParseWorker
from inputd_protocol.daemon import DaemonEnd
from inputd_protocol.daemon.ahead import Ahead
from inputd_protocol.wire.messages import GameConfig, Rejected
from inputd_protocol.wire.totals import totals_since

log = logging.getLogger(__name__)

_MAX_NAME_CHARS = 200
_RELOAD = 0  # its key with the worker, which is no client's number


class _Merger(Struct, frozen=True):
    own: Config
    game: GameConfig
    merged: Config


class Configs:
    def __init__(self, own: Config, ticker: Ticker, end: DaemonEnd, worker: ParseWorker) -> None:
        # By client, and since when: sound, and waiting to learn if the other owners are alive.
        self.weighed: dict[int, tuple[_Merger, int]] = {}
        self.rejection: str | None = None  # why the last reload did not go with the game's config
        self._own = self._latest = own
        self._latest_tick = -1  # from which the latest holds
        self._totals_since = totals_since({}, own.table, 0)  # under the latest
        self._brought: _Merger | None = None
        self._bringers: set[int] = set()
        self._ticker = ticker
        self._end = end
        self._worker = worker

    @property
    def is_brought(self) -> bool:
        return self._brought is not None

    def reload(self, own: Config, now_ns: int) -> None:
        self._own = own
        if self._brought is None:
            self._put_in_force(own, now_ns)
        else:
            self._worker.submit(_RELOAD, partial(_merge, own, self._brought.game), self._remerged)

    def bring(self, client: int, game: GameConfig) -> None:
        self._worker.submit(client, partial(_merge, self._own, game), partial(self._parsed, client))

    def forget(self, client: int, now_ns: int) -> None:
        self.weighed.pop(client, None)
        self._bringers.discard(client)
        if self._brought is not None and not self._bringers:
            self._brought = None
            self._put_in_force(self._own, now_ns)

    def weigh(self, now_ns: int) -> None:
        """An owner in the way may be a game that has just died, so see if it speaks again."""
        for client, (merger, since_ns) in list(self.weighed.items()):
            is_same = self._brought is not None and _are_same(merger, self._brought)
            others = [
                owner
                for owner in self._end.welcomed_owners()
                if not (is_same and owner.number in self._bringers)
                and not self._end.oust_if_silent(now_ns, owner.number)
            ]
            if alive := [owner for owner in others if owner.heard_ns > since_ns]:
                cause = f"the game of player {alive[0].player} is connected, and did not bring"
                self._reject(client, f"{cause} the same config. Close that game first")
            elif merger.own is not self._own:
                del self.weighed[client]
                self.bring(client, merger.game)
            elif not others:
                self._accept(client, merger, is_same, now_ns)

    def _parsed(self, client: int, result: _Merger | Exception, now_ns: int) -> None:
        if self._end.client(client) is None:
            return
        if isinstance(result, Exception):
            self._reject(client, cause_of(result, "a game's config"))
        else:
            self.weighed[client] = result, now_ns

    def _remerged(self, result: _Merger | Exception, now_ns: int) -> None:
        if isinstance(result, Exception):
            self.rejection = cause = cause_of(result, "the reloaded config")
            event = log_event("config_rejected", cause=cause)
            log.error("%s (the old config stays)", cause, extra=event)
        elif self._brought and result.own is self._own and _are_same(result, self._brought):
            self._brought = result
            self._put_in_force(result.merged, now_ns)

    def _accept(self, client: int, merger: _Merger, is_same: bool, now_ns: int) -> None:
        del self.weighed[client]
        self._bringers = {client, *(self._bringers if is_same else ())}
        if not is_same:
            self._brought = merger
            self._put_in_force(merger.merged, now_ns)
        config, runner = self._latest, self._ticker.runner
        if self._ticker.clock.tick(now_ns) >= self._latest_tick:
            self._end.welcome(now_ns, client, None, None)
        else:
            ahead = Ahead(config.table, self._latest_tick, self._totals_since)
            self._end.welcome(now_ns, client, ahead, partial(runner.legend_under, config))

    def _reject(self, client: int, cause: str) -> None:
        self.weighed.pop(client, None)
        event = log_event("game_config_refused", cause=cause)
        log.warning("a game's config is refused: %s", cause, extra=event)
        self._end.tell(client, Rejected(cause))

    def _put_in_force(self, config: Config, now_ns: int) -> None:
        if config.origin != self._latest.origin:
            event = log_event("config_in_force", name=config.origin)
            log.info("the actions are now those of %s", quote(config.origin), extra=event)
        self.rejection = None
        self._latest, self._latest_tick = config, self._ticker.reconfigure(config, now_ns)
        self._totals_since = totals_since(self._totals_since, config.table, self._latest_tick)


def cause_of(error: Exception, what: str) -> str:
    """What to tell the client. An error that is not its fault is logged too."""
    if isinstance(error, ValueError):
        return str(error)
    log.error("%s failed", what, exc_info=error, extra=log_event("internal_error"))
    return f"the daemon met an error of its own, which is in its log: {error!r}"


def _merge(own: Config, game: GameConfig) -> _Merger:
    origin = printable(game.name[-_MAX_NAME_CHARS:]) or "the game's config"
    return _Merger(own, game, merge_config(own, config_text(game.data, origin), origin))


def _are_same(one: _Merger, other: _Merger) -> bool:
    return one.game.data == other.game.data or one.merged.text == other.merged.text
