"""A real Docker Compose, on the mock of its engine."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.docker.api import served
from tests.docker.containers import DOCKER
from tests.docker.engine import Engine
from tests.support.daemon import PATIENCE_S
from tests.support.netns import lan


@contextmanager
def docker(folder, stages):
    with lan():  # skips where there can be none
        pass
    with Engine(folder, stages) as engine, served(engine) as variables:
        yield Docker(engine, variables)


def program(version=None):
    """The newest, or one that tests/rig/get-compose installs."""
    name = f"docker-compose-{version}" if version else "docker-compose"
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH: see tests/rig/get-compose")


def winners(log):
    return sorted(map(int, re.findall(r"player (\d+): all \d+ edges as expected", log)))


class Docker:
    def __init__(self, engine, variables):
        self.engine = engine
        self._variables = {"PATH": os.environ["PATH"], "HOME": str(engine.folder), **variables}

    def compose(self, *words, version=None, **variables):
        """Gives its exit status and output."""
        return finish(self._start([program(version), *words], DOCKER, variables))

    def start_match(self, *words, version=None, **variables):
        command = [sys.executable, DOCKER / "run_match.py", *words]
        return self._start(command, self.engine.folder, {"COMPOSE": program(version), **variables})

    def match(self, *words, **settings):
        return finish(self.start_match(*words, **settings))

    def _start(self, command, folder, variables):
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=self._variables | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.engine.enter_context(process)
        self.engine.callback(process.kill)
        return process


def finish(process):
    output, _ = process.communicate(timeout=5 * PATIENCE_S)
    return process.returncode, output
