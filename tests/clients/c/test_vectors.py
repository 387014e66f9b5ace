import json

import msgpack
import pytest

from tests.clients.c.playback import frames_sent
from tests.clients.c.vectors import records, vectors
from tests.support.c_client import answers

REQUESTS = (
    "flag trigger finish interrupt clear capture context pause rebind listen step poll config "
    "tune load_bindings time_scale rumble input move focus_lost key_labels seat"
)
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
            text[-1:].isdigit() or text in ("true", "false")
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
        rename_for_welcome(found)
    elif kind == "legend":
        found = {".players": sum(1 << number - 1 for number in listed(found, ".players"))}
    elif kind == "settled":
        del found[".text"]  # which a session shows
    elif kind == "axis_rebound":
        found |= {".event": "rebound", ".of_axis": True}
    elif kind not in ("axis", "ready", "stepped", "polled", "rejected", "part"):
        found[".event"] = kind
        if ".axis" in found:
            found[".name" if kind == "motion" else ".of_axis"] = found.pop(".axis")
    return {key: value for key, value in found.items() if not key.startswith(".table.")}


def rename_for_welcome(found):
    found[".tick_hz"] = found[".table.tick_hz"]
    offered = [found.pop(key) for key in list(found) if key.startswith(".features.")]
    found |= flat([each for each in offered if each in ("sync", "game")], ".features")
    if ".totals_since.look" in found:
        found[".totals_since.1"] = found.pop(".totals_since.look")  # by its index


def listed(found, path):
    return [value for key, value in found.items() if key.startswith(f"{path}.")]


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
        of_join = (".role", ".player", ".resume", ".features.0", ".config")
        keys = of_join if is_join else (".offset", ".ack", ".echo", ".data")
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


def request_instruction(vector):
    found = fields(vector)

    def first(keys, otherwise=0):
        return next((found[f".{key}"] for key in keys.split() if f".{key}" in found), otherwise)

    kind = found[".type"]
    rest = listed(found, ".bind") + listed(found, ".cancel")
    for key, value in list(found.items())[1:]:
        if key.count(".") == 2 and kind in ("input", "key_labels"):
            rest += [key.rpartition(".")[2], value]
        elif kind == "tune" and key != ".axis":
            rest += [key[1:], "on" if value is True else value]
        elif key in (".data", ".text"):
            rest += [value if key == ".data" else value.encode().hex()]
    words = [
        REQUESTS.split().index(kind),
        first("name action axis control", "-"),
        int(first("on id ticks tick number duration_ms from_seat")),
        *map(first, ("clock_ns to_seat", "scale low dx", "high dy", "at_tick")),
        "-" + "".join(key for key in ("axis", "keep", "swap") if first(key) is True),
    ]
    return " ".join(map(str, ["request", *words, *rest]))


def test_requests_are_written_as_in_the_vectors():
    cases = vectors("messages.txt", to="daemon", valid="yes")
    cases = [v for v in cases if v[".type"] not in ("call", "part")]  # test_game.py has parts
    got = answers("codec", map(request_instruction, cases))
    assert got == [{"bytes": v["bytes"]} for v in cases]


@pytest.mark.parametrize(
    "record", records("sessions.txt") + records("game/sessions.txt"), ids=lambda each: each[0][1]
)
def test_a_session_goes_as_in_the_vectors(record):
    def given(word):
        return [value for each, value in record if each == word]

    head = dict(record)
    forms = {"receive": "receive {}", "wait": "wait {}", "give": "{}"}
    forms |= {"ack": "mark", "request": "mark"}
    steps = [forms[word].format(value) for word, value in record if word in forms]
    got = answers("simulated", steps, head["connection"], head.get("key", ""), *given("config"))
    got = got[: got.index({"closing": True})]
    marks = [at for at, each in enumerate(got) if "mark" in each]
    checks = [(word, value) for word, value in record if forms.get(word) == "mark"]
    for at, (word, value) in zip(marks, checks, strict=True):
        if word == "ack":
            up = [each["sent"] for each in got[:at] if each.get("sent", "")[6:8] == "06"][-1]
            assert msgpack.unpackb(bytes.fromhex(up)[20:-16])["ack"] == int(value)
        else:
            assert bytes.fromhex(value) in frames_sent(got[:at])
    assert [frame.hex() for frame in frames_sent(got)] == given("request")
    lines = [each for each in got if not each.keys() & {"sent", "mark"}]
    lines = [each for each in lines if each.get("event") != "refused"]  # which are the log, in C
    assert lines == list(map(json.loads, given("line")))
