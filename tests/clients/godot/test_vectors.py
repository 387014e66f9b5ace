import json
from collections import defaultdict

import msgpack
import pytest

from tests.clients.godot.puppet import body_of, frames_in, tagged
from tests.support.vectors import fields_of, records_of

pytestmark = pytest.mark.system

UP = 6
DEFAULTS = ("false", "0", "")  # what a field reads when it is absent


def each(file, **wanted):
    records = records_of(file, **wanted)
    if file != "keys" and (file, wanted.get("to")) != ("datagrams", "client"):
        records += records_of(f"game/{file}", **wanted)
    return pytest.mark.parametrize("record", records, ids=lambda record: record.name)


def codec(record):
    key, cookie = (record.words.get(word, "") for word in ("key", "cookie"))
    return {"id": tagged(record.connection), "key": key, "cookie": cookie}


def assert_has_fields(found, record):
    found = fields_of(found)
    absent = {k: v for k, v in record.fields.items() if k not in found and v in DEFAULTS}
    assert found | absent == record.fields


@each("keys")
def test_keys_are_derived(godot, record):
    expected = [record.words["handshake_key"], record.words["connection_key"]]
    assert godot.ask("derive_keys", codec(record)) == expected


@each("datagrams", to="client")
def test_a_datagram_is_read_or_dropped(godot, record):
    found = godot.ask("read_datagram", codec(record), record.words["bytes"])
    assert bool(found) == (record.words["valid"] == "yes")
    if found:
        for word in "kind", "counter":
            assert found.pop(word) == int(record.words[word])
        assert_has_fields(found, record)


@each("datagrams", to="daemon", valid="yes")
def test_a_datagram_is_written(godot, record):
    body = body_of(record.bytes("bytes"))
    assert fields_of(body) == record.fields
    kind, counter = int(record.words["kind"]), int(record.words["counter"])
    written = godot.ask("write_datagram", codec(record), kind, counter, tagged(body))
    assert written == record.words["bytes"]


@each("messages", to="client")
def test_a_message_is_read_or_skipped(godot, record):
    (found,) = godot.ask("read_messages", [record.words["bytes"][4:]])
    assert bool(found) == (record.words["valid"] == "yes")
    if found:
        assert_has_fields(found, record)


@each("messages", to="daemon", valid="yes")
def test_a_request_is_written(godot, record):
    request = msgpack.unpackb(record.bytes("bytes")[2:])
    assert godot.ask("write_request", tagged(request)) == record.words["bytes"][4:]


def requests_in(datagrams):
    streams = defaultdict(bytearray)
    for datagram in (each for each in datagrams if each[3] == UP):
        up = body_of(datagram)
        streams[datagram[4:12]][up["offset"] : up["offset"] + len(up["data"])] = up["data"]
    return [frame.hex() for stream in streams.values() for frame in frames_in(stream)]


def start(godot, record):
    properties = {"key": record.words.get("key", "")}
    if config := record.bytes("config"):
        file = 'FileAccess.open("inputd.toml", FileAccess.WRITE)'
        godot.do(f'{file}.store_buffer("{config.hex()}".hex_decode())')
        properties["config_path"] = "inputd.toml"
    godot.new(record.connection, **properties)
    godot.do('DirAccess.remove_absolute("inputd.toml")')


def lines_after(godot, word, value):
    if word == "give":
        godot.give(value)
        return godot.ask("pop_lines")
    if word == "receive":
        godot.expect(0, bytes.fromhex(value))
    else:
        for _ in range(int(value) // 50):
            godot.pass_time(50)
    return godot.lines()


@each("sessions")
def test_a_session_goes_as_written(godot, record):
    start(godot, record)
    lines, requests = [], []
    for word, value in record.steps:
        match word:
            case "receive" | "wait" | "give":
                assert (lines, requests_in(godot.sent)) == ([], requests)
                lines = lines_after(godot, word, value)
            case "line":
                assert lines.pop(0) == json.loads(value)
            case "ack":
                ups = [each for each in godot.sent if each[3] == UP]
                assert body_of(ups[-1])["ack"] == int(value)
            case "request":
                requests.append(value)
    assert (lines, requests_in(godot.sent)) == ([], requests)
