"""The real `inputd` program, and patient waiting for what it does."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

from inputd.testing.process import DaemonProcess
from inputd_client import Goodbye

INPUTD = (sys.executable, "-m", "inputd")
PATIENCE_S = 120


def inputd(*arguments, env=None, **options):
    """Run a command to its end."""
    options.setdefault("input", "")
    return subprocess.run(
        [*INPUTD, *map(str, arguments)],
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        **options,
    )


@contextmanager
def serve(*arguments, env=None, program=INPUTD):
    """`inputd serve` on a free port: `.address`, `.log`, `.process` and `.stop() -> status`."""
    daemon = DaemonProcess(["--source", "none", *map(str, arguments)], env or {}, program)
    try:
        yield daemon
    finally:
        daemon.stop()


def wait_until(condition):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(0.01)
    return result


class Seen:
    """Every line that a client gets from now on."""

    def __init__(self, client):
        self.client = client
        self.lines = []
        self.edges = []
        client.on_line(self.lines.append)

    def poll(self):
        self.edges += self.client.poll()
        return self

    def until(self, condition):
        wait_until(lambda: condition(self.poll()))
        return self

    def until_line(self, kind):
        return self.until(lambda _: any(isinstance(line, kind) for line in self.lines))

    def until_goodbye(self):
        return self.until_line(Goodbye)

    def until_edge(self, words):
        """Such as "jump trigger" or "jump interrupt unplugged"."""
        return self.until(lambda _: words in self.words)

    @property
    def words(self):
        return [" ".join(filter(None, (e.action, e.kind, e.reason))) for e in self.edges]
