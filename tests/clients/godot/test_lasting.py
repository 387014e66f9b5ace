"""The rules of lasting commands that every client is held to."""

import pytest

from tests.clients.test_lasting import *  # noqa: F403

del new_game  # noqa: F821 (conftest.py has Godot's)
# The addon has no thread, so test_client.py has what becomes of a game that loads.
del test_a_game_that_loads_keeps_its_player_and_comes_back_to_no_old_press  # noqa: F821

pytestmark = pytest.mark.system
