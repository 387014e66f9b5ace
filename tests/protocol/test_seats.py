from inputd_protocol.table import MAX_PLAYERS
from tests.support.network import Network


def test_any_player_means_a_free_one_before_that_of_a_game_that_hitches():
    network = Network()
    hitching = network.join()
    hitching.freeze()
    network.run(ms=800)
    assert network.join(player=None).end.player == 2
    hitching.thaw()
    network.run(ms=100)
    assert (hitching.end.is_connected, hitching.end.connections) == (True, 1)


def test_with_no_free_player_any_takes_that_of_the_game_longest_silent():
    network = Network()
    games = [network.join(player=None) for _ in range(MAX_PLAYERS)]
    games[40].kill()
    network.run(ms=400)
    games[3].freeze()
    network.run(ms=800)
    assert network.join(player=None).end.player == 41
