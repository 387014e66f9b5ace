from contextlib import nullcontext

import pytest

from tests.clients.godot.puppet import running


@pytest.fixture(scope="session")
def godot(tmp_path_factory):
    """One Godot for all the tests that need no socket, since it is slow to start."""
    with running(tmp_path_factory.mktemp("godot")) as puppet:
        yield puppet


@pytest.fixture
def new_game(godot, request):
    return lambda: nullcontext(godot.new(sync=getattr(request.module, "SYNCS", False)))
