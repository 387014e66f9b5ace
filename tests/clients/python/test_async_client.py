import asyncio
import itertools
import socket
import subprocess
import sys

import pytest

from inputd_client import AsyncClient, ConnectError
from inputd_protocol.commands import Flag
from inputd_protocol.daemon import PlayerLost
from inputd_protocol.keys import generate_key, parse_key
from tests.support.bare_daemon import PATIENCE_S, BareDaemon, until
from tests.support.lines import press, sketch, tap


class LikeWindows(asyncio.SelectorEventLoop):
    def add_reader(self, *arguments):
        raise NotImplementedError


@pytest.fixture(params=["asyncio", "uvloop", "no readers"])
def run(request):
    def run(coroutine):
        is_real = request.param != "no readers"
        loop_factory = pytest.importorskip(request.param).new_event_loop if is_real else LikeWindows
        with asyncio.Runner(loop_factory=loop_factory) as runner:
            return runner.run(asyncio.wait_for(coroutine, 2 * PATIENCE_S))

    return run


def connect(daemon, **options):
    return AsyncClient(daemon.address, timeout=PATIENCE_S, **options)


async def poll_until(pad, condition):
    while not condition():
        await pad.wait(0.01)
        pad.poll()


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_iteration_yields_every_edge_and_ends_at_the_goodbye(run, host):
    key = generate_key()
    sent = [edge for tick in range(1, 100) for edge in tap(tick, id=tick)]

    async def game(daemon):
        async with connect(daemon, key=key) as pad:
            daemon.publish(sent)
            daemon.say_goodbye()
            return [edge async for edge in pad]

    with BareDaemon(host, key=parse_key(key)) as daemon:
        assert run(game(daemon)) == sent


def test_closing_sees_commands_through_and_leaves_no_task(run):
    async def game(daemon):
        tasks_before = asyncio.all_tasks()
        async with connect(daemon) as pad:
            pad.flag("grounded")
        assert [edge async for edge in pad] == []
        await asyncio.sleep(0)
        assert asyncio.all_tasks() == tasks_before

    with BareDaemon() as daemon:
        run(game(daemon))
        until(lambda: PlayerLost(1) in daemon.events)
        assert daemon.commands == [Flag("grounded", True)]


def test_step_returns_the_edges_of_its_ticks(run):
    async def game(daemon):
        async with connect(daemon) as pad:
            return await pad.step(), await pad.step(2), pad.tick

    with BareDaemon(lines_of_tick=lambda tick: tap(tick, id=tick)) as daemon:
        assert run(game(daemon)) == (tap(1), tap(2, id=2) + tap(3, id=3), 3)


def test_client_outlives_the_errors_of_a_closed_port_and_reconnects(run):
    async def game(daemon):
        async with connect(daemon) as pad:
            lines = []
            pad.on_line(lines.append)
            daemon.publish(press(1))
            await poll_until(pad, lambda: pad.is_active("attack"))
            daemon.kill()
            pad.flag("grounded")
            await poll_until(pad, lambda: not pad.is_active("attack"))
            with BareDaemon(port=int(daemon.address.split(":")[1])) as second:
                await poll_until(pad, lambda: second.commands and "restart" in sketch(lines))
                assert second.commands == [Flag("grounded", True)]

    with BareDaemon() as daemon:
        run(game(daemon))


def test_refusals_raise_and_say_which(run):
    async def reason(address, **options):
        with pytest.raises(ConnectError) as raised:
            await AsyncClient(address, **options).__aenter__()
        return raised.value.reason

    with BareDaemon() as daemon, socket.socket(type=socket.SOCK_DGRAM) as mute:
        mute.bind(("127.0.0.1", 0))
        assert run(reason(daemon.address, key=generate_key(), timeout=PATIENCE_S)) == "key"
        assert run(reason(f"127.0.0.1:{mute.getsockname()[1]}", timeout=0.1)) == "unreachable"


def test_name_is_looked_up_until_it_resolves_or_the_time_is_up(run, monkeypatch):
    def only_the_second_time(host, port):
        if next(tries) != 2:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return socket.AF_INET, ("127.0.0.1", port)

    async def game(address):
        async with AsyncClient(address, timeout=PATIENCE_S):
            pass
        with pytest.raises(ConnectError, match=r"in 0\.1 s: Name or service not known"):
            await AsyncClient(address, timeout=0.1).__aenter__()

    tries = itertools.count(1)
    monkeypatch.setattr("inputd_client.async_client.resolve", only_the_second_time)
    with BareDaemon() as daemon:
        run(game(daemon.address.replace("127.0.0.1", "daemon")))


def test_a_game_that_uses_the_plain_client_does_not_load_asyncio():
    code = "import sys, inputd_client; sys.exit('asyncio' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
