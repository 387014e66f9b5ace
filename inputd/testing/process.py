"""`inputd serve` as a child process, on a free port."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from inputd.errors import RunError

_READY = "listening on "
_PATIENCE_S = 120


class DaemonProcess:
    """Returns once the daemon listens. The caller's `INPUTD_` variables do not reach it."""

    def __init__(
        self,
        arguments: Sequence[str | Path],
        environment: Mapping[str, str] = {},
        program: Sequence[str] = (sys.executable, "-m", "inputd"),
    ) -> None:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("INPUTD_")}
        self._folder = tempfile.TemporaryDirectory(prefix="inputd-")
        self._log_path = Path(self._folder.name, "log")
        self._final_log: str | None = None
        with self._log_path.open("wb") as log:
            self.process = subprocess.Popen(
                [*program, "serve", "--listen", "127.0.0.1:0", *arguments],
                env=inherited | dict(environment),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.address = self._await_address()

    @property
    def log(self) -> str:
        if self._final_log is not None:
            return self._final_log
        return self._log_path.read_text(encoding="utf-8", errors="replace")

    def stop(self) -> int:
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
