"""Each client library behind one face, with its clock and its datagrams in the test's hands.

A command is written as for a driver of tests/conformance. Lines come back as their JSON.
"""

import json
import subprocess
from contextlib import contextmanager, nullcontext
from unittest import mock

from inputd_client.base import BaseClient
from inputd_protocol.json_lines import to_json
from inputd_protocol.ticks import MILLISECOND_NS
from tests.support.c_client import programs
from tests.support.puppet import puppet


def _call(instruction):
    """The verb, its arguments and its tick."""
    text, _, at_tick = instruction.partition(" at ")
    verb, *words = text.split()
    match verb:
        case "flag" | "capture":
            words[-1] = words[-1] == "on"
        case "rebind" | "listen" if len(words) == (verb == "rebind"):
            words.append(None)
        case "pause":
            words = [int(words[0])]
    return verb, words, int(at_tick) if at_tick else None


class _Python(BaseClient):
    now_ns = 0

    def __init__(self):
        super().__init__("127.0.0.1")
        self._sent, self._lines = [], []
        self.on_line(self._lines.append)

    @classmethod
    def clock_ns(cls):
        return cls.now_ns

    def run(self, datagrams, ms):
        for datagram in datagrams:
            self._end.receive(self.now_ns, datagram)
        self._flush_soon()
        _Python.now_ns += ms * MILLISECOND_NS
        self._flush_soon()
        sent, self._sent = self._sent, []
        return sent

    def start(self):
        self._apply_welcome()

    def lines(self):
        self.poll()
        lines = [json.loads(to_json(line)) for line in self._lines]
        self._lines.clear()
        return lines

    def give(self, instruction):
        verb, words, at_tick = _call(instruction)
        getattr(self, verb)(*words, at_tick=at_tick)

    def _flush_soon(self):
        self._sent += self._end.flush(self.now_ns)


class _C:
    def __init__(self, process):
        self._process = process
        self._sent = []

    def run(self, datagrams, ms):
        arrivals = [step for each in datagrams for step in (f"arrive {each.hex()}", "keep")]
        assert self._ask(*arrivals, f"freeze {ms}", "keep") == []
        sent, self._sent = self._sent, []
        return sent

    def start(self):
        pass

    def lines(self):
        return self._ask("poll")

    def give(self, instruction):
        assert all("no connection" in each["error"] for each in self._ask(instruction))

    @property
    def tick(self):
        return self._ask("time")[0]["now"][0]

    def _ask(self, *instructions):
        print(*instructions, "mark", sep="\n", file=self._process.stdin, flush=True)
        answers = list(iter(lambda: json.loads(self._process.stdout.readline()), {"mark": True}))
        self._sent += [bytes.fromhex(each["sent"]) for each in answers if "sent" in each]
        return [each for each in answers if "sent" not in each]


class _CSharp:
    def __init__(self, csharp):
        self._csharp = csharp
        self._rig = csharp.Rig.Start(1, None)

    def run(self, datagrams, ms):
        for datagram in datagrams:
            self._rig.Receive(datagram)
        self._rig.Wait(ms)
        return list(map(bytes.fromhex, self._rig.PopSent()))

    def start(self):
        self._pad = self._rig.Client()
        self._game = self._csharp.Game.Follow(self._pad)

    def lines(self):
        return self._game.Poll()

    def give(self, instruction):
        verb, words, at_tick = _call(instruction)
        method = {"flag": "SetFlag", "context": "SetContext"}.get(verb, verb.title())
        getattr(self._pad, method)(*words, at_tick)

    @property
    def tick(self):
        return self._pad.Tick()


@contextmanager
def _python():
    with mock.patch("inputd_client.base.monotonic_ns", _Python.clock_ns):
        yield _Python()


@contextmanager
def _c():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([programs() / "simulated", "1"], text=True, **pipes) as process:
        yield _C(process)
        process.communicate()
        assert process.returncode == 0


@contextmanager
def library(name):
    """Gives a function whose result, entered, is a new client."""
    if name != "csharp":
        yield {"python": _python, "c": _c}[name]
        return
    with puppet("dotnet") as csharp:
        yield lambda: nullcontext(_CSharp(csharp))
