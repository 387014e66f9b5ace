"""An input file is a script, a recording or a journal, told apart by its content."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from inputd.core.config import Config
from inputd.core.events import (
    WINDOW_PAD,
    Event,
    Order,
    PadEvent,
    Plug,
    Reconfigure,
    Resume,
    Shutdown,
)
from inputd.errors import InputError
from inputd.io.files import MIB, TextFile, load_config
from inputd.io.journal import Journal, looks_like_journal
from inputd.io.journal.adapt import at_tick_rate, without_commands, without_ids, without_wait
from inputd.io.sources.recording.formats import looks_like_recording, parse_recording
from inputd.io.sources.recording.pad import play_recording
from inputd.io.sources.script.parse import parse_script

MAX_BYTES = 64 * MIB  # of a script or a recording, which are held whole


class InputFile(ABC):
    config: Config  # the one to run it under
    players: frozenset[int]
    start_ns = 0  # later, for a journal that continues another

    @cached_property
    def events(self) -> Iterator[Event]:
        """In game time and in order, with every pad seated."""
        return self.read()

    def for_playing(self) -> Iterator[Event]:
        """The events, with no wait for a start that is late."""
        return without_wait(self.events, self.start_ns, self.config.tick_hz)

    def beside_live_pads(self, *, may_shut_down: bool) -> Iterator[Event]:
        """The events, with names for their pads that no live pad has, as it may in a journal."""
        for event in self.for_playing():
            if isinstance(event, PadEvent):
                yield replace(event, pad=_as_played(event.pad))
            elif isinstance(event, Resume):
                pushed = tuple((_as_played(pad), controls) for pad, controls in event.pushed)
                last_used = event.last_used and _as_played(event.last_used)
                yield replace(event, pushed=pushed, last_used=last_used)
            elif may_shut_down or not isinstance(event, Shutdown):
                yield event

    @abstractmethod
    def read(self, *, retimed: bool = False) -> Iterator[Event]:
        """The events from the start. If `retimed`, they suit other timings than the config's."""

    @abstractmethod
    def under(self, config: Config) -> "InputFile":
        """The same file from its start, as `open_input` gives it with that config."""


def _as_played(pad: str) -> str:
    return pad if pad == WINDOW_PAD else f"played:{pad}"


def open_input(path: Path, config: Config | None, *, pads_only: bool = False) -> InputFile:
    """The whole file is checked first, so that a mistake is known before any of it is played.

    With no config given, a journal runs under its own, and any other file under the one found.
    """
    if pads_only:
        return _PadsOnly(open_input(path, config))
    file = TextFile(path)
    if looks_like_journal(file.peek()):
        return _Streamed(Journal(file), config)
    if path.suffix.lower() == ".toml":
        raise InputError(file.origin, "is named like a config. Give a config with -c")
    return _Held(file, config or load_config(None))


class _Held(InputFile):
    def __init__(self, file: TextFile, config: Config) -> None:
        self._file = file
        self._all: Sequence[Event]
        if looks_like_recording(first_lines := file.peek()):
            recording = parse_recording(first_lines, file.lines(MAX_BYTES), file.origin)
            self._all = list(play_recording(recording, file.origin, config))
        else:
            self._all = parse_script(file.text(MAX_BYTES), file.origin, config)
        seats = {event.player for event in self._all if isinstance(event, Plug | Order)}
        self.config = config
        self.players = frozenset(filter(None, seats))

    def under(self, config: Config) -> InputFile:
        return _Held(self._file, config)

    def read(self, *, retimed: bool = False) -> Iterator[Event]:
        return iter(self._all)


class _Streamed(InputFile):
    def __init__(self, journal: Journal, other_config: Config | None) -> None:
        self._journal = journal
        self._is_own_config = other_config is None
        self.config = other_config or journal.config
        self.players = frozenset(journal.players)
        self.start_ns = journal.start_ns

    def under(self, config: Config) -> InputFile:
        return _Streamed(self._journal, config)

    def read(self, *, retimed: bool = False) -> Iterator[Event]:
        events, own = self._journal.events(), self._journal.config
        if self._journal.names_activations and (retimed or not self._is_own_config):
            events = without_ids(events, own)
        if self._is_own_config:
            return events
        events = (event for event in events if not isinstance(event, Reconfigure))
        return at_tick_rate(events, own.tick_hz, self.config.tick_hz)


class _PadsOnly(InputFile):
    def __init__(self, whole: InputFile) -> None:
        self._whole = whole
        self.config, self.players, self.start_ns = whole.config, whole.players, whole.start_ns

    def under(self, config: Config) -> InputFile:
        return _PadsOnly(self._whole.under(config))

    def read(self, *, retimed: bool = False) -> Iterator[Event]:
        return without_commands(self._whole.read())
