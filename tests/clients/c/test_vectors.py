import json

import msgpack
import pytest

from tests.clients.c.vectors import records, vectors
from tests.support.c_client import answers

REQUESTS = "flag trigger finish interrupt clear capture context pause rebind listen step poll"
REFUSALS = {"owned": "another game owns", "version": "another version"}


def identity(vector, *, with_cookie):
    cookie = vector["cookie"] if with_cookie else "-"
    return f"{vector.get('key', '-')} {vector['connection']} {cookie}"


def flat(value, path=""):
    """As the vectors write fields, but with numbers as numbers."""
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, item in items for k, v in flat(item, f"{path}.{key}").items()}


def fields(vector):
    def typed(key, text):
        is_text = key in (".data", ".cookie") or not (
            text[-1].isdigit() or text in ("true", "false")
        )
        return text if is_text else json.loads(text)

    return {key: typed(key, text) for key, text in vector.items() if key.startswith(".")}


def as_printed(vector):
    """A message's fields under the names that the codec prints."""
    found = fields(vector)
    kind = found.pop(".type")
    if kind == "edge":
        found[".edge"] = found.pop(".kind")
    elif kind == "pad":
        found[".event"] = "plug" if found.pop(".plugged") else "unplug"
    elif kind == "refused":
        found = {".event": kind, ".reason": found[".text"]}
    elif kind == "welcome":
        found[".tick_hz"] = found[".table.tick_hz"]
        offered = [found.pop(key) for key in list(found) if key.startswith(".features.")]
        found |= flat([each for each in offered if each == "sync"], ".features")  # all it knows
    elif kind in ("paused", "rebound", "table", "goodbye"):
        found[".event"] = kind
    return {key: value for key, value in found.items() if not key.startswith(".table.")}


def test_keys_are_derived_as_in_the_vectors():
    for vector in vectors("keys.txt"):
        asked = [f"derive {identity(vector, with_cookie=each)}" for each in (False, True)]
        got = [answer["bytes"] for answer in answers("codec", asked)]
        assert got == [vector["handshake_key"], vector["connection_key"]]


def test_datagrams_are_read_or_dropped_as_in_the_vectors():
    cases = vectors("datagrams.txt", to="client")
    asked = [f"read {identity(v, with_cookie=v['bytes'][6:8] != '02')} {v['bytes']}" for v in cases]
    for vector, got in zip(cases, answers("codec", asked), strict=True):
        if vector["valid"] == "no":
            assert got is None, vector["name"]
        elif ".reason" in vector:
            assert REFUSALS[vector[".reason"]] in got["reason"]
        else:
            assert got.pop("counter", 0) == int(vector["counter"])
            assert flat(got) == fields(vector), vector["name"]


def test_datagrams_are_written_as_in_the_vectors():
    def instruction(vector):
        is_join = vector["kind"] == "3"
        keys = (".role", ".player", ".resume") if is_join else (".offset", ".ack", ".echo", ".data")
        words = [vector["kind"], vector["counter"], *(vector.get(key, "0") for key in keys)]
        return f"write {identity(vector, with_cookie=vector['kind'] != '1')} {' '.join(words)}"

    cases = vectors("datagrams.txt", to="daemon", valid="yes")
    assert answers("codec", map(instruction, cases)) == [{"bytes": v["bytes"]} for v in cases]


def test_messages_are_read_or_skipped_as_in_the_vectors():
    cases = vectors("messages.txt", to="client")
    asked = [f"message {vector['bytes'][4:]}" for vector in cases]
    for vector, got in zip(cases, answers("codec", asked), strict=True):
        if vector["valid"] == "no" or vector[".type"] == "reply":  # it makes no calls
            assert got is None, vector["name"]
        else:
            assert flat(got) == as_printed(vector), vector["name"]


def test_requests_are_written_as_in_the_vectors():
    def instruction(vector):
        found = fields(vector)
        name = found.get(".name") or found.get(".action", "-")
        number = sum(found.get(key, 0) for key in (".on", ".id", ".ticks", ".tick", ".number"))
        bind = " ".join(value for key, value in found.items() if key.startswith(".bind."))
        kind = REQUESTS.split().index(found[".type"])
        at_tick, clock_ns = found.get(".at_tick", 0), found.get(".clock_ns", 0)
        return f"request {kind} {name} {number} {at_tick} {clock_ns} {bind}"

    cases = [v for v in vectors("messages.txt", to="daemon", valid="yes") if v[".type"] != "call"]
    assert answers("codec", map(instruction, cases)) == [{"bytes": v["bytes"]} for v in cases]


@pytest.mark.parametrize("record", records("sessions.txt"), ids=lambda record: record[0][1])
def test_a_session_goes_as_in_the_vectors(record):
    head = dict(record)
    steps = [
        f"{w} {v}" if w != "ack" else "mark" for w, v in record if w in ("receive", "wait", "ack")
    ]
    got = answers("simulated", steps, head["connection"], head.get("key", ""))
    acks, latest = [], None
    for each in got:
        if each.get("sent", "")[6:8] == "06":
            latest = msgpack.unpackb(bytes.fromhex(each["sent"])[20:-16])["ack"]
        acks += [latest] * ("mark" in each)
    lines = [each for each in got if not each.keys() & {"sent", "mark", "closing"}]
    assert acks == [int(value) for word, value in record if word == "ack"]
    assert lines == [json.loads(value) for word, value in record if word == "line"]
