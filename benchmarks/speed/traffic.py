"""The same ticks for the daemon and for a baseline: what is sent when, and what arrives."""

import itertools
import json
import sys
import time
from contextlib import ExitStack, contextmanager
from operator import attrgetter

from benchmarks.speed.crowd import crowd
from inputd_protocol.lines import Edge
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import frame
from tests.support.daemon import wait_until
from tests.support.play import play

PYTHON_GAME = (sys.executable, "-m", "benchmarks.speed.game")


def toggling(tick_hz, seconds, every=1):
    """A script that presses or releases one button on every so many ticks."""
    ticks = range(every, round(seconds * tick_hz) + 1, every)
    verbs = itertools.cycle(("press", "release"))
    return "\n".join(f"{tick}t {verb} south" for tick, verb in zip(ticks, verbs, strict=False))


def edges_of(config, script):
    return [line for line in play(config, script) if isinstance(line, Edge)]


def messages_of(edges, origin_ns):
    """The size of each tick's edges on inputd's wire, by the tick's deadline."""
    ticks = itertools.groupby(edges, attrgetter("time_ns"))
    return {origin_ns + time_ns: sum(len(frame(e)) for e in group) for time_ns, group in ticks}


def schedule(messages):
    return "".join(f"{deadline_ns} {size}\n" for deadline_ns, size in messages.items())


@contextmanager
def carrying(rig, program, messages, host="127.0.0.1", sender=(), receiver=()):
    """Runs both ends of a baseline. Gives a dict that, afterwards, has arrivals by deadline."""
    arrivals, log = {}, rig.file()
    with log.open("w") as file, rig.running(*receiver, program, host, stdout=file):
        port = wait_until(log.read_text).strip()
        with rig.running(*sender, program, host, port, stdin=schedule(messages)):
            yield arrivals
    arrivals.update(map(int, line.split()) for line in log.read_text().splitlines()[1:])


@contextmanager
def playing(rig, daemon, *command):
    """Starts a game, and so the daemon's clock. Gives its process and the deadline of tick 0.

    Should a stall later drop time, the daemon only looks slower.
    """
    with ExitStack() as stack:
        with crowd(daemon.address, 1, role=Role.TOOL) as probe:
            game = stack.enter_context(rig.running(*command, daemon.address))
            probe.run_to(0)
        yield game, probe.origin_ns


def read_game(process):
    """Waits for a game to end. Gives the arrival and the JSON object of each edge."""
    lines = [line.split(maxsplit=1) for line in process.stdout]
    assert process.wait() == 0, "the game failed"
    return [(int(arrived_ns), json.loads(edge)) for arrived_ns, edge in lines]


def sleep_until(deadline_ns):
    time.sleep(max(0, deadline_ns - time.monotonic_ns()) / 1e9)
