"""The folder of detached daemons' notes, where there are links and modes: not on Windows."""

import json
import os
from pathlib import Path

import pytest

from inputd.errors import RunError
from inputd.server.detached import Registration, running, state_folder


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def test_a_link_in_place_of_a_bell_is_not_written_through():
    state_folder().mkdir(0o700, parents=True)
    Path("mine").write_text("precious")
    (state_folder() / "x.bell").symlink_to(Path("mine").absolute())
    note = {"address": "127.0.0.1:1", "pid": 1, "host": "", "log_name": ""}
    (state_folder() / "x.daemon").write_text(json.dumps(note))
    assert [stop(0.1) for _, stop in running()] == []
    assert Path("mine").read_text() == "precious"


@pytest.mark.parametrize("is_anothers", [False, True])
def test_a_folder_in_which_another_user_could_leave_a_link_is_refused(monkeypatch, is_anothers):
    state_folder().mkdir(0o700, parents=True)
    if is_anothers:
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    else:
        state_folder().chmod(0o1777)
    for use in Registration, lambda: list(running()):
        with pytest.raises(RunError, match="inputd: another user can write to it"):
            use()
    assert not list(state_folder().iterdir())


def test_a_relative_state_home_does_not_count(monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("XDG_STATE_HOME")
        usual = state_folder()
        patch.setenv("XDG_STATE_HOME", "state")
        assert state_folder() == usual
