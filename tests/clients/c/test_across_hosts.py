import pytest

from tests.conformance.driver import Driver
from tests.support.c_client import programs
from tests.support.daemon import serve
from tests.support.netns import lan

pytestmark = pytest.mark.system


def test_a_change_of_address_loses_no_edge_and_allocates_nothing(tmp_path, request):
    program = programs() / "driver"
    (tmp_path / "pad.script").write_text("5t tap south")
    options = ["--clock", "stepped", "--play", tmp_path / "pad.script", "--insecure"]
    with lan() as network:
        server, game = network.host("192.0.2.1/24"), network.host("192.0.2.2/24")
        with server.entered(), serve("--listen", "192.0.2.1:0", *options) as daemon:
            command = [*game.prefix, program, daemon.address, "own", "1", "60000"]
            driver = Driver(command, ["until silence 1", "step 10"], {})
            request.addfinalizer(driver.stop)
            driver.read_until("connected")
            game.remove_address("192.0.2.2/24")
            game.add_address("192.0.2.3/24")
            lines = driver.finish()
    assert [line["edge"] for line in lines if "edge" in line] == ["begin", "trigger", "end"]
    assert {line["reason"] for line in lines if line.get("event") == "gap"} == {"silence"}
