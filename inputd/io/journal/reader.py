"""Reads a journal back, a line at a time, so that its length costs no memory."""

import logging
from collections.abc import Iterable, Iterator

from msgspec import DecodeError, json

from inputd.core.config import Config, parse_config
from inputd.core.events import Barrier, Event, Order, Plug, Reconfigure, Shutdown
from inputd.core.log_events import log_event
from inputd.errors import InputError, printable
from inputd.io.files import MAX_CONFIG_BYTES, TextFile
from inputd.io.journal.adapt import names_an_activation
from inputd.io.journal.records import VERSION, Header, read_line
from inputd_protocol.ticks import SECOND_NS, tick_taking
from inputd_protocol.wire.limits import MAX_STEPPED_YEARS

MAX_RECORD_CHARS = 8 * MAX_CONFIG_BYTES  # a config, with every character escaped
MAX_TIME_YEARS = MAX_STEPPED_YEARS + 1  # whatever a daemon can reach
MAX_RECORDS_A_TICK = 200_000  # a replay holds them all at once

_MAX_TIME_NS = MAX_TIME_YEARS * 365 * 86_400 * SECOND_NS
_MAX_HELD_EVENTS = 100_000

log = logging.getLogger(__name__)


def looks_like_journal(first_lines: Iterable[str]) -> bool:
    """No line of a script or of an evemu recording begins with a brace."""
    return next(filter(None, map(str.strip, first_lines)), "").startswith("{")


class Journal:
    """A journal that has been read through once and found sound."""

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self.players: set[int] = set()
        self.names_activations = False  # whether any command does, by its id
        self.start_ns = 0  # later, for each part of a run but the first
        self._continues: str | None = None
        records = self._records()
        self.config = self._first_config(records)
        self._is_whole = False
        self._check(self._within_tick_limit(records))

    def events(self) -> Iterator[Event]:
        """Each call starts anew."""
        events = (event for _, event in self._records())
        return events if self._is_whole else _whole_ticks(events)

    def _first_config(self, records: Iterator[tuple[int, Event]]) -> Config:
        number, event = next(records, (0, None))
        if not isinstance(event, Reconfigure):
            raise InputError(self._file.origin, "the journal has no config at its start")
        if self._continues:
            self._check_time(number, event)
            self.start_ns = max(0, event.time_ns)
        if self._continues == "busy":
            self._warn("it begins in the middle of play, so its edges may differ from the game's")
        return self._parse_config(number, event)

    def _warn(self, text: str) -> None:
        name = printable(self._file.origin)
        log.warning("%s: %s", name, text, extra=log_event("journal_incomplete", path=name))

    def _check_time(self, number: int, event: Event) -> None:
        if abs(event.time_ns) > _MAX_TIME_NS:
            raise self._error(number, f"the time is past the limit of {MAX_TIME_YEARS} years")

    def _check(self, records: Iterator[tuple[int, Event]]) -> None:
        last_ns = 0
        for number, event in records:
            self._check_time(number, event)
            last_ns = event.time_ns
            if isinstance(event, Plug | Order):
                self._note(event)
            elif isinstance(event, Shutdown):
                self._is_whole = True
            elif isinstance(event, Reconfigure):
                self._check_reload(number, event)
        if not self._is_whole:
            seconds = last_ns / SECOND_NS
            self._warn(f"the recording was cut off at {seconds:.3f} s. It replays to there")

    def _within_tick_limit(
        self, records: Iterator[tuple[int, Event]]
    ) -> Iterator[tuple[int, Event]]:
        latest_tick = count = 0
        for number, event in records:
            tick = tick_taking(event.time_ns, self.config.tick_hz)
            latest_tick, count = (tick, 1) if tick > latest_tick else (latest_tick, count + 1)
            if count > MAX_RECORDS_A_TICK:
                cause = f"one tick has more than the limit of {MAX_RECORDS_A_TICK:,} records"
                raise self._error(number, cause)
            yield number, event

    def _note(self, event: Plug | Order) -> None:
        if event.player is not None:
            self.players.add(event.player)
        if names_an_activation(event):
            self.names_activations = True

    def _check_reload(self, number: int, event: Reconfigure) -> None:
        if self._parse_config(number, event).tick_hz != self.config.tick_hz:
            raise self._error(number, "tick_hz cannot change during a recording")

    def _parse_config(self, number: int, event: Reconfigure) -> Config:
        return parse_config(event.text, f"{self._file.origin}:{number}: its config")

    def _records(self) -> Iterator[tuple[int, Event]]:
        lines = enumerate(self._file.lines(None, MAX_RECORD_CHARS), 1)
        written = ((number, line) for number, line in lines if line and not line.isspace())
        self._check_header(*next(written, (1, "")))
        for number, line in written:
            try:
                yield number, read_line(line)
            except ValueError as error:
                # A writer that is killed leaves half a line, but only at the very end.
                if _is_json(line) or next(written, None):
                    raise self._error(number, f"not a record of a journal: {error}") from None

    def _check_header(self, number: int, line: str) -> None:
        try:
            header = json.decode(line, type=Header)
        except (DecodeError, RecursionError):
            cause = "this is JSON, but no journal. `inputd serve --record FILE` writes one"
            raise self._error(number, cause) from None
        self._continues, version = header.continues, header.version
        if version > VERSION:
            cause = f"the journal is of version {version}, and this inputd reads up to {VERSION}"
            raise self._error(number, f"{cause}. Upgrade inputd")

    def _error(self, number: int, cause: str) -> InputError:
        return InputError(f"{self._file.origin}:{number}", cause)


def _whole_ticks(events: Iterable[Event]) -> Iterator[Event]:
    """Shut down after the last barrier: half a tick's input would give edges that nobody got."""
    held: list[Event] = []
    barrier_ns = 0
    for event in events:
        held.append(event)
        if isinstance(event, Barrier):
            barrier_ns = event.time_ns
        if isinstance(event, Barrier) or len(held) > _MAX_HELD_EVENTS:
            yield from held
            held.clear()
    yield Shutdown(barrier_ns + 1)


def _is_json(line: str) -> bool:
    try:
        json.decode(line)
    except (DecodeError, RecursionError):
        return False
    return True
