"""Whatever can wait is made to wait for ever, and the daemon must serve on and stop when told."""

import fcntl
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from inputd.core.config import builtin_config
from inputd.core.events import Identity, Plug, Report
from inputd.io.journal.records import write_line
from inputd_client import Client, TableChange
from inputd_client.tool import CallError, Tool
from tests.support.daemon import INPUTD, PATIENCE_S, Seen, serve, wait_until
from tests.support.journals import write_four_pads
from tests.support.slow_daemon import SLOW

CONFIG = 'actions.jump = "south"\n'
SERVE = ["serve", "--source", "none", "--allow-feed", "--listen", "127.0.0.1:0"]


def assert_serves(address):
    """A press goes all the way."""
    with Client(address, 9, timeout=PATIENCE_S) as game, Tool(address, timeout=PATIENCE_S) as tool:
        time_ns = tool.time_ns + 100_000_000
        events = Plug(time_ns, "pad", Identity("Pad"), 9), Report(time_ns, "pad", {"south": 1.0})
        tool.call("feed", {"records": [write_line(e).decode() for e in events]}, PATIENCE_S)
        Seen(game).until(lambda seen: seen.edges)


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen([*INPUTD, *SERVE, *arguments], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def full_pipe():
    reader, writer = os.pipe()
    size = fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    os.write(writer, b"\n" * size)
    return reader, writer


def free_address():
    with serve() as daemon:
        return daemon.address


def test_a_log_that_nobody_reads_stops_nothing_and_later_tells_what_it_dropped():
    reader, writer = full_pipe()
    with running(stdout=subprocess.PIPE, stderr=writer) as process, open(reader) as log:  # noqa: PTH123
        os.close(writer)
        address = process.stdout.readline().split()[-1]
        with Tool(address, timeout=PATIENCE_S) as tool:  # a line for each plug and unplug
            plug = write_line(Plug(0, "pad", Identity("Pad"), 1)).decode()
            for _ in range(12):
                tool.call("feed", {"records": [plug] * 100}, PATIENCE_S)
        assert_serves(address)
        notice = next(line for line in log if "dropped" in line)
        assert int(re.search(r"([\d,]+) lines of this log", notice)[1].replace(",", "")) > 300


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_full_pipe_keeps_the_daemon_neither_from_serving_nor_from_stopping(stream):
    address, (reader, writer) = free_address(), full_pipe()
    with running("--listen", address, **{stream: writer}) as process:
        assert_serves(address)
        process.terminate()
        assert process.wait(PATIENCE_S) == 0
    os.close(reader), os.close(writer)


@pytest.mark.parametrize("closed", [[0], [1], [2], [0, 1, 2]], ids=str)
def test_a_daemon_started_with_a_closed_descriptor_stops_cleanly(closed):
    address = free_address()
    with running("--listen", address, preexec_fn=lambda: list(map(os.close, closed))) as process:
        assert_serves(address)
        process.terminate()
        assert process.wait(PATIENCE_S) == 0


def test_no_more_than_ten_hints_are_logged(write):
    action = 'actions.a{} = {{ bind = "south", buffer = "9s" }}\n'
    write("inputd.toml", "".join(map(action.format, range(80))))
    with serve() as daemon:
        wait_until(lambda: "more hints" in daemon.log)
        assert daemon.log.count("hint:") == 10


@pytest.mark.parametrize(
    "call",
    [
        "pathlib:Path.stat",
        "inputd.io.files:_open",
        "tomllib:loads",
        "inputd.server.config_watch:hints",
        "inputd.io.outlet:_write",
        "inputd.io.journal.recorder:Recorder._write_all",
    ],
)
def test_a_call_that_hangs_holds_up_no_press(write, call):
    write("inputd.toml", CONFIG)
    env = {"SLOW_CALLS": call, "SLOW_WHILE": "hang"}
    with serve("--allow-feed", "--record", "run.journal", env=env, program=SLOW) as daemon:
        write("hang", "")
        write("inputd.toml", CONFIG + 'actions.duck = "east"')
        wait_until(Path("hang.met").exists)
        assert_serves(daemon.address)
        if "recorder" in call:  # for which it would wait five seconds
            Path("hang").unlink()
        assert daemon.stop() == 0


def test_a_played_journal_whose_disk_hangs_ends_and_the_daemon_serves_on(write, tmp_path):
    write_four_pads(tmp_path / "long.journal", seconds=45)
    env = {"SLOW_CALLS": "inputd.io.files:_Store.read", "SLOW_WHILE": "hang"}
    with serve("--play", "long.journal", "--clock", "stepped", env=env, program=SLOW) as daemon:
        write("hang", "")
        with Client(daemon.address, timeout=PATIENCE_S) as game:
            game.step(45 * 60, timeout=PATIENCE_S)
        wait_until(lambda: "the disk does not answer" in daemon.log)
        assert daemon.stop() == 0


def test_the_ticks_thread_opens_and_imports_nothing(write):
    write("inputd.toml", builtin_config().text)
    options = ["--allow-feed", "--record", "run.journal", "--log-format", "json"]
    with serve(*options, env={"TICK_THREAD_LOG": "calls"}, program=SLOW) as daemon:
        assert_serves(daemon.address)
        with Client(daemon.address) as game, Tool(daemon.address) as tool:
            game.rebind("jump", "sooth")
            game.rebind("jump", "key_a+north")
            tool.call("status")
            with pytest.raises(CallError):
                tool.call("staatus")
            write("inputd.toml", CONFIG)
            daemon.process.send_signal(signal.SIGHUP)
            Seen(game).until_line(TableChange)
    assert Path("calls").read_text() == ""
