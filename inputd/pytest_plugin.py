"""The `inputd_daemon` fixture. pytest loads this file on every run, so it imports nothing more."""

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from inputd.testing import Daemon
    from inputd.testing.fixture import Daemons

_DAEMONS = pytest.StashKey["Daemons"]()
_SETTING_UP = pytest.StashKey[list[pytest.FixtureRequest]]()  # fixtures wider than a test
_HAS_FAILED = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("inputd").addoption(
        "--inputd-evidence",
        metavar="DIR",
        help="where failed tests leave their journals and timelines "
        "(default: inputd-evidence in the root directory)",
    )


# Hypothesis refuses a function's fixture, which its examples would share. This one holds no state
# for them to share, and the hooks below stop each daemon when whatever started it has ended.
@pytest.fixture(scope="session")
def inputd_daemon(pytestconfig: pytest.Config) -> Callable[..., "Daemon"]:
    """Call it to start a daemon on a free port, with the arguments of `inputd.testing.Daemon`."""
    from inputd.testing.fixture import Daemons

    daemons = pytestconfig.stash[_DAEMONS] = Daemons(pytestconfig.stash.setdefault(_SETTING_UP, []))
    return daemons.start


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(
    fixturedef: "pytest.FixtureDef[Any]", request: pytest.FixtureRequest
) -> Generator[None, object, object]:
    if request.scope == "function":
        if daemons := request.config.stash.get(_DAEMONS, None):
            daemons.plan_stop(request.node, fixturedef.argname)
        return (yield)
    setting_up = request.config.stash.setdefault(_SETTING_UP, [])
    setting_up.append(request)
    try:
        return (yield)
    finally:
        setting_up.pop()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    if daemons := item.config.stash.get(_DAEMONS, None):
        daemons.plan_stop(item)
    yield
    if daemons := item.config.stash.get(_DAEMONS, None):
        daemons.check(getattr(item, "fixturenames", ()))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, None, None]:
    try:
        yield
    finally:
        if daemons := item.config.stash.get(_DAEMONS, None):
            daemons.stop_those_of_test()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if daemons := item.config.stash.get(_DAEMONS, None):
        if report.failed and not item.stash.get(_HAS_FAILED, False):
            item.stash[_HAS_FAILED] = True
            _explain(item, report, daemons)
        if report.when == "teardown":
            item.stash[_HAS_FAILED] = False  # it may be run again
            daemons.end_test()
    return report


def pytest_unconfigure(config: pytest.Config) -> None:
    """After Ctrl-C, a test has had no teardown."""
    if daemons := config.stash.get(_DAEMONS, None):
        daemons.close()


def _explain(item: pytest.Item, report: pytest.TestReport, daemons: "Daemons") -> None:
    from inputd.testing.evidence import Evidence

    config, root = item.config, item.config.rootpath / "inputd-evidence"
    if given := config.getoption("inputd_evidence"):
        root = config.invocation_params.dir / given
    evidence = Evidence(root, item.nodeid)
    for title, text in daemons.explain(getattr(item, "fixturenames", ()), evidence):
        # Of the two, only the failure's own text is always in the JUnit XML.
        if add_section := getattr(report.longrepr, "addsection", None):
            add_section(title, text)
        else:
            report.sections.append((title, text))
