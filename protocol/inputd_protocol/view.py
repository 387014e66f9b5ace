"""Lines in, state out: the one view that games, tools and both ends of a connection share.

Whatever it is given, the edges that it passes on have the three shapes of an activation:

    begin, cancel        begin, trigger, end        begin, trigger, interrupt

Where that takes an edge that the engine never made, the view makes one and marks it `synthetic`.
"""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from inputd_protocol.lines import (
    AxisChange,
    AxisValue,
    Edge,
    EdgeKind,
    Gap,
    Goodbye,
    Line,
    PadChange,
    Paused,
    Rebound,
    TableChange,
)
from inputd_protocol.table import ActionInfo, Table
from inputd_protocol.ticks import tick_time_ns


class OpenAction(Struct):
    """An action that is charging or active."""

    begin: Edge
    began_at: int  # on its player's clock
    trigger: Edge | None = None

    @property
    def latest(self) -> Edge:
        return self.trigger or self.begin


class PlayerView:
    """What is known of one player. Only its `View` changes it."""

    def __init__(self) -> None:
        self.open: dict[str, OpenAction] = {}
        self.axes: dict[str, AxisChange] = {}
        self.pads: list[PadChange] = []
        self.rebound: dict[str, Rebound] = {}
        self.triggered: dict[str, Edge] = {}  # latched
        self.ended: set[str] = set()  # latched
        self.ended_at: dict[str, int] = {}
        self._pause_from = 0
        self._pause_until = 0
        self._ticks_paused_before = 0

    def clock(self, tick: int) -> int:
        """The player's own time, on which a pause and the tick after it are one long tick."""
        paused = max(0, min(tick, self._pause_until) - self._pause_from)
        return tick - self._ticks_paused_before - paused

    def pause_left(self, tick: int) -> int:
        """For how many ticks, counting this one, the player's timers stand still."""
        return max(0, self._pause_until - max(tick, self._pause_from))

    def pause(self, tick: int, ticks: int) -> None:
        self._ticks_paused_before += max(0, min(tick, self._pause_until) - self._pause_from)
        self._pause_from, self._pause_until = tick, tick + ticks

    def fits(self, edge: Edge) -> bool:
        """Whether the edge keeps its action's activation in shape."""
        if edge.kind is EdgeKind.MISSED:
            return True
        activation = self.open.get(edge.action)
        if activation is None:
            return edge.kind is EdgeKind.BEGIN
        if activation.begin.id != edge.id:
            return False
        if activation.trigger is None:
            return edge.kind in (EdgeKind.TRIGGER, EdgeKind.CANCEL)
        return edge.kind in (EdgeKind.END, EdgeKind.INTERRUPT)

    def apply_edge(self, edge: Edge) -> None:
        now = self.clock(edge.tick)
        if edge.kind is EdgeKind.BEGIN:
            self.open[edge.action] = OpenAction(edge, now - (edge.charge or 0))
        elif edge.kind is EdgeKind.TRIGGER:
            self.open[edge.action].trigger = edge
            # A snapshot's trigger is an old press, which the game must not act on anew.
            if not edge.synthetic:
                self.triggered[edge.action] = edge
        elif edge.kind is not EdgeKind.MISSED and self.open.pop(edge.action).trigger:
            self.ended.add(edge.action)
            if not edge.synthetic:
                self.ended_at[edge.action] = now

    def apply_pad(self, change: PadChange) -> None:
        if change.plugged:
            self.pads.append(change)
        elif same := [pad for pad in self.pads if pad.name == change.name]:
            self.pads.remove(same[0])


