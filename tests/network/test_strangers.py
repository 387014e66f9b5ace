"""Short forms of `make storm`, which go at the daemon's pace and so pass on any machine."""

import sys
from itertools import islice

import pytest

from inputd_client.tool import Tool
from inputd_protocol.keys import generate_key
from inputd_protocol.wire.limits import MAX_DATAGRAM_BYTES
from tests.support.daemon import PATIENCE_S
from tests.support.memory import WEIGHABLE, weigh
from tests.support.metronome import Game, metronome
from tests.support.strangers import join_and_vanish, junk, socket_to

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")

KEY = generate_key()
# What may fill meanwhile, up to a bound: 1,000 samples of lateness, and the like.
BOUNDED_BLOCKS = 2000
# A spent cookie, until it expires, and a place among the last 1,024 packed addresses. A whole
# client would be 25 more.
TRACE_BLOCKS = 10


@pytest.fixture
def daemon(tmp_path):
    with metronome(tmp_path, env={"INPUTD_KEY": KEY}, program=WEIGHABLE) as daemon:
        yield daemon


@pytest.fixture
def game(daemon):
    with Game(daemon.address, KEY) as game:
        game.play(edges=10)
        yield game


@pytest.fixture
def status(daemon):
    with Tool(daemon.address, key=KEY, timeout=PATIENCE_S) as tool:
        yield lambda: tool.call("status", timeout=PATIENCE_S)


def test_junk_costs_a_game_no_edge_and_the_daemon_no_memory(daemon, game, status):
    before, datagrams = weigh(daemon), junk(KEY)
    for _ in range(500):
        with socket_to(daemon) as udp:
            udp.settimeout(PATIENCE_S)
            for datagram in islice(datagrams, 40):
                udp.send(datagram)
            for _ in range(20):
                udp.recv(MAX_DATAGRAM_BYTES)  # a challenge for each hello
        game.client.poll()
    game.settle()
    assert game.edges_lost == 0
    dropped = status()["dropped"]
    assert dropped["malformed"] + dropped["oversized"] == 10_000
    growth = weigh(daemon) - before
    assert growth.blocks < BOUNDED_BLOCKS
    assert growth.resident_kib < 1024
    assert daemon.log.count("dropped datagrams") < 100


def test_clients_that_vanish_cost_a_game_no_edge_and_the_daemon_no_memory(daemon, game, status):
    before = weigh(daemon)
    game.play_while(lambda: join_and_vanish(daemon, KEY, 200))
    game.until(lambda: daemon.log.count("left: it fell silent") == 200)
    game.settle()
    assert game.edges_lost == 0
    assert status()["client_count"] == 1
    assert (weigh(daemon) - before).blocks < BOUNDED_BLOCKS + 200 * TRACE_BLOCKS
