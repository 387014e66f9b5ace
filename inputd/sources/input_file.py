"""An input file is a script, an evemu recording or a journal, told apart by its content."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from inputd.config import Config
from inputd.events import Event, Order, Plug
from inputd.files import MIB, TextFile, load_config
from inputd.sources.evemu import looks_like_evemu, read_evemu
from inputd.sources.script import parse_script

MAX_BYTES = 64 * MIB  # of a script or an evemu recording, which are held whole


class InputFile(Struct, frozen=True):
    config: Config  # the one to run it under
    events: Iterator[Event]  # in game time and in order, with every pad seated
    players: frozenset[int]


def open_input(path: Path, config: Config | None) -> InputFile:
    """Check a whole file, so that a mistake in it is known before any of it is played."""
    with TextFile(path) as file:
        config = config or load_config(None)
        events: Sequence[Event]
        if looks_like_evemu(file.peek()):
            events = list(read_evemu(file.lines(MAX_BYTES), file.origin, config))
        else:
            events = parse_script(file.text(MAX_BYTES), file.origin, config)
    return InputFile(config, iter(events), _players(events))


def _players(events: Iterable[Event]) -> frozenset[int]:
    seats = {event.player for event in events if isinstance(event, Plug | Order)}
    return frozenset(seat for seat in seats if seat is not None)
