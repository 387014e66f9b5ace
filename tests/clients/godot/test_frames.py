"""The rules of sync that every client is held to."""

import pytest

from tests.clients.test_frames import *  # noqa: F403

del new_game  # noqa: F821 (conftest.py has Godot's)

pytestmark = pytest.mark.system
SYNCS = True
