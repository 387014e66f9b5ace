"""Each game runs in a process of its own, so that the test's threads are not forked with it."""

import copy
import multiprocessing
import subprocess
import sys

import pytest

from inputd_client import AsyncClient, Client
from inputd_protocol.daemon import Left
from tests.support.bare_daemon import PATIENCE_S, BareDaemon
from tests.support.lines import edge, press

PRELUDE = """
import asyncio, os, sys, threading
from inputd_client import AsyncClient, Client

def in_child(pad):
    assert not pad.connected and not pad.is_active("attack") and not pad.just_triggered("attack")
    for call in (pad.poll, pad.clear, lambda: pad.time_ns):
        try:
            call()
        except RuntimeError as error:
            assert "inherited through fork" in str(error)
        else:
            sys.exit("no error")

def after_child():
    assert os.wait()[1] == 0
    print("forked", flush=True)
"""
PLAIN = """
def hold_the_lock():
    with pad._lock:
        held.set()
        forked.wait()

held, forked = threading.Event(), threading.Event()
with Client(sys.argv[1], timeout=30) as pad:
    while not pad.is_active("attack"):
        pad.wait(), pad.poll()
    threading.Thread(target=hold_the_lock).start()
    held.wait()
    if os.fork() == 0:
        in_child(pad)
        sys.exit()
    forked.set()
    after_child()
    while not [each for each in pad.poll() if each.kind == "end"]:
        pad.wait()
    print("ended", flush=True)
    input()
"""
ASYNC = """
async def game():
    async with AsyncClient(sys.argv[1], timeout=30) as pad:
        while not pad.is_active("attack"):
            await pad.wait(), pad.poll()
        if os.fork() == 0:
            in_child(pad)
            await pad.close()
            os._exit(0)
        after_child()
        while (await anext(pad)).kind != "end":
            pass
        print("ended", flush=True)
        input()

with asyncio.Runner(loop_factory=__import__(sys.argv[2]).new_event_loop) as runner:
    runner.run(game())
"""


@pytest.mark.parametrize(
    ("code", "loop"),
    [(PLAIN, ""), (ASYNC, "asyncio"), (ASYNC, "uvloop")],
    ids=["plain", "asyncio", "uvloop"],
)
def test_a_child_reads_neutral_and_leaves_the_connection_to_its_parent(code, loop):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with BareDaemon() as daemon:
        daemon.publish(press(1))
        command = ["timeout", str(PATIENCE_S), sys.executable, "-c", PRELUDE + code]
        with subprocess.Popen([*command, daemon.address, loop], text=True, **pipes) as game:
            assert game.stdout.readline() == "forked\n"
            daemon.publish([edge(2, "end")])
            assert game.stdout.readline() == "ended\n"
            assert not daemon.commands
            assert not any(isinstance(event, Left) for event in daemon.events)
            game.communicate("\n")
    assert game.returncode == 0


def test_a_client_cannot_be_sent_to_a_spawned_process_or_copied():
    with BareDaemon() as daemon, Client(daemon.address, timeout=PATIENCE_S) as pad:
        process = multiprocessing.get_context("spawn").Process(target=print, args=[pad])
        for attempt in (process.start, lambda: copy.copy(AsyncClient(daemon.address))):
            with pytest.raises(TypeError, match="Connect another in the child"):
                attempt()
