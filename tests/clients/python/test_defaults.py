"""tests/conformance has what every library must do with the environment."""

import pytest

from inputd.testing import Daemon
from inputd_client import AsyncClient, Client
from inputd_protocol.keys import generate_key


@pytest.mark.parametrize("client", [Client, AsyncClient])
def test_a_bad_variable_is_a_value_error_that_names_it(client, monkeypatch):
    monkeypatch.setenv("INPUTD_ADDRESS", "http://daemon\x1b")
    with pytest.raises(ValueError, match=r"^INPUTD_ADDRESS: [^\x1b]* is not an address"):
        client()


def test_the_fixtures_daemon_has_the_key_that_its_clients_will_find(tmp_path, monkeypatch):
    (tmp_path / "key").write_text(generate_key())
    monkeypatch.setenv("INPUTD_KEY_FILE", str(tmp_path / "key"))
    with Daemon() as daemon:
        assert daemon.client(2).player == 2
