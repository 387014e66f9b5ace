"""Tells the formats of recordings apart by their content."""

from collections.abc import Callable, Iterable, Sequence

from inputd.io.sources.recording.common import Recording
from inputd.io.sources.recording.evemu import looks_like_evemu, parse_evemu
from inputd.io.sources.recording.evtest import looks_like_evtest, parse_evtest
from inputd.io.sources.recording.libinput import looks_like_libinput, parse_libinput

_FORMATS = (
    (looks_like_evemu, parse_evemu),
    (looks_like_evtest, parse_evtest),
    (looks_like_libinput, parse_libinput),
)


def looks_like_recording(first_lines: Sequence[str]) -> bool:
    return _parser_for(first_lines) is not None


def parse_recording(first_lines: Sequence[str], lines: Iterable[str], origin: str) -> Recording:
    """`lines` are all of them. What looks like no format is refused as a broken evemu file."""
    return (_parser_for(first_lines) or parse_evemu)(lines, origin)


def _parser_for(first_lines: Sequence[str]) -> Callable[[Iterable[str], str], Recording] | None:
    return next((parse for looks_like, parse in _FORMATS if looks_like(first_lines)), None)
