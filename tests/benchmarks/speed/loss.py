"""The same taps by inputd, TCP, ENet and pad states, at once, over a link that loses packets."""

import itertools
import json
import os
import random
import shutil
import time
from collections import Counter, defaultdict
from contextlib import ExitStack

from inputd_protocol.json_lines import to_json
from inputd_protocol.ticks import MILLISECOND_NS, SECOND_NS, tick_time_ns
from tests.benchmarks.speed.crowd import find_origin_ns
from tests.benchmarks.speed.results import Result, Target, compare, times
from tests.benchmarks.speed.rig import ONE_BUTTON
from tests.benchmarks.speed.traffic import (
    PYTHON_GAME,
    carrying,
    edges_of,
    messages_of,
    read_game,
    sleep_until,
)
from tests.support.netns import lan

TCP, ENET = "TCP with TCP_NODELAY", "ENet, served every millisecond"
STATES = "the pad's state at 60 Hz"

# Seconds, and the percent lost on each of the links that run side by side for that long.
_PASSES = ((45, (10, 10, 10)), (25, (0, 5, 25)), (25, (2, 15, 20)))
_QUICK_PASSES = ((1, (10, 25)),)
_LEAD_IN_S = 2  # with no loss, for each transport to connect and to learn the round trip
_GRACE_S = 2
_SENDER, _RECEIVER = "192.0.2.1", "192.0.2.2"
_CONFIG = ONE_BUTTON.format(60)
_STATE_BYTES = 100  # as in DSU
_LOSE = """
table ip bench {{
    chain arriving {{
        type filter hook input priority 0
        iifname eth0 numgen random mod 100 < {} drop
    }}
}}
"""


def can_run():
    return os.geteuid() == 0 and all(map(shutil.which, ("ip", "nft")))


def loss(rig):
    delays = defaultdict(lambda: defaultdict(list))  # by transport, then by percent
    counts = Counter()
    for seconds, percents in _QUICK_PASSES if rig.quick else _PASSES:
        for link in _run(rig, seconds, percents):
            for transport, delays_ns in link.delays().items():
                delays[transport][link.percent] += delays_ns
            for transport, (lost, sent) in link.losses().items():
                counts.update({(transport, link.percent, "lost"): lost})
                counts.update({(transport, link.percent, "sent"): sent})
    rig.delays_under_loss = delays
    for against, factor in ((TCP, 1 / 50), (ENET, 1 / 2)):
        ours, theirs = delays["inputd"][10], delays[against][10]
        yield compare("Delay at 10% loss each way", 99, "ms", ours, against, theirs, times(factor))
    for percent in (10, 25):
        ours, theirs = (
            100 * counts[each, percent, "lost"] / counts[each, percent, "sent"]
            for each in ("inputd", STATES)
        )
        what = f"Edges lost at {percent}% loss, of {counts['inputd', percent, 'sent']:,}"
        yield Result(what, "%", ours, STATES, theirs, Target("none", at_most=0))


def _run(rig, seconds, percents):
    with ExitStack() as stack:
        links = [
            _Link(rig, stack, percent, _taps(seed, _LEAD_IN_S * len(percents) + seconds))
            for seed, percent in enumerate(percents)
        ]
        sleep_until(links[-1].origin_ns + _LEAD_IN_S * SECOND_NS)
        for link in links:
            link.start_losing()
        sleep_until(links[-1].origin_ns + links[-1].edges[-1].time_ns + _GRACE_S * SECOND_NS)
        for link in links:
            link.finish()
    return links


def _taps(seed, seconds):
    """Pairs of a press and a release, in nanoseconds."""
    rng, taps, time_ns = random.Random(seed), [], 0
    while time_ns < seconds * SECOND_NS:
        press_ns = time_ns + rng.randint(20, 60) * MILLISECOND_NS
        time_ns = press_ns + rng.randint(5, 50) * MILLISECOND_NS
        taps.append((press_ns, time_ns))
    return taps


class _Link:
    """Two hosts, between which all four transports carry the same taps, a quarter tick apart."""

    def __init__(self, rig, stack, percent, taps):
        self.percent = percent
        self._taps = taps
        network = stack.enter_context(lan())
        self._hosts = sender, receiver = [network.host(f"{at}/24") for at in (_SENDER, _RECEIVER)]
        programs = {TCP: rig.program("tcp"), ENET: rig.program("enet", "-lenet")}
        programs[STATES] = rig.program("udp")
        script = "\n".join(f"{a / 1e6}ms press south\n{b / 1e6}ms release south" for a, b in taps)
        self.edges = edges_of(_CONFIG, script)
        exposed = ("--listen", f"{_SENDER}:0", "--insecure")
        daemon = stack.enter_context(rig.play(_CONFIG, script, *exposed, prefix=sender.prefix))
        self._game = stack.enter_context(
            rig.running(*receiver.prefix, *PYTHON_GAME, daemon.address)
        )
        with sender.entered():
            self.origin_ns = find_origin_ns(daemon.address)
        self._origins_ns = {"inputd": self.origin_ns}
        self._arrivals = {}
        for quarter, (transport, program) in enumerate(programs.items(), 1):
            self._origins_ns[transport] = self.origin_ns + tick_time_ns(quarter, 4 * 60)
            ends = (_RECEIVER, sender.prefix, receiver.prefix)
            carrier = carrying(rig, program, self._messages(transport), *ends)
            self._arrivals[transport] = stack.enter_context(carrier)

    def start_losing(self):
        for host in self._hosts if self.percent else ():
            host.run("nft", "--file", "-", stdin=_LOSE.format(self.percent))
        self._from_ns = time.monotonic_ns() - self.origin_ns

    def finish(self):
        self._ended_ns = time.monotonic_ns()
        self._got = [each for each in read_game(self._game) if "synthetic" not in each[1]]
        self._arrivals["inputd"] = {self.origin_ns + e["time_ns"]: at for at, e in self._got}

    def delays(self):
        """One for each tick with edges. What never came counts as if it had at the very end."""
        times_ns = {edge.time_ns for edge in self.edges if edge.time_ns > self._from_ns}
        delays = {}
        for transport in ("inputd", TCP, ENET):
            deadlines_ns = [self._origins_ns[transport] + time_ns for time_ns in times_ns]
            arrivals = self._arrivals[transport]
            delays[transport] = [arrivals.get(due, self._ended_ns) - due for due in deadlines_ns]
        return delays

    def losses(self):
        """How many edges never showed at the receiver, and of how many."""
        sent = [to_json(edge) for edge in self.edges if edge.time_ns > self._from_ns]
        got = {json.dumps(edge) for _, edge in self._got}
        taps = [tap for tap in self._taps if tap[0] > self._from_ns]
        heard_ns = [due_ns - self._origins_ns[STATES] for due_ns in self._arrivals[STATES]]
        states = [any(a <= time_ns < b for a, b in taps) for time_ns in heard_ns]
        presses = sum(is_down for is_down, _ in itertools.groupby(states))
        return {
            "inputd": (sum(edge not in got for edge in sent), len(sent)),
            STATES: (len(taps) - presses, len(taps)),
        }

    def _messages(self, transport):
        origin_ns = self._origins_ns[transport]
        if transport != STATES:
            return messages_of(self.edges, origin_ns)
        ticks = range(self.edges[-1].tick + 1)
        return {origin_ns + tick_time_ns(tick, 60): _STATE_BYTES for tick in ticks}
