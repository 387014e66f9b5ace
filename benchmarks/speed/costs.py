"""What the daemon costs: when idle, at ten times the usual size, and at a higher tick rate."""

import cmath
import time
from collections import defaultdict
from statistics import median

from benchmarks.speed.crowd import crowd
from benchmarks.speed.results import Result, Target, times
from benchmarks.speed.rig import cpu_ns, peak_mb, wakeups
from benchmarks.speed.timing import WARM_UP_S
from inputd.core.config import builtin_config
from inputd_client import Client
from inputd_protocol.wire.datagrams import Role
from tests.releases.versions import RELEASED
from tests.support.journals import FACE_BUTTONS, mashing

USUAL = {"players": 4, "actions": 8, "clients": 4}


def idle(rig):
    seconds = rig.seconds(5)
    config = builtin_config().text.replace("tick_hz = 60", "tick_hz = 1000")
    with (
        rig.serve(config, "--source", "evdev") as daemon,
        Client(daemon.address, timeout=60) as client,
        rig.running(rig.program("timer"), 1000, 3_600_000) as timer,
    ):
        assert client.table.tick_hz == 1000
        time.sleep(WARM_UP_S)
        pids = daemon.process.pid, timer.pid
        before = [(wakeups(pid), cpu_ns(pid)) for pid in pids]
        time.sleep(seconds)
        after = [(wakeups(pid), cpu_ns(pid)) for pid in pids]
    (ours, our_ns), (theirs, their_ns) = (
        [(last - first) / seconds for first, last in zip(*pair, strict=True)]
        for pair in zip(before, after, strict=True)
    )
    what, against = "Idle with a client at 1000 Hz", "C that wakes on each tick"
    yield Result(f"{what}, wake-ups", "/s", ours, against, theirs, Target("at most 30", at_most=30))
    yield Result(f"{what}, share of a core", "%", our_ns / 1e7, against, their_ns / 1e7)


def scaling(rig):
    sizes = {"usual": USUAL} | {name: USUAL | {name: 10 * USUAL[name]} for name in USUAL}
    costs = defaultdict(list)
    for _ in rig.rounds(3):
        for name, size in sizes.items():
            costs[name].append(_cost(rig, **size))
    medians = {name: list(map(median, zip(*each, strict=True))) for name, each in costs.items()}
    usual_us, usual_mb = medians["usual"]
    for name, count in USUAL.items():
        what, against = f"with {10 * count} {name}", f"{count} {name}"
        tick_us, mb = medians[name]
        yield Result(f"CPU time a tick {what}", "µs", tick_us, against, usual_us, times(10))
        yield Result(f"Peak memory {what}", "MB", mb, against, usual_mb)


def cpu(rig):
    """Owners get their own player's lines and a head start; watchers get all lines, and none."""
    for role, who in (Role.WATCH, "watchers"), (Role.OWN, "games that do not sync"):
        ours, theirs = [], []
        for _ in rig.rounds(4):
            ours.append(_cost(rig, **USUAL, role=role)[0])
            theirs.append(_cost(rig, **USUAL, role=role, program=RELEASED[0].inputd)[0])
        what = f"CPU time a tick with 4 players and 4 {who}"
        yield Result(what, "µs", median(ours), str(RELEASED[0]), median(theirs), times(1 / 2))


def actions_config(count):
    """Each action is bound to a button that players mash."""
    action = 'actions.a{} = {{ bind = "{}", duration = "100ms" }}\n'
    rows = (action.format(number, FACE_BUTTONS[number % 4]) for number in range(count))
    return 'axes.move.bind = "left_stick"\n' + "".join(rows)


def circling(players, seconds, report_hz):
    """A script in which every stick goes round twice a second."""
    lines = []
    for at_s in (report / report_hz for report in range(round(seconds * report_hz))):
        for player in range(1, players + 1):
            stick = cmath.rect(1, at_s * 2 * cmath.tau + player)
            lines.append(f"{at_s:.4f}s p{player} set left_x {stick.real:f} left_y {stick.imag:f}")
    return "\n".join(lines)


def _cost(rig, players, actions, clients, role=Role.WATCH, **options):
    """CPU time a tick and peak memory. Every action is in use."""
    seconds = rig.seconds(1.5)
    total_s = WARM_UP_S + seconds
    script = f"{mashing(1, players, total_s)}\n{circling(players, total_s, 60)}"
    arguments = ("--play", rig.file(script), "--wait-clients", clients)
    with (
        rig.serve(actions_config(actions), *arguments, **options) as daemon,
        crowd(daemon.address, clients, role=role) as watchers,
    ):
        pid = daemon.process.pid
        watchers.run_to(WARM_UP_S)
        before_ns = cpu_ns(pid)
        watchers.run_to(total_s)
        tick_ns = (cpu_ns(pid) - before_ns) / (seconds * 60)
        return tick_ns / 1e3, peak_mb(pid)
