import pytest

from tests.support.simulated_client import keep_time_of
from tests.support.simulated_daemon import simulated


@pytest.fixture
def start(monkeypatch):
    """The whole daemon in made-up time, which is also that of each `SimulatedClient`."""
    return lambda config, **options: keep_time_of(simulated(config, **options), monkeypatch)
