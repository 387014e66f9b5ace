"""Events in, lines out: the filters and the engine of every player, one tick at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter, itemgetter

from msgspec.structs import replace

from inputd.core.commands import ParsedReconfigure
from inputd.core.config import Config, parse_config
from inputd.core.config.devices import PadRule, Sticks, Travels, rule_for
from inputd.core.engine import Guard, Player, Summon
from inputd.core.events import (
    WINDOW_PAD,
    Barrier,
    Blur,
    EngineInput,
    Event,
    GameLost,
    Identity,
    Movement,
    Order,
    Plug,
    Reading,
    Reconfigure,
    Report,
    Resume,
    Shutdown,
    Unplug,
)
from inputd.core.filters import PadFilter
from inputd.core.filters.window import WindowFilter
from inputd.errors import InputError
from inputd_protocol.commands import Command, Flag, FocusLost, Keys, Listen, Move, Seat
from inputd_protocol.legend import Legend
from inputd_protocol.lines import Line, PadChange, Rebound, TableChange
from inputd_protocol.table import MAX_PLAYERS
from inputd_protocol.ticks import MILLISECOND_NS, tick_taking, tick_time_ns

# How long a stick must have lain still to count as plugged in that way: well past any bounce.
REST_NS = 100 * MILLISECOND_NS


class _Pad:
    def __init__(self, plug: Plug, config: Config) -> None:
        assert plug.player is not None, "a pad is seated before it enters the pipeline"
        self.player = plug.player
        self.identity = plug.identity
        self.flat_zones = plug.flat_zones
        self.filter = PadFilter(plug, *self.settings(config))

    def settings(self, config: Config) -> tuple[Sticks, Travels]:
        rule = rule_for(self.identity, config.pads) or PadRule()
        return rule.sticks or config.sticks, rule.travels or config.travels


class _Tick:
    """What one tick has gathered so far."""

    def __init__(self, number: int, tick_hz: int) -> None:
        self.number = number
        self.time_ns = tick_time_ns(number, tick_hz)
        self.reports: defaultdict[str, list[Report]] = defaultdict(list)
        self.commands: defaultdict[int, list[Command | GameLost]] = defaultdict(list)
        self.inputs: defaultdict[int, list[EngineInput]] = defaultdict(list)
        self.lines: list[Line] = []


class Pipeline:
    """Run it on ticks that have events, and on `timer_tick`. Any other would change nothing."""

    def __init__(
        self,
        config: Config,
        guards: Mapping[str, Guard] | None = None,
        summon: Summon | None = None,
    ) -> None:
        self.config = config
        self.closed = False
        self.timer_tick: int | None = None
        self.rebound_controls: frozenset[str] = frozenset()
        self._guards = {} if guards is None else guards
        self._summon = summon  # a witness for each player
        self._pads: dict[str, _Pad] = {}
        self._resumes: list[Resume] = []  # empty between ticks
        self._windows: dict[int, WindowFilter] = {}  # by player
        self._players: dict[int, Player] = {}
        # For those who have not been heard of yet. All with no `[players.N]` share that of 0.
        self._stand_ins: dict[int, Player] = {}
        self._told_legends: dict[int, Legend] = {}  # by player, as of `pop_relabelled`
        self._told_config = config

    def run(self, number: int, events: Iterable[Event]) -> list[Line]:
        tick = _Tick(number, self.config.tick_hz)
        for event in events:
            if type(event) is Report:  # nearly all are, and a `match` is slow
                tick.reports[event.pad].append(event)
            else:
                self._apply(event, tick)
        self._filter_pads(tick)
        self._step_players(tick)
        while self._resumes:
            self._resume(self._resumes.pop(0), tick)
        self.timer_tick = self._first_timer_tick()
        if Rebound in map(type, tick.lines):
            self.rebound_controls = self._find_rebound_controls()
        return tick.lines

    @property
    def settled(self) -> bool:
        """Whether no timer is left, but for those that would never run out."""
        return all(pad.filter.next_ns is None for pad in self._pads.values()) and all(
            player.settled for player in self._players.values()
        )

    def pads(self) -> list[tuple[int, Identity]]:
        """Each pad with its player, in order of seat."""
        return sorted(
            ((pad.player, pad.identity) for pad in self._pads.values()), key=itemgetter(0)
        )

    def flags_on(self) -> dict[int, list[int]]:
        return {number: player.flags_on for number, player in self._players.items()}

    def pads_of(self, player: int) -> list[str]:
        return [name for name, pad in self._pads.items() if pad.player == player]

    def player(self, number: int) -> Player:
        """To look at. Asking changes no state."""
        if number in self._players:
            return self._players[number]
        key = number if number in self.config.players else 0
        if key not in self._stand_ins:
            self._stand_ins[key] = Player(key, self.config, {})
        return self._stand_ins[key]

    def pop_relabelled(self) -> list[int]:
        """The players whose legend may have changed since the last call."""
        changed = []
        for number, player in self._players.items():
            if (legend := player.legend) is not self._told_legends.get(number):
                self._told_legends[number] = legend
                changed.append(number)
        if self.config is self._told_config:
            return changed
        self._told_config = self.config
        return list(range(1, MAX_PLAYERS + 1))

    def is_quiet(self, tick: int) -> bool:
        """Whether, at the end of that tick, `opening` would leave nothing out."""
        since_ns = tick_time_ns(tick, self.config.tick_hz) - REST_NS
        return (
            self.timer_tick is None
            and all(pad.filter.is_at_rest(since_ns) for pad in self._pads.values())
            and all(window.is_at_rest() for window in self._windows.values())
            and all(player.is_quiet(tick) for player in self._players.values())
        )

    def opening(self, tick: int) -> Iterator[Event]:
        """What brings a new pipeline, on that tick, to where this one is at the end of it."""
        before_ns, time_ns = (tick_time_ns(each, self.config.tick_hz) for each in (tick - 1, tick))
        yield Reconfigure(before_ns, self.config.text)
        yield Barrier(before_ns)
        for name, pad in self._pads.items():
            values = pad.filter.values()
            yield Plug(time_ns - REST_NS, name, pad.identity, pad.player, values, pad.flat_zones)
        for number, player in self._players.items():
            yield from (Order(time_ns, number, command) for command in player.commands())
            yield player.remember(tick, Resume(time_ns, number, has_window=number in self._windows))
        yield Barrier(time_ns)

    def _resume(self, memory: Resume, tick: _Tick) -> None:
        self._admit(memory.player)
        if memory.has_window:
            self._windows.setdefault(memory.player, WindowFilter())
        tick.lines += self._players[memory.player].resume(tick.number, memory)

    def _apply(self, event: Event, tick: _Tick) -> None:
        match event:
            case Plug():
                self._plug(event, tick)
            case Unplug():
                self._unplug(event, tick)
            case Order():
                self._obey(event, tick)
            case Movement() if event.pad in self._pads:
                tick.inputs[self._pads[event.pad].player].append(event)
            case GameLost():
                tick.commands[event.player].append(event)
                self._blur(event, "abandoned", tick)
            case Resume():
                self._resumes.append(event)
            case Reconfigure():
                self._reconfigure(event, tick)
            case Shutdown():
                self.closed = True

    def _obey(self, order: Order, tick: _Tick) -> None:
        number, time_ns = order.player, order.time_ns
        self._admit(number)
        match order.command:
            case Flag():  # first, since one may come on every tick
                tick.commands[number].append(order.command)
            case Keys(values):
                window = self._windows.get(number) or WindowFilter()
                self._windows[number] = window
                tick.inputs[number] += window.read(time_ns, values)
            case Move(control, dx, dy):
                tick.inputs[number].append(Movement(time_ns, WINDOW_PAD, control, dx, dy))
            case FocusLost():
                self._blur(order, "focus", tick)
            case Seat(one, other):
                self._exchange({one: other, other: one} if one != other else {}, time_ns, tick)
            case command:
                tick.commands[number].append(command)
                if isinstance(command, Listen):
                    tick.inputs[number] = list(map(_before_listen, tick.inputs[number]))

    def _blur(self, cause: Order | GameLost, reason: str, tick: _Tick) -> None:
        if self._windows.pop(cause.player, None) is not None:
            tick.inputs[cause.player].append(Blur(cause.time_ns, WINDOW_PAD, reason))

    def _exchange(self, seats: Mapping[int, int], time_ns: int, tick: _Tick) -> None:
        """A pad leaves one player and comes to another as it stands, so that it presses nothing."""
        moving = {name: pad for name, pad in self._pads.items() if pad.player in seats}
        for name, pad in moving.items():
            # Its reports up to now are the old player's. The tick is not over for its filter.
            if name in tick.reports:
                tick.inputs[pad.player] += pad.filter.step(
                    time_ns, tick.reports[name], ends_tick=False
                )
            self._leave(Unplug(time_ns, name), pad, tick)
        for name, pad in moving.items():
            pad.player = seats[pad.player]
            self._arrive(name, pad, tick)
            tick.inputs[pad.player].append(pad.filter.as_it_stands(time_ns, name))

    def _admit(self, number: int) -> None:
        if number not in self._players:
            self._players[number] = Player(number, self.config, self._guards, self._summon)
            self._players = dict(sorted(self._players.items()))

    def _plug(self, event: Plug, tick: _Tick) -> None:
        self._unplug(Unplug(event.time_ns, event.pad), tick)
        pad = self._pads[event.pad] = _Pad(event, self.config)
        self._arrive(event.pad, pad, tick)

    def _arrive(self, name: str, pad: _Pad, tick: _Tick) -> None:
        self._admit(pad.player)
        tick.reports[name] = []  # its filter may have yet to tell how the pad was found
        tick.lines.append(PadChange(tick.number, tick.time_ns, pad.player, pad.identity.name, True))
        tick.lines += self._players[pad.player].plug(tick.number, name, pad.identity)

    def _unplug(self, event: Unplug, tick: _Tick) -> None:
        pad = self._pads.pop(event.pad, None)
        if pad is None:
            return
        readings = pad.filter.step(tick.time_ns, tick.reports.pop(event.pad, ()))
        # A timer of the filter may have run out later in this tick, when the pad was gone.
        tick.inputs[pad.player] += (each for each in readings if each.time_ns <= event.time_ns)
        self._leave(event, pad, tick)

    def _leave(self, event: Unplug, pad: _Pad, tick: _Tick) -> None:
        self._players[pad.player].unplug(event.pad)
        tick.inputs[pad.player].append(event)
        tick.lines.append(
            PadChange(tick.number, tick.time_ns, pad.player, pad.identity.name, False)
        )

    def _reconfigure(self, event: Reconfigure, tick: _Tick) -> None:
        if event.text == self.config.text:
            return
        origin = f"the config of tick {tick.number}"
        config = (
            event.config
            if isinstance(event, ParsedReconfigure)
            else parse_config(event.text, origin)
        )
        if config.tick_hz != self.config.tick_hz:
            raise InputError(origin, "tick_hz cannot change during a run")
        self.config = config
        self._stand_ins.clear()
        for pad in self._pads.values():
            pad.filter.configure(*pad.settings(config))
        for player in self._players.values():
            tick.lines += player.reconfigure(tick.number, config)
            tick.commands.setdefault(player.number, [])
        tick.lines.append(TableChange(tick.number, tick.time_ns, config.table))

    def _filter_pads(self, tick: _Tick) -> None:
        for name, pad in self._pads.items():
            next_ns = pad.filter.next_ns
            due = name in tick.reports or (next_ns is not None and next_ns <= tick.time_ns)
            if due and (readings := pad.filter.step(tick.time_ns, tick.reports.get(name, ()))):
                tick.inputs[pad.player] += readings

    def _step_players(self, tick: _Tick) -> None:
        for number, player in self._players.items():
            timer_due = player.next_tick is not None and player.next_tick <= tick.number
            if timer_due or number in tick.inputs or number in tick.commands:
                commands, inputs = tick.commands.get(number), tick.inputs.get(number)
                if inputs and len(inputs) > 1:
                    inputs.sort(key=attrgetter("time_ns"))
                tick.lines += player.step(tick.number, commands or (), inputs or ())
            if self.closed:
                tick.lines += player.shutdown(tick.number)

    def _find_rebound_controls(self) -> frozenset[str]:
        return frozenset().union(*(each.keymap.chosen_controls for each in self._players.values()))

    def _first_timer_tick(self) -> int | None:
        ticks = [each.next_tick for each in self._players.values() if each.next_tick is not None]
        for pad in self._pads.values():
            if pad.filter.next_ns is not None:
                ticks.append(tick_taking(pad.filter.next_ns, self.config.tick_hz))
        return min(ticks) if ticks else None


def _before_listen(event: EngineInput) -> EngineInput:
    is_key = isinstance(event, Reading) and event.pad == WINDOW_PAD
    return replace(event, before_listen=True) if is_key else event
