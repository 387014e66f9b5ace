"""The real processes and the pad that the chaos test plays with."""

import contextlib
import fcntl
import json
import os
import select
import signal
import subprocess
from pathlib import Path

from inputd.core.events import Identity, Plug, Report
from inputd.io.journal.records import write_line
from tests.support.daemon import PATIENCE_S


class Process:
    def __init__(self, command, **pipes):
        self._child = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **pipes)

    def signal(self, number):
        self._child.send_signal(number)

    def read_line(self):
        assert select.select([self._child.stdout], [], [], PATIENCE_S)[0], "it says nothing"
        line = self._child.stdout.readline()
        assert line, f"it ended with status {self._child.wait()}"
        return line

    def stop(self):
        self.signal(signal.SIGTERM)
        self.signal(signal.SIGCONT)
        assert self._child.wait(PATIENCE_S) == 0
        self.kill()

    def kill(self):
        with self._child:
            self._child.kill()


class Daemon(Process):
    def __init__(self, version, config, log, address):
        options = ["--source", "none", "--allow-feed", "--config", config, "--listen", address]
        with log.path.open("wb") as stderr:
            super().__init__([*version.inputd, "serve", *options], stderr=stderr)


class Game(Process):
    def __init__(self, version, address, sync):
        program = Path(__file__).with_name("game.py")
        command = [version.python, "-P", program, address, *["sync"] * sync]
        super().__init__(command, stdin=subprocess.PIPE)

    def ask(self, method="standing", *arguments):
        print(json.dumps([method, *arguments]), file=self._child.stdin, flush=True)
        return json.loads(self.read_line())


class Log:
    """A pipe for the daemon's stderr, which can be filled and left unread."""

    def __init__(self, path):
        os.mkfifo(path)
        self.path = path
        self.text = ""
        self._pipe = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        fcntl.fcntl(self._pipe, fcntl.F_SETPIPE_SZ, 4096)

    def fill(self):
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(self._pipe, b"\0")

    def read(self):
        with contextlib.suppress(BlockingIOError):
            while True:
                self.text += os.read(self._pipe, 4096).decode(errors="replace").replace("\0", "")

    def close(self):
        os.close(self._pipe)


class Pad:
    """Player 1's. It is plugged in again whenever the daemon has forgotten it."""

    def __init__(self, tool):
        self._tool = tool
        self._connections = 0

    def report(self, values):
        connections, time_ns = self._tool.connections, self._tool.time_ns
        events = [Report(time_ns, "pad", values)]
        if connections != self._connections:
            events.insert(0, Plug(time_ns, "pad", Identity("Pad"), 1))
        self._connections = connections
        self._tool.notify("feed", {"records": [write_line(each).decode() for each in events]})
