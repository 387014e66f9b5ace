import hmac
import json
from random import Random

import msgpack

from inputd_protocol.wire import datagrams
from inputd_protocol.wire.datagrams import Challenge, Kind
from tests.support.vectors import each, fields_of

NO_LINES = {"ready", "stepped", "reply", "refused"}


def assignments(record):
    return " ".join(f"{name[1:]}={value}" for name, value in record.fields.items())


def rig_awaiting(csharp, record, kind):
    """A client that is ready for a datagram of this kind."""
    rig = csharp.Rig.Start(record.connection, record.words.get("key"))
    if kind != Kind.CHALLENGE:
        key = datagrams.derive_key(record.bytes("key"), record.connection)
        challenge = Challenge(record.bytes("cookie"))
        rig.Receive(datagrams.write(Kind.CHALLENGE, record.connection, 0, challenge, key))
    rig.PopSent()
    return rig


def answers(rig):
    return [datagrams.read_envelope(bytes.fromhex(each)) for each in rig.PopSent()]


@each("keys")
def test_keys_are_derived(csharp, record):
    for name, cookie in (("handshake_key", ""), ("connection_key", record.words["cookie"])):
        derived = csharp.Codec.Derive(record.words["key"], record.connection, cookie)
        assert derived == record.words[name]


def test_the_hmac_is_that_of_python_for_every_length_of_a_datagram(csharp):
    key, message = Random(1).randbytes(32), Random(2).randbytes(1200)
    expected = [hmac.digest(key, message[:length], "sha256").hex() for length in range(1201)]
    assert csharp.Codec.HmacOfEachPrefix(key, message) == expected


@each("datagrams", to="daemon", valid="yes")
def test_datagrams_are_written_byte_for_byte(csharp, record):
    key, cookie, kind, counter = map(record.words.get, ("key", "cookie", "kind", "counter"))
    written = csharp.Codec.WriteDatagram(
        key, record.connection, cookie, kind, counter, assignments(record)
    )
    assert written == record.words["bytes"]


@each("datagrams", to="client", valid="yes", kind="2")
def test_a_challenge_gets_a_join_with_its_cookie(csharp, record):
    rig = rig_awaiting(csharp, record, Kind.CHALLENGE)
    rig.Receive(record.bytes("bytes"))
    (join,) = map(bytes.fromhex, rig.PopSent())
    assert msgpack.unpackb(datagrams.body_of(join))["cookie"] == record.bytes(".cookie")


@each("datagrams", to="client", valid="yes", kind="4")
def test_a_refusal_is_read_and_ends_the_attempt(csharp, record):
    rig = rig_awaiting(csharp, record, Kind.REFUSAL)
    rig.Receive(record.bytes("bytes"))
    rig.Wait(100)
    assert rig.Refusal() == record.fields[".reason"]
    assert [(a.kind, a.connection) for a in answers(rig)] == [(Kind.HELLO, record.connection + 1)]


@each("datagrams", to="client", valid="yes", kind="5")
def test_a_down_is_read_and_answered(csharp, record):
    read = fields_of(csharp.Codec.ReadDown(record.bytes("bytes")))
    assert read == {".counter": record.words["counter"], **record.fields}
    rig = rig_awaiting(csharp, record, Kind.DOWN)
    rig.Receive(record.bytes("bytes"))
    assert [answer.kind for answer in answers(rig)] == [Kind.UP]


@each("datagrams", to="client", valid="no")
def test_an_invalid_datagram_is_dropped(csharp, record):
    for awaited in (Kind.CHALLENGE, Kind.DOWN):
        rig = rig_awaiting(csharp, record, awaited)
        rig.Receive(record.bytes("bytes"))
        assert (answers(rig), rig.Refusal()) == ([], None)


@each("messages", to="daemon", valid="yes")
def test_requests_are_written_byte_for_byte(csharp, record):
    written = csharp.Codec.WriteRequest(assignments(record))
    makes_no_calls = record.fields[".type"] == "call"
    assert makes_no_calls or written == record.words["bytes"]


@each("messages", to="client", valid="yes")
def test_messages_are_read(csharp, record):
    read = csharp.Codec.ReadMessage(record.bytes("bytes")[2:])
    kind = record.fields[".type"]
    assert (read is None) == (kind in NO_LINES)
    found = fields_of(read)
    for name, value in record.fields.items():
        is_kept = name != ".type" and (kind, name) != ("table", ".time_ns")
        if is_kept and read is not None:
            text = found[name if name in found else f".is_{name[1:]}"]
            assert text == value or json.loads(text) == json.loads(value), name


@each("messages", to="client", valid="no")
def test_an_invalid_message_is_skipped(csharp, record):
    assert csharp.Codec.IsRefused(record.bytes("bytes")[2:])


@each("messages", to="client", valid="yes")
def test_a_damaged_message_is_read_or_refused_but_never_crashes(csharp, record):
    packed = record.bytes("bytes")[2:]
    assert csharp.Codec.ReadDamaged(packed) >= len(packed)  # at least each that is cut short


@each("sessions")
def test_a_session_gives_its_lines(csharp, record):
    rig = csharp.Rig.Start(record.connection, record.words.get("key"))
    game, lines, ack = None, [], None
    for word, value in record.steps:
        if word in ("receive", "wait"):
            getattr(rig, word.title())(value)
            ups = [sent for sent in map(bytes.fromhex, rig.PopSent()) if sent[3] == Kind.UP]
            ack = msgpack.unpackb(datagrams.body_of(ups[-1]))["ack"] if ups else ack
            game = game or (rig.HasWelcome() and csharp.Game.Follow(rig.Client()))
            lines += game.Poll() if game else []
        elif word == "ack":
            assert ack == int(value)
        elif word == "line":
            assert lines.pop(0) == json.loads(value)
    assert lines == []
