"""What only real sockets, threads and pygame show of the feature `game`."""

import asyncio
import threading

import pygame
import pytest

from inputd_client import AsyncClient, Client, ConnectError, Gap, Warned
from inputd_protocol.wire.messages import Poll
from tests.support.bare_daemon import PATIENCE_S, BareDaemon
from tests.support.daemon import Seen, serve, wait_until

GAME = """
axes.look = "mouse"
actions.jump = "key_space"
actions.heavy = {bind = "mouse_left", trigger = "release"}
"""


@pytest.fixture(scope="module")
def address():
    with serve() as daemon:
        yield daemon.address


@pytest.fixture
def config(tmp_path):
    (tmp_path / "game.toml").write_text(GAME)
    return tmp_path / "game.toml"


def test_pygames_events_reach_the_daemon_and_losing_the_focus_fires_no_charge(address, config):
    event = pygame.event.Event
    with Client(address, config=config, timeout=PATIENCE_S) as pad:
        seen = Seen(pad)
        pad.handle(event(pygame.KEYDOWN, scancode=pygame.KSCAN_SPACE))
        pad.handle(event(pygame.MOUSEBUTTONDOWN, button=1))
        seen.until_edge("heavy begin")
        pad.handle(event(pygame.WINDOWFOCUSLOST))
        pad.handle(event(pygame.MOUSEBUTTONUP, button=1))
        seen.until_edge("heavy cancel focus")
        assert "jump trigger" in seen.words
        assert "heavy trigger" not in seen.words


def test_summed_motion_leaves_though_the_game_neither_polls_nor_waits(address, config):
    with (
        Client(address, config=config, timeout=PATIENCE_S) as pad,
        Client(address, watch=True, timeout=PATIENCE_S) as watcher,
    ):
        Seen(watcher).until(lambda _: "look" in [axis.name for axis in watcher.table.axes])
        for _ in range(1000):
            pad.move("mouse", 1, 2)
        deltas = []

        def follow():  # on a thread of its own, whose polls send nothing for the game
            while sum(deltas) < 1000 and watcher.wait(PATIENCE_S):
                deltas.append((watcher.poll(), watcher.delta("look"))[1][0])

        (thread := threading.Thread(target=follow)).start()
        thread.join()
        assert sum(deltas) == 1000


def test_the_async_client_brings_a_config_and_hears_of_a_change_that_has_no_line(address, config):
    async def game():
        with pytest.raises(RuntimeError, match="async with"):
            AsyncClient(address).family()
        async with AsyncClient(address, config=config, timeout=PATIENCE_S) as pad:
            assert pad.prompt("jump") == "Space"
            pad.tune("look", scale=2)
            while pad.tuning("look").scale != 2:
                assert await pad.wait(PATIENCE_S)
                pad.poll()
            for _ in range(100):
                pad.move("mouse", 1, 0)
            total = 0
            while total < 200:
                assert await pad.wait(PATIENCE_S)
                total += (pad.poll(), pad.delta("look"))[1][0]
        config.write_text("[actions")
        with pytest.raises(ConnectError, match=r"game\.toml:1") as raised:
            await AsyncClient(address, config=config, timeout=PATIENCE_S).__aenter__()
        return total, raised.value.reason

    assert asyncio.run(game()) == (200, "config")


def test_a_daemon_without_the_feature_is_named_and_sent_nothing_that_it_would_misread(config):
    with BareDaemon() as daemon:
        with pytest.raises(ConnectError, match="needs a later daemon") as raised:
            Client(daemon.address, 2, config=config, timeout=PATIENCE_S)
        assert raised.value.reason == "config"
        with Client(daemon.address, timeout=PATIENCE_S) as pad:
            for call in (
                pad.family,
                lambda: pad.rebind("move", "dpad"),
                lambda: pad.listen("attack", keep=True),
            ):
                with pytest.raises(
                    RuntimeError, match=f"{daemon.address}: .* needs a later daemon"
                ):
                    call()
        assert daemon.commands == []


def test_a_listen_that_is_dropped_is_not_waited_for_and_lets_no_typing_out(config):
    with serve() as daemon, Client(daemon.address, config=config, timeout=PATIENCE_S) as pad:
        seen = Seen(pad)
        daemon.stop()
        seen.until_goodbye()
        pad.listen("jump")  # with no link
        assert pad.listening() is None
        with serve("--listen", daemon.address):
            wait_until(lambda: pad.connected)
            pad.listen("jump")  # before the game has polled the gap
            pad.input(key_p=1)
            assert (pad.listening(), pad._screens[1].named) == (None, set())
            pad.on_line(lambda line: isinstance(line, Gap) and pad.listen("jump"))
            seen.until(lambda _: pad.listening())
            pad.input(key_j=1)
            seen.until(lambda _: not pad.listening())
            assert pad.bindings("jump") == ("key_j",)


def test_skipped_bindings_are_logged_under_the_packages_name(address, config, caplog):
    with Client(address, config=config, timeout=PATIENCE_S) as pad:
        seen = Seen(pad)
        pad.load_bindings('version = 1\nactions.fly = "key_f"\ncomplete = true')
        seen.until_line(Warned)
    assert [record.name.partition(".")[0] for record in caplog.records] == ["inputd_client"]


def test_closing_does_not_wait_for_a_poll_to_be_acknowledged():
    with BareDaemon() as daemon, Client(daemon.address, timeout=PATIENCE_S) as pad, daemon.lock:
        with pad._lock:
            pad._end.request(Poll(1, 0))
        assert pad._has_sent_all()
        pad.flag("grounded")
        assert pad._end.has_unacknowledged
