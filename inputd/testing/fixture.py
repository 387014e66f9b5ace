"""What is behind `inputd_daemon`: how long each daemon lives, and what a failure leaves of it."""

import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from inputd.testing.daemon import Daemon
from inputd.testing.evidence import Evidence


class _Recorded(Daemon):
    """Its journal outlives it, since a test may close it and fail afterwards."""

    def __init__(self, *given: Any, args: Sequence[str] = (), **options: Any) -> None:
        self.owed: list[tuple[Evidence, int]] = []  # its journal, with its number there
        self._folder = tempfile.TemporaryDirectory(prefix="inputd-", ignore_cleanup_errors=True)
        own = Path(self._folder.name, "run.journal")
        self._journal = _recorded_to(args) or own
        try:
            super().__init__(*given, args=["--record", str(own), *args], **options)
        except BaseException:
            self._folder.cleanup()
            raise

    def check(self) -> None:
        __tracebackhide__ = True
        self._check_processes()

    def discard(self) -> None:
        with self._folder:
            try:
                self.close()
            finally:
                for evidence, number in self.owed:
                    evidence.keep_journal(self._journal, number)


class Daemons:
    """A daemon belongs to what started it: a test, one example of it, or a wider fixture."""

    def __init__(self) -> None:
        self._of_test: list[_Recorded] = []
        self._of_example: list[_Recorded] = []  # the latest, which is the one that a failure shows
        self._of_fixtures: dict[_Recorded, str] = {}
        self._example: object = None
        self._fixtures: list[str] = []  # those being set up

    def start(self, *args: Any, **kwargs: Any) -> Daemon:
        daemon = _Recorded(*args, **kwargs)
        if self._fixtures:
            self._of_fixtures[daemon] = self._fixtures[-1]
        elif "hypothesis" in sys.modules and self._joins_example(daemon):
            self._of_example.append(daemon)
        else:
            self._of_test.append(daemon)
        return daemon

    @contextmanager
    def setting_up(self, fixture: str) -> Iterator[None]:
        self._fixtures.append(fixture)
        try:
            yield
        finally:
            self._fixtures.pop()

    def check(self, fixtures: Collection[str]) -> None:
        __tracebackhide__ = True
        for daemon in self._used_with(fixtures):
            daemon.check()

    def explain(self, fixtures: Collection[str], evidence: Evidence) -> list[tuple[str, str]]:
        """The sections of a failure's report. Each journal is kept once its daemon has stopped."""
        sections = []
        for number, daemon in enumerate(self._used_with(fixtures), 1):
            daemon.owed.append((evidence, number))
            sections.append((f"inputd at {daemon.address}", daemon.report()))
        return [*sections, evidence.keep_reports(sections)] if sections else []

    def stop_those_of_test(self) -> None:
        with ExitStack() as stack:
            for daemon in self._of_test + self._of_example:
                stack.callback(daemon.close)

    def end_test(self) -> None:
        _discard(self._of_test, self._of_example)

    def end_fixture(self, fixture: str) -> None:
        its = [daemon for daemon, name in self._of_fixtures.items() if name == fixture]
        self._of_fixtures = {d: name for d, name in self._of_fixtures.items() if name != fixture}
        _discard(its)

    def close(self) -> None:
        with suppress(AssertionError):  # that a game has died, with no test left to fail
            _discard(self._of_test, self._of_example, list(self._of_fixtures))

    def _used_with(self, fixtures: Collection[str]) -> list[_Recorded]:
        shared = [daemon for daemon, name in self._of_fixtures.items() if name in fixtures]
        return shared + self._of_test + self._of_example

    def _joins_example(self, daemon: Daemon) -> bool:
        from hypothesis import control

        if not control.currently_in_test_context():
            return False
        if (example := control.current_build_context()) is not self._example:
            self._example = example
            _discard(self._of_example)
        control.cleanup(daemon.close)
        return True


def _discard(*lists: list[_Recorded]) -> None:
    with ExitStack() as stack:
        for daemons in lists:
            for daemon in daemons:
                stack.callback(daemon.discard)
            daemons.clear()


def _recorded_to(args: Sequence[str]) -> Path | None:
    """A later `--record` wins over the fixture's."""
    words = [part for word in args for part in str(word).split("=", 1)]
    named = [after for word, after in pairwise(words) if word == "--record"]
    return Path(named[-1]).absolute() if named else None
