import os
import socket
import sys

import pytest
from click.testing import CliRunner

from inputd.cli import main
from tests.support.daemon import serve


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def taken_port():
    with socket.socket(type=socket.SOCK_DGRAM) as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def doctor(*arguments, listen="127.0.0.1:0", source="none"):
    options = [*(("--listen", listen) if listen else ()), "--source", source]
    return CliRunner().invoke(main, ["doctor", *options, *arguments], catch_exceptions=False)


def test_a_sound_machine_has_no_faults():
    result = doctor()
    assert result.exit_code == 0
    assert result.stdout.endswith("\nNo faults found.\n")


def test_a_bad_config_is_one_fault_and_the_other_checks_still_run(tmp_path, taken_port):
    (tmp_path / "inputd.toml").write_text('[actions]\njump = "souht"')
    result = doctor(listen=f"127.0.0.1:{taken_port}")
    assert result.exit_code == 1
    assert 'Did you mean "south"?' in result.stdout
    assert f"port {taken_port} is in use" in result.stdout
    assert result.stdout.endswith("\n2 faults found.\n")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who holds a port")
def test_the_configs_port_is_the_one_tried_and_its_holder_is_named(tmp_path, taken_port):
    config = f'[actions]\njump = "south"\n[serve]\nlisten = "127.0.0.1:{taken_port}"'
    (tmp_path / "inputd.toml").write_text(config)
    result = doctor(listen=None)
    assert result.exit_code == 1
    assert f"kill {os.getpid()}" in result.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who holds a port")
def test_a_daemon_that_already_runs_is_no_fault():
    with serve() as daemon:
        result = doctor(listen=daemon.address)
    assert result.exit_code == 0
    assert f"as process {daemon.process.pid}" in result.stdout


def test_a_daemon_on_the_same_port_does_not_excuse_a_wrong_host():
    with serve() as daemon:
        result = doctor(listen=daemon.address.replace("127.0.0.1", "no..host"))
    assert result.exit_code == 1
    assert "no host name" in result.stdout


def test_a_malformed_address_is_a_fault():
    result = doctor(listen="7477")
    assert result.exit_code == 1
    assert "is not an address" in result.stdout


def test_a_missing_key_file_is_a_fault(monkeypatch):
    monkeypatch.setenv("INPUTD_KEY_FILE", "absent.key")
    result = doctor()
    assert result.exit_code == 1
    assert "absent.key" in result.stdout


def test_an_open_address_needs_a_key_or_leave_to_do_without(monkeypatch):
    assert "inputd keygen" in doctor(listen="0.0.0.0:0").stdout
    monkeypatch.setenv("INPUTD_INSECURE", "1")
    assert doctor(listen="0.0.0.0:0").exit_code == 0


def test_pygame_is_started_if_it_is_the_source():
    result = doctor(source="pygame")
    assert result.exit_code == 0
    assert "pygame" in result.stdout


def test_a_missing_pygame_is_a_fault(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    result = doctor(source="pygame")
    assert result.exit_code == 1
    assert "pip install pygame-ce" in result.stdout
