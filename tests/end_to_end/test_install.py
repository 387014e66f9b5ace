"""What a user installs works outside the checkout."""

import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

pytestmark = pytest.mark.system

ROOT = Path(__file__).parents[2]
GAME = """
from inputd.testing import Daemon
from inputd_client import AsyncClient

with Daemon() as daemon:
    game = daemon.client()
    daemon.pad().tap("south")
    daemon.step()
    print(*(edge.kind for edge in game.poll()))
"""


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def dependencies(system, machine):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    there = {"sys_platform": system, "platform_machine": machine}
    return [
        f"{each.name}{each.specifier}"
        for each in map(Requirement, project["dependencies"])
        if each.marker is None or each.marker.evaluate(there)
    ]


def test_an_install_from_git_works_with_no_pygame_and_no_checkout(write):
    run(sys.executable, "-m", "venv", "env")
    run("env/bin/pip", "install", "--quiet", f"git+{ROOT.as_uri()}")
    assert "pygame" not in run("env/bin/pip", "list")
    run("env/bin/inputd", "init")
    assert "attack" in run("env/bin/inputd", "check")
    run("env/bin/inputd", "replay", write("pad.script", "1t tap west"), "--timeline", "out.html")
    assert run("env/bin/python", "-c", GAME) == "begin trigger\n"


def test_the_pip_that_python_ships_installs_the_pygame_extra_from_git():
    """That of Python 3.11 refuses an address with no host, so a clone's needs `localhost`."""
    run(sys.executable, "-m", "venv", "env")
    run("env/bin/pip", "install", "--quiet", f"inputd[pygame] @ git+file://localhost{ROOT}")
    run("env/bin/python", "-c", "import inputd; inputd.Local(source='pygame').close()")


@pytest.mark.parametrize(
    ("system", "machine", "wheels"),
    [
        ("linux", "aarch64", "manylinux2014_aarch64 manylinux_2_28_aarch64"),
        ("win32", "ARM64", "win_arm64"),
    ],
)
def test_no_compiler_is_needed_on(system, machine, wheels):
    platforms = [f"--platform={each}" for each in wheels.split()]
    download = "-m", "pip", "download", "--quiet", "--only-binary=:all:", "--python-version=3.11"
    run(sys.executable, *download, *platforms, *dependencies(system, machine))
    assert any(Path().glob(f"msgspec-*{machine.lower()}.whl"))


def test_uvloop_is_not_compiled_on_32_bit_arm():
    assert "uvloop" in str(dependencies("linux", "x86_64"))
    assert "uvloop" not in str(dependencies("linux", "armv7l"))


def test_the_wheel_holds_just_the_three_packages_and_the_licence():
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
    with zipfile.ZipFile(next(Path().glob("inputd-*.whl"))) as wheel:
        tops = {name.partition("/")[0] for name in wheel.namelist() if ".dist-info" not in name}
        (info,) = (top for top in zipfile.Path(wheel).iterdir() if top.suffix == ".dist-info")
        assert "License-Expression: MIT" in (info / "METADATA").read_text("utf-8").splitlines()
        assert (info / "licenses/LICENSE").read_bytes() == (ROOT / "LICENSE").read_bytes()
    assert tops == {"inputd", "inputd_client", "inputd_protocol"}
