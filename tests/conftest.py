import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

DATA = Path(__file__).parents[2] / "shared" / "data"

# Or every daemon that a test starts compiles the package anew, which is most of its time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A background job ignores SIGINT, and `nohup` SIGHUP. The tests' children would inherit that.
for number in signal.valid_signals():
    if signal.getsignal(number) is signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips",
        action="store_true",
        help="fail a test that would be skipped, but for want of the public data",
    )


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests mostly wait."""
    return min((os.cpu_count() or 1) + 1, 8)


def pytest_runtest_setup(item):
    if item.get_closest_marker("kernel") and not os.access("/dev/uinput", os.W_OK):
        pytest.skip("needs /dev/uinput: `make test-kernel` runs it in a virtual machine")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    lacks_data = "data" in item.fixturenames and not DATA.is_dir()
    if report.skipped and item.config.getoption("--no-skips") and not lacks_data:
        report.outcome = "failed"
        report.longrepr = f"may not be skipped here: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _no_settings_of_the_user(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("xdg")))
    for name in list(os.environ):
        if name.startswith(("INPUTD_", "SDL_GAMECONTROLLERCONFIG")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def data():
    """The folder of other people's recordings and device descriptions."""
    if not DATA.is_dir():
        pytest.skip("the public recordings are not at ../shared/data")
    return DATA
