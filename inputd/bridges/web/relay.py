"""A socket's own connection to the daemon, whose lines leave as soon as they have arrived.

The relay keeps no queue. While its socket cannot take more, it stands still, and is to the daemon
what a frozen game is: a short stop loses nothing, and a long one ends in a gap and a snapshot.
"""

import asyncio
import contextlib
from collections.abc import Callable

from inputd.bridges.web.extras import Extras
from inputd.bridges.web.frames import BadFrameError, Query, event
from inputd.bridges.web.limits import MAX_WAITING_ANSWERS
from inputd_client.base import LINGER_S, BaseClient, seconds_left, seconds_until
from inputd_client.clock import monotonic_ns
from inputd_client.errors import ConnectError
from inputd_client.sockets import connect, resolve
from inputd_protocol.commands import Command, Listen
from inputd_protocol.json_lines import to_json
from inputd_protocol.lines import Gap, Line, ListenCancelled, TableChange
from inputd_protocol.ticks import tick_time_ns
from inputd_protocol.wire.messages import GameConfig, Step

Send = Callable[[list[str]], None]


class Relay(BaseClient):
    def __init__(
        self, address: str, key: str | None, query: Query, config: GameConfig | None, send: Send
    ) -> None:
        """Raises ConnectError for what no daemon would take."""
        super().__init__(address, query.player, watch=query.watch, key=key, config=config)
        self._watches = query.watch
        self._send_frames = send
        self._frames: list[str] = []
        self._extras = Extras(self._end, query.extras, self._frames.append)
        self._loop = asyncio.get_running_loop()
        self._joined: asyncio.Future[None] = self._loop.create_future()
        self._is_relaying = False
        self._turned = asyncio.Event()
        self._next_turn: asyncio.Handle | None = None
        self._renewal: asyncio.Task[None] | None = None
        self._holds: set[str] = set()
        self._steps_on: int | None = None  # the connection on which a step is awaited
        self._asked_tick = -1
        self.on_line(self._note_line)

    @property
    def is_stepped(self) -> bool:
        return self._end.welcome is not None and self._end.welcome.stepped

    async def join(self) -> None:
        """Returns once the table and the snapshot have been sent. Raises ConnectError."""
        deadline_s = self._connect_deadline_s()
        while self._socket is None:
            try:
                await self._open_socket()
            except OSError as error:
                await asyncio.sleep(self._seconds_until_next_look_up(error, deadline_s))
        try:
            await asyncio.wait_for(self._joined, seconds_left(deadline_s))
        except TimeoutError:
            if not self._is_relaying:
                raise self._failure() from None

    def request(self, request: Command | Step) -> None:
        try:
            if isinstance(request, Step):
                self._step(request)
            elif self._watches:
                raise BadFrameError("a socket that only watches can give no commands", "forbidden")
            elif not self._end.command(request) and isinstance(request, Listen):
                self._cancel(request)
        except BufferError as error:
            raise BadFrameError(str(error), "rate") from None
        self._flush_soon()

    def count_frame(self) -> None:
        self._extras.frames_read += 1

    def hold(self, cause: str, is_held: bool) -> None:
        """It stands still while there is any cause to."""
        if is_held == (cause in self._holds):
            return
        self._holds ^= {cause}
        self._watch_socket()

    async def close(self) -> None:
        """Closes what the socket has open, sees its last commands through, and frees the player."""
        if self._is_relaying and not self._holds and self.connected:
            self._arrived.append(Gap("silence"))
            self._deliver(self.view.tick)
            self._send_waiting()
        self._send_frames = lambda frames: None
        self._holds.clear()
        self._end.release_motion()
        self._watch_socket()
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(LINGER_S):
                    while not self._has_sent_all():
                        self._turned.clear()
                        await self._turned.wait()
        finally:
            self._leave()

    def _leave(self) -> None:
        self._closed = True
        self._watch_socket()
        if self._renewal:
            self._renewal.cancel()
        if self._socket is not None:
            self._transmit(self._end.leave())
            self._socket.close()

    def _turn(self) -> None:
        assert self._socket
        self._drain()
        self._pass_on()  # before the acknowledgement, which can wait
        if self._holds:
            return
        extras_ns = (
            self._extras.tell_of_time(monotonic_ns(), self.table) if self._is_relaying else None
        )
        deadline_ns = self._flush()
        self._pass_on()
        if self._needs_new_socket(self._socket) and not self._holds:
            self.hold("renewal", True)  # a handshake that the old socket began would be lost
            self._renewal = asyncio.create_task(self._renew_socket())
        self._plan_turn(seconds_until(min(deadline_ns, extras_ns or deadline_ns)))
        self._turned.set()

    def _pass_on(self) -> None:
        if not self._is_relaying:
            return self._begin()
        while self._end.warnings:
            self._frames.append(event("refused", text=self._end.warnings.popleft()))
        self._extras.tell_of_changes()
        if self._end.has_lines:
            self.poll()
        self._answer_step()
        return self._send_waiting()

    def _begin(self) -> None:
        try:
            if self._joined.done() or not self._has_joined():
                return
        except ConnectError as error:
            self._joined.set_exception(error)
            return
        self._apply_welcome()
        assert self._end.welcome
        tick, table = max(self._end.welcome.tick, 0), self.table
        self._frames.append(to_json(TableChange(tick, tick_time_ns(tick, table.tick_hz), table)))
        self._extras.tell_of_welcome(monotonic_ns())
        self._extras.tell_of_changes()
        self.poll()
        self._extras.tell_of_ready()
        self._is_relaying = True
        self._send_waiting()
        self._joined.set_result(None)

    def _receive(self) -> tuple[list[Line], int]:
        now_ns = monotonic_ns()
        return self._end.pop_lines(now_ns), self._end.tick(now_ns)

    def _note_line(self, line: Line) -> None:
        if isinstance(line, Gap) and line.reason != "silence":
            self._extras.tell_of_welcome(monotonic_ns())
        elif isinstance(line, TableChange):
            self.view.forget_removed()
        self._frames.append(to_json(line))

    def _cancel(self, dropped: Listen) -> None:
        """Or its game would wait for ever, and send all typing by name meanwhile."""
        if dropped.action is not None and (player := self._end.player):
            stamp = self.view.tick, tick_time_ns(self.view.tick, self.table.tick_hz), player
            self._answer(to_json(ListenCancelled(*stamp, dropped.action, dropped.axis)))

    def _answer(self, frame: str) -> None:
        """A socket that asks and does not read may pile up only so many."""
        if len(self._frames) < MAX_WAITING_ANSWERS:
            self._frames.append(frame)

    def _step(self, step: Step) -> None:
        if not self.is_stepped:
            raise BadFrameError("step needs a daemon started with `--clock stepped`", "forbidden")
        if not self._end.has_welcome:
            self._answer(event("step_lost"))
            return
        self._end.request(step)
        is_new = self._steps_on != self._end.connection
        self._asked_tick = step.tick if is_new else max(step.tick, self._asked_tick)
        self._steps_on = self._end.connection

    def _answer_step(self) -> None:
        if self._steps_on is None:
            return
        if self._steps_on != self._end.connection:
            self._frames.append(event("step_lost"))
            self._steps_on = None
        elif self._end.stepped_tick >= self._asked_tick:
            self._extras.tell_of_step(monotonic_ns())
            self._steps_on = None

    def _send_waiting(self) -> None:
        if self._frames:
            self._send_frames(self._frames)
            self._frames.clear()

    def _flush_soon(self) -> None:
        self._plan_turn(0)

    def _plan_turn(self, delay_s: float) -> None:
        if self._next_turn:
            self._next_turn.cancel()
        if self._socket is not None and not (self._holds or self._closed):
            self._next_turn = self._loop.call_later(delay_s, self._turn)

    def _watch_socket(self) -> None:
        if self._socket is not None and self._socket.fileno() >= 0:
            self._loop.remove_reader(self._socket)
            if not (self._holds or self._closed):
                self._loop.add_reader(self._socket, self._turn)
        self._plan_turn(0)

    async def _open_socket(self) -> None:
        udp = connect(*await asyncio.to_thread(resolve, self._host, self._port))
        if self._socket is not None:
            self._loop.remove_reader(self._socket)
            self._socket.close()
        self._socket = udp
        self._watch_socket()

    async def _renew_socket(self) -> None:
        with contextlib.suppress(OSError):
            await self._open_socket()
        self.hold("renewal", False)
