from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.conformance.driver import Driver
from tests.releases.versions import RELEASED, TREE, Version
from tests.support import daemon
from tests.support.c_client import run
from tests.support.daemon import PATIENCE_S

CLIENTS = sorted(path.stem for path in Path(__file__).with_name("drivers").glob("*.py"))
LINKED = "linked"  # a release's C program, which finds the working tree's shared library


class Pairing(NamedTuple):
    client: str
    client_version: Version = TREE
    daemon_version: Version = TREE

    def __str__(self):
        return f"{self.client_version}-{self.client}-on-{self.daemon_version}"


def trait(client, name, default):
    return getattr(import_module(f"tests.conformance.drivers.{client}"), name, default)


def pairings(scenario, module):
    feature, file = getattr(module, "NEEDS", None), module.__name__.rpartition(".")[2]
    able = [name for name in CLIENTS if feature in (None, *trait(name, "FEATURES", ()))]
    able = [name for name in able if file not in trait(name, "LEFT_OUT", ())]
    clients = [name for name in able if not trait(name, "IS_HEAVY", False)]
    for name in able:
        yield pytest.param(Pairing(name), marks=() if name in clients else pytest.mark.system)
    for release in (each for each in RELEASED if each.has_scenario(scenario)):
        mixed = [Pairing(client, release) for client in (*release.clients, LINKED)]
        mixed += [Pairing(client, TREE, release) for client in clients]
        yield from (pytest.param(each, marks=pytest.mark.release) for each in mixed)


def pytest_generate_tests(metafunc):
    if "pairing" in metafunc.fixturenames:
        found = pairings(metafunc.function.__name__, metafunc.module)
        metafunc.parametrize("pairing", list(found), ids=str)


@pytest.fixture(scope="session")
def driver_commands(tmp_path_factory):
    @cache
    def build(client, version):
        if client != LINKED:
            return version.driver(client, tmp_path_factory.mktemp(client))
        library, program = TREE.shared_c / "inputd", version.shared_c / "driver"
        command = ["env", f"LD_LIBRARY_PATH={library}"]
        assert str(library) in run(*command, "ldd", program)
        return [*command, str(program)]

    return build


@pytest.fixture
def serve(pairing):
    return partial(daemon.serve, program=pairing.daemon_version.inputd)


@pytest.fixture
def drive(pairing, driver_commands, start_driver):
    driver_commands(pairing.client, pairing.client_version)  # built before any daemon waits for it
    return partial(start_driver, pairing.client, pairing.client_version)


@pytest.fixture
def start_driver(driver_commands, request):
    def start(
        client,
        version,
        address,
        *instructions,
        role="own",
        player=1,
        timeout_s=PATIENCE_S,
        key=None,
        config=None,
        env=None,
        under=(),
    ):
        arguments = [address, role, str(player), str(int(timeout_s * 1000)), *filter(None, [key])]
        env = (env or {}) | ({"DRIVER_CONFIG": str(config)} if config else {})
        driver = Driver([*under, *driver_commands(client, version), *arguments], instructions, env)
        request.addfinalizer(driver.stop)
        return driver

    return start


@pytest.fixture
def script(tmp_path):
    def write(*lines, name="pads.script"):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return write
