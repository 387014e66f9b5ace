"""`python tests/support/memory.py serve ...` is a daemon that can be asked how much it holds."""

import gc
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
    """The blocks are counted after a collection of garbage, and the resident size before it."""
    kib = resident_kib(daemon)
    daemon.process.send_signal(signal.SIGUSR1)
    return Memory(int(daemon.process.stdout.readline()), kib)


def resident_kib(daemon):
    """Without mapped files, whose pages the kernel may evict, which would hide a leak."""
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(r"RssAnon:\s*(\d+)", status)[1])


def _print_blocks(*_):
    # The interpreter's cache of attributes takes many minutes to fill its 4,096 places with names.
    sys._clear_type_cache()
    gc.collect()
    print(sys.getallocatedblocks(), flush=True)


if __name__ == "__main__":
    from inputd.cli import main

    signal.signal(signal.SIGUSR1, _print_blocks)
    main()
