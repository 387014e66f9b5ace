"""What is behind `inputd_daemon`: how long each daemon lives, and what a failure leaves of it."""

import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inputd.testing.daemon import Daemon
from inputd.testing.evidence import Evidence

if TYPE_CHECKING:
    import pytest

_FIXTURE = "inputd_daemon"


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

    def __init__(self, setting_up: Sequence["pytest.FixtureRequest"]) -> None:
        self._setting_up = setting_up  # the wider fixtures that are running, the innermost last
        self._of_test: list[_Recorded] = []
        self._of_example: list[_Recorded] = []  # the latest, which is the one that a failure shows
        self._of_fixtures: dict[_Recorded, str | None] = {}
        self._example: object = None
        self._is_stop_planned = False  # for this test

    def start(self, *args: Any, **kwargs: Any) -> Daemon:
        daemon = _Recorded(*args, **kwargs)
        if self._setting_up:
            self._of_fixtures[daemon] = self._setting_up[-1].fixturename
            self._setting_up[-1].addfinalizer(partial(self._end_with_fixture, daemon))
        elif "hypothesis" in sys.modules and self._joins_example(daemon):
            self._of_example.append(daemon)
        else:
            self._of_test.append(daemon)
        return daemon

    def plan_stop(self, test: "pytest.Item", fixture: str | None = None) -> None:
        """Ahead of each of its fixtures, and of the test itself.

        Its daemons stop where a function's fixture would be torn down: after the fixtures that
        may use them, and before those that the test named first, which may read what they left.
        """
        order = [] if self._is_stop_planned else list(_in_order_of_setup(test))
        if _FIXTURE in order and fixture not in order[: order.index(_FIXTURE)]:
            self._is_stop_planned = True
            test.addfinalizer(self.stop_those_of_test)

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
        self._is_stop_planned = False
        _discard(self._of_test, self._of_example)

    def close(self) -> None:
        with suppress(AssertionError):  # that a game has died, with no test left to fail
            _discard(self._of_test, self._of_example, list(self._of_fixtures))

    def _end_with_fixture(self, daemon: _Recorded) -> None:
        del self._of_fixtures[daemon]
        daemon.discard()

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


def _in_order_of_setup(test: "pytest.Item") -> Iterator[str]:
    """Its fixtures, were all of one scope. pytest has no public word for the order as written."""
    info, seen = getattr(test, "_fixtureinfo", None), set[str]()
    if info is None:  # another plugin's kind of test
        return iter(())

    def walk(names: Sequence[str]) -> Iterator[str]:
        for name in names:
            if name not in seen:
                seen.add(name)
                for definition in reversed(info.name2fixturedefs.get(name, ())):
                    yield from walk(definition.argnames)
                    if name not in definition.argnames:  # else it builds on one that it overrides
                        break
                yield name

    return walk(info.initialnames)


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
