"""`AsyncClient(sync=True)` and the real daemon. It shares its waiting with `Client`."""

import asyncio
import signal
from contextlib import nullcontext

import pytest

from inputd_client import AsyncClient
from tests.conformance.test_delivery import CONFIG
from tests.releases.versions import RELEASED, TREE
from tests.support.daemon import PATIENCE_S, serve
from tests.support.relay import lossy_relay
from tests.support.scripts import as_printed, mashing, replayed

pytestmark = pytest.mark.system


@pytest.fixture
def pads(tmp_path):
    (tmp_path / "pads.script").write_text(mashing(5, length_ms=500))
    return tmp_path / "pads.script"


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, PATIENCE_S))


def connect(address, player=1):
    return AsyncClient(address, player, sync=True, timeout=PATIENCE_S)


async def frames_until(condition, *clients):
    edges = []
    while not condition(edges):
        await asyncio.sleep(0.016)
        edges += as_printed([edge for each in clients for edge in each.poll()])
    return edges


@pytest.mark.parametrize(
    ("version", "link", "must_lead"),
    [
        pytest.param(TREE, None, True, id="clean"),
        pytest.param(TREE, lossy_relay, False, id="lossy"),
        pytest.param(RELEASED[0], None, False, id="first release", marks=pytest.mark.release),
    ],
)
def test_it_gets_the_edges_of_a_replay(pads, version, link, must_lead):
    expected = replayed("-c", CONFIG, pads)
    if version is not TREE:  # the first release does not say which binding is behind an edge
        expected = [{key: it for key, it in edge.items() if key != "control"} for edge in expected]

    async def play(address):
        async with connect(address) as pad:
            edges = await frames_until(lambda _: pad.synced or not must_lead, pad)
            edges += await frames_until(lambda more: len(edges + more) >= len(expected), pad)
            assert version is TREE or not pad.synced
            return edges

    with (
        serve("-c", CONFIG, "--play", pads, program=version.inputd) as daemon,
        link(daemon.address) if link else nullcontext(daemon) as way,
    ):
        assert run(play(way.address)) == expected


def test_sync_does_nothing_under_a_stepped_clock(pads):
    async def play(address):
        async with connect(address) as pad:
            return as_printed(pad.poll() + await pad.step(200)), pad.synced

    with serve("-c", CONFIG, "--clock", "stepped", "--play", pads) as daemon:
        assert run(play(daemon.address)) == (replayed("-c", CONFIG, pads), False)


def test_one_of_two_leads_and_again_after_the_daemon_was_stopped():
    async def play(daemon):
        async with connect(daemon.address) as first, connect(daemon.address, 2) as second:
            await frames_until(lambda _: first.synced != second.synced, first, second)
            daemon.process.send_signal(signal.SIGSTOP)
            try:
                await frames_until(
                    lambda _: not (first.connected or second.connected), first, second
                )
            finally:
                daemon.process.send_signal(signal.SIGCONT)
            assert (first.synced, second.synced) == (False, False)
            await frames_until(lambda _: first.synced != second.synced, first, second)

    with serve("-c", CONFIG) as daemon:
        run(play(daemon))
