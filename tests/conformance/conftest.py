from importlib import import_module
from pathlib import Path

import pytest

from tests.conformance.driver import Driver
from tests.support.daemon import PATIENCE_S

CLIENTS = sorted(path.stem for path in Path(__file__).with_name("drivers").glob("*.py"))


@pytest.fixture(scope="session", params=CLIENTS)
def driver_command(request, tmp_path_factory):
    module = import_module(f"tests.conformance.drivers.{request.param}")
    return module.command(tmp_path_factory.mktemp(request.param))


@pytest.fixture
def drive(driver_command, request):
    def start(
        address, *instructions, role="own", player=1, timeout_s=PATIENCE_S, key=None, env=None
    ):
        arguments = [address, role, str(player), str(int(timeout_s * 1000)), *filter(None, [key])]
        driver = Driver([*driver_command, *arguments], instructions, env or {})
        request.addfinalizer(driver.stop)
        return driver

    return start


@pytest.fixture
def script(tmp_path):
    def write(*lines, name="pads.script"):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return write
