"""Whatever comes, Godot logs no error, which the puppet checks at every step."""

from itertools import product
from random import Random

import msgpack
import pytest

from benchmarks.fuzz.mutate import mutate_moves
from tests.clients.godot.puppet import TABLE, edges, line, played, tagged
from tests.support.vectors import records_of

pytestmark = pytest.mark.system

MESSAGES = [
    record.bytes("bytes")[2:]
    for file in ("messages", "game/messages")
    for record in records_of(file, to="client", valid="yes")
]


def garbled(data, random):
    data = bytearray(data)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(data) + 1)
        tag = random.choice([random.randrange(256), random.randrange(0xC0, 0xE0)])
        data[at : at + random.choice((0, 1, 1, 1, 9999))] = bytes([tag]) * random.choice(
            (0, 1, 1, 9)
        )
    return bytes(data)


def mutants(count, random):
    for _ in range(count):
        data, other = random.choices(MESSAGES, k=2)
        yield garbled(data, random) if random.random() < 0.5 else mutate_moves(data, other, random)


def is_one_map(data):
    try:
        return isinstance(msgpack.unpackb(data), dict)
    except ValueError:
        return False


def test_nothing_is_read_that_is_not_msgpack(godot):
    cases = list(mutants(3000, Random(1)))
    found = godot.ask("read_messages", [each.hex() for each in cases])
    read = [case for case, message in zip(cases, found, strict=True) if message]
    assert 300 < len(read) < 2700
    assert all(map(is_one_map, read))


def test_text_is_read_as_python_reads_it(godot):
    borders = b"\x00A\x7f\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5"
    texts = [bytes(each) for each in product(borders, borders, b"A\x80\xbf", b"A\x80")]
    texts += [each[:length] for each in texts[::7] for length in (1, 2, 3)]
    start = b"\x82\xa4type\xa7refused\xa4text"
    found = godot.ask("read_messages", [(start + bytes([0xA0 + len(t)]) + t).hex() for t in texts])
    for text, message in zip(texts, found, strict=True):
        try:
            expected = text.decode().replace("\0", "\x1a")
        except UnicodeDecodeError:
            expected = None
        assert message.get("text") == expected, text


def test_a_client_outlives_garbled_datagrams(godot):
    random, daemon = Random(2), played(godot.new())
    id_bytes = next(each for each in godot.sent if each[3] == 1)[4:12]
    seeds = [each.bytes("bytes") for each in records_of("datagrams", to="client")]
    seeds = [each[:4] + id_bytes + bytes(8) + each[20:] for each in seeds]
    cases = [garbled(random.choice(seeds), random) for _ in range(3000)]
    godot.run([each for each in cases if not any(each[12:20])], 0)  # none takes the stream over
    daemon.say(*edges("jump", 1, "begin"))
    assert [each["edge"] for each in godot.lines()] == ["begin"]
    assert godot.warnings == 0


@pytest.mark.parametrize("seed", range(3))
def test_a_client_outlives_messages_of_any_content(godot, seed):
    random, daemon = Random(seed), played(godot.new(feed_input=True, sync=True))
    asked = [
        "state attack",
        "state heavy",
        "axis move",
        "delta look",
        "caption jump",
        "tuning look",
    ]
    for case in mutants(700, random):
        if len(case) < 900 and is_one_map(case) and b"goodbye" not in case:
            daemon.say(msgpack.unpackb(case))
            godot.give(random.choice(asked))
            godot.frame()
    daemon.say(line("table", table=TABLE), *edges("dash", 1, "begin", "trigger"))
    godot.frame()
    assert godot.value('it.client.just_triggered("dash")')
    assert godot.warnings <= 64
    for _ in range(7):
        godot.pass_time(100)
    assert godot.lines()[-1] == {"event": "gap", "reason": "silence"}
    assert not godot.value('it.client.is_active("dash")')


def test_the_short_cut_for_a_down_reads_what_msgpack_does(godot):
    random, record = Random(3), records_of("datagrams", to="client", valid="yes", kind="5")[0]
    whole, codec = record.bytes("bytes"), {"id": tagged(record.connection), "key": "", "cookie": ""}
    usual = msgpack.packb(msgpack.unpackb(whole[20:-16]))
    read = 0
    for _ in range(1500):
        body = garbled(usual, random)
        found = godot.ask("read_datagram", codec, (whole[:20] + body + whole[-16:]).hex())
        if found:
            read += 1
            fields = msgpack.unpackb(body)
            assert found == fields | {"kind": 5, "counter": 300, "data": fields["data"].hex()}
    assert read > 30
