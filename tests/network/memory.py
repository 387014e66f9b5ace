"""`python tests/network/memory.py serve ...` is a daemon that can be asked how much it holds."""

import re
import signal
import sys
from pathlib import Path
from typing import NamedTuple

WEIGHABLE = (sys.executable, __file__)


class Memory(NamedTuple):
    blocks: int  # Python's live allocations, which show a leak of a single object
    resident_kib: int  # which also shows buffers, and what C code holds

    def __sub__(self, other):
        return Memory(self.blocks - other.blocks, self.resident_kib - other.resident_kib)


def weigh(daemon):
    """No garbage is collected first, since nothing would do that for a real daemon."""
    daemon.process.send_signal(signal.SIGUSR1)
    blocks = int(daemon.process.stdout.readline())
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return Memory(blocks, int(re.search(r"VmRSS:\s*(\d+)", status)[1]))


if __name__ == "__main__":
    from inputd.cli import main

    signal.signal(signal.SIGUSR1, lambda *_: print(sys.getallocatedblocks(), flush=True))
    main()
