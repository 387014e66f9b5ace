"""What someone who can see, copy and send datagrams, but has no key, can and cannot do."""

import io
import itertools
import pickle
import random

import pytest

from inputd_protocol.address import Address
from inputd_protocol.commands import Pause
from inputd_protocol.daemon import DaemonEnd, Joined
from inputd_protocol.wire import datagrams, limits
from inputd_protocol.wire.datagrams import Hello, Join, Kind, Refusal, Role, Up
from inputd_protocol.wire.messages import Call
from inputd_protocol.wire.packing import unpack
from tests.support.lines import TABLE, tap
from tests.support.network import OUTAGE, Network

KEY = bytes(range(32))
STRANGER = Address(("198.51.100.7", 4000))
HELLO = Hello(bytes(81))  # just long enough


class StatePickler(pickle.Pickler):
    def reducer_override(self, value):
        """From Python 3.14 on, the chain that frames a snapshot cannot be pickled."""
        return (tuple, ()) if isinstance(value, itertools.chain) else NotImplemented


def state_of(end):
    """All that an end keeps, but for its counts of drops, its replies and the time it last ran."""
    passing = ("dropped", "_handshakes", "_ran_ns", "_random_bytes", "_numbers")
    state = {name: kept for name, kept in vars(end).items() if name not in passing}
    StatePickler(pickled := io.BytesIO()).dump(state)
    return pickled.getvalue()


def altered(datagram):
    """The datagram with each byte changed in turn, cut short and made longer."""
    for place in range(len(datagram)):
        yield datagram[:place] + bytes([datagram[place] ^ 1]) + datagram[place + 1 :]
    yield from (datagram[:-1], datagram + b"\0")


def forged(datagram):
    yield from (datagrams.seal(datagram[:-16], key) for key in (None, bytes(32), KEY))


def sent_by(node):
    return [datagram for _, datagram in node.sent]


@pytest.fixture
def network():
    return Network(key=KEY, record=True)


@pytest.fixture
def game(network):
    """A game with some traffic behind it, and a datagram each way that was kept from arriving."""
    game = network.join()
    game.command(Pause(1))
    network.daemon.publish(tap(1))
    network.run(ms=1)
    game.poll()
    network.daemon.end.pop_events()
    game.weather = OUTAGE
    game.command(Pause(2))
    network.daemon.publish(tap(2, id=2))
    return game


@pytest.mark.parametrize("tamper", [altered, forged])
def test_altered_or_forged_datagram_changes_nothing_at_the_daemon(network, game, tamper):
    daemon = network.daemon.end
    before = state_of(daemon)
    for datagram in sent_by(game) + game.end.leave():
        for fake in tamper(datagram):
            daemon.receive(network.now_ns, fake, game.address)
    assert state_of(daemon) == before
    daemon.receive(network.now_ns, sent_by(game)[-1], game.address)
    assert network.daemon.pop_commands() == [Pause(2)]


@pytest.mark.parametrize("tamper", [altered, forged])
def test_altered_or_forged_datagram_changes_nothing_at_the_client(network, game, tamper):
    before = state_of(game.end)
    for datagram in sent_by(network.daemon):
        for fake in tamper(datagram):
            game.end.receive(network.now_ns, fake)
    assert state_of(game.end) == before
    game.end.receive(network.now_ns, sent_by(network.daemon)[-1])
    assert game.poll() == tap(2, id=2)


def test_replayed_or_reflected_datagram_changes_nothing(network, game):
    daemon = network.daemon.end
    before = state_of(daemon), state_of(game.end)
    for datagram in sent_by(game)[:-1] + sent_by(network.daemon)[:-1]:
        daemon.receive(network.now_ns + 1, datagram, game.address)
        game.end.receive(network.now_ns + 1, datagram)
    assert (state_of(daemon), state_of(game.end)) == before


def test_copy_from_another_address_neither_counts_nor_redirects_the_stream(network, game):
    before = state_of(network.daemon.end)
    for datagram in sent_by(game):
        network.daemon.end.receive(network.now_ns, datagram, STRANGER)
    assert state_of(network.daemon.end) == before


@pytest.mark.parametrize("later", ["at once", "when the cookie has expired", "after a restart"])
def test_whole_connection_cannot_be_replayed_after_it_has_ended(network, game, later):
    network.daemon.end.receive(network.now_ns, game.end.leave()[0], game.address)
    recording = sent_by(game)
    game.kill()
    network.daemon.end.pop_events()
    if later == "after a restart":
        network.daemon.restart()
    network.run(ms=0 if later == "at once" else 10_001)
    for datagram in recording:
        network.daemon.end.receive(network.now_ns, datagram, game.address)
    assert network.daemon.end.pop_events() == []


