"""What every row needs: the daemon, the C programs, scratch files, and a look into a process."""

import itertools
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from tests.support.daemon import serve

ROOT = Path(__file__).parents[2]
INPUTD = Path(sys.executable).with_name("inputd")
ONE_BUTTON = 'tick_hz = {}\naxes.move.bind = "left_stick"\nactions.jump = "south"\n'


class Rig:
    def __init__(self, folder, quick):
        self.quick = quick  # only shows that everything runs
        self.delays_under_loss = {}  # kept for the plot: by transport, then by percent
        self._folder = folder
        self._numbers = itertools.count()

    def rounds(self, count):
        return range(1 if self.quick else count)

    def seconds(self, seconds):
        return 0.3 if self.quick else seconds

    @cached_property
    def env(self):
        """Python keeps its bytecode, as it does once installed. The user's settings stay out."""
        return {
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONUNBUFFERED": "",
            "PYTHONPYCACHEPREFIX": str(self._folder / "bytecode"),
            "XDG_CONFIG_HOME": str(self._folder),
            "INPUTD_KEY": "",
        }

    def file(self, text=""):
        path = self._folder / f"file-{next(self._numbers)}"
        path.write_text(text)
        return path

    def pipe(self):
        path = self._folder / f"pipe-{next(self._numbers)}"
        os.mkfifo(path)
        return path

    def program(self, name, *more):
        """The program c/NAME.c, built with these further arguments to the compiler."""
        path = self._folder / name
        if not path.exists():
            source = Path(__file__).parent / "c" / f"{name}.c"
            subprocess.run(["cc", "-O2", "-Wall", "-o", path, source, *more], check=True)
        return path

    def serve(self, config, *arguments, env=None, program=(INPUTD,)):
        arguments = ("--config", self.file(config), *arguments)
        return serve(*arguments, env=self.env | (env or {}), program=program)

    def play(self, config, script, *arguments, **options):
        """A daemon that plays the script once a client has joined, and then says goodbye."""
        played = ("--play", self.file(script), "--exit-when-done")
        return self.serve(config, *played, *arguments, **options)

    @contextmanager
    def running(self, *command, stdin="", stdout=subprocess.PIPE):
        with (
            (self.file(stdin) if stdin else Path(os.devnull)).open() as given,
            subprocess.Popen(
                list(map(str, command)),
                stdin=given,
                stdout=stdout,
                text=True,
                env=os.environ | self.env,
                cwd=ROOT,
            ) as process,
        ):
            try:
                yield process
            finally:
                process.kill()


def cpu_ns(pid):
    """Of all its threads, in the kernel too."""
    return sum(int(path.read_text().split()[0]) for path in _of_threads(pid, "schedstat"))


def wakeups(pid):
    """How often any of its threads has gone to sleep."""
    return sum(_status(path, "voluntary_ctxt_switches") for path in _of_threads(pid, "status"))


def peak_mb(pid):
    return _status(Path(f"/proc/{pid}/status"), "VmHWM") * 1024 / 1e6


def _of_threads(pid, name):
    return Path(f"/proc/{pid}/task").glob(f"*/{name}")


def _status(path, field):
    return int(path.read_text().partition(f"\n{field}:")[2].split()[0])
