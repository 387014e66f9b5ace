from pathlib import Path

import pytest

from inputd.tools.service import reach


@pytest.fixture
def top(tmp_path, monkeypatch):
    """pytest's folders are private, so permissions count only below this one."""
    is_closed = reach._is_closed
    monkeypatch.setattr(reach, "_is_closed", lambda at: tmp_path in at.parents and is_closed(at))
    for name in "home", "opt":
        (tmp_path / name).mkdir()
        (tmp_path / name).chmod(0o755)
        (tmp_path / name / "python").touch()
        (tmp_path / name / "python").chmod(0o755)
    return tmp_path


def obstacle(top, name):
    return reach.obstacle(top / name, hidden=(top / "home",))


@pytest.mark.parametrize("folder", ["/home", "/root", "/tmp"])
def test_homes_and_tmp_are_hidden(folder):
    assert f"{folder} is hidden" in reach.obstacle(Path(folder, "venv/bin/python"))


@pytest.mark.parametrize("name", ["opt/python", "opt/not/there/yet", "opt/../opt/python"])
def test_open_path_has_no_obstacle(top, name):
    assert obstacle(top, name) is None


def test_link_into_a_home_is_found(top):
    (top / "opt/link").symlink_to("../home/python")
    assert "home is hidden" in obstacle(top, "opt/link")


def test_link_that_only_passes_through_a_home_is_found(top):
    (top / "home/link").symlink_to(top / "opt/python")
    (top / "opt/link").symlink_to(top / "home/link")
    assert "home is hidden" in obstacle(top, "opt/link")


def test_home_that_is_itself_a_link_is_found(top):
    (top / "home").rename(top / "elsewhere")
    (top / "home").symlink_to("elsewhere")
    assert "is hidden" in obstacle(top, "home/python")


def test_loop_of_links_ends(top):
    (top / "opt/loop").symlink_to("loop")
    assert obstacle(top, "opt/loop") is None


@pytest.mark.parametrize("closed", ["opt", "opt/python"])
def test_permissions_that_shut_others_out_are_named(top, closed):
    (top / closed).chmod(0o750)
    assert f"permissions of {top / closed} shut" in obstacle(top, "opt/python")


def test_private_file_of_the_account_is_open(top, monkeypatch):
    (top / "opt/python").chmod(0o600)
    monkeypatch.setattr(reach, "_account_ids", lambda: (top.stat().st_uid, None))
    assert obstacle(top, "opt/python") is None
