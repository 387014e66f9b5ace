"""Writes what a daemon would send to the simulated client, and reads what the client did."""

import msgpack

from tests.support.c_client import answers

FIRST_ID = 0x100
TABLE = {
    "tick_hz": 100,
    "actions": [{"name": "jump"}, {"name": "heavy", "max_charge_ticks": 40}],
    "axes": [{"name": "move", "dimensions": 2}],
    "flags": ["grounded"],
    "contexts": ["foot", "menu"],
}
GAME_TABLE = TABLE | {
    "actions": [*TABLE["actions"], {"name": "aim", "unscaled": True}],
    "axes": [
        *TABLE["axes"],
        {"name": "look", "dimensions": 2, "motion": True},
        {"name": "aim", "dimensions": 1},
    ],
}
GAME = {"player": 1, "features": ["game"], "table": GAME_TABLE}  # of a welcome
KINDS = {1: "hello", 3: "join", 6: "up", 7: "leave"}


def line(type, tick=0, **fields):
    return {"type": type, "tick": tick, "time_ns": min(tick, 10**9) * 10**7, "player": 1} | fields


def edge(kind, action, id, tick=0, **fields):
    return line("edge", tick, action=action, kind=kind, id=id, **fields)


def welcome(**fields):
    return {"type": "welcome", "epoch": 1, "stepped": False, "tick": 0, "table": TABLE} | fields


def legend(**fields):
    return {"type": "legend", "players": [1]} | fields


def motion(x, tick=0, **fields):
    return line("motion", tick, axis="look", delta=[1, 0], total=[x, 0], input_ns=0, **fields)


def parts(message, size=8192):
    whole = message if isinstance(message, bytes) else msgpack.packb(message)
    starts = range(0, len(whole), size)
    return [
        {"type": "part", "data": whole[at : at + size], "last": at == starts[-1]} for at in starts
    ]


def frame(message):
    packed = message if isinstance(message, bytes) else msgpack.packb(message)
    return len(packed).to_bytes(2) + packed


class Playback:
    def __init__(self, config=None):
        self._config = [] if config is None else ["", config.hex()]
        self.instructions = []
        self.id = FIRST_ID - 1

    def do(self, *instructions):
        self.instructions += instructions
        return self

    def datagram(self, kind, body, counter=0):
        envelope = b"ID\x01" + bytes([kind]) + self.id.to_bytes(8) + counter.to_bytes(8)
        return envelope + msgpack.packb(body) + bytes(16)

    def refuse(self, reason):
        self.id += 1
        return self.do(f"receive {self.datagram(4, {'reason': reason}).hex()}")

    def connect(self):
        """The client's next attempt."""
        self.id += 1
        self._counter = self._offset = 0
        return self.do(f"receive {self.datagram(2, {'cookie': b'c'}).hex()}")

    def accept(self, *snapshot, **fields):
        return self.connect().send(welcome(**fields), *snapshot, {"type": "ready"})

    def down(self, data=b"", **fields):
        self._counter += 1
        body = {"offset": self._offset, "ack": 0, "round_trip_ns": 0, "stamp": 0, "time_ns": 0}
        self._offset += len(data)
        return self.datagram(5, body | {"running": False, "data": data} | fields, self._counter)

    def send(self, *messages, verb="receive", **fields):
        data = b"".join(map(frame, messages))
        for start in range(0, len(data) or 1, 1024):
            self.do(f"{verb} {self.down(data[start : start + 1024], **fields).hex()}")
        return self

    def play(self):
        """Sets `lines` and `sent`, from the last `mark` up to the close, and `all_requests`."""
        got = answers("simulated", self.instructions, f"{FIRST_ID:x}", *self._config)
        start = max((i + 1 for i, each in enumerate(got) if "mark" in each), default=0)
        end = got.index({"closing": True}) if {"closing": True} in got else None
        self.lines = [each for each in got[start:end] if "sent" not in each]
        self.sent = [_read(each["sent"]) for each in got[start:end] if "sent" in each]
        self.all_requests = [msgpack.unpackb(each[2:]) for each in frames_sent(got[:end])]
        return self

    @property
    def words(self):
        keys = ("action", "edge", "axis", "event", "reason", "error")
        return [" ".join(each[key] for key in keys if key in each) for each in self.lines]

    @property
    def requests(self):
        """Those in the last up."""
        return [msgpack.unpackb(each[2:]) for each in _frames(self.of_kind("up")[-1]["data"])]

    def of_kind(self, kind):
        return [each for each in self.sent if each["kind"] == kind]


def frames_sent(printed):
    """The whole frames of every connection's stream, in order."""
    streams = {}
    for up in (_read(each["sent"]) for each in printed if each.get("sent", "")[6:8] == "06"):
        stream = streams.setdefault(up["id"], bytearray())
        stream[up["offset"] : up["offset"] + len(up["data"])] = up["data"]
    return [each for stream in streams.values() for each in _frames(bytes(stream))]


def _frames(data):
    at = 0
    while (end := at + 2 + int.from_bytes(data[at : at + 2])) <= len(data):
        yield data[at:end]
        at = end


def _read(digits):
    raw = bytes.fromhex(digits)
    return {"kind": KINDS[raw[3]], "id": int.from_bytes(raw[4:12])} | msgpack.unpackb(raw[20:-16])
