"""What `Daemon.play` is given, as events: a script's text, a journal's, or any input file."""

import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from inputd.core.config import Config
from inputd.core.events import Event
from inputd.io.files import TextFile
from inputd.io.journal import looks_like_journal
from inputd.io.journal.adapt import without_commands
from inputd.io.sources.input_file import MAX_BYTES, open_input
from inputd.io.sources.recording.formats import looks_like_recording
from inputd.io.sources.script.live import LiveScript, read_lines
from inputd.io.sources.script.steps import StepReader
from inputd_protocol.table import Table

_ONE_WORD_PATH = re.compile(r"[^\s#]*[./\\][^\s]*")


class Playing:
    """Scripts share their pads with each other. A journal or a recording brings its own."""

    def __init__(self, config_with: Callable[[Table], Config]) -> None:
        self._config_with = config_with
        self._script = LiveScript()

    def events(
        self, source: str | os.PathLike[str], table: Table, origin_ns: int, pads_only: bool
    ) -> list[Event]:
        """All of it is checked before any of it is given."""
        if not isinstance(source, str) or _is_path(source):
            events = self._of_file(Path(source), table, origin_ns)
        elif looks_like_journal(source.splitlines()):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                (path := Path(folder, "journal")).write_text(source, encoding="utf-8")
                events = self._of_file(path, table, origin_ns)
        else:
            events = self._of_script(source, "the script", table, origin_ns)
        return list(without_commands(events)) if pads_only else events

    def _of_file(self, path: Path, table: Table, origin_ns: int) -> list[Event]:
        with TextFile(path) as file:
            first_lines = file.peek()
            if not (looks_like_journal(first_lines) or looks_like_recording(first_lines)):
                return self._of_script(file.text(MAX_BYTES), file.origin, table, origin_ns)
        played = open_input(path, self._config_with(table))
        return list(played.beside_live_pads(may_shut_down=False))

    def _of_script(self, text: str, origin: str, table: Table, origin_ns: int) -> list[Event]:
        lines = list(read_lines(StepReader(origin, table), text.splitlines()))
        return list(self._script.events(lines, origin_ns, origin_ns))


def _is_path(text: str) -> bool:
    """No step is one word with a dot or a slash, and none is likely to be a file's name."""
    if _ONE_WORD_PATH.fullmatch(text):
        return True
    return "\n" not in text and bool(re.search(r"[./\\]", text)) and os.path.isfile(text)  # noqa: PTH113
