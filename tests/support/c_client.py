"""Builds the C client's test programs, and runs them."""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIBRARY = ROOT / "clients" / "c"
BUILD = ROOT / "build" / "c-tests"
PATIENCE_S = 600


def run(*command, stdin=""):
    done = subprocess.run(
        list(map(str, command)), input=stdin, capture_output=True, text=True, timeout=PATIENCE_S
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


@cache
def need_toolchain():
    need("cc", "cmake", "make")
    source = "#include <msgpack.h>\n#include <sodium.h>\n"
    if subprocess.run(["cc", "-E", "-"], input=source, capture_output=True, text=True).returncode:
        pytest.skip("the headers of msgpack-c and libsodium are not installed")


def _build(source, folder, *settings):
    """Parallel test runs share one build."""
    import fcntl

    need_toolchain()
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run("cmake", "-S", source, "-B", folder, *settings)
        run("cmake", "--build", folder, "--parallel", 2)
    return folder


@cache
def programs():
    """The folder that they are in."""
    if sys.platform == "win32":
        return ROOT / "build" / "windows" / "c"  # only the driver, which `make test-windows` built
    return _build(ROOT / "tests" / "clients" / "c", BUILD)


@cache
def shared_library():
    """The folder that it is in. It has no sanitizers, so any program can load it."""
    return _build(LIBRARY, ROOT / "build" / "c-library", "-DBUILD_SHARED_LIBS=ON")


def answers(program, instructions, *arguments):
    output = run(programs() / program, *arguments, stdin="".join(f"{i}\n" for i in instructions))
    return [json.loads(line) for line in output.split("\n")[:-1]]
