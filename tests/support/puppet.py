"""Calls into a running C# program, as tests/clients/csharp/programs/Puppet.cs describes."""

import json
import subprocess
import threading
from contextlib import contextmanager
from functools import partial

from tests.support.csharp import program
from tests.support.daemon import PATIENCE_S


class ThrownError(Exception):
    def __init__(self, error, message, reason=None):
        super().__init__(f"{error}: {message}")
        self.reason = reason


class Remote:
    """A C# class or object. Its methods and its properties are both called."""

    def __init__(self, process, target):
        self._process = process
        self._target = target

    def __str__(self):
        return str(self._target)

    def __getattr__(self, member):
        if not member[0].isupper():
            raise AttributeError(member)
        return partial(self._call, member) if self._target != "" else Remote(self._process, member)

    def _call(self, member, *arguments):
        words = [each.hex() if isinstance(each, bytes) else each for each in arguments]
        print(self, member, *words, sep="\t", file=self._process.stdin, flush=True)
        deadline = threading.Timer(PATIENCE_S, self._process.kill)
        deadline.start()
        answer = self._process.stdout.readline()
        deadline.cancel()
        match json.loads(answer):
            case {"object": number}:
                return Remote(self._process, number)
            case {"error": _} as thrown:
                raise ThrownError(**thrown)
            case other:
                return other.get("result")


@contextmanager
def puppet(runtime):
    """Gives the classes: `csharp.InputdClient.Connect(address)`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*program(runtime), "puppet"], encoding="utf-8", **pipes) as process:
        yield Remote(process, "")
