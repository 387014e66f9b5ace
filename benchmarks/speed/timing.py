"""From a tick's deadline until its edge is in a game that waits for it."""

import sys
import time
from collections import defaultdict
from statistics import median

from benchmarks.speed import traced_game
from benchmarks.speed.crowd import crowd
from benchmarks.speed.results import Result, compare, times
from benchmarks.speed.rig import ONE_BUTTON, ROOT
from benchmarks.speed.traffic import (
    PYTHON_GAME,
    carrying,
    edges_of,
    messages_of,
    playing,
    read_game,
    sleep_until,
    toggling,
)
from tests.releases.versions import RELEASED

WARM_UP_S = 0.5  # left out on both sides


def delivery(rig):
    config, script = ONE_BUTTON.format(60), toggling(60, WARM_UP_S + rig.seconds(2.5))
    library = ROOT / "clients" / "c"
    c_game = rig.program("game", f"-I{library}/include", *library.glob("src/*.c"))
    games = {"C": (c_game,), "Python": PYTHON_GAME}
    ours, theirs = {language: [] for language in games}, []
    for _ in rig.rounds(4):
        for language, game in games.items():
            ours[language] += game_delays(rig, config, script, game)
        theirs += _relay_delays(rig, edges_of(config, script))
    for language, delays in ours.items():
        yield from _spread(f"Deadline to edge in the {language} client", delays, "C relay", theirs)


def first_loss(rig):
    """On a link that has lost nothing before."""
    ours, theirs = [], []
    for _ in rig.rounds(2):
        ours += _resend_delays(rig)
        theirs += _resend_delays(rig, program=RELEASED[0].inputd)
    yield compare(
        "A first lost datagram comes again after",
        50,
        "ms",
        ours,
        str(RELEASED[0]),
        theirs,
        times(1.2),
    )


def _resend_delays(rig, **options):
    script = toggling(60, WARM_UP_S + rig.seconds(3))
    with (
        rig.play(ONE_BUTTON.format(60), script, **options) as daemon,
        crowd(daemon.address, 1) as watcher,
    ):
        delays_ns = []
        for at_s in range(1, round(rig.seconds(3) * 4) + 1):
            watcher.run_to(WARM_UP_S + (at_s - 1) / 4)
            delays_ns.append(watcher.lose_one())
    return delays_ns


def profile(rig):
    """Where the time of `delivery` goes."""
    seconds = WARM_UP_S + rig.seconds(2.5)
    delays = defaultdict(list)
    for _ in rig.rounds(2):
        for each in _sightings(rig, 60, seconds):
            delays["the datagram is at the socket"].append(each.arrived_ns - each.deadline_ns)
        for stage, delay_ns in _traced_delays(rig, seconds):
            delays[stage].append(delay_ns)
    for stage, delays_ns in delays.items():
        yield Result(f"Deadline until {stage}, median", "µs", median(delays_ns) / 1e3)


def _spread(what, ours, against, theirs):
    yield compare(what, 50, "µs", ours, against, theirs, times(3))
    yield compare(what, 99, "µs", ours, against, theirs)


def _sightings(rig, tick_hz, seconds):
    with (
        rig.play(ONE_BUTTON.format(tick_hz), toggling(tick_hz, seconds)) as daemon,
        crowd(daemon.address, 1) as watcher,
    ):
        watcher.run(until=lambda: watcher.heard_goodbye)
    return [each for each in watcher.sightings if each.game_ns > WARM_UP_S * 1e9]


def game_delays(rig, config, script, game):
    with rig.play(config, script) as daemon, playing(rig, daemon, *game) as (process, origin_ns):
        arrivals = {edge["time_ns"]: arrived_ns for arrived_ns, edge in read_game(process)}
    assert arrivals.keys() == {edge.time_ns for edge in edges_of(config, script)}
    warm = (time_ns for time_ns in arrivals if time_ns > WARM_UP_S * 1e9)
    return [arrivals[time_ns] - origin_ns - time_ns for time_ns in warm]


def _traced_delays(rig, seconds):
    with (
        rig.play(ONE_BUTTON.format(60), toggling(60, seconds)) as daemon,
        playing(rig, daemon, sys.executable, "-m", traced_game.__name__) as (game, origin_ns),
    ):
        traces = [trace for _, trace in read_game(game) if trace["time_ns"] > WARM_UP_S * 1e9]
    for trace in traces:
        for stage, stamp_ns in zip(traced_game.STAGES, trace["stamps_ns"], strict=True):
            yield stage, stamp_ns - origin_ns - trace["time_ns"]


def _relay_delays(rig, edges):
    relay, origin_ns = rig.program("udp"), time.monotonic_ns()
    messages = messages_of(edges, origin_ns)
    with carrying(rig, relay, messages) as arrivals:
        sleep_until(max(messages) + 100_000_000)
    warm = (due_ns for due_ns in arrivals if due_ns - origin_ns > WARM_UP_S * 1e9)
    return [arrivals[due_ns] - due_ns for due_ns in warm]
