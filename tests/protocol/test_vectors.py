import pytest
from msgspec import to_builtins

from inputd_protocol.address import Address
from inputd_protocol.client import ClientEnd
from inputd_protocol.daemon import DaemonEnd
from inputd_protocol.json_lines import to_json
from inputd_protocol.ticks import MILLISECOND_NS
from inputd_protocol.view import View
from inputd_protocol.wire import datagrams, messages
from inputd_protocol.wire.datagrams import Challenge, Kind, Role
from inputd_protocol.wire.packing import BadDataError, convert, unpack
from tests.support.lines import TABLE
from tests.support.vectors import each, fields_of


def fields_of_record(record):
    return fields_of(to_builtins(record, builtin_types=(bytes,)))


def client_for(record):
    ids = iter(range(record.connection, 2**64))
    return ClientEnd(0, Role.OWN, 1, record.bytes("key"), lambda size: next(ids).to_bytes(size))


def key_for(record, kind):
    cookie = b"" if kind in (Kind.HELLO, Kind.CHALLENGE) else record.bytes("cookie")
    return datagrams.derive_key(record.bytes("key"), record.connection, cookie)


def client_given(record):
    """A client that has come far enough to expect the record's datagram, and has received it."""
    client = client_for(record)
    if record.bytes("bytes")[3:4] != bytes([Kind.CHALLENGE]):
        challenge, key = Challenge(record.bytes("cookie")), key_for(record, Kind.CHALLENGE)
        client.receive(0, datagrams.write(Kind.CHALLENGE, record.connection, 0, challenge, key))
    assert not client.dropped
    client.receive(0, record.bytes("bytes"))
    return client


def body_of(record):
    kind = Kind(int(record.words["kind"]))
    fields = unpack(datagrams.body_of(record.bytes("bytes")))
    return kind, convert(fields, getattr(datagrams, kind.name.title()))


def read(record):
    reader = messages.read_message if record.words["to"] == "client" else messages.read_request
    return reader(record.bytes("bytes")[2:])


@each("keys")
def test_keys_are_derived(record):
    assert key_for(record, Kind.HELLO) == record.bytes("handshake_key")
    assert key_for(record, Kind.JOIN) == record.bytes("connection_key")


@each("datagrams", valid="yes", to="client")
def test_client_reads_valid_datagram(record):
    assert not client_given(record).dropped
    assert fields_of_record(body_of(record)[1]) == record.fields


@each("datagrams", valid="yes", to="daemon")
def test_client_writes_datagram(record):
    kind, body = body_of(record)
    counter = int(record.words["counter"])
    written = datagrams.write(kind, record.connection, counter, body, key_for(record, kind))
    assert fields_of_record(body) == record.fields
    assert written == record.bytes("bytes")


@each("datagrams", valid="no", to="client")
def test_client_drops_invalid_datagram(record):
    client = client_given(record)
    assert client.dropped.total() == 1
    assert not client.is_connected


@each("datagrams", valid="no")
def test_daemon_drops_invalid_datagram_without_a_word(record):
    daemon = DaemonEnd(TABLE, record.bytes("key"))
    daemon.receive(0, record.bytes("bytes"), Address(("192.0.2.1", 1)))
    assert daemon.dropped.total() == 1
    assert daemon.flush(0) == []


@each("messages", valid="yes")
def test_valid_message_is_read(record):
    fields = fields_of_record(read(record))
    fields.pop(".command", None)
    assert {".type": record.fields[".type"], **fields} == record.fields
    assert unpack(messages.frame(read(record))[2:])["type"] == record.fields[".type"]


@each("messages", valid="yes", to="daemon")
def test_client_writes_request(record):
    assert messages.frame(read(record)) == record.bytes("bytes")


@each("messages", valid="no")
def test_invalid_message_is_refused(record):
    with pytest.raises(BadDataError):
        read(record)


@each("sessions")
def test_session_gives_its_lines(record):
    client, view = client_for(record), View(TABLE)
    now_ns, sent, lines = 0, [], []
    for word, value in record.steps:
        if word == "receive":
            client.receive(now_ns, bytes.fromhex(value))
        elif word == "wait":
            for _ in range(int(value)):
                now_ns += MILLISECOND_NS
                sent += client.flush(now_ns)
        elif word == "ack":
            ups = [datagram for datagram in sent if datagram[3] == Kind.UP]
            assert unpack(datagrams.body_of(ups[-1]))["ack"] == int(value)
        elif word == "line":
            assert to_json(lines.pop(0)) == value
        sent += client.flush(now_ns)
        lines += [passed for line in client.pop_lines(now_ns) for passed in view.apply(line)]
    assert lines == []
