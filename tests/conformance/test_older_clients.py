"""A client without the feature `game` goes on working beside everything that it does not know."""

import pytest

from tests.conformance.test_delivery import engine_edges
from tests.conformance.test_game import COMMANDS, GAME, PADS, playing, replay
from tests.releases.versions import RELEASED
from tests.support.daemon import serve

CLIENTS = [(client, release) for release in RELEASED[:1] for client in release.clients]


@pytest.mark.release
@pytest.mark.parametrize(("client", "release"), CLIENTS, ids=str)
def test_a_released_client_plays_under_a_config_that_uses_all_of_it(
    start_driver, client, release, script
):
    _, steps = playing(COMMANDS)
    pads = script(PADS, *steps, "200t rebind dash north", "210t tap north")
    instructions = ("step 100", "axis look", "axis move", "step 200", "axis look")
    with serve("-c", GAME, "--clock", "stepped", "--play", pads) as daemon:
        lines = start_driver(client, release, daemon.address, *instructions).finish()
    expected = replay(pads)
    assert engine_edges(lines) == engine_edges(expected)
    assert [line["value"] for line in lines if "state" in line] == [[0, 0]] * 3
    of_actions = [line for line in expected if "bind" in line and not line.get("of_axis")]
    assert len(of_actions) < sum("bind" in line for line in expected)
    assert [line["action"] for line in lines if "bind" in line] == [
        line["action"] for line in of_actions
    ]
    assert not {"gap", "refused"} & {line.get("event") for line in lines}
