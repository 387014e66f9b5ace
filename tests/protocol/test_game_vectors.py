import json

import pytest

from inputd_protocol.client import ClientEnd
from inputd_protocol.wire import datagrams, messages
from inputd_protocol.wire.datagrams import Kind, Role
from inputd_protocol.wire.messages import GameConfig
from inputd_protocol.wire.packing import BadDataError, unpack
from inputd_protocol.wire.stream import Receiver
from tests.conformance.python_driver import Driver
from tests.protocol.test_vectors import read
from tests.support.threadless import library
from tests.support.vectors import each, fields_of


@each("game/datagrams")
def test_a_client_joins_with_these_bytes(record):
    role, player = Role(record.fields[".role"]), int(record.fields.get(".player", 0)) or None
    config = GameConfig("", b"") if ".config" in record.fields else None
    client = ClientEnd(0, role, player, None, record.connection.to_bytes, config=config)
    challenge = datagrams.Challenge(record.bytes("cookie"))
    client.receive(0, datagrams.write(Kind.CHALLENGE, record.connection, 0, challenge, None))
    assert client.flush(0) == [record.bytes("bytes")]


@each("game/messages", valid="yes")
def test_a_valid_message_is_read(record):
    found = fields_of(unpack(messages.packed(read(record))))
    assert found == record.fields


@each("game/messages", valid="yes", to="daemon")
def test_a_client_writes_a_request(record):
    assert messages.frame(read(record)) == record.bytes("bytes")


@each("game/messages", valid="no")
def test_an_invalid_message_is_refused(record):
    with pytest.raises(BadDataError):
        read(record)


class Requests:
    """The frames of a client's streams, out of its ups."""

    def __init__(self):
        self.frames = []
        self._receivers = {}

    def add(self, sent):
        for datagram in (up for up in sent if up[3] == Kind.UP):
            up, connection = datagrams.read_up(datagram), datagram[4:12]
            receiver = self._receivers.setdefault(connection, Receiver())
            self.frames += map(messages.frame_of, receiver.receive(up.offset, up.data))


@each("game/sessions")
def test_a_session_gives_its_lines_and_its_requests(record, capsys):
    ids, data = iter(range(record.connection, 2**64)), record.bytes("config")
    with library("python") as new, new() as game:
        options = {
            "random_bytes": lambda size: next(ids).to_bytes(size),
            "config": data and GameConfig("inputd.toml", data),
        }
        game._end = ClientEnd(game.now_ns, Role.OWN, 1, **options)
        driver, requests, lines = Driver(game, syncs=False), Requests(), []
        for word, value in record.steps:
            if word == "receive":
                requests.add(game.run([bytes.fromhex(value)], 0))
            elif word == "wait":
                requests.add(sent for _ in range(int(value)) for sent in game.run([], 1))
            elif word == "give":
                driver.obey(value.split())
            elif word == "line":
                assert lines.pop(0) == json.loads(value)
            elif word == "request":
                assert requests.frames.pop(0).hex() == value
            if word in ("receive", "wait") and game._end.connections:
                if not game.table.actions:
                    game.start()
                game.poll()
            requests.add(game.run([], 0))
            lines += map(json.loads, capsys.readouterr().out.splitlines())
    assert (lines, requests.frames) == ([], [])
