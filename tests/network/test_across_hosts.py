"""The delivery promises, between two hosts that each lose a quarter of the datagrams they get."""

import signal
import sys
from contextlib import ExitStack
from itertools import count, takewhile

import pytest

from inputd.core.events import Order
from inputd.io.sources.input_file import open_input
from inputd_client import AsyncClient, ConnectError, Gap
from inputd_protocol.address import format_address, parse_address
from inputd_protocol.commands import Clear, Flag
from inputd_protocol.keys import generate_key
from tests.support.daemon import INPUTD, PATIENCE_S, wait_until
from tests.support.metronome import Game, commands_in, metronome
from tests.support.netns import lan

pytestmark = pytest.mark.system

KEY = generate_key()
LOSS_PERCENT = 25
PORT = 7477  # free, since the host is new
SUBNETS = {"ipv4": "192.0.2.{}/24", "ipv6": "2001:db8::{}/64"}

both_families = pytest.mark.parametrize("family", SUBNETS)


def host_of(family, number):
    return SUBNETS[family].format(number).partition("/")[0]


class Hosts:
    """The daemon's host has the addresses 1 and 2 of each subnet, and the game's has 10."""

    def __init__(self, stack, folder):
        network = stack.enter_context(lan())
        self.daemons = network.host(*(net.format(n) for net in SUBNETS.values() for n in (1, 2)))
        self.games = network.host(*(net.format(10) for net in SUBNETS.values()))
        self.lose(LOSS_PERCENT)
        self._stack = stack
        self._folder = folder
        self._runs = count()

    def lose(self, percent):
        self.daemons.lose(percent)
        self.games.lose(percent)

    def serve(self, host):
        journal = self._folder / f"journal-{next(self._runs)}"
        daemon = metronome(
            self._folder,
            *("--listen", format_address(host, PORT), "--record", journal),
            env={"INPUTD_KEY": KEY},
            program=(*self.daemons.prefix, *INPUTD),
        )
        return self._stack.enter_context(daemon), journal

    def join(self, host, key=KEY, **options):
        with self.games.entered():
            return self._stack.enter_context(Game(format_address(host, PORT), key, **options))


@pytest.fixture
def hosts(tmp_path):
    with ExitStack() as stack:
        yield Hosts(stack, tmp_path)


def commands_applied(game, daemon, journal):
    game.settle()
    assert daemon.stop() == 0
    return commands_in(journal)


@both_families
def test_loss_costs_no_edge_and_no_command(hosts, family):
    daemon, journal = hosts.serve(host_of(family, 1))
    game = hosts.join(host_of(family, 1))
    game.play(edges=500)
    assert commands_applied(game, daemon, journal) == list(game.commands)
    assert game.edges_lost == 0
    assert min(hosts.daemons.count_lost(), hosts.games.count_lost()) > 0


@pytest.mark.parametrize(("listen", "families"), [("0.0.0.0", ["ipv4"]), ("::", SUBNETS)])
def test_a_daemon_on_all_addresses_answers_from_the_one_that_was_asked(hosts, listen, families):
    daemon, journal = hosts.serve(listen)
    given = 0
    for host in [host_of(family, number) for family in families for number in (1, 2)]:
        with hosts.join(host, first_command=given) as game:
            game.play(edges=60)
            game.settle()
        assert game.edges_lost == 0
        given = game.commands.stop
    daemon.stop()
    assert commands_in(journal) == list(range(given))


def test_a_wrong_key_is_named_in_spite_of_loss(hosts):
    hosts.serve(host_of("ipv4", 1))
    with pytest.raises(ConnectError, match="wrong key"):
        hosts.join(host_of("ipv4", 1), key=generate_key())


