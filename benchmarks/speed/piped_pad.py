"""A pad whose reports come down a pipe, each stamped as it is made, as the kernel would.

uinput needs a virtual machine here, which is far too slow to time. Run as a program, this is
`inputd` with the pipe named by the first argument in place of evdev.
"""

import os
import struct
import sys
import time

from inputd.core.events import Identity, Plug, Report
from inputd.io.sources import live

REPORT = struct.Struct("qB")  # when it was made, and whether the button is down


def read_reports(descriptor):
    try:
        return list(REPORT.iter_unpack(os.read(descriptor, 256 * REPORT.size)))
    except BlockingIOError:
        return []


def open_pipe(path):
    return os.open(path, os.O_RDWR | os.O_NONBLOCK)


class PipedPad:
    def __init__(self, path):
        self._descriptor = open_pipe(path)
        self._is_plugged = False

    def fileno(self):
        return self._descriptor

    def next_read_ns(self):
        return None if self._is_plugged else 0

    def read(self):
        if not self._is_plugged:
            self._is_plugged = True
            return [Plug(time.monotonic_ns(), "pipe", Identity("Piped pad"))]
        reports = read_reports(self._descriptor)
        return [Report(made_ns, "pipe", {"south": float(down)}) for made_ns, down in reports]

    def want(self, controls): ...

    def configure(self, config): ...

    def close(self): ...


def use_as_the_source(path):
    """Before `Local` or the daemon is imported."""
    live.open_source = lambda name, config: PipedPad(path)


if __name__ == "__main__":
    from inputd.cli import main

    use_as_the_source(sys.argv.pop(1))
    main()
