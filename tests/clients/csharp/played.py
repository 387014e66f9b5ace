"""A daemon that the test plays by hand, and a client on a made-up clock."""

import msgpack

from inputd_protocol.wire import datagrams
from inputd_protocol.wire.datagrams import Challenge, Down, Kind

TABLE = {
    "tick_hz": 100,
    "actions": [{"name": "jump"}, {"name": "heavy", "max_charge_ticks": 5}],
    "axes": [{"name": "move", "dimensions": 2}],
    "flags": ["grounded"],
    "contexts": ["menu"],
}
TICK_NS = 10_000_000


def line(kind, tick, player=1, **fields):
    return {"type": kind, "tick": tick, "time_ns": tick * TICK_NS, "player": player, **fields}


def edge(tick, action, kind, number=1, **fields):
    return {**line("edge", tick, action=action, id=number, **fields), "kind": kind}


def press(tick, action="jump", number=1, **fields):
    return [edge(tick, action, kind, number, **fields) for kind in ("begin", "trigger")]


def move(tick, value):
    return line("axis", tick, axis="move", value=value, input_ns=0)


def words(lines):
    keys = ("action", "edge", "axis", "event", "reason", "warning")
    return [" ".join(each[key] for key in keys if key in each) for each in lines]


def calls(lines):
    return [each["call"] for each in lines if "call" in each]


class Played:
    def __init__(self, csharp, watches=False, config=None, snapshot=(), **welcome):
        self.rig = csharp.Rig.Start(1, None, None, watches, False, config)
        self.accept(*snapshot, player=None if watches else 1, **welcome)
        self.pad = self.rig.Client()
        self.game = csharp.Game.Follow(self.pad)

    def sent(self, kind):
        """The connection id and body of each such datagram since the last look."""
        return [
            (datagrams.read_envelope(each).connection, msgpack.unpackb(datagrams.body_of(each)))
            for each in map(bytes.fromhex, self.rig.PopSent())
            if each[3] == kind
        ]

    def answer_hello(self, kind=Kind.CHALLENGE, body=Challenge(b"cookie")):  # noqa: B008
        self.rig.Wait(100)
        connection, _ = self.sent(Kind.HELLO)[-1]
        self.rig.Receive(datagrams.write(kind, connection, 0, body, None))
        return connection

    def open(self):
        self.connection, self.offset, self.counter = self.answer_hello(), 0, 0

    def accept(self, *snapshot, **fields):
        self.open()
        welcome = {"epoch": 1, "stepped": False, "tick": 0, "table": TABLE, "player": 1}
        self.send({"type": "welcome", **welcome, **fields}, *snapshot, {"type": "ready"})

    def send(self, *messages, tick=0, ack=0, running=False):
        data = b"".join(len(p).to_bytes(2) + p for p in map(msgpack.packb, messages))
        for start in range(0, len(data) or 1, 1024):
            piece = data[start : start + 1024]
            down = Down(self.offset, ack, 1_000_000, 1, tick * TICK_NS, running, piece)
            self.offset, self.counter = self.offset + len(piece), self.counter + 1
            self.rig.Receive(datagrams.write(Kind.DOWN, self.connection, self.counter, down, None))

    def keep_alive(self, milliseconds):
        for _ in range(milliseconds // 200):
            self.rig.Wait(200)
            self.send()

    def requests(self):
        """What the latest up holds."""
        data, found = self.sent(Kind.UP)[-1][1]["data"], []
        while data:
            end = 2 + int.from_bytes(data[:2])
            found.append(msgpack.unpackb(data[2:end]))
            data = data[end:]
        return found
