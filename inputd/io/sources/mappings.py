"""Finds the mapping lines on this machine, and saves those that `inputd devices --map` makes."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from inputd.core.log_events import log_event
from inputd.core.pads.mappings import Mappings
from inputd.core.pads.sdl_lines import MappingLine, is_for, parse_line
from inputd.errors import InputError, printable
from inputd.io.files import MIB, TextFile, config_folder

log = logging.getLogger(__name__)

LINES_VARIABLE = "SDL_GAMECONTROLLERCONFIG"
FILE_VARIABLE = "SDL_GAMECONTROLLERCONFIG_FILE"
MAX_FILE_BYTES = 8 * MIB
_MAX_WARNINGS = 20


def saved_lines_path() -> Path:
    return config_folder() / "gamecontrollerdb.txt"


def load_mappings() -> Mappings:
    """Never fails: what cannot be read is skipped with a warning."""
    texts = [*_files(), (os.environ.get(LINES_VARIABLE, ""), LINES_VARIABLE)]
    lines = [line for text, origin in texts for line in _parse(text, origin)]
    return Mappings(lines, _library_lines)


def lines_in_files(system: str) -> list[str]:
    """Unparsed, for SDL. Its own reader skips a line that names no system, and most encodings."""
    return [line for text, _ in _files() for _, line in _lines_for(system, text)]


def save_line(text: str) -> Path:
    """Add a line at the end of the saved ones, where it outranks any before it."""
    path = saved_lines_path()
    before = ""
    if path.exists():
        with TextFile(path) as file:
            before = file.text(MAX_FILE_BYTES)
    target = path.resolve()  # the file may be a link into the user's own dotfiles
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{target.name}.{os.getpid()}.new")
    draft.write_text("\n".join([*before.splitlines(), text, ""]), encoding="utf-8")
    draft.replace(target)
    return path


def _library_lines(guid: str) -> list[MappingLine]:
    from inputd.io.sources.pygame.library import library_lines

    return library_lines(guid)


def _read(path: Path) -> str:
    try:
        with TextFile(path) as file:
            return file.text(MAX_FILE_BYTES)
    except InputError as error:
        log.warning("%s (its mapping lines are skipped)", error, extra=log_event("mapping_skipped"))
        return ""


def _files() -> Iterator[tuple[str, str]]:
    """The later line wins. What was made for this very pad outranks a community's whole file."""
    if named := os.environ.get(FILE_VARIABLE):
        yield _read(Path(named).absolute()), named
    if os.path.lexists(saved := saved_lines_path()):
        yield _read(saved), str(saved)


def _lines_for(system: str, text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#") and is_for(system, line):
            yield number, line


def _parse(text: str, origin: str) -> Iterator[MappingLine]:
    broken = 0
    for number, written in _lines_for("Linux", text):
        try:
            line = parse_line(written, f"{origin}:{number}")
        except ValueError as error:
            faults = [f"mapping line skipped: {error}"]
        else:
            faults = [f"field skipped: {fault}" for fault in line.faults]
            yield line
        for fault in faults[: max(0, _MAX_WARNINGS - broken)]:
            log.warning(
                "%s:%d: %s", printable(origin), number, fault, extra=log_event("mapping_skipped")
            )
        broken += len(faults)
    if broken > _MAX_WARNINGS:
        log.warning(
            "%s: %d more lines or fields skipped",
            printable(origin),
            broken - _MAX_WARNINGS,
            extra=log_event("mapping_skipped"),
        )
