"""What a game calls, whether the engine is across a network or in its own process."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from inputd_protocol import commands
from inputd_protocol.callbacks import Callbacks, OnEdge, OnLine, OnProgress
from inputd_protocol.lines import Edge, EdgeKind, Gap, Goodbye, Line
from inputd_protocol.table import MAX_PLAYERS, Table
from inputd_protocol.view import View
from inputd_protocol.wording import no_such


class GameInput(ABC):
    """State, callbacks and commands. State changes only inside `poll()`.

    A subclass says how lines arrive, what tick it is, and how a command leaves.
    """

    def __init__(self, table: Table, player: int = 1) -> None:
        self.player = player  # the one meant where `player=` is not given
        self.view = View(table)
        self._callbacks = Callbacks(self.view)
        # Kept between polls, so that a callback that raises costs the game no edge.
        self._arrived: deque[Line] = deque()
        self._applied: deque[Line] = deque()
        self._edges: list[Edge] = []

    @abstractmethod
    def _receive(self) -> tuple[Iterable[Line], int]:
        """The lines since the last call, and the last tick that has run."""

    @abstractmethod
    def _send(self, player: int, command: commands.Command) -> None: ...

    @property
    def table(self) -> Table:
        """The tick rate, and the actions, axes, flags and contexts of the config."""
        return self.view.table

    @property
    def tick(self) -> int:
        """The last tick that had run at the last poll."""
        return self.view.tick

    def poll(self) -> list[Edge]:
        """Bring the state up to date, run callbacks, and return the new edges.

        It never blocks, but for at most 4 ms with `sync`.
        """
        if not self._edges:
            self.view.clear_latches()
        lines, tick = self._receive()
        self._arrived.extend(lines)
        self._deliver(tick)
        self.view.advance(tick)
        self._callbacks.run_ticks_before(tick + 1)
        edges, self._edges = self._edges, []
        return edges

    def on(
        self,
        action: str,
        *,
        begin: OnEdge | None = None,
        charge: OnProgress | None = None,
        trigger: OnEdge | None = None,
        update: OnProgress | None = None,
        end: OnEdge | None = None,
        interrupt: OnEdge | None = None,
        cancel: OnEdge | None = None,
        missed: OnEdge | None = None,
    ) -> None:
        """Add callbacks for an action. `charge` and `update` run once for each tick."""
        self._action(action)
        on_edges = (begin, trigger, end, interrupt, cancel, missed)
        for kind, on_edge in zip(EdgeKind, on_edges, strict=True):
            if on_edge:
                self._callbacks.on_edge[action, kind].append(on_edge)
        for kind, on_tick in ((EdgeKind.BEGIN, charge), (EdgeKind.TRIGGER, update)):
            if on_tick:
                self._callbacks.on_tick[action, kind].append(on_tick)

    def on_line(self, callback: OnLine) -> None:
        """Add a callback for every line, in order: edges, axes and notices."""
        self._callbacks.on_line.append(callback)

    def is_active(self, action: str, *, player: int | None = None) -> bool:
        return self.view.is_active(self._player(player), self._action(action))

    def is_charging(self, action: str, *, player: int | None = None) -> bool:
        return self.view.is_charging(self._player(player), self._action(action))

    def just_triggered(self, action: str, *, player: int | None = None) -> bool:
        """Whether the last poll brought a trigger, other than a snapshot's."""
        return self._latched_trigger(action, player) is not None

    def just_ended(self, action: str, *, player: int | None = None) -> bool:
        """Whether the last poll brought an end or an interrupt."""
        return self._action(action) in self.view.player(self._player(player)).ended

    def charge(self, action: str, *, player: int | None = None) -> int:
        """Ticks charged so far; once triggered, the charge of the trigger; when idle, 0."""
        if trigger := self._latched_trigger(action, player):
            return trigger.charge or 0
        return self.view.charge(self._player(player), self._action(action))

    def strength(self, action: str, *, player: int | None = None) -> float:
        """How hard the control was pressed at the trigger; when idle, 0."""
        if trigger := self._latched_trigger(action, player):
            return trigger.strength or 0.0
        return self.view.strength(self._player(player), self._action(action))

    def axis(self, name: str, *, player: int | None = None) -> Any:
        """A float, or `(x, y)` for a 2-D axis. Which, only the config knows."""
        return self.view.axis(self._player(player), _known("axis", name, self.view.axes_at_rest))

    def flag(
        self, name: str, on: bool = True, *, player: int | None = None, at_tick: int | None = None
    ) -> None:
        """Set a flag that the config declares."""
        name = _known("flag", name, self.view.flags)
        self._give(player, commands.Flag(name, _switch(on), at_tick=at_tick))

    def trigger(
        self, action: str, *, player: int | None = None, at_tick: int | None = None
    ) -> None:
        """Make a charging action trigger, ready or not."""
        self._give_to_activation(commands.Trigger, action, player, at_tick)

    def finish(self, action: str, *, player: int | None = None, at_tick: int | None = None) -> None:
        """End an active action."""
        self._give_to_activation(commands.Finish, action, player, at_tick)

    def interrupt(
        self, action: str, *, player: int | None = None, at_tick: int | None = None
    ) -> None:
        """Interrupt an active action, or cancel a charging one."""
        self._give_to_activation(commands.Interrupt, action, player, at_tick)

    def clear(self, *, player: int | None = None, at_tick: int | None = None) -> None:
        """Drop every stroke that waits in a buffer."""
        self._give(player, commands.Clear(at_tick=at_tick))

    def capture(
        self, on: bool = True, *, player: int | None = None, at_tick: int | None = None
    ) -> None:
        """Take the input for the game's own UI, or give it back."""
        self._give(player, commands.Capture(_switch(on), at_tick=at_tick))

    def context(self, name: str, *, player: int | None = None, at_tick: int | None = None) -> None:
        """Switch to a context that the config declares."""
        name = _known("context", name, self.view.contexts)
        self._give(player, commands.Context(name, at_tick=at_tick))

    def pause(self, ticks: int, *, player: int | None = None, at_tick: int | None = None) -> None:
        """Hit-stop: make the player's timers stand still. 0 ends a pause."""
        self._give(player, commands.Pause(tick_count("ticks", ticks), at_tick=at_tick))

    def rebind(
        self,
        action: str,
        bind: str | Sequence[str] | None,
        *,
        player: int | None = None,
        at_tick: int | None = None,
    ) -> None:
        """Replace an action's bindings, written as in a config. None restores the config's."""
        bindings = None if bind is None else (bind,) if isinstance(bind, str) else tuple(bind)
        command = commands.Rebind(self._action(action), bindings, at_tick=at_tick)
        self._give(player, command)

    def listen(
        self, action: str | None, *, player: int | None = None, at_tick: int | None = None
    ) -> None:
        """Bind an action to the next control pressed. None stops listening."""
        name = None if action is None else self._action(action)
        self._give(player, commands.Listen(name, at_tick=at_tick))

    def _deliver(self, tick: int) -> None:
        while self._applied or self._arrived:
            if self._applied:
                line = self._applied.popleft()
                if isinstance(line, Edge):
                    self._edges.append(line)
                self._callbacks.run_for(line, tick)
                continue
            if not isinstance(self._arrived[0], Gap | Goodbye):
                self._callbacks.run_ticks_before(self._arrived[0].tick)
            self._applied.extend(self.view.apply(self._arrived.popleft()))

    def _give(self, player: int | None, command: commands.Command) -> None:
        if command.at_tick is not None:
            tick_count("at_tick", command.at_tick)
        self._send(self._player(player), command)

    def _give_to_activation(
        self,
        kind: type[commands.Trigger | commands.Finish | commands.Interrupt],
        action: str,
        player: int | None,
        at_tick: int | None,
    ) -> None:
        number = self._player(player)
        # With none open, a command could only hit an activation that the game has not seen.
        if activation := self.view.player(number).open.get(self._action(action)):
            self._give(number, kind(action, activation.begin.id, at_tick=at_tick))

    def _latched_trigger(self, action: str, player: int | None) -> Edge | None:
        """Its values are the ones to act on, even if the action has ended or begun again since."""
        return self.view.player(self._player(player)).triggered.get(self._action(action))

    def _player(self, player: int | None) -> int:
        if player is None:
            return self.player
        if player not in range(1, MAX_PLAYERS + 1):
            raise ValueError(f"no player {player!r}. Players count from 1 to {MAX_PLAYERS}")
        return player

    def _action(self, name: str) -> str:
        return _known("action", name, self.view.actions)


def _switch(on: object) -> bool:
    if isinstance(on, str):  # "off" is true
        raise TypeError(f"give True or False, not {on!r}")
    return bool(on)


def _known(kind: str, name: str, known: Collection[str]) -> str:
    if name not in known:
        raise ValueError(no_such(kind, name, known))
    return name


def tick_count(name: str, value: int) -> int:
    if type(value) is not int or value < 0:
        raise ValueError(f"{name} is a whole number from 0 up, not {value!r}")
    return value
