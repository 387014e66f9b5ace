import pytest

from tests.network.chaos.run import Chaos


@pytest.mark.system
@pytest.mark.parametrize("seed", range(4))
def test_after_any_mix_of_faults_the_player_is_as_the_game_last_asked(seed, tmp_path):
    Chaos(seed, tmp_path).run()
