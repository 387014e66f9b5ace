"""Damaged input under the sanitizers, which end the program at the first fault."""

from random import Random

import msgpack
import pytest

from tests.clients.c.playback import (
    GAME,
    GAME_TABLE,
    TABLE,
    Playback,
    edge,
    legend,
    line,
    motion,
    parts,
    welcome,
)
from tests.clients.c.vectors import vectors
from tests.support.c_client import answers

ODD_VALUES = [
    *(None, True, -1, 0, 1, 64, 65, 2**31, 2**63 - 1, 2**63, -(2**63), float("nan"), 1e308),
    *("", "jump", "x" * 32, "x" * 33, "é" * 600, b"", [], [0.0] * 3, ["a"] * 300, {}),
    {str(n): 0 for n in range(17)},
]
CALLS = [
    *("state heavy", "time", "flag grounded on", "finish jump", "caption jump", "caption move.up"),
    *("family", "tuning look", "save_bindings", "delta look", "listen move.up keep", "listening"),
    *("input key_a 1 key_b 1", "input key_a 0 key_b 0", "move mouse 1 1", "tune move scale 2"),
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
        *of_a_game(random, tick),
    ]
    values = {"charge": 3, "fraction": 9, "strength": 1.0, "axes": {"move": [0, 1]}}
    usual = edge(kind, action, 1, tick, control="south+" * random.randrange(40), **values)
    return usual if random.random() < 0.5 else random.choice(others)


def of_a_game(random, tick):
    caption = {"prompt": "A\0B", "bindings": ["south", "x" * random.randrange(300)]}
    fields = {
        "family": "xbox",
        "actions": {"heavy": caption, "jump": caption},
        "axes": {"move.up": caption},
        "tunings": {f"axis {n}": {"scale": 2, "invert_x": True} for n in range(20)},
        "passed": ["key_a", "mouse", "any_button"],
        "saved": "s" * random.randrange(300),
    }
    return [
        legend(**dict(random.sample(sorted(fields.items()), 3))),
        motion(1e308, tick) | {"axis": random.choice(("look", f"axis {random.randrange(60)}"))},
        line("table", tick, table=GAME_TABLE),
        line("time_scale", tick, scale=random.choice((0, 0.25, 4))),
        line("device", tick, family="xbox"),
        line("rumble", tick, low=0, high=1, duration_ms=5),
        line("warning", tick, text="skipped"),
        line("axis_rebound", tick, action="move", bind=["dpad"], conflicts=["jump"], heard=True),
        line("listen_cancelled", tick, action="move.up", axis=True),
        {"type": "settled", "ack": random.randrange(10**5), "tick": tick, "text": "saved"},
        {"type": "rejected", "text": "no"},
        {"type": "part", "data": random.randbytes(3), "last": True},
    ]


def test_damaged_datagrams_and_frames_are_read_or_dropped():
    random, asked = Random(1), []
    datagrams = [v for v in vectors("datagrams.txt", to="client") if "key" not in v]
    for vector in datagrams * 200:
        cookie = "-" if vector["bytes"][6:8] == "02" else vector["cookie"]
        damaged = damage(random, bytes.fromhex(vector["bytes"]))
        asked.append(f"read - {vector['connection']} {cookie} {damaged.hex()}")
    for vector in vectors("messages.txt", to="client") * 200:
        asked.append(f"message {damage(random, bytes.fromhex(vector['bytes'][4:])).hex()}")
    got = answers("codec", asked)
    assert len(got) == len(asked)
    assert 100 < sum(each is not None for each in got) < len(got) / 2


@pytest.mark.parametrize("daemon", [{"player": 1}, GAME], ids=["released", "game"])
def test_whatever_the_stream_holds_every_activation_keeps_its_shape(daemon):
    random, game = Random(2), Playback().accept(**daemon).do("listen jump")
    for _ in range(2500):
        message = any_message(random)
        odd, damaged = with_odd_value(random, message), damage(random, msgpack.packb(message))
        clock = {key: random.choice((0, 2**63 - 1)) for key in ("time_ns", "round_trip_ns", "ack")}
        chosen = random.choice((message, message, odd, damaged))
        game.send(
            *(parts(chosen, 50) if random.random() < 0.1 else [chosen]), running=True, **clock
        )
        game.do(random.choice(CALLS))
        if random.random() < 0.005:
            game.do("wait 500")
    states = {}
    edges = [e for e in game.do("wait 500").play().lines if e.get("edge", "missed") != "missed"]
    for each in edges:
        before, after = STEPS[each["edge"]]
        assert states.get(each.get("action")) == before
        states[each.get("action")] = after
    assert len(edges) > 300
    assert not any(states.values())
