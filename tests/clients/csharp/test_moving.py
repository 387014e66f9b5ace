import pytest

from tests.support.daemon import PATIENCE_S, serve, wait_until
from tests.support.netns import lan
from tests.support.puppet import puppet

KEY = bytes(range(32)).hex()


@pytest.mark.system
def test_a_game_whose_address_changes_keeps_its_connection(runtime):
    with lan() as network:
        server, games = network.host("192.0.2.1/24"), network.host("192.0.2.10/24")
        with (
            server.entered(),
            serve("--listen", "192.0.2.1:0", env={"INPUTD_KEY": KEY}) as daemon,
            games.entered(),
            puppet(runtime) as csharp,
        ):
            pad = csharp.InputdClient.Connect(daemon.address, 1, KEY, PATIENCE_S)
            game, seen = csharp.Game.Follow(pad), []
            games.remove_address("192.0.2.10/24")
            wait_until(lambda: seen.extend(game.Poll()) or seen)
            games.add_address("192.0.2.11/24")
            pad.Pause(7)
            wait_until(lambda: seen.extend(game.Poll()) or "ticks" in seen[-1])
            pad.Dispose()
    assert {line.get("reason") for line in seen if line["event"] == "gap"} == {"silence"}
