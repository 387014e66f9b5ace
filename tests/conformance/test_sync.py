"""tests/clients/test_frames.py has the rules for waiting, in made-up time."""

import signal

import pytest

from inputd_client import Client
from tests.conformance.test_delivery import CONFIG, engine_edges, replay
from tests.releases.versions import RELEASED
from tests.support import daemon as daemons
from tests.support.daemon import PATIENCE_S, wait_until
from tests.support.relay import lossy_relay
from tests.support.scripts import mashing

pytestmark = pytest.mark.system

LEADS, DOES_NOT_LEAD = {"synced": True}, {"synced": False}


@pytest.fixture
def pads(script):
    return script(mashing(5, length_ms=700))


def check_edges(driver, daemon, pads):
    """The daemon runs until they have all come, however long that takes."""
    expected = engine_edges(replay(pads))
    while len(engine_edges(driver.lines)) < len(expected):
        driver.read_until("edge")
    daemon.stop()
    assert engine_edges(driver.finish()) == expected


def test_a_synced_game_leads_and_gets_the_edges_of_a_replay(drive, serve, pads):
    with serve("-c", CONFIG, "--play", pads) as daemon:
        driver = drive(daemon.address, "lead", "until goodbye 1", role="sync")
        assert driver.read_until("synced") == LEADS
        check_edges(driver, daemon, pads)


def test_a_synced_game_gets_the_edges_of_a_replay_through_a_lossy_link(drive, serve, pads):
    with serve("-c", CONFIG, "--play", pads) as daemon, lossy_relay(daemon.address) as relay:
        check_edges(drive(relay.address, "until goodbye 1", role="sync"), daemon, pads)
    assert min(relay.lost, relay.doubled, relay.reordered) > 0


def test_a_second_synced_game_does_not_lead(drive, serve):
    def second_beside(first):
        """Nothing if the first missed its turn, as on a machine that stood still."""
        wait_until(lambda: (first.poll(), first.synced)[1])
        driver = drive(daemon.address, "frames 15", "synced", role="sync", player=2)
        led = []
        wait_until(lambda: (first.poll(), led.append(first.synced), driver.has_ended)[2])
        return driver.finish()[-1] if all(led) else None

    with (
        serve("-c", CONFIG) as daemon,
        Client(daemon.address, sync=True, timeout=PATIENCE_S) as first,
    ):
        assert wait_until(lambda: second_beside(first)) == DOES_NOT_LEAD


def test_sync_does_nothing_under_a_stepped_clock(drive, serve, pads):
    with serve("-c", CONFIG, "--clock", "stepped", "--play", pads) as daemon:
        lines = drive(daemon.address, "frames 5", "step 200", "synced", role="sync").finish()
    assert (engine_edges(lines), lines[-1]) == (engine_edges(replay(pads)), DOES_NOT_LEAD)


@pytest.mark.release
def test_sync_does_nothing_with_the_first_release(drive, pads):
    with daemons.serve("-c", CONFIG, "--play", pads, program=RELEASED[0].inputd) as daemon:
        driver = drive(daemon.address, "frames 15", "synced", "until goodbye 1", role="sync")
        assert driver.read_until("synced") == DOES_NOT_LEAD
        check_edges(driver, daemon, pads)
    assert not [line for line in driver.lines if line.get("event") == "refused"]


def test_a_synced_game_goes_on_while_the_daemon_is_stopped_and_then_leads_again(drive, serve):
    with serve("-c", CONFIG) as daemon:
        driver = drive(daemon.address, "lead", "until silence 1", "synced", "lead", role="sync")
        assert driver.read_until("synced") == LEADS
        daemon.process.send_signal(signal.SIGSTOP)
        try:
            assert driver.read_until("synced") == DOES_NOT_LEAD
        finally:
            daemon.process.send_signal(signal.SIGCONT)
        assert driver.finish()[-1] == LEADS
