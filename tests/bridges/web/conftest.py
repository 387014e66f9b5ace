import pytest

from tests.support.bridge import bridge
from tests.support.daemon import serve

CONFIG = """
flags.grounded = true
axes.move = "left_stick"
actions.jump = { bind = ["south", "key_space"], requires = ["grounded"], buffer = 0 }
actions.heavy = { bind = ["north", "key_h"], trigger = "release" }
actions.'a\\"}<b>é' = "key_q"
"""


@pytest.fixture(scope="session")
def config(tmp_path_factory):
    path = tmp_path_factory.mktemp("web") / "inputd.toml"
    path.write_text(CONFIG, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def web(config):
    """A bridge to a daemon whose clock is stepped."""
    with (
        serve("-c", config, "--clock", "stepped") as daemon,
        bridge("web", daemon.address, "--origin", "https://game.example") as running,
    ):
        yield running
        assert "Traceback" not in running.log
