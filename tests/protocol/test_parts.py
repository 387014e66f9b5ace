import msgpack
import pytest

from inputd_protocol.commands import Clear, LoadBindings
from inputd_protocol.daemon import Commanded
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.limits import MAX_JOINED_BYTES, PART_BYTES
from inputd_protocol.wire.messages import GameConfig, Part, packed, read_request
from inputd_protocol.wire.parts import Joiner, frames
from tests.support.network import Network


@pytest.fixture
def network():
    return Network(features=("game",))


def send_in_parts(game, whole):
    for at in range(0, len(whole), 60_000):
        game.network.run_until(lambda: not game.end.backlog_bytes)
        game.request(Part(whole[at : at + 60_000], last=at + 60_000 >= len(whole)))
    game.request(Clear())
    game.network.run_until(lambda: not game.end.backlog_bytes)
    game.network.run(ms=5)


@pytest.mark.parametrize("size", [PART_BYTES + 1, 2 * PART_BYTES - 1, 2 * PART_BYTES, 70_000])
def test_parts_join_to_what_was_cut(size):
    config = GameConfig("", bytes(size - len(packed(GameConfig("", bytes(size)))) + size))
    assert len(packed(config)) == size
    joiner = Joiner()
    *others, whole = [joiner.add(read_request(each[2:])) for each in frames(config)]
    assert (set(others), read_request(whole, is_joined=True)) == ({None}, config)


def test_what_is_past_the_limit_cannot_be_cut():
    with pytest.raises(ValueError, match="limit of 1,048,576"):
        frames(GameConfig("", bytes(MAX_JOINED_BYTES)))


@pytest.mark.parametrize(
    ("whole", "told"),
    [
        (packed(LoadBindings("x" * 3 * MAX_JOINED_BYTES)), "larger than the limit"),
        (packed(Part(b"", last=True)), "only a config or saved bindings"),
        (packed(LoadBindings("x" * 70_000))[:-1], "malformed"),
        (
            msgpack.packb({"type": "load_bindings", "text": "", "x": [[[]] * 4000] * 200}),
            "malformed",
        ),
    ],
    ids=["too long", "a part", "cut short", "too many items"],
)
def test_bad_parts_are_refused_once_and_the_stream_goes_on(network, whole, told):
    game = network.join()
    send_in_parts(game, whole)
    (warning,) = game.end.warnings
    assert told in warning
    assert network.daemon.pop_commands() == [Clear()]


def test_nothing_is_kept_of_a_watchers_parts(network):
    watcher = network.join(Role.WATCH)
    watcher.request(Part(bytes(60_000)))
    network.run(ms=200)
    (peer,) = network.daemon.end._roster.by_number.values()
    assert (watcher.end.backlog_bytes, peer.joiner._parts) == (0, b"")


def test_requests_behind_saved_bindings_wait_until_the_daemon_has_read_those(network):
    game, end = network.join(), network.daemon.end
    for command in (LoadBindings("x" * 100_000), Clear(), LoadBindings("y"), Clear()):
        game.command(command)
    seen = []
    for _ in range(3):
        network.run(ms=1000)
        events = [each for each in end.pop_events() if isinstance(each, Commanded)]
        seen.append([type(each.command) for each in events])
        end.resume(network.now_ns, events[0].client.number)
    assert seen == [[LoadBindings], [Clear, LoadBindings], [Clear]]
