"""What clients ask of the daemon: commands, polls, and the calls of protocol/CALLS.md."""

import logging
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec import Struct, convert, to_builtins

from inputd.core.commands import checked
from inputd.core.events import GameLost, Order
from inputd.core.log_events import LogFields, log_event
from inputd.core.runner import MAX_WAITING_EVENTS
from inputd.errors import no_such
from inputd.server.configs import Configs, cause_of
from inputd.server.lag import Lags
from inputd.server.status import gather_status
from inputd.server.ticker import Ticker
from inputd.server.vitals import Vitals
from inputd.server.worker import ParseWorker
from inputd_protocol.commands import Command, Listen, LoadBindings, Rebind, Tune
from inputd_protocol.daemon import (
    Brought,
    Called,
    Commanded,
    DaemonEnd,
    Joined,
    Left,
    PlayerLost,
    Polling,
)
from inputd_protocol.daemon.events import ClientEvent
from inputd_protocol.lines import ListenCancelled
from inputd_protocol.ticks import tick_taking, tick_time_ns

if TYPE_CHECKING:
    from inputd.server.feeds import Feeds

log = logging.getLogger(__name__)


class SeatParams(Struct, frozen=True):
    from_seat: int
    to_seat: int


class LagParams(Struct, frozen=True):
    player: int
    lag: str


