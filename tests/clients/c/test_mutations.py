"""Damaged input under the sanitizers, which end the program at the first fault."""

from random import Random

import msgpack

from tests.clients.c.playback import TABLE, Playback, edge, line, welcome
from tests.clients.c.vectors import vectors
from tests.support.c_client import answers

ODD_VALUES = [
    *(None, True, -1, 0, 1, 64, 65, 2**31, 2**63 - 1, 2**63, -(2**63), float("nan"), 1e308),
    *("", "jump", "x" * 32, "x" * 33, "é" * 600, b"", [], [0.0] * 3, ["a"] * 300, {}),
    {str(n): 0 for n in range(17)},
]
STEPS = {
    "begin": (None, "charging"),
    "trigger": ("charging", "active"),
    "cancel": ("charging", None),
    "end": ("active", None),
    "interrupt": ("active", None),
}


def damage(random, data):
    data = bytearray(data)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(data) + 1)
        data[at : at + random.choice((0, 1, 1, 1, 9))] = random.randbytes(random.choice((0, 1, 1)))
    return bytes(data)


def with_odd_value(random, value):
    if not value or not isinstance(value, dict | list) or random.random() < 0.1:
        return random.choice(ODD_VALUES)
    copy = value.copy()
    key = random.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    copy[key] = with_odd_value(random, copy[key])
    return copy


def any_message(random):
    tick = random.choice((random.randrange(100), 2**63 - 1))
    action, kind = random.choice(("jump", "heavy")), random.choice([*STEPS, "missed"])
    others = [
        line("axis", tick, axis=f"axis {random.randrange(20)}", value=[0.5, 1], input_ns=0),
        line("pad", tick, name=str(random.randrange(30)), plugged=random.random() < 0.8),
        line("paused", tick, ticks=random.choice((0, 5, 2**63 - 1))),
        line("rebound", tick, action=action, bind=["south"]),
        line("table", tick, table=TABLE),
        edge("begin", f"action {random.randrange(400)}", 1, tick),
        welcome(),
    ]
    usual = edge(kind, action, 1, tick, charge=3, strength=1.0, axes={"move": [0, 1]})
    return usual if random.random() < 0.5 else random.choice(others)


def test_damaged_datagrams_and_frames_are_read_or_dropped():
    random, asked = Random(1), []
    datagrams = [v for v in vectors("datagrams.txt", to="client") if "key" not in v]
    for vector in datagrams * 200:
        cookie = "-" if vector["bytes"][6:8] == "02" else vector["cookie"]
        damaged = damage(random, bytes.fromhex(vector["bytes"]))
        asked.append(f"read - {vector['connection']} {cookie} {damaged.hex()}")
    for vector in vectors("messages.txt", to="client") * 300:
        asked.append(f"message {damage(random, bytes.fromhex(vector['bytes'][4:])).hex()}")
    got = answers("codec", asked)
    assert len(got) == len(asked)
    assert 100 < sum(each is not None for each in got) < len(got) / 2


def test_whatever_the_stream_holds_every_activation_keeps_its_shape():
    random, game = Random(2), Playback().accept(player=1).do("listen jump")
    for _ in range(4000):
        message = any_message(random)
        odd, damaged = with_odd_value(random, message), damage(random, msgpack.packb(message))
        clock = {key: random.choice((0, 2**63 - 1)) for key in ("time_ns", "round_trip_ns", "ack")}
        game.send(random.choice((message, message, odd, damaged)), running=True, **clock)
        game.do(random.choice(("state heavy", "time", "flag grounded on", "finish jump")))
        if random.random() < 0.005:
            game.do("wait 500")
    states = {}
    edges = [e for e in game.do("wait 500").play().lines if e.get("edge", "missed") != "missed"]
    for each in edges:
        before, after = STEPS[each["edge"]]
        assert states.get(each.get("action")) == before
        states[each.get("action")] = after
    assert len(edges) > 500
    assert not any(states.values())