def test_refusal_never_ends_a_live_connection(network, game):
    before = state_of(game.end)
    refusal = datagrams.write(Kind.REFUSAL, game.end.connection, 0, Refusal("key"), None)
    game.end.receive(network.now_ns, refusal)
    assert state_of(game.end) == before


def unproved_datagrams(key):
    chance = random.Random(1)
    for connection in range(100):
        for used_key in (None, key, bytes(32)):
            handshake_key = datagrams.derive_key(used_key, connection)
            hello = datagrams.write(Kind.HELLO, connection, 0, HELLO, handshake_key)
            cookie = chance.randbytes(chance.choice([1, 24]))
            join_key = datagrams.derive_key(used_key, connection, cookie)
            yield hello
            yield hello[: chance.randrange(len(hello))]
            yield hello[:2] + b"\x09" + hello[3:]
            yield hello[:4] + chance.randbytes(chance.randrange(1300))
            yield datagrams.write(Kind.JOIN, connection, 0, Join(cookie, Role.OWN), join_key)
            yield datagrams.write(Kind.UP, connection, 1, Up(0, 0, 0, b""), join_key)


@pytest.mark.parametrize("key", [None, KEY], ids=["keyless", "keyed"])
def test_before_the_cookie_no_reply_is_larger_and_nothing_is_kept(key):
    daemon = DaemonEnd(TABLE, key)
    daemon.flush(10**12)
    before = state_of(daemon)
    kinds = set()
    for datagram in unproved_datagrams(key):
        daemon.receive(10**12, datagram, STRANGER)
        replies = [reply for reply, _ in daemon.flush(10**12)]
        assert sum(map(len, replies)) <= len(datagram)
        kinds.update(reply[3] for reply in replies)
    assert kinds == {Kind.CHALLENGE, Kind.REFUSAL}
    assert state_of(daemon) == before
    assert len(daemon.dropped) < 10


def test_cookie_proves_only_the_address_that_it_was_sent_to():
    daemon = DaemonEnd(TABLE)
    daemon.receive(0, datagrams.write(Kind.HELLO, 5, 0, HELLO, None), STRANGER)
    cookie = unpack(datagrams.body_of(daemon.flush(0)[0][0]))["cookie"]
    join = datagrams.write(Kind.JOIN, 5, 0, Join(cookie, Role.OWN), None)
    daemon.receive(0, join, Address(("192.0.2.9", 4000)))
    assert daemon.pop_events() == []
    daemon.receive(0, join, STRANGER)
    assert [type(event) for event in daemon.pop_events()] == [Joined]


def test_watcher_cannot_command(network):
    watcher = network.join(Role.WATCH)
    watcher.command(Pause(1))
    network.run(ms=1)
    assert network.daemon.pop_commands() == []
    assert "only a player's owner" in watcher.end.warnings[0]


def test_client_over_its_rate_is_slowed_and_loses_nothing(network):
    game = network.join()
    for number in range(3000):
        game.end.command(Pause(number))
    game.flush()
    network.run(ms=50)
    commands = network.daemon.pop_commands()
    assert 900 < len(commands) < 1100
    assert network.daemon.end.dropped["over the rate"]
    network.run(ms=400)
    assert commands + network.daemon.pop_commands() == [Pause(number) for number in range(3000)]
    assert game.poll() == []


def test_requests_that_pile_up_behind_a_lost_datagram_keep_to_the_rate(network):
    tool = network.join(Role.TOOL)
    network.daemon.end.pop_events()
    for number in range(700):
        tool.end.request(Call("status", id=number))
    tool.transmit(tool.end.flush(network.now_ns)[1:])
    tool.flush()
    network.run(ms=50)
    calls = network.daemon.end.pop_events()
    assert 0 < len(calls) < 2 * limits.RATE_BUDGET / limits.CALL_COST
    network.run(ms=3000)
    assert [call.id for call in calls + network.daemon.end.pop_events()] == list(range(700))


def test_clients_that_vanish_leave_nothing_behind_and_cost_a_good_one_no_edge():
    network = Network()
    good = network.join()
    alone = len(state_of(network.daemon.end))
    ghosts = [network.start(Role.WATCH) for _ in range(200)]
    network.run(ms=5)
    for ghost in ghosts:
        ghost.kill()
    for tick in range(1, 13):
        network.daemon.publish(tap(tick))
        network.run(ms=1000)
        assert good.poll() == tap(tick)
    network.daemon.end.pop_events()
    assert len(state_of(network.daemon.end)) < alone + 1000


@pytest.mark.parametrize("limit", ["MAX_CLIENTS", "MAX_SPENT_COOKIES"])
def test_client_past_a_limit_is_refused_as_full(network, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    games = [network.start(Role.WATCH) for _ in range(3)]
    network.run(ms=5)
    assert [game.end.refusal for game in games] == [None, None, "full"]
