"""Writes the events of a run as the lines of a script."""

from itertools import count

from msgspec import Struct

from inputd.core.config import Config
from inputd.core.events import (
    Event,
    GameLost,
    Movement,
    Order,
    Plug,
    Report,
    Shutdown,
    Unplug,
)
from inputd.errors import InputError, printable
from inputd.io.files import MAX_LINE_CHARS
from inputd.io.sources.script import phrases
from inputd.io.sources.script.steps import StepReader
from inputd_protocol.commands import Move, Seat
from inputd_protocol.ticks import MILLISECOND_NS, tick_taking, tick_time_ns


class _Line(Struct):
    time_ns: int
    who: str
    phrase: str
    made_ns: int | None = None  # if it came too late for the tick of that time


class _Pad(Struct):
    who: str  # a script calls it by the seat that it first took
    seat: int
    pressed: dict[str, _Line]  # by control: the press that a release could turn into a tap


class ScriptWriter:
    """It is given each event with the tick that took it, in the order in which they were taken."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._lines: list[_Line] = []
        self._pads: dict[str, _Pad] = {}
        self._latest_ns = -1

    def add(self, tick: int, event: Event) -> None:
        match event:
            case Plug():
                self._plug(tick, event)
            case Unplug() if event.pad in self._pads:
                self._write(tick, event, self._pads.pop(event.pad).who, "unplug")
            case Report() if event.pad in self._pads and event.values:
                self._report(tick, event, self._pads[event.pad])
            case Movement() if event.pad in self._pads:
                move = Move(event.control, event.dx, event.dy)
                self._order(tick, Order(event.time_ns, self._pads[event.pad].seat, move))
            case Order():
                self._order(tick, event)
            case GameLost():
                self._write(tick, event, f"p{event.player}", "game_lost")
            case Shutdown():
                self._write(tick, event, "", "shutdown")

    def lines(self) -> list[str]:
        """One that could not be read back, as for a name that the config lacks, is a comment."""
        reader, written = StepReader("", self._config.table), []
        for line in self._lines:
            made = "" if line.made_ns is None else f" made {self._time(line.made_ns)}"
            text = printable(f"{self._time(line.time_ns):<14} {line.who:<4} {line.phrase}{made}")
            try:
                if len(text) > MAX_LINE_CHARS:
                    raise InputError("", "too long for a line")
                reader.read(text)
            except InputError as error:
                text = f"# {text[:200]}  # {printable(error.cause)}"
            written.append(text)
        return written

    def _plug(self, tick: int, plug: Plug) -> None:
        self.add(tick, Unplug(plug.time_ns, plug.pad))
        seat, taken = plug.player or 1, {pad.who for pad in self._pads.values()}
        names = (f"p{seat}.{number}".removesuffix(".1") for number in count(1))
        pad = self._pads[plug.pad] = _Pad(next(n for n in names if n not in taken), seat, {})
        self._write(tick, plug, pad.who, phrases.of_plug(plug, self._config))

    def _report(self, tick: int, report: Report, pad: _Pad) -> None:
        phrase = phrases.of_report(report)
        presses = [pad.pressed.pop(control, None) for control in report.values]
        # A tap's end goes ahead of all else at its time, and cannot be late.
        may_end_tap = report.time_ns > max(self._latest_ns, self._start_ns(tick) - 1)
        press = presses[0]
        if may_end_tap and press and phrase == press.phrase.replace("press", "release", 1):
            length = self._length(press.time_ns, report.time_ns)
            press.phrase = f"tap {next(iter(report.values))} {length}"
            self._latest_ns = report.time_ns
            return
        line = self._write(tick, report, pad.who, phrase)
        if phrase.startswith("press") and len(report.values) == 1 and line.made_ns is None:
            pad.pressed.update(dict.fromkeys(report.values, line))

    def _order(self, tick: int, order: Order) -> None:
        command = order.command
        at = f" at {command.at_tick}t" if (command.at_tick or 0) > tick else ""
        phrase = phrases.of_command(command, self._config.table)
        self._write(tick, order, f"p{order.player}", phrase + at)
        if isinstance(command, Seat):
            seats = {command.from_seat: command.to_seat, command.to_seat: command.from_seat}
            for pad in self._pads.values():
                pad.seat = seats.get(pad.seat, pad.seat)

    def _write(self, tick: int, event: Event, who: str, phrase: str) -> _Line:
        made_ns = max(event.time_ns, 0)
        self._latest_ns = time_ns = max(made_ns, self._start_ns(tick))
        self._lines.append(_Line(time_ns, who, phrase, made_ns if made_ns < time_ns else None))
        return self._lines[-1]

    def _start_ns(self, tick: int) -> int:
        """The first time that the tick takes."""
        return tick_time_ns(tick - 1, self._config.tick_hz) + 1

    def _tick_at(self, time_ns: int) -> int | None:
        tick = tick_taking(time_ns, self._config.tick_hz)
        return tick if tick_time_ns(tick, self._config.tick_hz) == time_ns else None

    def _time(self, time_ns: int) -> str:
        return _in_ms(time_ns) if (tick := self._tick_at(time_ns)) is None else f"{tick}t"

    def _length(self, from_ns: int, to_ns: int) -> str:
        first, last = self._tick_at(from_ns), self._tick_at(to_ns)
        return _in_ms(to_ns - from_ns) if first is None or last is None else f"{last - first}t"


def _in_ms(time_ns: int) -> str:
    whole, rest = divmod(time_ns, MILLISECOND_NS)
    return f"{whole}.{rest:06}".rstrip("0").rstrip(".") + "ms"
