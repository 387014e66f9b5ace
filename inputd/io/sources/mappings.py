"""Finds the mapping lines on this machine, and saves those that `inputd devices --map` makes."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from inputd.core.pads.mappings import Mappings
from inputd.core.pads.sdl_lines import MappingLine, is_for_linux, parse_line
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
    lines: list[MappingLine] = []
    # The later line wins. What was made for this very pad outranks a community's whole file.
    if named := os.environ.get(FILE_VARIABLE):
        lines += _parse(_read(Path(named).absolute()), named)
    if os.path.lexists(saved := saved_lines_path()):
        lines += _parse(_read(saved), str(saved))
    lines += _parse(os.environ.get(LINES_VARIABLE, ""), LINES_VARIABLE)
    return Mappings(lines, _library_lines)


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


def _library_lines() -> tuple[MappingLine, ...]:
    from inputd.io.sources.pygame.library import library_lines

    return library_lines()


def _read(path: Path) -> str:
    try:
        with TextFile(path) as file:
            return file.text(MAX_FILE_BYTES)
    except InputError as error:
        log.warning("%s (its mapping lines are skipped)", error)
        return ""


def _parse(text: str, origin: str) -> Iterator[MappingLine]:
    broken = 0
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("#") or not is_for_linux(line):
            continue
        try:
            yield parse_line(line, f"{origin}:{number}")
        except ValueError as error:
            broken += 1
            if broken <= _MAX_WARNINGS:
                log.warning("%s:%d: mapping line skipped: %s", printable(origin), number, error)
    if broken > _MAX_WARNINGS:
        log.warning("%s: %d more lines skipped", printable(origin), broken - _MAX_WARNINGS)
