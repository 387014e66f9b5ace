"""Scripts of players who mash, and the edges that `inputd replay` prints for a file."""

import json
from random import Random

from inputd_protocol.json_lines import to_json
from tests.support.daemon import inputd


def mashing(seed, players=1, length_ms=1500):
    random, lines = Random(seed), []
    for player in range(1, players + 1):
        for control in ("south", "east", "west", "north"):
            at_ms = random.randrange(20, 100)
            while at_ms < length_ms:
                held_ms = random.choice((3, 20, 60, 450 if control == "north" else 90))
                lines.append(f"{at_ms}ms p{player} tap {control} {held_ms}ms")
                at_ms += held_ms + random.randrange(5, 120)
    return "\n".join(lines)


def replayed(*arguments):
    done = inputd("replay", "--json", *arguments)
    assert done.returncode == 0, done.stderr
    return [line for line in map(json.loads, done.stdout.splitlines()) if "edge" in line]


def as_printed(edges):
    """The engine's own edges. A machine that stands still adds synthetic ones, and loses none."""
    return [json.loads(to_json(edge)) for edge in edges if not edge.synthetic]