class View:
    """The state of every player, as of the lines given to `apply`."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.tick = 0  # of the newest line, or as far as `advance` was told
        self.players: dict[int, PlayerView] = {}
        # A name that a reload took away stays here and reads neutral, so that the game runs on.
        self.actions: dict[str, ActionInfo] = {}
        self.axes_at_rest: dict[str, AxisValue] = {}
        self.flags: set[str] = set()
        self.contexts: set[str] = set()
        self._apply_table(table)

    def apply(self, line: Line) -> list[Line]:
        """Take a line, and return what to pass on: as a rule, just that line."""
        if isinstance(line, Gap | Goodbye):
            return [*self._close_all("gap" if isinstance(line, Gap) else "shutdown"), line]
        self.advance(line.tick)
        if isinstance(line, Edge):
            return self._apply_edge(line)
        if isinstance(line, TableChange):
            self._apply_table(line.table)
        else:
            self._apply_state(line)
        return [line]

    def advance(self, tick: int) -> None:
        """Let time pass, for charges and cooldowns."""
        if tick > self.tick:
            self.tick = tick

    def clear_latches(self) -> None:
        for player in self.players.values():
            player.triggered.clear()
            player.ended.clear()

    def forget_removed(self) -> None:
        """Drop what reloads took away, in a view that no game asks by name."""
        self.clear_latches()
        for names in (self.actions, self.axes_at_rest, self.flags, self.contexts):
            names.clear()
        self._apply_table(self.table)
        for state in self.players.values():
            for by_action in (state.rebound, state.ended_at):
                for name in by_action.keys() - self.actions.keys():
                    del by_action[name]

    def player(self, number: int) -> PlayerView:
        if number not in self.players:
            self.players[number] = PlayerView()
        return self.players[number]

    def is_active(self, player: int, action: str) -> bool:
        activation = self.player(player).open.get(action)
        return activation is not None and activation.trigger is not None

    def is_charging(self, player: int, action: str) -> bool:
        activation = self.player(player).open.get(action)
        return activation is not None and activation.trigger is None

    def charge(self, player: int, action: str, tick: int | None = None) -> int:
        """Ticks charged so far, or by the time of the trigger."""
        state = self.player(player)
        if not self.is_charging(player, action):
            return (state.open[action].latest.charge or 0) if action in state.open else 0
        now = state.clock(self.tick if tick is None else tick)
        charge = max(0, now - state.open[action].began_at)
        info = self.actions.get(action)
        return min(charge, info.max_charge_ticks) if info and info.max_charge_ticks else charge

    def strength(self, player: int, action: str) -> float:
        activation = self.player(player).open.get(action)
        return (activation.latest.strength or 0.0) if activation else 0.0

    def cooldown_left(self, player: int, action: str) -> int:
        state = self.player(player)
        if action not in state.ended_at or action not in self.actions:
            return 0
        passed = max(0, state.clock(self.tick) - state.ended_at[action])
        return max(0, self.actions[action].cooldown_ticks - passed)

    def pause_left(self, player: int) -> int:
        return self.player(player).pause_left(self.tick)

    def axis(self, player: int, name: str) -> AxisValue:
        change = self.player(player).axes.get(name)
        return self.axes_at_rest[name] if change is None else change.value

    def snapshot(self, players: Iterable[int]) -> list[Line]:
        """The lines that take a neutral view to the state of these players."""
        known = [number for number in sorted(players) if number in self.players]
        return [line for number in known for line in self._snapshot_of(number)]

    def _snapshot_of(self, number: int) -> Iterator[Line]:
        state = self.players[number]
        tick, time_ns = self.tick, tick_time_ns(self.tick, self.table.tick_hz)
        yield from state.pads
        yield from state.rebound.values()
        if state.pause_left(tick):
            yield Paused(tick, time_ns, number, state.pause_left(tick))
        for action, activation in state.open.items():
            charge = self.charge(number, action)
            for edge in filter(None, (activation.begin, activation.trigger)):
                yield replace(edge, tick=tick, time_ns=time_ns, charge=charge, synthetic=True)
        yield from state.axes.values()

    def _apply_edge(self, edge: Edge) -> list[Line]:
        state = self.player(edge.player)
        if state.fits(edge):
            state.apply_edge(edge)
            return [edge]
        if edge.kind is EdgeKind.BEGIN:
            return [self._close(state, edge.action, "gap"), *self._apply_edge(edge)]
        return []

    def _apply_state(self, line: AxisChange | PadChange | Paused | Rebound) -> None:
        state = self.player(line.player)
        if isinstance(line, AxisChange):
            state.axes[line.axis] = line
        elif isinstance(line, PadChange):
            state.apply_pad(line)
        elif isinstance(line, Paused):
            state.pause(line.tick, line.ticks)
        else:
            state.rebound[line.action] = line

    def _apply_table(self, table: Table) -> None:
        self.table = table
        self.actions.update({action.name: action for action in table.actions})
        self.flags.update(table.flags)
        self.contexts.update(table.contexts)
        at_rest: dict[str, AxisValue] = {
            axis.name: 0.0 if axis.dimensions == 1 else (0.0, 0.0) for axis in table.axes
        }
        self.axes_at_rest.update(at_rest)
        for state in self.players.values():
            state.axes = {
                name: change
                for name, change in state.axes.items()
                if name in at_rest
                and isinstance(change.value, tuple) == isinstance(at_rest[name], tuple)
            }

    def _close_all(self, reason: str) -> list[Line]:
        closing: list[Line] = []
        for _, state in sorted(self.players.items()):
            closing += [self._close(state, action, reason) for action in list(state.open)]
        # What follows may count its ticks from 0 again.
        self.tick = 0
        for number, old in self.players.items():
            new = self.players[number] = PlayerView()
            new.triggered, new.ended = old.triggered, old.ended
        return closing

    def _close(self, state: PlayerView, action: str, reason: str) -> Edge:
        last = state.open[action].latest
        kind = EdgeKind.CANCEL if last.kind is EdgeKind.BEGIN else EdgeKind.INTERRUPT
        time_ns = tick_time_ns(self.tick, self.table.tick_hz)
        edge = Edge(
            self.tick, time_ns, last.player, action, kind, last.id, reason=reason, synthetic=True
        )
        state.apply_edge(edge)
        return edge
