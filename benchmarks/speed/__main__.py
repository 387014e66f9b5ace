"""Measures the daemon beside its baselines. docs/performance.md gives the method."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.speed import (
    commands,
    costs,
    dsu,
    fanout,
    frames,
    godot,
    limits,
    loss,
    mouse,
    rollback,
    sequences,
    stages,
    timeline,
    timing,
    web,
)
from benchmarks.speed.results import HEADING
from benchmarks.speed.rig import Rig

ROWS = {
    "frames": frames.frames,
    "delivery": timing.delivery,
    "dsu": dsu.dsu,
    "web": web.web,
    "godot": godot.poll,
    "profile": timing.profile,
    "cpu": costs.cpu,
    "fanout": fanout.fanout,
    "stages": stages.stages,
    "loss": loss.loss,
    "first-loss": timing.first_loss,
    "overload": limits.overload,
    "capacity": limits.capacity,
    "hiccups": limits.hiccups,
    "idle": costs.idle,
    "mouse": mouse.mouse,
    "replay": commands.replay,
    "start": commands.start,
    "scaling": costs.scaling,
    "sequences": sequences.sequences,
    "rollback": rollback.rollback,
    "timeline": timeline.timeline,
}
_LOSS_NEEDS = "the row loss needs root, iproute2 and nftables"


def main():
    options = _read_options()
    if not options.json:
        print(HEADING)
    with tempfile.TemporaryDirectory(prefix="inputd-bench-") as folder:
        rig = Rig(Path(folder), options.quick)
        for row in options.rows:
            for result in ROWS[row](rig):
                as_object = {"row": row} | result.to_object()
                print(json.dumps(as_object) if options.json else result.to_row(), flush=True)
    if options.plot:
        from benchmarks.speed.plot import draw

        draw(rig.delays_under_loss, options.plot)


def _read_options():
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.add_argument("--quick", action="store_true", help="only show that it all runs")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="draw delay against loss")
    options = parser.parse_args()
    if not options.rows:
        options.rows = list(ROWS)
        if not (loss.can_run() or options.plot):
            print(f"{_LOSS_NEEDS}, so it is left out", file=sys.stderr)
            options.rows.remove("loss")
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no row {min(unknown)}. Choose from {', '.join(ROWS)}")
    if options.plot and "loss" not in options.rows:
        parser.error("--plot needs the row loss")
    if "loss" in options.rows and not loss.can_run():
        parser.error(_LOSS_NEEDS)
    return options


if __name__ == "__main__":
    main()
