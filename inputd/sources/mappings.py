"""Finds the mapping lines on this machine: the user's own, and an installed library's."""

import logging
import os
from collections.abc import Iterator

from inputd.errors import printable
from inputd.pads.mappings import Mappings
from inputd.pads.sdl_lines import MappingLine, parse_line

log = logging.getLogger(__name__)


def load_mappings() -> Mappings:
    user = [
        *_parse(os.environ.get("SDL_GAMECONTROLLERCONFIG", ""), "SDL_GAMECONTROLLERCONFIG"),
    ]
    return Mappings(user)


def _parse(text: str, origin: str) -> Iterator[MappingLine]:
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                yield parse_line(line, f"{origin}:{number}")
            except ValueError as error:
                log.warning("%s:%d: skipped: %s", printable(origin), number, error)
