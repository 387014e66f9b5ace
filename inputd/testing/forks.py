"""Starts daemons as forks of `fork_server.py`, since most of a start is spent on imports.

Each is a new process all the same, so nothing passes from one test, or one example, to the next.
"""

import atexit
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

_PATIENCE_S = 120


class _ForkServer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._line.settimeout(_PATIENCE_S)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("fork_server.py")],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the test, which then stops its daemons
            )
        atexit.register(self.close)

    def ask(self, request: Mapping[str, Any], *streams: int) -> int:
        with self._lock:
            try:
                socket.send_fds(self._line, [json.dumps(request).encode()], streams)
                if answer := self._line.recv(32):
                    return int(answer)
                raise ConnectionError("the fork server has ended")
            except BaseException:
                self.close()  # or its late answer would pass for the next one
                _server_of.cache_clear()
                raise

    def close(self) -> None:
        self._line.close()
        self._process.kill()
        self._process.wait()


@cache
def _server_of(pid: int) -> _ForkServer:
    return _ForkServer()


class Fork:
    """As much of a `Popen` as `DaemonProcess` needs. Raises OSError if it cannot be had."""

    def __init__(
        self, arguments: Sequence[str], environment: Mapping[str, str], log: IO[bytes]
    ) -> None:
        self.returncode: int | None = None
        self._server = _server_of(os.getpid())
        request = {"arguments": arguments, "environment": environment, "folder": str(Path.cwd())}
        reading, writing = os.pipe()
        try:
            self.pid = self._server.ask(request, writing, log.fileno())
        except BaseException:
            os.close(reading)
            raise
        finally:
            os.close(writing)
        self.stdout = os.fdopen(reading)
        self._hang_up = select.poll()
        self._hang_up.register(reading, select.POLLHUP)

    def poll(self) -> int | None:
        return self._status_within(0)

    def terminate(self) -> None:
        self._signal(signal.SIGTERM)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)

    def communicate(self, *, timeout: float | None = None) -> None:
        if self._status_within(timeout) is None:
            raise subprocess.TimeoutExpired("inputd serve", timeout or 0)
        self.stdout.close()

    def _signal(self, number: int) -> None:
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def _status_within(self, timeout_s: float | None) -> int | None:
        timeout_ms = None if timeout_s is None else timeout_s * 1000
        if self.returncode is None and self._hang_up.poll(timeout_ms):
            self.returncode = 1  # if the server has gone, and the status with it
            with suppress(OSError):
                self.returncode = self._server.ask({"reap": self.pid})
        return self.returncode
