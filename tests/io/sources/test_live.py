"""What the sources do on a machine with no pad."""

import logging
import os
import subprocess
import sys
from contextlib import closing

import pytest

from inputd.core.config import builtin_config
from inputd.io.sources.live import open_source, wait_and_read
from tests.support.sources import PATIENCE_S, SystemCalls

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="evdev needs Linux")


def evdev_source(folder):
    from inputd.io.sources.evdev.source import EvdevSource

    return closing(EvdevSource(builtin_config(), folder))


def test_none_is_no_source():
    assert open_source("none", builtin_config()) is None


@linux_only
def test_auto_is_evdev_on_linux():
    with closing(open_source("auto", builtin_config())) as source:
        assert type(source).__name__ == "EvdevSource"


@linux_only
def test_with_no_folder_it_says_so_and_asks_for_no_read(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    with evdev_source(tmp_path / "input") as source:
        assert wait_and_read(source, 0.01) == []
        assert source.next_read_ns() is None
    assert "there is no" in caplog.text
    assert "waiting" in caplog.text


@linux_only
def test_files_that_are_no_devices_are_passed_over(tmp_path):
    from inputd.io.sources.evdev.survey import scan

    (tmp_path / "event0").write_text("text")
    (tmp_path / "event1").mkdir()
    (tmp_path / "event2").symlink_to("nowhere")
    os.mkfifo(tmp_path / "event10")
    (tmp_path / "mice").touch()
    with evdev_source(tmp_path) as source:
        assert source.read() == []
    nodes = scan(builtin_config(), tmp_path)
    assert [node.path.name for node in nodes] == ["event0", "event1", "event10"]
    assert all(node.unused.startswith("cannot be read") for node in nodes)


@linux_only
def test_with_no_pad_nothing_slow_is_imported(tmp_path):
    code = (
        "import pathlib, sys\n"
        "from inputd.core.config import builtin_config\n"
        "from inputd.io.sources.evdev.source import EvdevSource\n"
        "EvdevSource(builtin_config(), pathlib.Path(sys.argv[1])).close()\n"
        "print(*{'pygame', 'asyncio', 'rich'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "\n"


@linux_only
def test_with_nothing_new_a_turn_costs_one_poll(tmp_path):
    class Untouchable(frozenset):
        __eq__ = __ne__ = __hash__ = None

    wanted = Untouchable({"key_a"})
    with evdev_source(tmp_path) as source:
        source.want(wanted)
        with SystemCalls() as calls:
            source.want(wanted)
            assert (source.read(), source.next_read_ns()) == ([], None)
    assert calls.names == {"epoll.poll"}


@linux_only
def test_a_failure_on_another_thread_is_raised_by_read(tmp_path, monkeypatch):
    from inputd.io.sources.evdev.survey import Survey

    with evdev_source(tmp_path) as source:
        monkeypatch.setattr(Survey, "nodes", lambda *_: 1 / 0)
        source.configure(builtin_config())
        with pytest.raises(ZeroDivisionError):
            wait_and_read(source, PATIENCE_S)
