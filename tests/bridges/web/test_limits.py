"""Sockets that are too many, or fall behind. These take seconds by their nature."""

import socket
from contextlib import ExitStack

import pytest

from benchmarks.speed.rig import peak_mb
from inputd.bridges.web import limits
from inputd_protocol.address import parse_address
from tests.support.bridge import bridge
from tests.support.daemon import PATIENCE_S, serve, wait_until
from tests.support.web import dialled, samples

pytestmark = pytest.mark.system

TURBO = '{ bind = "south", trigger = "repeat", duration = "1t", repeat_delay = "2t" }'


def narrow(address):
    tcp = socket.socket()
    tcp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    tcp.connect(parse_address(address))
    return tcp


@pytest.mark.parametrize(("cause", "turbos"), [("silent", 1), ("slow", 40)])
def test_a_socket_that_does_not_read_gets_a_gap_and_a_snapshot(cause, turbos, tmp_path):
    actions = "".join(f"actions.turbo{number} = {TURBO}\n" for number in range(turbos))
    (tmp_path / "config").write_text(f'actions.held = "north"\n{actions}')
    (tmp_path / "script").write_text("1t press south north\n3600s release south")
    with (
        serve("-c", tmp_path / "config", "--play", tmp_path / "script") as daemon,
        bridge("web", daemon.address) as web,
        dialled(web.address, "watch=1", max_queue=1, sock=narrow(web.address)) as watcher,
    ):
        watcher.until(action="held", edge="trigger")
        before_mb = samples(web.address) and peak_mb(web.process.pid)
        wait_until(lambda: "a watcher" in daemon.log.partition("joined")[2])  # it is forgotten
        assert samples(web.address)[f'web_holds_total{{cause="{cause}"}}'] >= 1
        assert watcher.until(action="held", edge="interrupt")["synthetic"]
        watcher.until(event="gap", reason="reconnect")
        assert watcher.until(action="held", edge="trigger")["synthetic"]
        assert peak_mb(web.process.pid) - before_mb < 5


def test_one_socket_or_connection_too_many_is_turned_away_until_another_leaves(web):
    def is_let_in():
        with dialled(web.address, "watch=1&player=1") as newcomer:
            return newcomer.until().get("reason") != "full"

    with ExitStack() as sockets:
        for _ in range(limits.MAX_SESSIONS):
            sockets.enter_context(dialled(web.address, "watch=1&player=1")).until(event="table")
        assert not is_let_in()
        for _ in range(limits.MAX_CONNECTIONS - limits.MAX_SESSIONS + 1):
            last = sockets.enter_context(narrow(web.address))
        last.settimeout(PATIENCE_S)
        assert last.recv(1) == b""
    wait_until(is_let_in)
    assert samples(web.address)['web_refused_total{cause="full"}'] >= 2


def test_the_bridge_may_start_before_the_daemon():
    with serve() as daemon:
        address = daemon.address
    with bridge("web", address) as web:
        wait_until(lambda: "Is `inputd serve` running?" in web.log)
        found = samples(web.address)
        assert (found["up"], "clients" in found, found["web_sockets"]) == (0, False, 0)
        with dialled(web.address) as game, serve("--listen", address):
            assert game.until().get("reason") in (None, "unreachable")  # if it took 5 s to start
            with dialled(web.address, "watch=1") as watcher:
                assert watcher.until()["event"] == "table"
