"""Where a library finds the daemon and its key."""

import codecs
import os
import shutil
import time

import pytest

from tests.conformance.test_refusals import KEY, OTHER_KEY

SAVED = {
    "utf-8 with a mark and CRLF": codecs.BOM_UTF8 + f"{KEY}\r\n".encode(),
    "utf-16-le with a mark": codecs.BOM_UTF16_LE + f"{KEY}\r\n".encode("utf-16-le"),
    "utf-16-be with a mark": codecs.BOM_UTF16_BE + f" {KEY.upper()}".encode("utf-16-be"),
    "utf-32": f"{KEY}\n".encode("utf-32"),
}
CONNECTED = [{"connected": 1}]


@pytest.fixture
def keyed(serve):
    with serve(env={"INPUTD_KEY": KEY}) as daemon:
        yield daemon.address


def test_the_environment_names_the_daemon_and_a_key_file_however_it_was_saved(
    drive, keyed, tmp_path
):
    for name, data in SAVED.items():
        (tmp_path / name).write_bytes(data)
        env = {"INPUTD_ADDRESS": keyed, "INPUTD_KEY": "", "INPUTD_KEY_FILE": str(tmp_path / name)}
        assert drive("-", role="watch", env=env).finish() == CONNECTED, name


def test_an_argument_wins_over_a_variable_and_the_key_over_its_file(drive, keyed):
    env = {"INPUTD_ADDRESS": ":", "INPUTD_KEY": OTHER_KEY, "INPUTD_KEY_FILE": "absent"}
    assert drive(keyed, role="watch", key=KEY, env=env).finish() == CONNECTED
    assert drive(keyed, role="watch", env=env | {"INPUTD_KEY": KEY}).finish() == CONNECTED


def test_a_variable_that_cannot_be_used_is_named_and_no_key_is_quoted(drive, keyed, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "short").write_text(KEY[:-1])
    files = (tmp_path / "absent", tmp_path, tmp_path / "empty", tmp_path / "short", "/dev/zero")
    cases = [("INPUTD_KEY_FILE", str(each)) for each in files]
    for name, value in [*cases, ("INPUTD_KEY", KEY[:-1]), ("INPUTD_ADDRESS", "127.0.0.1:port")]:
        env = {"INPUTD_ADDRESS": keyed, name: value}
        (line,) = drive("-", timeout_s=0.1, env=env).finish(status=1)
        assert line["refused"] == "setting", value
        assert name in line["message"]
        assert KEY[:-1] not in line["message"]


@pytest.fixture
def hosts(tmp_path):
    """A file, and the start of a command for which that is the only source of names."""
    if os.geteuid() != 0 or not shutil.which("unshare"):
        pytest.skip("a mount namespace needs root and unshare")
    (tmp_path / "hosts").touch()
    (tmp_path / "nsswitch.conf").write_text("hosts: files\n")
    mounts = "".join(
        f'mount --bind "$0/{each}" /etc/{each} && ' for each in ("hosts", "nsswitch.conf")
    )
    return tmp_path / "hosts", ["unshare", "--mount", "sh", "-c", mounts + 'exec "$@"', tmp_path]


@pytest.mark.system
def test_a_name_is_looked_up_until_it_resolves_or_the_time_is_up(drive, serve, hosts):
    file, under = hosts
    with serve() as daemon:
        address = daemon.address.replace("127.0.0.1", "daemon.invalid")
        patient = drive(address, under=under)
        start_s = time.monotonic()
        (line,) = drive(address, timeout_s=1.5, under=under).finish(status=1)
        assert time.monotonic() - start_s >= 1.5
        assert line["refused"] == "unreachable"
        assert "nobody is listening" not in line["message"]
        file.write_text("127.0.0.1 daemon.invalid\n")
        assert patient.finish() == CONNECTED