class Requests:
    def __init__(
        self,
        ticker: Ticker,
        end: DaemonEnd,
        worker: ParseWorker,
        allow_feed: bool,
        vitals: Vitals,
        lags: Lags | None,
    ) -> None:
        self.configs = Configs(ticker.runner.config, ticker, end, worker)
        self.feeds: Feeds | None = None
        if allow_feed:
            from inputd.server import feeds  # with the journal's reader, which slows the start

            self.feeds = feeds.Feeds(ticker.runner, ticker.clock, end)
            ticker.rumbles.add(self.feeds.rumble)
        self._vitals = vitals
        self._worker = worker
        self._lags = lags
        self._runner = ticker.runner
        self._clock = ticker.clock
        self._end = end
        self._overload = ticker.overload
        self._sync = ticker.sync
        self._methods: dict[str, Callable[[Called, int], Any]] = {
            "status": self._status,
            "flags": self._flags,
            "seat": self._seat,
            "feed": self._feed,
            "lag": self._lag,
            "awaited": self._awaited,
        }

    @property
    def are_waiting(self) -> bool:
        return self._end.has_events or bool(self._worker.finished or self.configs.weighed)

    def handle_all(self, now_ns: int) -> None:
        while self._worker.finished:
            self._worker.finished.popleft()(now_ns)
        self._handle_events(now_ns)
        if self.configs.weighed:
            self.configs.weigh(now_ns)
            self._handle_events(now_ns)

    def _handle_events(self, now_ns: int) -> None:
        """Whatever a request raises fails that request alone."""
        while events := self._end.pop_events():
            for event in events:
                try:
                    self._handle(event, now_ns)
                except Exception as error:
                    if not isinstance(event, Commanded | Called | Polling):
                        raise
                    self._fail(event, error, now_ns)

    def log_departures(self) -> None:
        """All that is done once the last tick has run."""
        for event in self._end.pop_events():
            if isinstance(event, Left):
                _log_client(event)

    def _handle(self, event: ClientEvent, now_ns: int) -> None:
        match event:
            case Polling() if self._sync is not None:
                self._sync.poll(event, now_ns)
            case Commanded(client, LoadBindings() as load):
                finish = partial(self._load_bindings, event)
                self._worker.submit(client.number, partial(checked, load), finish)
            case Commanded():
                self._command(event, checked(event.command), now_ns)
            case Brought():
                self.configs.bring(event.client.number, event.config)
            case Called():
                self._call(event, now_ns)
            case PlayerLost():
                self._runner.add(GameLost(self._arrival_ns(event.player, now_ns), event.player))
            case Joined():
                _log_client(event)
            case Left():
                self._forget(event, now_ns)

    def _fail(self, request: Commanded | Called | Polling, error: Exception, now_ns: int) -> None:
        cause = cause_of(error, f"a request from {request.client.address}")
        if isinstance(request, Called):
            self._end.fail(request, cause)
        elif isinstance(request, Commanded):
            self._end.refuse(request, cause)
            if isinstance(listen := request.command, Listen) and listen.action and listen.cancel:
                self._end_listening(request, listen.action, listen.axis, now_ns)

    def _end_listening(self, refused: Commanded, name: str, is_axis: bool, now_ns: int) -> None:
        """Its client cannot tell a control from a slip, and would pass on all typing for ever."""
        player, tick = refused.client.player, max(self._clock.tick(now_ns), 0)
        assert player is not None, "only an owner's commands get this far"
        if self._runner.waiting < MAX_WAITING_EVENTS:
            self._command(refused, Listen(None), now_ns)
        time_ns = tick_time_ns(tick, self._runner.tick_hz)
        self._end.tell(refused.client.number, ListenCancelled(tick, time_ns, player, name, is_axis))

    def _forget(self, left: Left, now_ns: int) -> None:
        _log_client(left)
        self._worker.cancel(left.client.number)
        self.configs.forget(left.client.number, now_ns)
        if self.feeds is not None:
            self.feeds.close(left.client.number, now_ns)
        if self._sync is not None:
            self._sync.forget(left.client.number)

    def _load_bindings(
        self, commanded: Commanded, result: Command | Exception, now_ns: int
    ) -> None:
        client = commanded.client.number
        if self._end.client(client) is None:
            return
        try:
            if isinstance(result, Exception):
                raise result
            self._command(commanded, result, now_ns)
        except Exception as error:
            self._fail(commanded, error, now_ns)
        self._end.resume(now_ns, client)

    def _command(self, commanded: Commanded, command: Command, now_ns: int) -> None:
        player = commanded.client.player
        assert player is not None, "only an owner's commands get this far"
        if self._runner.waiting >= MAX_WAITING_EVENTS:
            raise ValueError(f"{MAX_WAITING_EVENTS:,} commands already wait for a tick")
        time_ns = self._arrival_ns(player, now_ns)
        self._runner.add(Order(time_ns, player, command))
        if isinstance(command, Rebind | Listen | Tune | LoadBindings):
            self._end.settle_at(commanded, tick_taking(time_ns, self._runner.tick_hz))

    def _arrival_ns(self, player: int, now_ns: int) -> int:
        time_ns = self._clock.stamp_ns(now_ns)
        return self._lags.arrival_ns(player, time_ns) if self._lags else time_ns

    def _call(self, called: Called, now_ns: int) -> None:
        if called.method not in self._methods:
            raise ValueError(no_such("method", called.method, self._methods))
        self._end.answer(called, to_builtins(self._methods[called.method](called, now_ns)))

    def _status(self, called: Called, now_ns: int) -> Any:
        clients = [each for each in self._end.clients() if each.number != called.client.number]
        return gather_status(
            self._runner,
            self._clock,
            now_ns,
            clients,
            self.feeds or (),
            self._end.dropped,
            self._overload.behind,
            self._vitals,
            self.configs,
        )

    def _flags(self, called: Called, now_ns: int) -> Any:
        players = [{"player": number, "on": on} for number, on in self._runner.flags_on().items()]
        names = list(self._runner.config.flags)
        return {"tick": max(self._clock.tick(now_ns), 0), "names": names, "players": players}

    def _seat(self, called: Called, now_ns: int) -> Any:
        params, time_ns = convert(called.params, SeatParams), self._clock.stamp_ns(now_ns)
        moved = self._runner.move_pads(time_ns, params.from_seat, params.to_seat)
        return {"pads": [{"seat": seat, "name": identity.name} for seat, identity in moved]}

    def _feed(self, called: Called, now_ns: int) -> Any:
        if self.feeds is None:
            raise ValueError("the daemon takes no fed input. Start it with `serve --allow-feed`")
        return self.feeds.receive(called.client.number, called.params, now_ns)

    def _lag(self, called: Called, now_ns: int) -> Any:
        if self._lags is None:
            raise ValueError("the daemon impairs nothing. Start it with `serve --impair none`")
        params = convert(called.params, LagParams)
        return {"ticks": self._lags.change(params.player, params.lag)}

    def _awaited(self, called: Called, now_ns: int) -> Any:
        owned = [client.player for client in self._end.welcomed_owners()]
        return {"owned": owned, "awaited": self._end.awaited_players()}


def _log_client(change: Joined | Left) -> None:
    client = change.client
    fields: LogFields = {
        "address": str(client.address),
        "role": client.role,
        "player": client.player,
    }
    what, event = "joined", log_event("client_joined", **fields)
    if isinstance(change, Left):
        what = f"left: {change.reason}"
        event = log_event("client_left", **fields, reason=change.reason)
    # A health check comes and goes every few seconds.
    level = logging.DEBUG if client.role == "tool" else logging.INFO
    who = {"own": f"the game of player {client.player}", "watch": "a watcher", "tool": "a tool"}
    log.log(level, "%s at %s %s", who[client.role], client.address, what, extra=event)
