"""A program that kills a game, and all that the game started, once standard input is closed.

That happens however the test's process ends. It is first given the game's ID there.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def kill_with_children(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__" and (given := sys.stdin.read()):
    kill_with_children(int(given))
