"""One tick's edges to 256 clients: from the sender's waking until the kernel has the last copy."""

import struct
import time
from collections import defaultdict
from contextlib import ExitStack

from benchmarks.speed.crowd import StampedSocket, crowd
from benchmarks.speed.results import Result, Target, compare, times
from benchmarks.speed.rig import ONE_BUTTON, peak_mb
from benchmarks.speed.traffic import schedule, sleep_until, toggling
from inputd_protocol.keys import generate_key, parse_key
from inputd_protocol.ticks import MILLISECOND_NS, tick_time_ns

CLIENTS = 256
_EVERY = 4  # ticks, which gives one thread the time to answer for all clients
_WARM_UP_TICKS = 32
# Receivers sleep through the sending, so that it pays for no wake-ups and loses no core to them.
_READ_AFTER_NS = 8 * MILLISECOND_NS


def fanout(rig):
    last_tick = _WARM_UP_TICKS + round(rig.seconds(2) * 60)
    times_ns = [tick_time_ns(tick, 60) for tick in range(_EVERY, last_tick, _EVERY)]
    plain, keyed, theirs, peaks_mb = [], [], [], []
    for _ in rig.rounds(3):
        for samples, key in ((plain, None), (keyed, generate_key())):
            sightings, mb = _daemon(rig, times_ns, key)
            samples += _spans((each.game_ns, each.woke_ns, each.arrived_ns) for each in sightings)
            peaks_mb.append(mb)
        sizes = {ns: min(each.size for each in sightings if each.game_ns == ns) for ns in times_ns}
        theirs += _spans(_sendmmsg(rig, sizes))
    what, against = f"One tick's edges to {CLIENTS} clients", "C with sendmmsg"
    yield compare(what, 50, "µs", plain, against, theirs, times(2))
    yield compare(f"{what} with a key", 50, "µs", keyed, against, theirs, times(4))
    under_60 = Target("under 60 MB", at_most=60)
    yield Result(f"Peak memory with {CLIENTS} clients", "MB", max(peaks_mb), target=under_60)


def _spans(copies):
    """For each tick after the warm-up, from its first waking to its last arrival."""
    ticks = defaultdict(list)
    for game_ns, woke_ns, arrived_ns in copies:
        if game_ns > tick_time_ns(_WARM_UP_TICKS, 60):
            ticks[game_ns] += woke_ns, arrived_ns
    return [max(moments) - min(moments) for moments in ticks.values()]


def _daemon(rig, times_ns, key):
    script = toggling(60, times_ns[-1] / 1e9, _EVERY)
    arguments = ("--play", rig.file(script), "--wait-clients", CLIENTS)
    with (
        rig.serve(ONE_BUTTON.format(60), *arguments, env={"INPUTD_KEY": key or ""}) as daemon,
        crowd(daemon.address, CLIENTS, key and parse_key(key)) as clients,
    ):
        for time_ns in times_ns:
            clients.run_to(time_ns / 1e9 - 0.02)
            sleep_until(clients.origin_ns + time_ns + _READ_AFTER_NS)
            clients.answer()
        clients.run(until=lambda: any(each.game_ns == time_ns for each in clients.sightings))
        return clients.sightings, peak_mb(daemon.process.pid)


def _sendmmsg(rig, sizes):
    with ExitStack() as stack:
        sockets = [stack.enter_context(StampedSocket()) for _ in range(CLIENTS)]
        for udp in sockets:
            udp.bind(("127.0.0.1", 0))
        command = (rig.program("fanout"), *(udp.getsockname()[1] for udp in sockets))
        origin_ns = time.monotonic_ns()
        messages = {origin_ns + time_ns: size for time_ns, size in sizes.items()}
        sender = stack.enter_context(rig.running(*command, stdin=schedule(messages)))
        for deadline_ns in messages:
            sleep_until(deadline_ns + _READ_AFTER_NS)
            if deadline_ns == max(messages):
                assert sender.wait() == 0, "sendmmsg failed"
            for datagram, arrived_ns in (each for udp in sockets for each in udp.drain()):
                due_ns, woke_ns = struct.unpack_from("qq", datagram)
                yield due_ns - origin_ns, woke_ns, arrived_ns
