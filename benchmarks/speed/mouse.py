"""What a fast mouse costs the daemon.

uinput needs a virtual machine here, which is far too slow to time. Run as a program, this is
`inputd` with the evdev source on the folder named by the first argument. The node there is a pipe
of the kernel's own events, and only the ioctls that describe it are stood in for.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.speed.results import Result, times
from benchmarks.speed.rig import cpu_ns, wakeups
from benchmarks.speed.timing import WARM_UP_S
from inputd.io.sources import live
from inputd_client import Client
from tests.support.devices import MOUSE

CONFIG = 'axes.look.bind = "mouse"\nactions.fire = "mouse_left"\npads.mouse.mouse = true\n'
FAST_HZ, USUAL_HZ = 8000, 1000


def mouse(rig):
    costs = defaultdict(list)
    for _ in rig.rounds(5):
        for hz in FAST_HZ, USUAL_HZ:
            costs[hz].append(_cost(rig, hz))
    ours, theirs = (list(map(median, zip(*costs[hz], strict=True))) for hz in (FAST_HZ, USUAL_HZ))
    what, against = f"A mouse at {FAST_HZ:,} reports a second", f"one at {USUAL_HZ:,}"
    yield Result(f"{what}, share of a core", "%", ours[0], against, theirs[0], times(2))
    yield Result(f"{what}, wake-ups", "/s", ours[1], against, theirs[1])


def _cost(rig, hz):
    """It counts only if a game that polls 60 times a second gets all of the motion."""
    reports = round(hz * rig.seconds(2))
    pipe = rig.pipe()
    (folder := pipe.with_suffix(".input")).mkdir()
    program = sys.executable, "-m", "benchmarks.speed.mouse", str(folder)
    with (
        pipe.rename(folder / "event0").open("r+b", buffering=0) as node,
        rig.serve(CONFIG, "--source", "evdev", program=program) as daemon,
        Client(daemon.address, timeout=60) as game,
    ):
        pid, moved = daemon.process.pid, 0j
        time.sleep(WARM_UP_S)
        writer = rig.program("mouse")
        before = time.monotonic(), cpu_ns(pid), wakeups(pid)
        with rig.running(writer, hz, reports, stdout=node):
            while moved != reports * (2 - 1j):
                assert time.monotonic() < before[0] + 60, f"only {moved} came"
                time.sleep(1 / 60)
                game.poll()
                moved += complex(*game.delta("look"))
        seconds = time.monotonic() - before[0]
        return (cpu_ns(pid) - before[1]) / seconds / 1e7, (wakeups(pid) - before[2]) / seconds


def _read_pipes_in(folder):
    from inputd.io.sources.evdev import ioctls, node, source

    ioctls.Ioctl.call = lambda *_: (bytes(96),)
    node.OpenNode._describe = lambda _: MOUSE
    live.open_source = lambda name, config: source.EvdevSource(config, folder)


if __name__ == "__main__":
    from inputd.cli import main

    _read_pipes_in(Path(sys.argv.pop(1)))
    main()
