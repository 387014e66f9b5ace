"""`inputd` with its CPU time told apart by stage. SIGUSR1 adds the totals to the file in STAGES."""

import json
import os
import signal
import time
from collections import Counter
from pathlib import Path

from inputd.cli import main
from inputd.core.clocks import RealClock
from inputd.server.daemon import Server
from inputd.server.head_start import HeadStart
from inputd.server.network import Network
from inputd_protocol.daemon import DaemonEnd

REST = "waking, planning and other threads"
# Only what is called a few times a tick, so that the timing costs little.
STAGES = {
    "the filters and the engine": (RealClock, "advance"),
    "making datagrams": (DaemonEnd, "publish"),
    "sending them": (Network, "send"),
    "reading the socket": (Network, "receive"),
    "acknowledgements and resends": (Server, "_serve"),
    "the spin": (HeadStart, "spin_until"),
}

_spent_ns = Counter()
_inside = [REST]


def _timed(stage, method):
    def timed(*arguments):
        start_ns = time.thread_time_ns()
        _inside.append(stage)
        result = method(*arguments)
        _inside.pop()
        took_ns = time.thread_time_ns() - start_ns
        _spent_ns[stage] += took_ns
        _spent_ns[_inside[-1]] -= took_ns
        return result

    return timed


def _report(*_):
    totals = {stage: _spent_ns[stage] for stage in STAGES}
    totals[REST] = time.process_time_ns() + _spent_ns[REST]
    with Path(os.environ["STAGES"]).open("a") as file:
        print(json.dumps(totals), file=file)


if __name__ == "__main__":
    for stage, (owner, name) in STAGES.items():
        setattr(owner, name, _timed(stage, getattr(owner, name)))
    signal.signal(signal.SIGUSR1, _report)
    main()
