"""Lines in, state out: the one view that games, tools and both ends of a connection share.

Whatever it is given, the edges that it passes on have the three shapes of an activation:

    begin, cancel        begin, trigger, end        begin, trigger, interrupt

Where that takes an edge that the engine never made, the view makes one and marks it `synthetic`.

Charges and cooldowns are counted in 256ths of a tick, on one of a player's two clocks. Each tick
that is not paused adds 256 to the plain one, and 256 times the time scale to the scaled one.
"""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from inputd_protocol.commands import MAX_TIME_SCALE
from inputd_protocol.legend import Legend
from inputd_protocol.lines import (
    AxisChange,
    AxisValue,
    DeviceChange,
    Edge,
    EdgeKind,
    Gap,
    Goodbye,
    Line,
    Moved,
    PadChange,
    Paused,
    PlayerNotice,
    Rebound,
    ScaleChange,
    TableChange,
)
from inputd_protocol.table import TICK_PARTS, ActionInfo, Table
from inputd_protocol.ticks import tick_time_ns


class OpenAction(Struct):
    """An action that is charging or active."""

    begin: Edge
    began_parts: int  # on its action's clock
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
        self.moved: dict[str, Moved] = {}
        self.deltas: dict[str, tuple[float, float]] = {}  # latched
        self.rebound: dict[str, Rebound] = {}
        self.rebound_axes: dict[str, Rebound] = {}
        self.device: DeviceChange | None = None
        self.time_scale = 1.0
        self.triggered: dict[str, Edge] = {}  # latched
        self.ended: set[str] = set()  # latched
        self.ended_parts: dict[str, int] = {}
        self.cooled_parts: dict[tuple[str, bool], int] = {}  # by `cooldown_group`, and `unscaled`
        self._scaled_since = 0  # on the player's clock
        self._scaled_parts = 0  # as of then
        self._pause_from = 0
        self._pause_until = 0
        self._ticks_paused_before = 0

    def clock(self, tick: int) -> int:
        """The player's own time, on which a pause and the tick after it are one long tick."""
        paused = max(0, min(tick, self._pause_until) - self._pause_from)
        return tick - self._ticks_paused_before - paused

    def parts(self, tick: int, action: ActionInfo | None) -> int:
        """What the clock of that action reads."""
        if action is not None and action.unscaled:
            return self.clock(tick) * TICK_PARTS
        passed = self.clock(tick) - self._scaled_since
        return self._scaled_parts + passed * round(self.time_scale * TICK_PARTS)

    def scale(self, tick: int, scale: float) -> None:
        self._scaled_parts, self._scaled_since = self.parts(tick, None), self.clock(tick)
        self.time_scale = scale if 0 <= scale <= MAX_TIME_SCALE else 1.0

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

    def apply_edge(self, edge: Edge, action: ActionInfo | None) -> None:
        if edge.kind is EdgeKind.BEGIN:
            charged = (edge.charge or 0) * TICK_PARTS + (edge.fraction or 0)
            self.open[edge.action] = OpenAction(edge, self.parts(edge.tick, action) - charged)
        elif edge.kind is EdgeKind.TRIGGER:
            self.open[edge.action].trigger = edge
            # A snapshot's trigger is an old press, which the game must not act on anew.
            if not edge.synthetic:
                self.triggered[edge.action] = edge
        elif edge.kind is not EdgeKind.MISSED and self.open.pop(edge.action).trigger:
            self.ended.add(edge.action)
            if not edge.synthetic and action is not None:
                self._start_cooldown(self.parts(edge.tick, action), action)

    def apply_motion(self, moved: Moved, *, counts: bool) -> None:
        before = self.moved.get(moved.axis)
        self.moved[moved.axis] = moved
        if counts:
            (x, y), (from_x, from_y) = moved.total, before.total if before else (0.0, 0.0)
            dx, dy = self.deltas.get(moved.axis, (0.0, 0.0))
            self.deltas[moved.axis] = dx + (x - from_x), dy + (y - from_y)

    def _start_cooldown(self, now_parts: int, action: ActionInfo) -> None:
        self.ended_parts[action.name] = now_parts
        if group := _group_of(action):
            cooled_parts = now_parts + action.cooldown_ticks * TICK_PARTS
            self.cooled_parts[group] = max(cooled_parts, self.cooled_parts.get(group, 0))

    def apply_pad(self, change: PadChange) -> None:
        if change.plugged:
            self.pads.append(change)
        elif same := [pad for pad in self.pads if pad.name == change.name]:
            self.pads.remove(same[0])


def _group_of(action: ActionInfo) -> tuple[str, bool] | None:
    return None if action.cooldown_group is None else (action.cooldown_group, bool(action.unscaled))


