"""Saved bindings: a stored format, which docs/games.md describes.

It is TOML with one entry a line, so that a line that is damaged costs no other.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct, field

from inputd.core.config.axes import TUNING_KEYS
from inputd.core.config.bindings import (
    MAX_BINDINGS,
    format_axis_sources,
    format_chord,
    parse_chord,
    read_axis_sources,
)
from inputd.core.config.document import MistakesError, Value, read_document, read_given
from inputd.core.config.model import AxisSources, Chord
from inputd.core.config.writing import write_key, write_value
from inputd.errors import InputError, quote

SAVED_VERSION = 1
MAX_SAVED_LINES = 2048
MAX_SKIPPED_TOLD = 16

Tweaks = tuple[tuple[str, Any], ...]  # those fields of a `Tuning` that a player has set, by name


class Choices(Struct):
    """What a player has changed. None is the config's own, where it was once changed."""

    actions: dict[str, tuple[Chord, ...] | None] = field(default_factory=dict)
    axes: dict[str, AxisSources | None] = field(default_factory=dict)
    tune: dict[str, Tweaks | None] = field(default_factory=dict)

    def copy(self) -> "Choices":
        return Choices(dict(self.actions), dict(self.axes), dict(self.tune))

    def among(self, actions: Container[str], axes: Container[str]) -> "Choices":
        """Those for these names."""
        return Choices(
            {name: it for name, it in self.actions.items() if name in actions},
            {name: it for name, it in self.axes.items() if name in axes},
            {name: it for name, it in self.tune.items() if name in axes},
        )


class Saved(Struct, frozen=True):
    choices: Choices | None  # None if the text is no saved bindings at all
    skipped: tuple[str, ...]


def write_saved(choices: Choices, order: Callable[[Iterable[Any]], list[Any]] = sorted) -> str:
    lines = ["# A player's controls, saved by inputd.", f"version = {SAVED_VERSION}"]
    for name, bind in order(choices.actions.items()):
        if bind is not None:
            lines.append(f"actions.{write_key(name)} = {write_value([*map(format_chord, bind)])}")
    for name, sources in order(choices.axes.items()):
        if sources is not None:
            words = (w if w[0] == "{" else write_value(w) for w in format_axis_sources(sources))
            lines.append(f"axes.{write_key(name)} = [{', '.join(words)}]")
    for name, tweaks in order(choices.tune.items()):
        if tweaks:
            lines.append(f"tune.{write_key(name)} = {write_value(dict(tweaks))}")
    return "\n".join([*lines, "complete = true", ""])


def read_saved(text: str) -> Saved:
    """Whatever can be read of it. An empty text is one in which nothing was changed."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip("\ufeff\0\x1a \t\n")
    choices, skipped = Choices(), list[str]()
    marks: dict[str, object] = {}
    for document in _documents(text, skipped):
        assert isinstance(document.raw, dict)
        for written, raw in document.raw.items():
            if (key := written.lower()) in _READERS and isinstance(raw, dict):
                _read_entries(document.child(key, raw), getattr(choices, key), skipped)
            elif key in ("version", "complete"):
                marks[key] = raw
            else:
                skipped.append(f"skipped {quote(written)}, which is no part of saved bindings")
    if text and not marks and choices == Choices():
        return Saved(None, ("these are no saved bindings, so nothing was changed",))
    return Saved(choices, (*(_about_the_whole(marks) if text else ()), *skipped))


def _about_the_whole(marks: Mapping[str, object]) -> Iterator[str]:
    if marks.get("version") != SAVED_VERSION:
        yield f"the saved bindings are not of version {SAVED_VERSION}, but were read as such"
    if marks.get("complete") is not True:
        yield "the saved bindings are cut short. What came after the cut is lost"


def _documents(text: str, skipped: list[str]) -> Iterator[Value]:
    try:
        yield read_document(text, "")
        return
    except InputError:
        lines = text.split("\n", MAX_SAVED_LINES)
    heading = ""
    for number, line in enumerate(lines[:MAX_SAVED_LINES], 1):
        is_heading = line.lstrip().startswith("[")
        try:
            yield read_document(line if is_heading else f"{heading}\n{line}", "")
        except InputError as error:
            skipped.append(f"skipped line {number} of the saved bindings: {error.cause}")
        else:
            heading = line[:200] if is_heading else heading
    if len(lines) > MAX_SAVED_LINES:
        skipped.append(f"skipped all after line {MAX_SAVED_LINES:,} of the saved bindings")


def _read_entries(table: Value, into: dict[str, Any], skipped: list[str]) -> None:
    assert isinstance(table.raw, dict)
    for name, raw in table.raw.items():
        entry = Value(raw, "", {}, table.child(name).path)
        # A wrong name is slow to word, and only the first few are told.
        if len(skipped) > MAX_SKIPPED_TOLD * 16:
            return
        try:
            result = entry.attempt(_READERS[table.path], None)
        except MistakesError:
            result = None
        if entry.mistakes:
            skipped.append(f"skipped the saved {entry.path}: {next(iter(entry.mistakes))[1]}")
        else:
            into[name] = result


def _read_chords(value: Value) -> tuple[Chord, ...]:
    return tuple(dict.fromkeys(each.parsed(parse_chord) for each in value.items(MAX_BINDINGS)))


def _read_tweaks(value: Value) -> Tweaks:
    return tuple(read_given(value.fields(TUNING_KEYS), TUNING_KEYS).items())


_READERS: Mapping[str, Callable[[Value], object]] = {
    "actions": _read_chords,
    "axes": read_axis_sources,
    "tune": _read_tweaks,
}
