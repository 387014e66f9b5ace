"""A game that begins each frame by reading the pad itself, and then the same through inputd.

    framed_game WAY FPS SECONDS DIRECT_PIPE PIPE_OR_ADDRESS

It prints an empty line once it runs, and at the end what it saw, as JSON.
"""

import json
import sys
from time import monotonic_ns, sleep

from benchmarks.speed.piped_pad import open_pipe, read_reports, use_as_the_source
from benchmarks.speed.rig import ONE_BUTTON

_WORK_NS = 2_000_000  # of each frame, with the interpreter's lock held


def connect(way, target):
    if way.startswith("Local"):
        use_as_the_source(target)
        from inputd import Local

        return Local(toml=ONE_BUTTON.format(60), sync=way.endswith("sync"))
    from inputd_client import Client

    return Client(target, timeout=60, sync=way.endswith("sync"))


def main(way, fps, seconds, direct_pipe, target):
    direct, frames = open_pipe(direct_pipe), []
    with connect(way, target) as pad:
        pad.poll()
        print(flush=True)
        start_ns = monotonic_ns()
        for number in range(round(float(fps) * float(seconds))):
            sleep(max(0, start_ns + number * 1e9 / float(fps) - monotonic_ns()) / 1e9)
            reports = read_reports(direct)
            read_ns = monotonic_ns()
            edges = pad.poll()
            polled_ns = monotonic_ns()
            changes = sum(edge.kind in ("trigger", "end") and not edge.synthetic for edge in edges)
            frames.append((read_ns, len(reports), polled_ns, changes, pad.tick))
            while monotonic_ns() < polled_ns + _WORK_NS:
                pass
    print(json.dumps(frames))


if __name__ == "__main__":
    main(*sys.argv[1:])
