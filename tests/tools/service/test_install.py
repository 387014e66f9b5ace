import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from inputd.cli import main
from inputd.core.config.builtin import BUILTIN_TEXT
from inputd.tools.service import managed, reach

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")

UNIT = "etc/systemd/system/inputd.service"
RULE = "etc/udev/rules.d/71-inputd-system.rules"
ACCOUNT = "etc/sysusers.d/inputd.conf"
CONFIG = "etc/inputd/inputd.toml"
ODD = """a b 'c' "d" 100%h $HOME ${X} \\ \n é"""


def service(*words):
    return CliRunner().invoke(main, ["service", *map(str, words)], catch_exceptions=False)


def files_in(folder):
    return {str(at.relative_to(folder)): at.read_text() for at in folder.rglob("*") if at.is_file()}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Runs a subcommand under tmp_path, as an inputd that is not installed in a home."""
    monkeypatch.setattr(reach, "installation", lambda: [Path("/bin/sh")])
    return lambda *words: service(*words, "--system", "--root", tmp_path)


@pytest.fixture
def config_home():
    return Path(os.environ["XDG_CONFIG_HOME"])


def test_install_writes_the_files_and_tells_the_next_commands(system, tmp_path):
    result = system("install")
    files = files_in(tmp_path)
    assert files.keys() == {UNIT, RULE, ACCOUNT, CONFIG}
    assert files[CONFIG] == BUILTIN_TEXT
    assert " serve --config /etc/inputd/inputd.toml\n" in files[UNIT]
    assert str(tmp_path) not in files[UNIT]
    assert "\n  sudo systemctl enable inputd\n" in result.stdout


def test_service_can_read_its_files_whatever_the_umask(system, tmp_path):
    umask = os.umask(0o077)
    try:
        system("install")
    finally:
        os.umask(umask)
    assert {at.stat().st_mode & 0o777 for at in tmp_path.rglob("*")} == {0o755, 0o644}


def test_print_shows_what_install_would_write_and_writes_nothing(system, tmp_path):
    printed = system("install", "--print").stdout
    assert not files_in(tmp_path)
    system("install")
    for name in UNIT, RULE, ACCOUNT:
        assert f"# {tmp_path / name}\n{(tmp_path / name).read_text()}" in printed


def test_unedited_unit_is_replaced_without_asking(system, tmp_path):
    system("install")
    put(tmp_path / "srv/game.toml", "")
    assert system("install", "-c", "/srv/game.toml").exit_code == 0
    assert "--config /srv/game.toml\n" in (tmp_path / UNIT).read_text()


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize("name", [UNIT, RULE, ACCOUNT])
def test_one_edited_file_stops_every_change_until_forced(system, tmp_path, command, name):
    put(tmp_path / "srv/game.toml", "")
    system("install", "-c", "/srv/game.toml")
    put(tmp_path / name, (tmp_path / name).read_text() + "# mine\n")
    before = files_in(tmp_path)

    result = system(command)
    assert (result.exit_code, files_in(tmp_path)) == (2, before)
    assert result.stderr.startswith(f"{tmp_path / name}: was edited")

    assert system(command, "--force").exit_code == 0
    assert "# mine" not in files_in(tmp_path).get(name, "")


def test_masked_unit_is_kept_and_never_written_through(system, tmp_path):
    put(tmp_path / "other", "theirs")
    (tmp_path / UNIT).parent.mkdir(parents=True)
    (tmp_path / UNIT).symlink_to(tmp_path / "other")
    assert system("install").exit_code == 2
    assert system("install", "--force").exit_code == 0
    assert (tmp_path / "other").read_text() == "theirs"


def test_uninstall_removes_all_but_the_config_which_even_force_keeps(system, tmp_path):
    put(tmp_path / CONFIG, "tick_hz = 30\n")
    system("install", "--force")
    link = tmp_path / "etc/systemd/system/multi-user.target.wants/inputd.service"
    link.parent.mkdir()
    link.symlink_to(tmp_path / UNIT)
    assert "sudo systemctl stop inputd" in system("uninstall", "--force").stdout
    assert files_in(tmp_path) == {CONFIG: "tick_hz = 30\n"}
    assert not link.is_symlink()
    assert system("uninstall").stdout.startswith("nothing to remove")


@pytest.mark.parametrize("name", ["/srv/missing.toml", "/srv/broken.toml", "/srv"])
def test_bad_config_is_refused_before_anything_is_written(system, tmp_path, name):
    put(tmp_path / "srv/broken.toml", "nonsense")
    result = system("install", "-c", name)
    assert result.exit_code == 2
    assert name in result.stderr
    assert not (tmp_path / "etc").exists()


def test_installation_in_a_home_is_explained(system, monkeypatch):
    monkeypatch.setattr(reach, "installation", lambda: [Path("/home/player/venv/bin/python")])
    for result in system("install", "--print"), system("install"):
        assert result.exit_code == 0
        assert result.stderr.startswith("warning: the service could not run")
    monkeypatch.setattr(managed, "write", lambda *_: pytest.fail("it wrote under /"))
    result = service("install", "--system")
    assert result.exit_code == 1
    assert re.search("could not run /home/player/.*is hidden.*/opt/inputd.*--user", result.stderr)


def test_config_or_key_in_a_home_is_explained(system, tmp_path):
    put(tmp_path / "home/game.toml", "")
    assert "not read /home/game.toml" in system("install", "-c", "/home/game.toml").stderr
    put(tmp_path / CONFIG, '[serve]\nkey_file = "/root/key"\n')
    assert "not read /root/key" in system("install").stderr


def test_folder_that_cannot_be_made_is_one_message(system, tmp_path):
    (tmp_path / "etc").touch()
    result = system("install")
    assert result.exit_code == 1
    assert result.stderr == f"{tmp_path / UNIT}: cannot be written: Not a directory\n"


def test_user_service_stays_within_the_config_folder(config_home):
    assert "systemctl --user enable inputd" in service("install", "--user").stdout
    assert files_in(config_home).keys() == {
        "systemd/user/inputd.service",
        "inputd/71-inputd-user.rules",
        "inputd/inputd.toml",
    }
    service("uninstall", "--user")
    assert files_in(config_home).keys() == {"inputd/inputd.toml"}


def test_starter_config_does_not_shadow_the_one_in_use(config_home):
    put(config_home / "inputd.toml", "")
    service("install", "--user")
    assert not (config_home / "inputd/inputd.toml").exists()
    assert f"{config_home}/inputd.toml" in files_in(config_home)["systemd/user/inputd.service"]


def test_relative_config_is_made_absolute(config_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put(tmp_path / "game.toml", "")
    service("install", "--user", "-c", "game.toml")
    assert f"{tmp_path}/game.toml" in files_in(config_home)["systemd/user/inputd.service"]


def analyze(*words):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not installed")
    done = subprocess.run(["systemd-analyze", *words], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.system
@pytest.mark.parametrize("folder", ["plain", ODD], ids=["plain", "odd"])
def test_systemd_finds_nothing_to_say_of_either_unit(system, tmp_path, monkeypatch, folder):
    home = tmp_path / folder
    put(tmp_path / "srv" / folder / "game.toml", "")
    home.mkdir()
    (home / "python").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(home / "python"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    system("install", "-c", f"/srv/{folder}/game.toml")
    service("install", "--user")
    user_unit = shutil.copy(home / "systemd/user/inputd.service", tmp_path / "srv")
    assert analyze("verify", tmp_path / UNIT) == (0, "")
    assert analyze("verify", "--user", user_unit) == (0, "")


@pytest.mark.system
def test_system_unit_is_exposed_no_more_than_2_of_10(system, tmp_path):
    system("install")
    status, report = analyze("security", "--offline=true", "--threshold=20", tmp_path / UNIT)
    assert status == 0, report
