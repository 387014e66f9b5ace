"""One tick's edges to 256 clients: all of the sender's CPU time, acknowledgements included."""

import time
from statistics import median

from benchmarks.speed.ackers import ackers, echoes
from benchmarks.speed.results import Result, Target, times
from benchmarks.speed.rig import ONE_BUTTON, cpu_ns, peak_mb
from benchmarks.speed.timing import WARM_UP_S
from benchmarks.speed.traffic import edges_of, messages_of, schedule, toggling
from inputd_protocol.keys import generate_key, parse_key
from tests.releases.versions import RELEASED

CLIENTS = 256
_CONFIG = ONE_BUTTON.format(60)
_HEADER_BYTES = 125  # of a down, around its data


def fanout(rig):
    seconds = rig.seconds(2)
    script = toggling(60, WARM_UP_S + seconds + 0.5)
    plain, keyed, theirs = [], [], []
    for _ in rig.rounds(3):
        plain.append(_daemon(rig, script, seconds))
        keyed.append(_daemon(rig, script, seconds, generate_key()))
        theirs.append(_in_c(rig, script, seconds))
    (plain_us, duplicates, mb), (keyed_us, _, _) = (
        map(median, zip(*each, strict=True)) for each in (plain, keyed)
    )
    what, against = f"CPU time a tick with {CLIENTS} clients", "C with sendmmsg and recvmmsg"
    yield Result(what, "µs", plain_us, against, median(theirs), times(2))
    yield Result(f"{what} and a key", "µs", keyed_us, against, median(theirs), times(4))
    released = _daemon(rig, script, seconds, program=RELEASED[0].inputd)[1]
    yield Result(
        f"Duplicates sent to {CLIENTS} clients", "%", duplicates, str(RELEASED[0]), released
    )
    yield Result(
        f"Peak memory with {CLIENTS} clients", "MB", mb, target=Target("under 60", at_most=60)
    )


def _us_a_tick(crowd, pid, seconds):
    crowd.run(WARM_UP_S)
    before_ns = cpu_ns(pid)
    crowd.run(seconds)
    return (cpu_ns(pid) - before_ns) / (seconds * 60) / 1e3


def _daemon(rig, script, seconds, key=None, **options):
    arguments = ("--play", rig.file(script), "--wait-clients", CLIENTS)
    with (
        rig.serve(_CONFIG, *arguments, env={"INPUTD_KEY": key or ""}, **options) as daemon,
        ackers(daemon.address, watchers=CLIENTS, key=key and parse_key(key)) as crowd,
    ):
        tick_us = _us_a_tick(crowd, daemon.process.pid, seconds)
        received = sum(each.received for each in crowd.members)
        duplicates = sum(each.duplicates for each in crowd.members)
        assert received - duplicates > CLIENTS * seconds * 30, "the clients were not served"
        mb = peak_mb(daemon.process.pid)
        daemon.process.kill()  # or it would wait for their goodbyes
    return tick_us, 100 * duplicates / received, mb


def _in_c(rig, script, seconds):
    program, edges = rig.program("fanout"), edges_of(_CONFIG, script)
    sizes = messages_of(edges, time.monotonic_ns())
    messages = {deadline_ns: size + _HEADER_BYTES for deadline_ns, size in sizes.items()}
    with echoes(CLIENTS) as crowd:
        ports = (each.udp.getsockname()[1] for each in crowd.members)
        with rig.running(program, *ports, stdin=schedule(messages)) as sender:
            return _us_a_tick(crowd, sender.pid, seconds)
