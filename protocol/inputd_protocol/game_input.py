"""What a game calls, whether the engine is across a network or in its own process."""

import json
import logging
import math
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from inputd_protocol import commands
from inputd_protocol.callbacks import Callbacks, OnEdge, OnLine, OnProgress
from inputd_protocol.keyboard import KEY_ALIASES, KeyScreen
from inputd_protocol.legend import SIDES, Caption, Legend, Tuning
from inputd_protocol.lines import (
    Edge,
    EdgeKind,
    Gap,
    Goodbye,
    Line,
    ListenCancelled,
    Rebound,
    Warned,
)
from inputd_protocol.pygame_events import WindowEvents
from inputd_protocol.table import MAX_PLAYERS, Table
from inputd_protocol.view import View
from inputd_protocol.wording import no_such, printable

Binding = str | Mapping[str, str]  # the second is an axis's table of sides

_LABELS_A_COMMAND = 24  # which keeps it within the size of one
_NO_LEGEND = Legend()


class GameInput(ABC):
    """State, callbacks and commands. State changes only inside `poll()`.

    A subclass says how lines arrive, what tick it is, and how a command leaves.
    """

    _log: ClassVar = logging.getLogger("inputd")  # by the name of the package that the game imports

    def __init__(self, table: Table, player: int = 1) -> None:
        self.player = player  # the one meant where `player=` is not given
        self.view = View(table)
        self._callbacks = Callbacks(self.view)
        # Kept between polls, so that a callback that raises costs the game no edge.
        self._arrived: deque[Line] = deque()
        self._applied: deque[Line] = deque()
        self._edges: list[Edge] = []
        self._window = WindowEvents()
        self._screens: defaultdict[int, KeyScreen] = defaultdict(KeyScreen)  # by player
        self._listens: dict[int, commands.Listen] = {}  # by player, until a line ends it

    @abstractmethod
    def _receive(self) -> tuple[Iterable[Line], int]:
        """The lines since the last call, and the last tick that has run."""

    @abstractmethod
    def _send(self, player: int, command: commands.Command) -> bool:
        """False if it was dropped."""

    def _require_game(self, call: str) -> None:  # noqa: B027
        """Raise if the engine lacks the feature `game`, which this call needs."""

    def _legend(self, player: int) -> Legend:
        return self.view.legends.get(player, _NO_LEGEND)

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

    def delta(self, name: str, *, player: int | None = None) -> tuple[float, float]:
        """How far a motion axis has moved since the poll before the last."""
        self._require_game("delta")
        if _known("axis", name, self.view.axes_at_rest) not in self.view.motion_axes:
            raise ValueError(f"{name} is bound to no mouse or gyro. Read it with axis()")
        return self.view.player(self._player(player)).deltas.get(name, (0.0, 0.0))

    def family(self, *, player: int | None = None) -> str:
        """Of the device used last: xbox, playstation, nintendo, generic or keyboard."""
        self._require_game("family")
        return self._legend(self._player(player)).family

    def prompt(self, name: str, *, axis: bool = False, player: int | None = None) -> str:
        """What that device has printed on it for an action, an axis or a side. "" if nothing."""
        return self._caption("prompt", name, axis, player).prompt

    def bindings(
        self, name: str, *, axis: bool = False, player: int | None = None
    ) -> tuple[str, ...]:
        """Those in force for an action, an axis or a side, as a config writes them."""
        return self._caption("bindings", name, axis, player).bindings

    def tuning(self, name: str, *, player: int | None = None) -> Tuning:
        """How an axis responds now, for a menu to show."""
        self._require_game("tuning")
        name = _known("axis", name, self.view.axes_at_rest)
        return self._legend(self._player(player)).tunings.get(name, Tuning())

    def save_bindings(self, *, player: int | None = None) -> str:
        """The player's rebinds and tuning, as text for `load_bindings`."""
        self._require_game("save_bindings")
        return self._legend(self._player(player)).saved

    def listening(self, *, player: int | None = None) -> str | None:
        """The name given to `listen`, until a poll brings its end. None if it was dropped."""
        self._require_game("listening")
        listen = self._listens.get(self._player(player))
        return listen.action if listen else None

    def handle(self, event: Any, *, player: int | None = None) -> None:
        """Pass on a pygame event of any type. Keys, the mouse and the focus count."""
        self._require_game("handle")
        for command in self._window.read(event):
            if isinstance(command, commands.KeyLabels):
                self.key_labels(command.labels, player=player)
            else:
                self._give_from_window(player, command)

    def input(self, *, player: int | None = None, **strengths: float) -> None:
        """Pass on keys and mouse buttons that have changed: `input(key_space=1.0)`."""
        self._require_game("input")
        values = {KEY_ALIASES.get(key, key): _level(each) for key, each in strengths.items()}
        self._give_from_window(player, commands.Keys(values))

    def move(self, control: str, dx: float, dy: float, *, player: int | None = None) -> None:
        """Pass on motion: of `"mouse"` in counts, or of `"gyro"` in degrees."""
        self._require_game("move")
        self._give_from_window(player, commands.Move(control, _plain(dx), _plain(dy)))

    def focus_lost(self, *, player: int | None = None) -> None:
        """Void what keys and mouse buttons hold, since their releases will never come."""
        self._require_game("focus_lost")
        self._give_from_window(player, commands.FocusLost())

    def key_labels(self, labels: Mapping[str, str], *, player: int | None = None) -> None:
        """Say what the player's layout has printed on keys: `{"key_w": "Z"}`."""
        self._require_game("key_labels")
        named = [(KEY_ALIASES.get(key, key), label) for key, label in labels.items()]
        commands.KeyLabels(dict(named)).check()
        for start in range(0, len(named), _LABELS_A_COMMAND):
            self._give(player, commands.KeyLabels(dict(named[start : start + _LABELS_A_COMMAND])))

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

    def time_scale(
        self, scale: float, *, player: int | None = None, at_tick: int | None = None
    ) -> None:
        """Slow the player's actions down or speed them up, from 0, which is a pause, to 4."""
        self._require_game("time_scale")
        self._give(player, commands.TimeScale(_plain(scale), at_tick=at_tick))

    def rumble(
        self,
        low: float,
        high: float,
        seconds: float,
        *,
        player: int | None = None,
        at_tick: int | None = None,
    ) -> None:
        """Run the two motors of the player's pads, each from 0 to 1. Strengths of 0 stop them."""
        self._require_game("rumble")
        commands.check_number("seconds", _plain(seconds), 0, commands.MAX_RUMBLE_MS // 1000)
        duration_ms = math.ceil(round(seconds * 1000, 3))
        self._give(player, commands.Rumble(_plain(low), _plain(high), duration_ms, at_tick=at_tick))

    def seat(self, from_seat: int, to_seat: int) -> None:
        """Move the pads of one seat to another. If pads sit there, the two swap."""
        self._require_game("seat")
        self._give(None, commands.Seat(from_seat, to_seat))

    def rebind(
        self,
        action: str,
        bind: Binding | Sequence[Binding] | None,
        *,
        axis: bool = False,
        player: int | None = None,
        at_tick: int | None = None,
    ) -> None:
        """Replace the bindings of an action, an axis or a side. None restores the config's."""
        if axis := self._is_axis(action, axis):
            self._require_game("a rebind of an axis")
        given = [bind] if isinstance(bind, str | Mapping) else bind
        bindings = None if given is None else tuple(map(_written, given))
        self._give(player, commands.Rebind(action, bindings, axis, at_tick=at_tick))

    def listen(
        self,
        action: str | None,
        *,
        axis: bool = False,
        keep: bool = False,
        swap: bool = False,
        cancel: str | Iterable[str] = (),
        player: int | None = None,
        at_tick: int | None = None,
    ) -> None:
        """Bind an action, an axis or a side to the next control pressed. None stops listening."""
        axis = action is not None and self._is_axis(action, axis)
        controls = (cancel,) if isinstance(cancel, str) else tuple(cancel)
        if axis or keep or swap or controls:
            self._require_game("listen for an axis, or with keep, swap or cancel")
        command = commands.Listen(
            action, axis, _switch(keep), _switch(swap), controls, at_tick=at_tick
        )
        was_taken = self._give(player, command)
        self._listens.pop(self._player(player), None)
        if was_taken and action is not None:
            self._listens[self._player(player)] = command

    def tune(
        self,
        axis: str,
        *,
        scale: float | None = None,
        invert_x: bool | None = None,
        invert_y: bool | None = None,
        deadzone: float | None = None,
        player: int | None = None,
        at_tick: int | None = None,
    ) -> None:
        """Set what is given of how an axis responds. With nothing given, restore the config's."""
        self._require_game("tune")
        name = _known("axis", axis, self.view.axes_at_rest)
        x, y = (None if each is None else _switch(each) for each in (invert_x, invert_y))
        command = commands.Tune(name, _plain(scale), x, y, _plain(deadzone), at_tick=at_tick)
        self._give(player, command)

    def load_bindings(
        self, text: str, *, player: int | None = None, at_tick: int | None = None
    ) -> None:
        """Go by what `save_bindings` gave. What no longer fits is skipped, with a warning."""
        self._require_game("load_bindings")
        if not isinstance(text, str):
            raise TypeError(f"give the text that save_bindings() gave, not {type(text).__name__}")
        valid = text.encode(errors="replace").decode()
        self._give(player, commands.LoadBindings(valid, at_tick=at_tick))

    def _deliver(self, tick: int) -> None:
        while self._applied or self._arrived:
            if self._applied:
                line = self._applied.popleft()
                if isinstance(line, Edge):
                    self._edges.append(line)
                else:
                    self._note(line)
                self._callbacks.run_for(line, tick)
                continue
            if not isinstance(self._arrived[0], Gap | Goodbye):
                self._callbacks.run_ticks_before(self._arrived[0].tick)
            self._applied.extend(self.view.apply(self._arrived.popleft()))

    def _note(self, line: Line) -> None:
        if isinstance(line, ListenCancelled) or (isinstance(line, Rebound) and line.heard):
            listen = self._listens.get(line.player)
            name = (listen and listen.action) or ""
            if name == line.action or (line.axis and name.rpartition(".")[0] == line.action):
                del self._listens[line.player]
        elif isinstance(line, Warned):
            self._log.warning("player %d: %s", line.player, printable(line.text))
        elif isinstance(line, Goodbye) or (isinstance(line, Gap) and line.reason != "silence"):
            ended, self._listens = self._listens, {}
            # That gap may hide the end of a listen. If it does not, the engine still listens.
            for player in ended if line == Gap("unpolled") else ():
                self._send(player, commands.Listen(None))

    def _give_from_window(self, player: int | None, command: commands.WindowInput) -> None:
        """Only what this player has bound leaves the game."""
        command.check()
        number = self._player(player)
        bound = self._legend(number).passed
        if isinstance(command, commands.Keys):
            if values := self._screens[number].passed(
                command.values, bound, number in self._listens
            ):
                self._send(number, commands.Keys(values))
        elif isinstance(command, commands.FocusLost):
            self._screens[number].clear()
            self._send(number, command)
        elif command.control in bound and (command.dx or command.dy):
            self._send(number, command)

    def _caption(self, call: str, name: str, axis: bool, player: int | None) -> Caption:
        self._require_game(call)
        legend = self._legend(self._player(player))
        return (legend.axes if self._is_axis(name, axis) else legend.actions).get(name, Caption())

    def _is_axis(self, name: str, axis: bool) -> bool:
        """Whether the name is that of an axis or a side. Raises ValueError if it is no name."""
        if not axis and name in self.view.actions:
            return False
        axes = self.view.axes_at_rest
        sides = [
            f"{each}.{side}" for each, at in axes.items() for side in SIDES[1 if at == 0 else 2]
        ]
        if name not in axes and name not in sides:
            names = [*(() if axis else self.view.actions), *axes, *sides]
            raise ValueError(no_such("axis" if axis else "action", name, names))
        return True

    def _give(self, player: int | None, command: commands.Command) -> bool:
        command.check()
        if command.at_tick is not None:
            tick_count("at_tick", command.at_tick)
        return self._send(self._player(player), command)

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


def _plain(number: Any) -> Any:
    """As a float, if it is one of numpy's. What is no number is left for the check to name."""
    return number if isinstance(number, int) or not hasattr(number, "__float__") else float(number)


def _level(strength: Any) -> Any:
    return float(strength) if strength in (0, 1) else _plain(strength)


def _written(binding: Binding) -> str:
    if not isinstance(binding, Mapping):
        return binding
    sides = (f"{side} = {json.dumps(control)}" for side, control in binding.items())
    return f"{{ {', '.join(sides)} }}"


def _known(kind: str, name: str, known: Collection[str]) -> str:
    if name not in known:
        raise ValueError(no_such(kind, name, known))
    return name


def tick_count(name: str, value: int) -> int:
    if type(value) is not int or value < 0:
        raise ValueError(f"{name} is a whole number from 0 up, not {value!r}")
    return value
