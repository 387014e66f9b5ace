"""Events in, lines out: the filters and the engine of every player, one tick at a time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from operator import attrgetter, itemgetter

from inputd.core.config import Config, parse_config
from inputd.core.config.devices import PadRule, Sticks, Travels, rule_for
from inputd.core.engine import Guard, Player, Summon
from inputd.core.events import (
    Event,
    GameLost,
    Identity,
    Order,
    Plug,
    Reading,
    Reconfigure,
    Report,
    Shutdown,
    Unplug,
)
from inputd.core.filters import PadFilter
from inputd.errors import InputError
from inputd_protocol.commands import Command
from inputd_protocol.lines import Line, PadChange, Rebound, TableChange
from inputd_protocol.ticks import tick_taking, tick_time_ns


class ParsedReconfigure(Reconfigure, frozen=True):
    """Spares the tick a parse, which can take longer than many ticks."""

    config: Config


class _Pad:
    def __init__(self, plug: Plug, config: Config) -> None:
        assert plug.player is not None, "a pad is seated before it enters the pipeline"
        self.player = plug.player
        self.identity = plug.identity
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
        self.inputs: defaultdict[int, list[Reading | Unplug]] = defaultdict(list)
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
        self._players: dict[int, Player] = {}

    def run(self, number: int, events: Iterable[Event]) -> list[Line]:
        tick = _Tick(number, self.config.tick_hz)
        for event in events:
            self._apply(event, tick)
        self._filter_pads(tick)
        self._step_players(tick)
        self.timer_tick = self._first_timer_tick()
        if Rebound in map(type, tick.lines):
            rebound = (player.rebound_controls for player in self._players.values())
            self.rebound_controls = frozenset().union(*rebound)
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

    def _apply(self, event: Event, tick: _Tick) -> None:
        match event:
            case Report():
                tick.reports[event.pad].append(event)
            case Plug():
                self._plug(event, tick)
            case Unplug():
                self._unplug(event, tick)
            case Order():
                self._admit(event.player)
                tick.commands[event.player].append(event.command)
            case GameLost():
                tick.commands[event.player].append(event)
            case Reconfigure():
                self._reconfigure(event, tick)
            case Shutdown():
                self.closed = True

    def _admit(self, number: int) -> None:
        if number not in self._players:
            self._players[number] = Player(number, self.config, self._guards, self._summon)
            self._players = dict(sorted(self._players.items()))

    def _plug(self, event: Plug, tick: _Tick) -> None:
        self._unplug(Unplug(event.time_ns, event.pad), tick)
        pad = self._pads[event.pad] = _Pad(event, self.config)
        self._admit(pad.player)
        tick.reports[event.pad] = []  # its filter has yet to tell how the pad was found
        tick.lines.append(PadChange(tick.number, tick.time_ns, pad.player, pad.identity.name, True))

    def _unplug(self, event: Unplug, tick: _Tick) -> None:
        pad = self._pads.pop(event.pad, None)
        if pad is None:
            return
        readings = pad.filter.step(tick.time_ns, tick.reports.pop(event.pad, ()))
        # A timer of the filter may have run out later in this tick, when the pad was gone.
        tick.inputs[pad.player] += (each for each in readings if each.time_ns <= event.time_ns)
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
        for pad in self._pads.values():
            pad.filter.configure(*pad.settings(config))
        for player in self._players.values():
            tick.lines += player.reconfigure(tick.number, config)
            tick.commands.setdefault(player.number, [])
        tick.lines.append(TableChange(tick.number, tick.time_ns, config.table))

    def _filter_pads(self, tick: _Tick) -> None:
        for name, pad in self._pads.items():
            reports, next_ns = tick.reports.get(name), pad.filter.next_ns
            due = reports is not None or (next_ns is not None and next_ns <= tick.time_ns)
            if due and (readings := pad.filter.step(tick.time_ns, reports or ())):
                tick.inputs[pad.player] += readings

    def _step_players(self, tick: _Tick) -> None:
        for number, player in self._players.items():
            commands, inputs = tick.commands.get(number), tick.inputs.get(number)
            timer_due = player.next_tick is not None and player.next_tick <= tick.number
            if commands is not None or inputs or timer_due:
                if inputs and len(inputs) > 1:
                    inputs.sort(key=attrgetter("time_ns"))
                tick.lines += player.step(tick.number, commands or (), inputs or ())
            if self.closed:
                tick.lines += player.shutdown(tick.number)

    def _first_timer_tick(self) -> int | None:
        ticks = [each.next_tick for each in self._players.values() if each.next_tick is not None]
        for pad in self._pads.values():
            if pad.filter.next_ns is not None:
                ticks.append(tick_taking(pad.filter.next_ns, self.config.tick_hz))
        return min(ticks, default=None)
