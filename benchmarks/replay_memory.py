"""The peak memory of `inputd replay --json` for a minute and for an hour of four pads, on Linux.

Run it as `python -m benchmarks.replay_memory`.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.journals import write_four_pads

# The peak that the kernel tells a parent starts from the parent's own, so the child reports it.
REPLAY = """
import atexit, sys
from inputd.cli import main
atexit.register(lambda: sys.stderr.write(open("/proc/self/status").read()))
main()
"""


def peak_mib(journal):
    command = [sys.executable, "-c", REPLAY, "replay", journal, "--json"]
    run = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(run.stderr.partition(b"VmHWM:")[2].split()[0]) / 1024


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        journal = Path(folder, "four-pads.journal")
        for minutes in (1, 60):
            write_four_pads(journal, minutes * 60)
            size_mb = journal.stat().st_size / 1e6
            print(f"{minutes:2} min: journal {size_mb:5.1f} MB, peak {peak_mib(journal):.1f} MiB")
