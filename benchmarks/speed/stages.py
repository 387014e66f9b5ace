"""Where the daemon's CPU time goes, under the loads of the rows `cpu` and `fanout`."""

import json
import signal
import sys

from benchmarks.speed.ackers import ackers
from benchmarks.speed.costs import actions_config, circling
from benchmarks.speed.fanout import CLIENTS
from benchmarks.speed.results import Result
from benchmarks.speed.rig import ONE_BUTTON
from benchmarks.speed.timing import WARM_UP_S
from benchmarks.speed.traffic import toggling
from tests.support.journals import mashing

_TRACED = sys.executable, "-m", "benchmarks.speed.traced_daemon"


def stages(rig):
    seconds = rig.seconds(4)
    total_s = WARM_UP_S + seconds + 1
    busy = f"{mashing(1, 4, total_s)}\n{circling(4, total_s, 60)}"
    loads = {
        "4 players and 4 watchers": (actions_config(8), busy, 4),
        f"{CLIENTS} clients": (ONE_BUTTON.format(60), toggling(60, total_s), CLIENTS),
    }
    for load, (config, script, clients) in loads.items():
        before, after = _totals(rig, config, script, clients, seconds)
        for stage in before:
            tick_us = (after[stage] - before[stage]) / (seconds * 60) / 1e3
            yield Result(f"CPU time a tick with {load}: {stage}", "µs", tick_us)


def _totals(rig, config, script, clients, seconds):
    report = rig.file()
    arguments = ("--play", rig.file(script), "--wait-clients", clients)
    with (
        rig.serve(config, *arguments, env={"STAGES": str(report)}, program=_TRACED) as daemon,
        ackers(daemon.address, watchers=clients) as crowd,
    ):
        for count, length_s in enumerate((WARM_UP_S, seconds), 1):
            crowd.run(length_s)
            daemon.process.send_signal(signal.SIGUSR1)
            crowd.run(60, until=lambda count=count: report.read_text().count("\n") == count)
        daemon.process.kill()  # or it would wait for their goodbyes
    return map(json.loads, report.read_text().splitlines())
