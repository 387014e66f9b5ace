"""What users read and write: JSON lines, addresses and keys."""

import json

import pytest

from inputd_protocol.address import format_address, parse_address
from inputd_protocol.json_lines import to_json
from inputd_protocol.keys import generate_key, parse_key
from inputd_protocol.lines import Gap, Goodbye, PadChange, Paused, Rebound, TableChange
from inputd_protocol.table import ActionInfo, Table
from tests.support.lines import axis, edge

START = '{"tick": 6, "time_ns": 100000000, "player": 1, '
AXES = {"move": (0.0, -1.0), "throttle": 0.0001}


@pytest.mark.parametrize(
    ("line", "rest"),
    [
        (
            edge(6, "trigger", input_ns=91, charge=0, strength=1.0, axes=AXES),
            '"action": "attack", "edge": "trigger", "id": 1, "input_ns": 91, "charge": 0, '
            '"strength": 1.0, "axes": {"move": [0.0, -1.0], "throttle": 0.0001}}',
        ),
        (
            edge(6, "missed", id=None, input_ns=0, reason="blocked", by="dodge"),
            '"action": "attack", "edge": "missed", "input_ns": 0, "reason": "blocked", '
            '"by": "dodge"}',
        ),
        (
            edge(6, "cancel", reason="gap", synthetic=True),
            '"action": "attack", "edge": "cancel", "id": 1, "reason": "gap", "synthetic": true}',
        ),
        (axis(6, (1.0, 0.0)), '"axis": "move", "value": [1.0, 0.0], "input_ns": 100000000}'),
        (PadChange(6, 10**8, 1, "Stick", False), '"event": "unplug", "name": "Stick"}'),
        (Paused(6, 10**8, 1, 4), '"event": "paused", "ticks": 4}'),
        (
            Rebound(6, 10**8, 1, "a", ("west",)),
            '"event": "rebound", "action": "a", "bind": ["west"]}',
        ),
    ],
)
def test_players_line_is_printed_exactly(line, rest):
    assert to_json(line) == START + rest


def test_other_lines_name_their_event():
    assert to_json(Gap("restart")) == '{"event": "gap", "reason": "restart"}'
    assert to_json(Goodbye()) == '{"event": "goodbye"}'
    assert to_json(TableChange(1, 2, Table(60, (ActionInfo("a"),)))) == (
        '{"tick": 1, "time_ns": 2, "event": "table", "tick_hz": 60, "actions": [{"name": "a", '
        '"cooldown_ticks": 0, "ready_charge_ticks": 0}], "axes": [], "flags": [], "contexts": []}'
    )


def test_names_stay_text_on_one_line():
    name = 'a"\\\n\x1b\x9bé'
    for line, key in ((edge(1, "end", name), "action"), (PadChange(1, 0, 1, name, True), "name")):
        assert to_json(line).isprintable()
        assert json.loads(to_json(line))[key] == name


@pytest.mark.parametrize("text", ["127.0.0.1:0", "[::1]:7477", "[fe80::1%eth0]:9", "my-host:65535"])
def test_address_is_written_as_it_was_read(text):
    assert format_address(*parse_address(text)) == text


def test_bare_host_has_the_default_port():
    assert parse_address(" daemon ") == ("daemon", 7477)


@pytest.mark.parametrize("text", ["", "7477", ":7477", "::1", "a:b", "a:65536", "udp://a:1", "a\0"])
def test_bad_address_is_refused(text):
    with pytest.raises(ValueError, match=r"not an address|no port"):
        parse_address(text)


def test_key_is_fresh_and_is_read_however_it_was_saved():
    key = generate_key()
    assert key != generate_key()
    assert parse_key(f"\ufeff {key.upper()}\r\n") == bytes.fromhex(key)


@pytest.mark.parametrize("text", ["", "hunter2", "a" * 63, "a" * 66, "a" * 62 + " a", "g" * 64])
def test_bad_key_is_refused_without_being_shown(text):
    with pytest.raises(ValueError, match=r"^a key is 64 hexadecimal digits\. Make one with"):
        parse_key(text)
