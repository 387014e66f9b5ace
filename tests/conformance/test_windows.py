"""In place of a scenario that needs a goodbye, which a daemon that Windows ends cannot say."""

import sys

from tests.conformance.test_delivery import CONFIG, engine_edges, replay
from tests.support.scripts import mashing

__test__ = sys.platform == "win32"


def test_a_synced_game_leads_and_has_the_edges_of_a_replay_so_far(drive, serve, script):
    pads = script(mashing(5, length_ms=700))
    expected = engine_edges(replay(pads))
    with serve("-c", CONFIG, "--play", pads) as daemon:
        driver = drive(daemon.address, "lead", "until goodbye 1", role="sync")
        assert driver.read_until("synced") == {"synced": True}
        while len(engine_edges(driver.lines)) < len(expected):
            driver.read_until("edge")
    assert engine_edges(driver.lines) == expected
