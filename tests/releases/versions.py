"""The working tree and each release, behind one interface. A release is installed on first use."""

import io
import json
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path

import pytest

from tests.releases.table import RELEASES
from tests.support.c_client import need_toolchain, run

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(__file__).with_name("programs")

_DRIVER = """
import importlib, json, pathlib, sys, pytest
try:
    module = importlib.import_module("tests.conformance.drivers." + sys.argv[1])
    print(json.dumps(module.command(pathlib.Path(sys.argv[2]))))
except pytest.skip.Exception as skipped:
    print(json.dumps(skipped.msg))
"""


class Version:
    name = "tree"
    source = ROOT
    python = Path(sys.executable)

    def __repr__(self):
        return self.name

    @property
    def inputd(self):
        """-P keeps the current folder, which may be the working tree, off the import path."""
        return (str(self.python), "-P", "-m", "inputd")

    def ask(self, program, *arguments):
        """What one of programs/ prints, under this version."""
        return json.loads(run(self.python, "-P", PROGRAMS / program, *arguments))

    def driver(self, client, folder):
        """The command line of a conformance driver, built as this version's own tests build it."""
        command = [self.python, "-c", _DRIVER, client, folder]
        answer = json.loads(subprocess.check_output(command, cwd=self.source))
        return answer if isinstance(answer, list) else pytest.skip(answer)

    @cached_property
    def shared_c(self):
        """A folder with inputd/libinputd.so, and a conformance `driver` that is linked to it."""
        need_toolchain()
        folder = self.source / "build" / "c-shared"
        with locked(folder):
            tests = self.source / "tests" / "clients" / "c"
            run("cmake", "-S", tests, "-B", folder, "-DBUILD_SHARED_LIBS=ON")
            run("cmake", "--build", folder, "--target", "driver", "--parallel", 2)
        return folder


class Released(Version):
    def __init__(self, release):
        self.name = release.commit
        self.formats = release.formats
        self.clients = release.clients
        self._folder = ROOT / "build" / "releases" / release.commit

    @cached_property
    def source(self):
        source = self._folder / "source"
        with locked(self._folder):
            if not source.exists():
                with tarfile.open(fileobj=io.BytesIO(_archive(self.name))) as archive:
                    archive.extractall(self._folder / "unpacking", filter="data")
                (self._folder / "unpacking").rename(source)
        return source

    @cached_property
    def python(self):
        source, venv = self.source, self._folder / "venv"
        wanted = (f"{source}[pygame]", "pytest")  # pygame brings mapping lines
        with locked(self._folder):
            if not (venv / "installed").exists():
                run(sys.executable, "-m", "venv", "--clear", venv)
                run(venv / "bin" / "python", "-m", "pip", "install", "--quiet", *wanted)
                (venv / "installed").touch()
        return venv / "bin" / "python"

    def has_scenario(self, name):
        """Whether its own conformance run had this scenario, so that it can be held to it."""
        if sys.platform == "win32":
            return False  # releases are built only on Linux
        scenarios = _scenarios(self.name)
        return f"def {name}(" in scenarios or not scenarios  # with no history, each says so


TREE = Version()
RELEASED = [Released(release) for release in RELEASES]


def _archive(commit):
    done = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if done.returncode:
        pytest.skip(f"{commit} is not in this clone's history. Try `git fetch --unshallow`")
    return done.stdout


@cache
def _scenarios(commit):
    command = ["git", "grep", "-h", "^def test_", commit, "--", "tests/conformance"]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout


@contextmanager
def locked(folder):
    """Parallel test runs share one build."""
    import fcntl  # not on Windows, which uses only the working tree

    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
