"""The other end of programs/puppet.gd."""

import json
import select
import subprocess
from contextlib import contextmanager

import msgpack

from tests.clients.framed import Frame, Played
from tests.support.daemon import PATIENCE_S
from tests.support.godot import program

TABLE = {
    "tick_hz": 100,
    "actions": [{"name": "jump"}, {"name": "dash"}],
    "axes": [
        {"name": "move", "dimensions": 2},
        {"name": "throttle", "dimensions": 1},
        {"name": "look", "dimensions": 2, "motion": True},
    ],
    "flags": ["grounded"],
}


def tagged(value):
    """With what JSON cannot tell apart."""
    if isinstance(value, dict):
        return {key: tagged(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(tagged, value))
    if isinstance(value, bytes):
        return {"hex": value.hex()}
    return {"int": str(value - (value >> 63 << 64))} if type(value) is int else value


class Puppet:
    """It has the faces of both tests/clients/framed.py and tests/support/threadless.py."""

    def __init__(self, process):
        self._process = process
        self.sent = []
        self.warnings = 0

    def ask(self, *order):
        print(json.dumps(order), file=self._process.stdin, flush=True)
        assert select.select([self._process.stdout], [], [], PATIENCE_S)[0], "Godot hangs"
        answer = json.loads(self._process.stdout.readline(), strict=False)
        assert not answer["errors"], f"Godot logged an error in {order[0]}"
        self.sent += map(bytes.fromhex, answer["sent"])
        self.warnings = answer["warnings"]
        return answer["result"]

    def new(self, first_id=1, **properties):
        self.sent = []
        self.ask("create", tagged(first_id), properties)
        return self

    def do(self, *statements):
        """Lines of GDScript, in which `it` is the puppet."""
        return self.ask("run", "\n".join([*statements, "return null"]))

    def value(self, expression):
        return self.ask("run", f"return {expression}")

    @property
    def tick(self):
        return self.ask("tick")

    def start(self):
        """The end of the poll that brought the welcome."""
        self.do("it.client._deliver()")

    def frame(self):
        return Frame(*self.ask("poll"))

    def lines(self):
        return self.frame().lines

    def give(self, instruction):
        self.ask("give", instruction)

    def receive(self, datagram):
        self.ask("keep", [datagram.hex()], 0)

    def expect(self, ms, datagram):
        self.ask("expect", ms, datagram.hex())

    def pass_time(self, ms):
        self.ask("keep", [], ms)

    def run(self, datagrams, ms):
        self.ask("keep", [each.hex() for each in datagrams], ms)
        sent, self.sent = self.sent, []
        return sent


@contextmanager
def running(folder):
    command = program(folder, "puppet", "--fixed-fps", 60)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            yield Puppet(process)
            process.communicate(timeout=PATIENCE_S)
        finally:
            process.kill()
        assert process.returncode == 0


def played(game, passed=()):
    """A daemon with the feature `game`, whose config binds those keys."""
    daemon = Played(game, table=TABLE, features=["game"])
    daemon.say({"type": "legend", "players": [1], "passed": list(passed)})
    game.frame()
    return daemon


def line(type, **fields):
    return {"type": type, "tick": 10, "time_ns": 10**8, "player": 1} | fields


def edges(action, number, *kinds, **fields):
    return [line("edge", action=action, kind=kind, id=number, **fields) for kind in kinds]


def axis(name, value):
    return line("axis", axis=name, value=value, input_ns=0)


def frames_in(stream):
    while stream:
        end = 2 + int.from_bytes(stream[:2])
        yield bytes(stream[:end])
        stream = stream[end:]


def body_of(datagram):
    return msgpack.unpackb(datagram[20:-16])