class View:
    """The state of every player, as of the lines given to `apply`."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.tick = 0  # of the newest line, or as far as `advance` was told
        self.players: dict[int, PlayerView] = {}
        self.legends: dict[int, Legend] = {}  # by player. Whoever gives the lines sets these first
        self._has_had_gap = False
        # A name that a reload took away stays here and reads neutral, so that the game runs on.
        self.actions: dict[str, ActionInfo] = {}
        self.axes_at_rest: dict[str, AxisValue] = {}
        self.motion_axes: set[str] = set()
        self.flags: set[str] = set()
        self.contexts: set[str] = set()
        self._apply_table(table)

    def apply(self, line: Line) -> list[Line]:
        """Take a line, and return what to pass on: as a rule, just that line."""
        if isinstance(line, Gap | Goodbye):
            return [*self._close_all(line), line]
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
            player.deltas.clear()

    def forget_removed(self) -> None:
        """Drop what reloads took away, in a view that no game asks by name."""
        self.clear_latches()
        for names in (self.actions, self.axes_at_rest, self.motion_axes, self.flags, self.contexts):
            names.clear()
        self._apply_table(self.table)
        for state in self.players.values():
            for by_action in (state.rebound, state.ended_parts):
                for name in by_action.keys() - self.actions.keys():
                    del by_action[name]
            for name in state.rebound_axes.keys() - self.axes_at_rest.keys():
                del state.rebound_axes[name]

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
        info = self.actions.get(action)
        now_parts = state.parts(self.tick if tick is None else tick, info)
        charge = max(0, now_parts - state.open[action].began_parts) // TICK_PARTS
        return min(charge, info.max_charge_ticks) if info and info.max_charge_ticks else charge

    def strength(self, player: int, action: str) -> float:
        activation = self.player(player).open.get(action)
        return (activation.latest.strength or 0.0) if activation else 0.0

    def cooldown_left(self, player: int, action: str) -> int:
        """In ticks of its own clock, rounded up: its own cooldown, or its group's if longer."""
        state, info = self.player(player), self.actions.get(action)
        if info is None:
            return 0
        now_parts, group = state.parts(self.tick, info), _group_of(info)
        cooled_parts = state.cooled_parts.get(group, 0) if group else 0
        if action in state.ended_parts:
            ended_parts = min(state.ended_parts[action], now_parts)
            cooled_parts = max(cooled_parts, ended_parts + info.cooldown_ticks * TICK_PARTS)
        return max(0, -((now_parts - cooled_parts) // TICK_PARTS))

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
        for rebound in (*state.rebound.values(), *state.rebound_axes.values()):
            yield replace(rebound, heard=False)
        if state.device is not None:
            yield state.device
        if state.time_scale != 1:
            yield ScaleChange(tick, time_ns, number, state.time_scale)
        if state.pause_left(tick):
            yield Paused(tick, time_ns, number, state.pause_left(tick))
        for action, activation in state.open.items():
            begin, charge = activation.begin, self.charge(number, action)
            if activation.trigger is None:
                charged = state.parts(tick, self.actions.get(action)) - activation.began_parts
                begin = replace(begin, fraction=charged % TICK_PARTS or None)
            for edge in filter(None, (begin, activation.trigger)):
                yield replace(edge, tick=tick, time_ns=time_ns, charge=charge, synthetic=True)
        yield from state.axes.values()
        yield from (
            replace(each, delta=(0.0, 0.0), synthetic=True) for each in state.moved.values()
        )

    def _apply_edge(self, edge: Edge) -> list[Line]:
        state = self.player(edge.player)
        if state.fits(edge):
            state.apply_edge(edge, self.actions.get(edge.action))
            return [edge]
        if edge.kind is EdgeKind.BEGIN:
            return [self._close(state, edge.action, "gap"), *self._apply_edge(edge)]
        return []

    def _apply_state(self, line: AxisChange | Moved | PlayerNotice) -> None:
        state = self.player(line.player)
        if isinstance(line, AxisChange):
            state.axes[line.axis] = line
        elif isinstance(line, PadChange):
            state.apply_pad(line)
        elif isinstance(line, Paused):
            state.pause(line.tick, line.ticks)
        elif isinstance(line, Moved):
            # The first snapshot tells of motion from before the game. A later one, of a gap's.
            state.apply_motion(line, counts=self._has_had_gap or not line.synthetic)
        elif isinstance(line, Rebound):
            (state.rebound_axes if line.axis else state.rebound)[line.action] = line
        elif isinstance(line, DeviceChange):
            state.device = line
        elif isinstance(line, ScaleChange):
            state.scale(line.tick, line.scale)

    def _apply_table(self, table: Table) -> None:
        self.table = table
        known = self.actions
        reclocked = [a.name for a in table.actions if known.get(a.name, a).unscaled != a.unscaled]
        groups = set(map(_group_of, table.actions))
        motion_axes = {axis.name for axis in table.axes if axis.motion}
        self.motion_axes |= motion_axes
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
            state.moved = {name: line for name, line in state.moved.items() if name in motion_axes}
            state.cooled_parts = {
                key: at for key, at in state.cooled_parts.items() if key in groups
            }
            for name in reclocked:
                state.ended_parts.pop(name, None)

    def _close_all(self, cause: Gap | Goodbye) -> list[Line]:
        reason = "gap" if isinstance(cause, Gap) else "shutdown"
        is_same_run = isinstance(cause, Gap) and cause.reason != "restart"
        self._has_had_gap = True
        closing: list[Line] = []
        for _, state in sorted(self.players.items()):
            closing += [self._close(state, action, reason) for action in list(state.open)]
        # What follows may count its ticks from 0 again.
        self.tick = 0
        for number, old in self.players.items():
            new = self.players[number] = PlayerView()
            new.triggered, new.ended, new.deltas = old.triggered, old.ended, old.deltas
            new.moved = old.moved if is_same_run else {}
        return closing

    def _close(self, state: PlayerView, action: str, reason: str) -> Edge:
        last = state.open[action].latest
        kind = EdgeKind.CANCEL if last.kind is EdgeKind.BEGIN else EdgeKind.INTERRUPT
        time_ns = tick_time_ns(self.tick, self.table.tick_hz)
        edge = Edge(
            self.tick, time_ns, last.player, action, kind, last.id, reason=reason, synthetic=True
        )
        state.apply_edge(edge, None)
        return edge
