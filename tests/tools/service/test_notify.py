"""The daemon's side of Type=notify, against a real socket."""

import os
import signal
import socket
import sys
import uuid

import pytest

from tests.support.daemon import PATIENCE_S, serve, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")

PERIOD_S = 0.15
# Only the loop hangs, until SIGUSR2. A watchdog that a thread fed would not notice.
HANGS_ON_SIGUSR1 = """
import signal, sys
from inputd.cli import main

def hang(*_):
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
    print("hung", file=sys.stderr, flush=True)
    signal.sigwait([signal.SIGUSR2])

signal.signal(signal.SIGUSR1, hang)
main()
"""


class Manager:
    def __init__(self, listener, name):
        self._listener = listener
        listener.bind(name.replace("@", "\0", 1) if name.startswith("@") else name)
        self.variables = {"NOTIFY_SOCKET": name, "WATCHDOG_USEC": str(int(PERIOD_S * 1e6))}

    def hear(self, timeout_s=PATIENCE_S):
        self._listener.settimeout(timeout_s)
        try:
            return self._listener.recv(256).decode()
        except (TimeoutError, BlockingIOError):
            return None

    def backlog(self):
        return list(iter(lambda: self.hear(0), None))

    def until(self, state):
        assert state in iter(self.hear, None)


@pytest.fixture
def listener():
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        yield listener


@pytest.fixture
def manager(listener):
    return Manager(listener, f"@inputd-test-{uuid.uuid4()}")


def test_idle_daemon_feeds_the_watchdog_and_a_hung_one_does_not(manager):
    with serve(env=manager.variables, program=(sys.executable, "-c", HANGS_ON_SIGUSR1)) as daemon:
        manager.until("READY=1")
        assert [manager.hear() for _ in range(5)] == ["WATCHDOG=1"] * 5

        daemon.process.send_signal(signal.SIGUSR1)
        wait_until(lambda: "hung" in daemon.log)
        manager.backlog()
        assert manager.hear(4 * PERIOD_S) is None

        daemon.process.send_signal(signal.SIGUSR2)
        assert manager.hear() == "WATCHDOG=1"


def test_daemon_says_ready_and_stopping_and_no_more_without_a_watchdog(listener, tmp_path):
    manager = Manager(listener, str(tmp_path / "n"))
    with serve(env=manager.variables | {"WATCHDOG_USEC": ""}) as daemon:
        assert manager.hear() == "READY=1"
        assert daemon.stop() == 0
    assert manager.backlog() == ["STOPPING=1"]


def test_watchdog_of_another_process_is_not_fed(manager):
    with serve(env=manager.variables | {"WATCHDOG_PID": str(os.getpid())}):
        assert manager.hear() == "READY=1"
        assert manager.hear(2 * PERIOD_S) is None
