"""game.py, but it prints when each tick's edges passed each stage of the Python client."""

import json
import sys
import time

from inputd_client import Client, Goodbye

STAGES = (
    "the game's thread is awake",
    "it has decoded the datagram",
    "it is back from `wait`",
    "`poll` has returned",
)


class TracedClient(Client):
    stamps_ns = ()

    def _drain(self):
        awake_ns = time.monotonic_ns()
        if had_any := super()._drain():
            self.stamps_ns = [awake_ns, time.monotonic_ns()]
        return had_any


def main(address):
    traces, goodbyes = [], []
    with TracedClient(address, timeout=60) as client:
        client.on_line(lambda line: isinstance(line, Goodbye) and goodbyes.append(line))
        while not goodbyes and client.wait(10):
            stamps_ns = [*client.stamps_ns, time.monotonic_ns()]
            if edges := client.poll():
                traces.append((edges[0].time_ns, [*stamps_ns, time.monotonic_ns()]))
    for time_ns, stamps_ns in traces:
        print(stamps_ns[-1], json.dumps({"time_ns": time_ns, "stamps_ns": stamps_ns}))


if __name__ == "__main__":
    main(sys.argv[1])
