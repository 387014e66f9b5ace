"""The `inputd_daemon` fixture. pytest loads this file on every run, so it imports nothing more."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from inputd.testing import Daemon

_DAEMONS = pytest.StashKey["list[Daemon]"]()


@pytest.fixture
def inputd_daemon(request: pytest.FixtureRequest) -> Iterator[Callable[..., "Daemon"]]:
    """Call it to start a daemon on a free port, with the arguments of `inputd.testing.Daemon`."""
    from inputd.testing import Daemon

    daemons = request.node.stash[_DAEMONS] = []
    with ExitStack() as stack:

        def start(*args: Any, **kwargs: Any) -> Daemon:
            daemon = stack.enter_context(Daemon(*args, **kwargs))
            daemons.append(daemon)
            return daemon

        yield start


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and report.when != "teardown":
        for daemon in item.stash.get(_DAEMONS, []):
            report.sections.append((f"inputd at {daemon.address}", daemon.report()))
    return report
