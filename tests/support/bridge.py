"""`inputd bridge` as a child process."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.daemon import INPUTD, PATIENCE_S, wait_until


class BridgeProcess:
    def __init__(self, process, folder):
        self.process = process
        self._folder = folder

    @property
    def printed(self):
        return (self._folder / "out").read_text().splitlines()

    @property
    def log(self):
        return (self._folder / "log").read_text()

    @property
    def address(self):
        return self.printed[0].removeprefix("listening on ")

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_S)


@contextmanager
def bridge(kind, *arguments, env=None, program=INPUTD):
    """Gives it once it has printed its first line. One that listens gets a free port."""
    listen = () if kind == "pad" else ("--listen", "127.0.0.1:0")
    command = list(map(str, (*program, "bridge", kind, *listen, *arguments)))
    with tempfile.TemporaryDirectory(prefix="inputd-") as name:
        folder = Path(name)
        with (folder / "out").open("w") as out, (folder / "log").open("w") as log:
            process = subprocess.Popen(
                command, stdout=out, stderr=log, env=os.environ | (env or {})
            )
        running = BridgeProcess(process, folder)
        try:
            wait_until(lambda: running.printed or process.poll() is not None)
            assert running.printed, running.log
            yield running
        finally:
            process.kill()
            process.wait()
