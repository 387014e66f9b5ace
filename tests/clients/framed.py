"""Each client library with sync, on a made-up clock, against a daemon that the test plays."""

import json
import os
import subprocess
from contextlib import contextmanager, nullcontext
from typing import NamedTuple
from unittest import mock

import msgpack

from inputd_client.base import BaseClient
from inputd_protocol.json_lines import to_json
from inputd_protocol.ticks import MILLISECOND_NS
from inputd_protocol.wire import datagrams
from inputd_protocol.wire.datagrams import Challenge, Down, Kind
from tests.support.c_client import programs
from tests.support.puppet import puppet

TABLE = {"tick_hz": 100, "actions": [{"name": "jump"}]}


class Frame(NamedTuple):
    began_ns: int
    waited_ms: float
    tick: int
    synced: bool
    lines: list


class _Python(BaseClient):
    """It is its own socket."""

    def __init__(self):
        super().__init__("127.0.0.1", sync=True)
        self.now_ns, self.sent, self._coming, self._lines = 10**9, [], None, []
        self._socket = self
        self.on_line(self._lines.append)

    def send(self, datagram):
        self.sent.append(datagram)

    def recv(self, size):
        if not self._coming or self._coming[0] > self.now_ns:
            raise BlockingIOError
        (_, datagram), self._coming = self._coming, None
        return datagram

    def doze(self, sockets, duration_ns):
        self.now_ns = min([self.now_ns + duration_ns, *(self._coming or ())[:1]])

    def receive(self, datagram):
        self._end.receive(self.now_ns, datagram)
        self._flush()

    def expect(self, ms, datagram):
        self._coming = self.now_ns + ms * MILLISECOND_NS, datagram

    def pass_time(self, ms):
        self.now_ns += ms * MILLISECOND_NS
        self._flush()

    def start(self):
        self._apply_welcome()

    def frame(self):
        began_ns, self._lines[:] = self.now_ns, []
        self.poll()
        lines = [json.loads(to_json(line)) for line in self._lines]
        return Frame(began_ns, (self.now_ns - began_ns) / 1e6, self.tick, self.synced, lines)

    def _flush_soon(self):
        self._flush()


class _C:
    def __init__(self, process):
        self._process, self.sent = process, []

    def receive(self, datagram):
        self._ask(f"arrive {datagram.hex()}", "keep")

    def expect(self, ms, datagram):
        self._ask(f"expect {ms} {datagram.hex()}")

    def pass_time(self, ms):
        self._ask(f"freeze {ms}", "keep")

    def start(self):
        pass

    def frame(self):
        before, *lines, after, time = self._ask("sync", "poll", "sync", "time")
        waited_ms = (after["clock_ns"] - before["clock_ns"]) / 1e6
        return Frame(before["clock_ns"], waited_ms, time["now"][0], bool(after["synced"]), lines)

    def _ask(self, *instructions):
        print(*instructions, "mark", sep="\n", file=self._process.stdin, flush=True)
        answers = list(iter(lambda: json.loads(self._process.stdout.readline()), {"mark": True}))
        self.sent += [bytes.fromhex(each["sent"]) for each in answers if "sent" in each]
        return [each for each in answers if "sent" not in each]


class _CSharp:
    def __init__(self, csharp):
        self._csharp, self._sent = csharp, []
        self._rig = csharp.Rig.Start(1, None, 1, False, True)
        self.receive, self.expect = self._rig.Receive, self._rig.Expect
        self.pass_time = self._rig.Wait

    @property
    def sent(self):
        self._sent += map(bytes.fromhex, self._rig.PopSent())
        return self._sent

    def start(self):
        self._pad = self._rig.Client()
        self._game = self._csharp.Game.Follow(self._pad)

    def frame(self):
        began_ns, lines = self._rig.NowNs(), self._game.Poll()
        waited_ms = (self._rig.NowNs() - began_ns) / 1e6
        return Frame(began_ns, waited_ms, self._pad.Tick(), self._pad.IsSynced(), lines)


class Played:
    """The daemon. Its clock stands at tick 10, unless a down says otherwise."""

    def __init__(self, game, **welcome):
        self.game = game
        self.accept(**welcome)
        game.start()

    def accept(self, **welcome):
        self.game.pass_time(0)
        hello = next(each for each in reversed(self.game.sent) if each[3] == Kind.HELLO)
        self._connection = datagrams.read_envelope(hello).connection
        self._counter = self._offset = 0
        self.game.receive(
            datagrams.write(Kind.CHALLENGE, self._connection, 0, Challenge(b"c"), None)
        )
        usual = {"epoch": 1, "stepped": False, "tick": 10, "player": 1, "features": ["sync"]}
        self.say({"type": "welcome", "table": TABLE} | usual | welcome, {"type": "ready"})

    def say(self, *messages, after_ms=None, tick=10):
        packed = map(msgpack.packb, messages)
        data = b"".join(len(each).to_bytes(2) + each for each in packed)
        down = Down(self._offset, len(self._stream), 0, 0, tick * 10**7, False, data)
        self._counter, self._offset = self._counter + 1, self._offset + len(data)
        datagram = datagrams.write(Kind.DOWN, self._connection, self._counter, down, None)
        if after_ms is None:
            self.game.receive(datagram)
        else:
            self.game.expect(after_ms, datagram)

    def frame(self, after_ms=16):
        self.game.pass_time(after_ms)
        return self.game.frame()

    @property
    def requests(self):
        """Those of this connection."""
        stream, found = self._stream, []
        while stream:
            end = 2 + int.from_bytes(stream[:2])
            found.append(msgpack.unpackb(stream[2:end]))
            stream = stream[end:]
        return found

    @property
    def _stream(self):
        stream = bytearray()
        for each in self.game.sent:
            if each[3] == Kind.UP and datagrams.read_envelope(each).connection == self._connection:
                up = msgpack.unpackb(datagrams.body_of(each))
                stream[up["offset"] : up["offset"] + len(up["data"])] = up["data"]
        return stream


@contextmanager
def _python():
    clock = mock.Mock(return_value=10**9)
    with mock.patch("inputd_client.base.monotonic_ns", clock):
        game = _Python()
        clock.side_effect = lambda: game.now_ns
        with mock.patch("inputd_client.base.wait_readable", game.doze):
            try:
                yield game
            finally:
                game._socket = None  # or a later fork would try to close it


@contextmanager
def _c():
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command, env = [programs() / "simulated", "1"], os.environ | {"SYNC": "1"}
    with subprocess.Popen(command, env=env, **options) as process:
        yield _C(process)
        process.communicate()
        assert process.returncode == 0, "it allocated"


@contextmanager
def library(name):
    """Gives a function whose result, entered, is a new client."""
    if name != "csharp":
        yield {"python": _python, "c": _c}[name]
        return
    with puppet("dotnet") as csharp:
        yield lambda: nullcontext(_CSharp(csharp))
