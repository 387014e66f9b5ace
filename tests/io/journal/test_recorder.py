import os
import sys
import threading
from pathlib import Path

import pytest

from inputd.core.events import Barrier, Reconfigure
from inputd.errors import InputError
from inputd.io.journal import Recorder, recorder
from inputd.io.journal.records import HEADER, write_line
from tests.support.daemon import wait_until

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full, /proc and FIFOs")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.journal"


@pytest.fixture
def stuck_disk(path):
    """A pipe that nobody reads."""
    os.mkfifo(path)
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    yield path
    os.close(reader)


def test_closing_writes_every_event_in_order(path):
    events = [Barrier(time_ns) for time_ns in range(50_000)]
    journal = Recorder(path, overwrite=False)
    for event in events:
        journal.write(event)
    journal.close()
    assert path.read_bytes() == HEADER + b"".join(map(write_line, events))


def test_an_event_reaches_the_file_with_no_other_after_it(path):
    journal = Recorder(path, overwrite=False)
    for event in (Barrier(1), Barrier(2)):
        journal.write(event)
        wait_until(lambda: path.read_bytes().endswith(write_line(event)))  # noqa: B023
    journal.close()


def test_an_existing_file_is_replaced_only_when_asked(path):
    path.write_text("precious" * 100)
    with pytest.raises(InputError, match="--overwrite"):
        Recorder(path, overwrite=False)
    assert path.read_text() == "precious" * 100
    Recorder(path, overwrite=True).close()
    assert path.read_bytes() == HEADER


@pytest.mark.parametrize(("name", "cause"), [("", "is a folder"), ("no/x", "cannot be written")])
def test_a_place_that_cannot_be_written_is_refused_at_once(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        Recorder(tmp_path / name, overwrite=True)


@on_linux
def test_a_full_disk_ends_the_recording_with_one_message(caplog):
    journal = Recorder(Path("/dev/full"), overwrite=False)
    wait_until(lambda: journal.write(Barrier(0)) or caplog.messages)
    journal.write(Barrier(1))
    journal.close()
    assert len(caplog.messages) == 1
    assert "/dev/full: the recording ends here: No space left" in caplog.text


@on_linux
def test_a_stuck_disk_holds_up_no_write_and_costs_bounded_memory(stuck_disk, caplog):
    journal = Recorder(stuck_disk, overwrite=False)
    for _ in range(3 * recorder.MAX_BACKLOG_BYTES // 100_000):
        journal.write(Reconfigure(0, "#" * 100_000))
    journal.close()
    assert len(caplog.messages) == 1
    assert "does not keep up" in caplog.text


@on_linux
def test_a_stuck_disk_does_not_keep_the_daemon_from_stopping(stuck_disk, caplog, monkeypatch):
    monkeypatch.setattr(recorder, "CLOSE_TIMEOUT_S", 0.05)
    journal = Recorder(stuck_disk, overwrite=False)
    journal.write(Reconfigure(0, "#" * 2_000_000))
    journal.close()
    assert "does not answer" in caplog.text


@on_linux
def test_an_idle_writer_sleeps_with_no_timeout(path):
    others = set(threading.enumerate())
    journal = Recorder(path, overwrite=False)
    (writer,) = set(threading.enumerate()) - others

    def sleeps_for_good():
        frame = sys._current_frames()[writer.ident]
        return frame.f_code.co_name == "wait" and frame.f_locals["timeout"] is None

    wait_until(lambda: path.read_bytes() and sleeps_for_good())
    journal.close()
    assert not writer.is_alive()
