"""The same taps by inputd, TCP, ENet and pad states, at once, over a link that loses packets."""

import itertools
import json
import os
import random
import shutil
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from benchmarks.speed.results import Result, Target, compare, times
from benchmarks.speed.rig import ONE_BUTTON
from benchmarks.speed.traffic import (
    PYTHON_GAME,
    carrying,
    edges_of,
    messages_of,
    playing,
    read_game,
    sleep_until,
)
from inputd_protocol.json_lines import to_json
from inputd_protocol.ticks import MILLISECOND_NS, SECOND_NS, tick_time_ns
from tests.support.netns import lan

TCP, ENET = "TCP with TCP_NODELAY", "ENet, served every millisecond"
STATES = "the pad's state at 60 Hz"

# Seconds, and the percent lost on each of the links that run side by side for that long.
_PASSES = ((45, (10, 10, 10)), (25, (0, 5, 25)), (25, (2, 15, 20)))
_QUICK_PASSES = ((1, (10, 25)),)
_LOSS_FROM_NS = 2 * SECOND_NS  # by when each transport has connected and learnt the round trip
_COUNTED_FROM_NS = _LOSS_FROM_NS + SECOND_NS // 2
_GRACE_NS = 2 * SECOND_NS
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
    delays = rig.delays_under_loss = defaultdict(lambda: defaultdict(list))
    lost, sent = Counter(), Counter()
    for trial in _trials(rig, _QUICK_PASSES if rig.quick else _PASSES):
        for transport in ("inputd", TCP, ENET):
            delays[transport][trial.percent] += trial.delays_ns(transport)
        outcomes = {"inputd": trial.edges_seen(), STATES: trial.taps_seen()}
        for transport, (seen, count) in outcomes.items():
            lost[transport, trial.percent] += count - seen
            sent[transport, trial.percent] += count
    for against, factor in ((TCP, 1 / 50), (ENET, 1 / 2)):
        ours, theirs = delays["inputd"][10], delays[against][10]
        yield compare("Delay at 10% loss each way", 99, "ms", ours, against, theirs, times(factor))
    for percent in (10, 25):
        ours, theirs = (100 * lost[t, percent] / sent[t, percent] for t in ("inputd", STATES))
        what = f"Edges lost at {percent}% loss, of {sent['inputd', percent]:,}"
        yield Result(what, "%", ours, STATES, theirs, Target("none", at_most=0))


def _trials(rig, passes):
    programs = {TCP: rig.program("tcp"), ENET: rig.program("enet", "-lenet")}
    programs[STATES] = rig.program("udp")
    seeds = itertools.count()
    for seconds, percents in passes:
        trials = [_Trial(percent, _taps(next(seeds), seconds)) for percent in percents]
        with ThreadPoolExecutor(len(trials)) as threads:
            yield from list(threads.map(lambda trial: trial.run(rig, programs), trials))


def _taps(seed, seconds):
    """Pairs of a press and a release, in nanoseconds, as long as a thumb makes them."""
    rng, taps, time_ns = random.Random(seed), [], 0
    while time_ns < _COUNTED_FROM_NS + seconds * SECOND_NS:
        press_ns = time_ns + rng.randint(40, 120) * MILLISECOND_NS
        time_ns = press_ns + rng.randint(50, 100) * MILLISECOND_NS
        taps.append((press_ns, time_ns))
    return taps


class _Trial:
    """Two hosts, between which all four transports carry the same taps, a quarter tick apart."""

    def __init__(self, percent, taps):
        self.percent = percent
        self._taps = taps
        lines = (f"{a / 1e6}ms press south\n{b / 1e6}ms release south" for a, b in taps)
        self._script = "\n".join(lines)
        self._edges = edges_of(_CONFIG, self._script)
        self._counted = [edge for edge in self._edges if edge.time_ns > _COUNTED_FROM_NS]
        self._origins_ns = {}
        self._arrivals = {}  # by transport, then by deadline

    def run(self, rig, programs):
        with lan() as network, ExitStack() as stack:
            hosts = sender, receiver = [network.host(f"{at}/24") for at in (_SENDER, _RECEIVER)]
            game, origin_ns = self._start_inputd(rig, stack, sender, receiver)
            for quarter, (transport, program) in enumerate(programs.items(), 1):
                self._origins_ns[transport] = origin_ns + tick_time_ns(quarter, 4 * 60)
                ends = (_RECEIVER, sender.prefix, receiver.prefix)
                carrier = carrying(rig, program, self._messages(transport), *ends)
                self._arrivals[transport] = stack.enter_context(carrier)
            sleep_until(origin_ns + _LOSS_FROM_NS)
            for host in hosts if self.percent else ():
                host.run("nft", "--file", "-", stdin=_LOSE.format(self.percent))
            sleep_until(origin_ns + self._edges[-1].time_ns + _GRACE_NS)
            self._ended_ns = time.monotonic_ns()
            self._got = [(at, edge) for at, edge in read_game(game) if "synthetic" not in edge]
        self._origins_ns["inputd"] = origin_ns
        self._arrivals["inputd"] = {origin_ns + edge["time_ns"]: at for at, edge in self._got}
        return self

    def delays_ns(self, transport):
        """One for each tick with edges. What never came counts as if it had at the very end."""
        deadlines_ns = {self._origins_ns[transport] + edge.time_ns for edge in self._counted}
        return [self._arrivals[transport].get(due, self._ended_ns) - due for due in deadlines_ns]

    def edges_seen(self):
        """How many of the edges of `replay` reached the game, and how many there are."""
        triggers = sum(edge.kind == "trigger" for edge in self._edges)
        assert triggers == len(self._taps), "the engine swallowed a tap"
        arrived = [json.dumps(edge) for _, edge in self._got]
        got = set(arrived)
        in_order = [line for line in map(to_json, self._edges) if line in got]
        assert arrived == in_order, "an edge was doubled, out of order or made up"
        return sum(to_json(edge) in got for edge in self._counted), len(self._counted)

    def taps_seen(self):
        """How many presses the states that arrived show, and how many there were."""
        taps = [tap for tap in self._taps if tap[0] > _COUNTED_FROM_NS]
        heard_ns = [due_ns - self._origins_ns[STATES] for due_ns in self._arrivals[STATES]]
        states = [any(a <= time_ns < b for a, b in taps) for time_ns in heard_ns]
        return sum(is_down for is_down, _ in itertools.groupby(states)), len(taps)

    def _start_inputd(self, rig, stack, sender, receiver):
        exposed = ("--listen", f"{_SENDER}:0", "--insecure")
        with sender.entered():
            daemon = stack.enter_context(rig.play(_CONFIG, self._script, *exposed))
            return stack.enter_context(playing(rig, daemon, *receiver.prefix, *PYTHON_GAME))

    def _messages(self, transport):
        origin_ns = self._origins_ns[transport]
        if transport != STATES:
            return messages_of(self._edges, origin_ns)
        ticks = range(self._edges[-1].tick + 1)
        return {origin_ns + tick_time_ns(tick, 60): _STATE_BYTES for tick in ticks}
