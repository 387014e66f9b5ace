"""`serve --detach` and `stop`. `make test-windows` runs this under Wine too."""

import json
import os
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from inputd.io import log_file
from inputd.server.detached import MAX_OLD_LOGS, running, state_folder, usual_log
from inputd.server.processes import find_process
from inputd_client import Client
from tests.support.daemon import PATIENCE_S, Seen, inputd, serve, wait_until

DETACH = ("serve", "--detach", "--source", "none")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    yield
    for _, stop in running():
        stop(PATIENCE_S)


def detach(*arguments):
    """That this returns shows that the daemon holds none of its caller's pipes."""
    done = inputd(*DETACH, "--listen", "127.0.0.1:0", *arguments)
    assert done.returncode == 0, done.stderr
    (line,) = done.stdout.splitlines()
    return line.removeprefix("listening on ")


def stop(*arguments, **options):
    return inputd("stop", "--timeout", PATIENCE_S, *arguments, **options)


def test_it_serves_at_once_and_a_stop_closes_its_actions_and_its_journal():
    Path("hold").write_text("1t press south\n3600s release south")
    Path("inputd.toml").write_text('actions.jump = "south"\nserve.record = "runs/"')
    address = detach("--play", "hold")
    ((note, _),) = running()
    has_ended = find_process(note.pid)
    taken = inputd(*DETACH, "--listen", address)
    assert (taken.returncode, taken.stdout, address in taken.stderr) == (1, "", True)

    with ExitStack() as stack:
        client = stack.enter_context(Client(address, player=1, timeout=PATIENCE_S))
        seen = Seen(client).until_edge("jump trigger")
        elsewhere = stop("127.0.0.1:1")
        assert (elsewhere.returncode, f"Yours are at {address}" in elsewhere.stderr) == (1, True)
        assert stop(env={"INPUTD_ADDRESS": address.replace("127.0.0.1", "localhost")}).stdout
        assert seen.until_goodbye().words[-1] == "jump interrupt shutdown"

    assert has_ended(PATIENCE_S)
    (journal,) = Path("runs").iterdir()
    assert json.loads(journal.read_text().splitlines()[-2])["type"] == "shutdown"
    (log,) = state_folder().iterdir()
    assert "stopping, as `inputd stop` was run" in log.read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--record-limit", "5"], '--record-limit: "5" is not a size'),
        (["--record-limit", "999kB"], "at least 1MB"),
        (["--log-file", "no/log"], "log: cannot be written"),
        (["--play", "-"], "--play: a detached daemon cannot read a pipe"),
    ],
)
def test_a_mistake_comes_back_with_its_status_and_leaves_nothing(arguments, cause):
    done = inputd(*DETACH, "--listen", "127.0.0.1:0", *arguments)
    assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True)
    assert not list(state_folder().glob("*"))


@pytest.mark.parametrize("option", ["--config", "--record"])
def test_the_log_is_not_written_into_another_file_of_the_daemon(option):
    Path("mine").write_text("tick_hz = 30")
    done = inputd(*DETACH, "--listen", "127.0.0.1:0", option, "mine", "--log-file", "./mine")
    assert (done.returncode, f"that is the file of {option}" in done.stderr) == (2, True)
    assert Path("mine").read_text() == "tick_hz = 30"


def test_the_note_of_a_killed_daemon_stops_nobody_who_has_its_number_or_its_port():
    address = detach("--log-file", "log", "--log-format", "json")
    started = json.loads(wait_until(Path("log").read_text).splitlines()[0])
    has_ended = find_process(started["pid"])
    os.kill(started["pid"], signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
    assert has_ended(PATIENCE_S)

    with serve("--listen", address) as other:
        (note,) = state_folder().glob("*.daemon")
        note.write_text(json.dumps(json.loads(note.read_text()) | {"pid": other.process.pid}))
        done = stop(address)
        assert (done.returncode, "no daemon that you detached" in done.stderr) == (1, True)
        Client(address, timeout=PATIENCE_S).close()
    assert not list(state_folder().iterdir())


def test_a_log_keeps_its_newest_lines_in_two_files_of_bounded_size(monkeypatch):
    monkeypatch.setattr(log_file, "MAX_LOG_BYTES", 1000)
    log, lines = log_file.LogFile(), [f"line {number}" for number in range(900)]
    for line in lines:
        log.write(line)
    log.open(Path("log"))
    wait_until(lambda: Path("log").read_text().endswith("line 899\n"))
    older, newer = (Path(name).read_bytes() for name in ("log.1", "log"))
    assert len(newer) <= 1000 >= len(older) > 980
    kept = (older + newer).decode().splitlines()
    assert kept == lines[-len(kept) :]


def test_the_logs_of_many_ports_do_not_pile_up():
    state_folder().mkdir(0o700, parents=True)
    for port in range(30):
        (path := usual_log(f"127.0.0.1:{port}")).touch()
        os.utime(path, (port, port))
    assert len(list(state_folder().iterdir())) == MAX_OLD_LOGS + 1
    assert path.exists()
