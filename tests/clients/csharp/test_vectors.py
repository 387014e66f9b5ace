import hmac
import json
from random import Random

import msgpack
import pytest

from inputd_protocol.wire import datagrams
from inputd_protocol.wire.datagrams import Challenge, Kind
from tests.protocol.test_game_vectors import Requests
from tests.support.vectors import each, fields_of, records_of

NO_LINES = {"ready", "stepped", "reply", "refused", "rejected"}


def each_of_both(file, **wanted):
    records = records_of(file, **wanted) + records_of(f"game/{file}", **wanted)
    return pytest.mark.parametrize("record", records, ids=lambda record: record.name)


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


@each_of_both("datagrams", to="daemon", valid="yes")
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


@each_of_both("messages", to="daemon", valid="yes")
def test_requests_are_written_byte_for_byte(csharp, record):
    written = csharp.Codec.WriteRequest(assignments(record))
    makes_no_calls = record.fields[".type"] == "call"
    assert makes_no_calls or written == record.words["bytes"]


@each_of_both("messages", to="client", valid="yes")
def test_messages_are_read(csharp, record):
    read = csharp.Codec.ReadMessage(record.bytes("bytes")[2:])
    kind = record.fields[".type"]
    assert (read is None) == (kind in NO_LINES)
    found = {name.replace(".is_", "."): text for name, text in fields_of(read).items()}
    if kind.endswith("rebound"):
        assert found[".axis"] == json.dumps(kind == "axis_rebound")
    for name, value in record.fields.items():
        is_kept = name != ".type" and (kind, name) != ("table", ".time_ns")
        if is_kept and read is not None:
            text = found[name]
            assert text == value or json.loads(text) == json.loads(value), name


@each_of_both("messages", to="client", valid="no")
def test_an_invalid_message_is_skipped(csharp, record):
    assert csharp.Codec.IsRefused(record.bytes("bytes")[2:])


@each_of_both("messages", to="client", valid="yes")
def test_a_damaged_message_is_read_or_refused_but_never_crashes(csharp, record):
    packed = record.bytes("bytes")[2:]
    assert csharp.Codec.ReadDamaged(packed) >= len(packed)  # at least each that is cut short


@each_of_both("sessions")
def test_a_session_gives_its_lines_and_its_requests(csharp, record):
    key, config = map(record.words.get, ("key", "config"))
    rig = csharp.Rig.Start(record.connection, key, 1, False, False, config)
    game, lines, requests, ack = None, [], Requests(), None
    for word, value in record.steps:
        if word in ("receive", "wait"):
            getattr(rig, word.title())(value)
            game = game or (rig.IsReady() and csharp.Game.Follow(rig.Client()))
            lines += game.Poll() if game else []
        elif word == "give":
            game.Give(value)
            lines += game.PopAll()
        elif word == "ack":
            assert ack == int(value)
        elif word == "line":
            assert lines.pop(0) == json.loads(value)
        elif word == "request":
            assert requests.frames.pop(0).hex() == value
        lines = [line for line in lines if "warning" not in line]  # which are for the log
        if ups := [sent for sent in map(bytes.fromhex, rig.PopSent()) if sent[3] == Kind.UP]:
            ack = datagrams.read_up(ups[-1]).ack
            requests.add(ups)
    assert (lines, requests.frames) == ([], [])
