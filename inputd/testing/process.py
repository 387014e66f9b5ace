"""`inputd serve` as a child process, on a free port."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from inputd.errors import RunError
from inputd.testing.forks import Fork

_READY = "listening on "
_PATIENCE_S = 120


def clean_environment() -> dict[str, str]:
    """Without what a developer has set for the daemon on their desk, or systemd for the caller."""
    theirs = ("INPUTD_", "NOTIFY_SOCKET", "WATCHDOG_")
    return {name: value for name, value in os.environ.items() if not name.startswith(theirs)}


class DaemonProcess:
    """Returns once the daemon listens. With no `program`, it is a fork where that can be had."""

    def __init__(
        self,
        arguments: Sequence[str | Path],
        environment: Mapping[str, str] = {},
        program: Sequence[str] | None = None,
    ) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="inputd-")
        self._log_path = Path(self._folder.name, "log")
        self._final_log: str | None = None
        words = ["serve", "--listen", "127.0.0.1:0", *map(str, arguments)]
        with self._log_path.open("wb") as log:
            self.process = _start(program, words, clean_environment() | dict(environment), log)
        self.address = self._await_address()

    @property
    def log(self) -> str:
        if self._final_log is not None:
            return self._final_log
        return self._log_path.read_text(encoding="utf-8", errors="replace")

    def stop(self) -> int | None:
        """Ask it to stop, if it has not, and give its exit status."""
        if self._final_log is None:
            self.process.terminate()
            try:
                self.process.communicate(timeout=10)
            except subprocess.TimeoutExpired:
                self.process.kill()
                self.process.communicate()
            self._final_log = self.log
            self._folder.cleanup()
        return self.process.returncode

    def _await_address(self) -> str:
        assert self.process.stdout is not None
        deadline = threading.Timer(_PATIENCE_S, self.process.kill)
        deadline.start()
        try:
            line: str = self.process.stdout.readline()
        finally:
            deadline.cancel()
        if not line.startswith(_READY):
            self.stop()
            raise RunError(f"inputd serve did not start: {self.log.strip()}")
        return line.removeprefix(_READY).strip()


def _start(
    program: Sequence[str] | None, words: list[str], environment: dict[str, str], log: IO[bytes]
) -> "subprocess.Popen[str] | Fork":
    if program is None and sys.platform == "linux":
        with suppress(OSError):
            return Fork(words, environment, log)
    return subprocess.Popen(
        [*(program or (sys.executable, "-m", "inputd")), *words],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=log,
        text=True,
    )
