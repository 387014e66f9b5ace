"""The target for what the web bridge parses. Each line is a frame, a query and a header alike."""

import json
from contextlib import suppress

import msgspec

from inputd.bridges.web import frames
from inputd.bridges.web.gate import WebGate
from inputd_client import ConnectError
from inputd_protocol.wire.messages import Step, packed, read_request

_GATE = WebGate(["https://game.example", "cabinet"], "00" * 32)
_REQUESTS = [
    {"type": "flag", "name": "grounded", "on": True, "at_tick": 3},
    {"type": "finish", "action": "jump", "id": 1},
    {"type": "pause", "ticks": 4},
    {"type": "step", "tick": 60},
    {"type": "input", "values": {"key_space": 1.0, "wheel_up": 1}},
    {"type": "move", "control": "mouse", "dx": 12.5, "dy": -3},
    {"type": "rumble", "low": 0.5, "high": 1, "duration_ms": 120},
    {"type": "rebind", "action": "move.left", "bind": ["key_a"], "axis": True},
    {"type": "listen", "action": None, "keep": True, "cancel": ["key_escape"]},
    {"type": "tune", "axis": "look", "scale": 2.0, "invert_y": True, "deadzone": 0.1},
    {"type": "load_bindings", "text": "version = 1"},
    {"type": "key_labels", "labels": {"key_w": "Z"}},
    {"type": "seat", "from_seat": 1, "to_seat": 2},
    {"type": "answer", "mac": "00ff"},
    {"type": "config", "name": "inputd.toml", "text": "tick_hz = 60", "data": "YQ=="},
]
_OTHERS = ["player=2&watch=1&with=legend,flags", "http://localhost:8000", "[::1]:7478", "null"]


def web(data):
    for line in data.split(b"\n"):
        text = line.decode(errors="surrogateescape")  # as the library reads a header
        assert (_GATE.objection([text], [text]) or "").isprintable()
        assert (_GATE.objection(["localhost"], [text]) or "").isprintable()
        assert not _GATE.may_scrape("192.0.2.1", [text])
        with suppress(ValueError):
            frames.read_query(text)
        _check_frame(line.decode(errors="replace"))


def _check_frame(text):
    with suppress(frames.BadFrameError):
        assert not _GATE.is_answer("00", frames.read_answer(text))
    with suppress(frames.BadFrameError, ConnectError):
        packed(frames.read_config(text))
    try:
        request = frames.read_request(text)
    except frames.BadFrameError:
        return
    assert read_request(packed(request)) == request, "the daemon would read it otherwise"
    if not isinstance(request, Step):
        again = msgspec.json.encode(frames.as_request(request)).decode()
        assert len(again.encode()) > 2048 or frames.read_request(again) == request


def web_seeds():
    return [each.encode() for each in (*map(json.dumps, _REQUESTS), *_OTHERS)]
