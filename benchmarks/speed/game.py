"""A game on the Python client. At the goodbye it prints "ARRIVAL JSON" for each of its edges."""

import sys
import time

from inputd_client import Client, Goodbye
from inputd_protocol.json_lines import to_json


def main(address):
    arrivals, goodbyes = [], []
    with Client(address, timeout=60) as client:
        client.on_line(lambda line: isinstance(line, Goodbye) and goodbyes.append(line))
        while not goodbyes and client.wait(10):
            edges = client.poll()
            arrivals.append((time.monotonic_ns(), edges))
    for arrived_ns, edges in arrivals:
        for edge in edges:
            print(arrived_ns, to_json(edge))


if __name__ == "__main__":
    main(sys.argv[1])
