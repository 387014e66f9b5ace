"""From a tick's deadline until an emulator has the press."""

import time
from contextlib import closing, contextmanager

from benchmarks.speed.bridges import added_delay
from tests.support.dsu import Emulator, read_pad


def dsu(rig):
    yield from added_delay(rig, "dsu", _emulator)


@contextmanager
def _emulator(address):
    is_down = False

    def next_change():
        nonlocal is_down
        while True:
            packet = emulator.receive()
            arrived_ns = time.monotonic_ns()
            if ("Cross" in read_pad(packet).bits) != is_down:
                is_down = not is_down
                return arrived_ns

    with closing(Emulator(address)) as emulator:
        yield next_change
