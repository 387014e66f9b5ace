"""What the daemon costs: when idle, at ten times the usual size, and at a higher tick rate."""

import cmath
import time
from collections import defaultdict
from statistics import median

from benchmarks.speed.crowd import crowd
from benchmarks.speed.results import Result, Target, compare, times
from benchmarks.speed.rig import cpu_ns, peak_mb, wakeups
from benchmarks.speed.timing import WARM_UP_S
from benchmarks.speed.traffic import PYTHON_GAME, playing, read_game, sleep_until
from inputd.core.config import builtin_config
from inputd.server.head_start import LEAD_NS
from inputd_client import Client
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


def tick_rate(rig):
    seconds = WARM_UP_S + rig.seconds(2.5)
    taps = mashing(1, players=1, seconds=seconds)
    scripts = {"mashing": taps, "mashing and circling": f"{taps}\n{_circling(1, seconds, 1000)}"}
    waits_ns, shares = defaultdict(list), defaultdict(list)
    for _ in rig.rounds(2):
        for name, script in scripts.items():
            for tick_hz in (1000, 60):
                delays_ns, share = _play(rig, tick_hz, script, seconds)
                waits_ns[tick_hz] += delays_ns
                shares[name, tick_hz].append(share)
    for percent in (50, 99):
        what = "Press to edge in the Python client at 1000 Hz"
        yield compare(what, percent, "ms", waits_ns[1000], "60 Hz", waits_ns[60])
    for name in scripts:
        fast, slow = median(shares[name, 1000]), median(shares[name, 60])
        yield Result(f"Share of a core at 1000 Hz, one player {name}", "%", fast, "60 Hz", slow)


def _circling(players, seconds, report_hz):
    """A script in which every stick goes round twice a second."""
    lines = []
    for at_s in (report / report_hz for report in range(round(seconds * report_hz))):
        for player in range(1, players + 1):
            stick = cmath.rect(1, at_s * 2 * cmath.tau + player)
            lines.append(f"{at_s:.4f}s p{player} set left_x {stick.real:f} left_y {stick.imag:f}")
    return "\n".join(lines)


def _cost(rig, players, actions, clients):
    """CPU time a tick and peak memory. Every action is in use, and every client watches all."""
    seconds = rig.seconds(1.5)
    config = 'axes.move.bind = "left_stick"\n' + "".join(
        f'actions.a{number} = {{ bind = "{FACE_BUTTONS[number % 4]}", duration = "100ms" }}\n'
        for number in range(actions)
    )
    total_s = WARM_UP_S + seconds
    script = f"{mashing(1, players, total_s)}\n{_circling(players, total_s, 60)}"
    with (
        rig.serve(config, "--play", rig.file(script), "--wait-clients", clients) as daemon,
        crowd(daemon.address, clients) as watchers,
    ):
        pid = daemon.process.pid
        watchers.run_to(WARM_UP_S)
        before_ns = cpu_ns(pid)
        watchers.run_to(total_s)
        # The spin costs the same at any size, and would pull every ratio towards 1.
        tick_ns = (cpu_ns(pid) - before_ns) / (seconds * 60) - LEAD_NS
        return tick_ns / 1e3, peak_mb(pid)


def _play(rig, tick_hz, script, seconds):
    """From each press until the game has it, and the daemon's percent of a core."""
    config = f'tick_hz = {tick_hz}\naxes.move.bind = "left_stick"\n'
    config += "".join(f'actions.{button} = "{button}"\n' for button in FACE_BUTTONS)
    with (
        rig.play(config, f"{script}\n{seconds + 0.2}s unplug") as daemon,
        playing(rig, daemon, *PYTHON_GAME) as (game, origin_ns),
    ):
        sleep_until(origin_ns + WARM_UP_S * 1e9)
        before_ns = cpu_ns(daemon.process.pid)
        sleep_until(origin_ns + seconds * 1e9)
        share = (cpu_ns(daemon.process.pid) - before_ns) / (seconds - WARM_UP_S) / 1e7
        presses = [(at, e["input_ns"]) for at, e in read_game(game) if e["edge"] == "trigger"]
    return [at - origin_ns - ns for at, ns in presses if ns > WARM_UP_S * 1e9], share
