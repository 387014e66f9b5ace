import re
from pathlib import Path

import pytest

from tests.support.stepped import Sim

PAGE = (Path(__file__).parents[2] / "docs" / "games.md").read_text("utf-8")


@pytest.fixture
def manual():
    """The config of the manual's page."""
    return re.search(r"```toml\n(.*?)```", PAGE, re.S)[1]


@pytest.fixture
def sim(manual):
    return Sim(manual.replace('seating = "press"', ""))
