"""The folder that a failed test leaves: its report, and each daemon's journal and timeline."""

import hashlib
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from inputd.errors import InputError, printable
from inputd.io.sources.input_file import open_input

_MAX_NAME_CHARS = 60  # Windows allows a whole path 260


class Evidence:
    """A disk that fails is told of, and never hides the test's own failure."""

    def __init__(self, root: Path, test: str) -> None:
        self._test = test
        self._folder = root / _folder_name(test)

    def keep_reports(self, sections: Sequence[tuple[str, str]]) -> tuple[str, str]:
        """Replaces what an earlier run left. Gives a section that says where it is."""
        text = "\n\n".join([self._test, *(f"{title}\n{body}" for title, body in sections)])
        try:
            _make_ignored(self._folder.parent)
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir(exist_ok=True)
            (self._folder / "report.txt").write_text(text + "\n", "utf-8", "backslashreplace")
        except OSError as error:
            return "inputd evidence", printable(f"nothing can be kept: {error}")
        return "inputd evidence", printable(f"the journal and the timeline are in {self._folder}")

    def keep_journal(self, journal: Path, number: int) -> None:
        if not (journal.is_file() and self._folder.is_dir()):
            return  # the test records to a pipe or a folder of its own
        suffix = f"-{number}" if number > 1 else ""
        try:
            kept = shutil.copyfile(journal, self._folder / f"run{suffix}.journal")
            page = _timeline(kept, printable(self._test))
            (self._folder / f"timeline{suffix}.html").write_text(page, encoding="utf-8")
        except (OSError, InputError) as error:
            print(printable(f"inputd: {self._folder} is not whole: {error}"), file=sys.stderr)


def _folder_name(test: str) -> str:
    """Fit for every file system, and apart from any other test's even where case is ignored."""
    digest = hashlib.sha256(test.encode(errors="backslashreplace")).hexdigest()[:10]
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", test.partition("::")[2] or test)
    return f"{readable[:_MAX_NAME_CHARS].strip('-') or 'test'}-{digest}"


def _make_ignored(root: Path) -> None:
    """Git is to ignore a folder that we made, and only such a one."""
    try:
        root.mkdir(parents=True)
    except FileExistsError:
        return
    (root / ".gitignore").write_text("*\n", encoding="utf-8")


def _timeline(journal: Path, title: str) -> str:
    from inputd.tools.display.explain import explain
    from inputd.tools.display.timeline import draw, timeline_data

    played = open_input(journal, None)
    run = explain(played.config, played.read())
    return draw(timeline_data(run, title, lambda _: played.read(retimed=True)))
