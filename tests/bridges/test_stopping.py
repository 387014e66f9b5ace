import sys

import pytest

from tests.support.bridge import bridge
from tests.support.daemon import PATIENCE_S, serve

# As when a signal comes just before the main thread's wait, which it then does not interrupt.
SIGNALS_ANOTHER_THREAD = """
import os, signal, sys, threading, time
from inputd.cli import main

def stop():
    while not os.fstat(1).st_size:
        time.sleep(0.05)
    time.sleep(0.5)
    signal.pthread_kill(threading.get_ident(), signal.SIGTERM)

threading.Thread(target=stop, daemon=True).start()
main()
"""


@pytest.mark.parametrize("kind", ["dsu", "web"])
def test_a_signal_ends_an_idle_bridge_even_if_it_interrupts_no_wait(kind):
    program = sys.executable, "-c", SIGNALS_ANOTHER_THREAD
    with serve() as daemon, bridge(kind, daemon.address, program=program) as running:
        assert running.process.wait(PATIENCE_S) == 0