def test_a_short_outage_is_declared_and_then_made_up(hosts):
    daemon, journal = hosts.serve(host_of("ipv4", 1))
    game = hosts.join(host_of("ipv4", 1))
    game.play(edges=60)
    hosts.lose(100)
    game.command()
    game.until(lambda: "silence" in game.gaps)
    assert not game.client.is_active("beat")
    hosts.lose(LOSS_PERCENT)
    game.play(edges=400)
    assert commands_applied(game, daemon, journal) == list(game.commands)
    assert game.edges_lost == 0


@both_families
def test_a_game_whose_address_changes_goes_on_where_it_was(hosts, family):
    daemon, journal = hosts.serve(host_of(family, 1))
    game = hosts.join(host_of(family, 1))
    game.play(edges=60)
    hosts.games.remove_address(SUBNETS[family].format(10))
    game.command()
    hosts.games.add_address(SUBNETS[family].format(11))
    game.until(lambda: "silence" in game.gaps)
    game.play(edges=400)
    assert commands_applied(game, daemon, journal) == list(game.commands)
    assert game.edges_lost == 0


async def test_an_async_game_whose_address_changes_keeps_its_connection(hosts):
    daemon, _ = hosts.serve(host_of("ipv4", 1))
    gaps = []
    with hosts.games.entered():
        async with AsyncClient(daemon.address, key=KEY, timeout=PATIENCE_S) as client:
            client.on_line(lambda line: isinstance(line, Gap) and gaps.append(line.reason))
            hosts.games.remove_address(SUBNETS["ipv4"].format(10))
            hosts.games.add_address(SUBNETS["ipv4"].format(11))
            while not (gaps and client.connected):
                assert await client.wait(PATIENCE_S)
                client.poll()
            client.poll()
    assert set(gaps) == {"silence"}


async def test_an_async_game_reaches_a_link_local_address(hosts):
    hosts.daemons.add_address("fe80::1/64")
    hosts.games.add_address("fe80::10/64")
    hosts.serve("::")
    with hosts.games.entered():
        async with AsyncClient(f"[fe80::1%eth0]:{PORT}", key=KEY, timeout=PATIENCE_S) as client:
            assert client.table.actions


@pytest.mark.parametrize(("family", "ending"), [("ipv4", signal.SIGKILL), ("ipv6", signal.SIGTERM)])
def test_a_restarted_daemon_is_declared_and_gets_the_flags_but_no_old_command(
    hosts, family, ending
):
    daemon, journal = hosts.serve(host_of(family, 1))
    game = hosts.join(host_of(family, 1))
    game.client.flag("grounded", False)
    game.play(edges=60)
    game.settle()
    wait_until(lambda: f'"at_tick":{game.commands[-1]}}}' in journal.read_text())
    daemon.process.send_signal(ending)
    daemon.process.wait()
    assert commands_in(journal) == list(game.commands)
    game.command()
    given_before = len(game.commands)

    daemon, journal = hosts.serve(host_of(family, 1))
    game.until(lambda: "restart" in game.gaps)
    game.play(edges=60)
    assert commands_applied(game, daemon, journal) == list(game.commands[given_before:])
    orders = [event for event in open_input(journal, None).events if isinstance(event, Order)]
    before_the_first = takewhile(lambda order: not isinstance(order.command, Clear), orders)
    assert Flag("grounded", False) in [order.command for order in before_the_first]


DYING_GAME = """
import os, sys
from tests.support.metronome import Game

game = Game(*sys.argv[1:])
game.play(edges=60)
game.settle()
print(len(game.commands), flush=True)
os._exit(0)  # with no word to the daemon
"""


def test_a_restarted_game_takes_over_its_player(hosts, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    daemon, journal = hosts.serve(host_of("ipv6", 1))
    given = int(hosts.games.run(sys.executable, "-c", DYING_GAME, daemon.address, KEY))
    game = hosts.join(parse_address(daemon.address)[0], first_command=given)
    game.play(edges=60)
    assert commands_applied(game, daemon, journal) == list(range(game.commands.stop))
    assert game.edges_lost == 0
