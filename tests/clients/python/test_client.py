import itertools
import socket

import pytest

from inputd_client import Client, ConnectError, Goodbye
from inputd_client.clock import monotonic_ns
from inputd_client.tool import CallError, Tool
from inputd_protocol.commands import Capture, Context, Finish, Flag, Rebind
from inputd_protocol.daemon import Called, Commanded, PlayerLost
from inputd_protocol.keys import generate_key, parse_key
from inputd_protocol.wire import datagrams, limits
from tests.support.bare_daemon import PATIENCE_S, BareDaemon, until
from tests.support.lines import TABLE, axis, edge, press, sketch, tap

KEY = generate_key()


@pytest.fixture
def daemon():
    with BareDaemon() as daemon:
        yield daemon


def connect(daemon, *args, **options):
    return Client(daemon.address, *args, timeout=PATIENCE_S, **options)


def collect(pad, count):
    """The next so many edges of the engine's own."""
    edges = []

    def has_all():
        edges.extend(edge for edge in pad.poll() if not edge.synthetic)
        return len(edges) >= count

    until(has_all)
    return edges


def poll_until(pad, condition):
    until(lambda: pad.poll() is not None and condition())


def refusal_of(daemon, *args, **options):
    with pytest.raises(ConnectError) as raised:
        connect(daemon, *args, **options)
    return raised.value


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_edges_and_axes_reach_the_game(host):
    with BareDaemon(host) as daemon, connect(daemon) as pad:
        assert pad.table == TABLE
        daemon.publish([axis(1, (1.0, -0.5)), *press(1), *press(1, player=2)])
        assert collect(pad, 2) == press(1)
        poll_until(pad, lambda: pad.is_active("attack"))
        assert pad.axis("move") == (1.0, -0.5)


def test_game_that_joins_late_finds_the_state_but_no_press(daemon):
    daemon.publish([axis(1, 0.25, "throttle"), *press(1)])
    with connect(daemon) as pad:
        assert sketch(pad.poll())[:2] == ["begin*", "trigger*"]
        assert not pad.just_triggered("attack")
        poll_until(pad, lambda: pad.is_active("attack") and pad.axis("throttle") == 0.25)


def test_watcher_follows_every_player_and_commands_none(daemon):
    with connect(daemon, watch=True) as pad:
        daemon.publish(tap(1) + tap(1, player=7))
        assert collect(pad, 6) == tap(1) + tap(1, player=7)
        with pytest.raises(RuntimeError, match="only watches"):
            pad.clear()


def test_asking_about_a_player_that_is_not_followed_raises(daemon):
    with connect(daemon, 2) as pad, pytest.raises(ValueError, match="only player 2"):
        pad.is_active("attack", player=1)


def test_closing_sees_the_last_commands_through_and_frees_the_player(daemon):
    daemon.publish(press(1, id=41))
    with connect(daemon) as pad:
        poll_until(pad, lambda: pad.is_active("attack"))
        pad.flag("grounded", False)
        pad.finish("attack", at_tick=90)
    until(lambda: PlayerLost(1) in daemon.events)
    assert daemon.commands == [Flag("grounded", False), Finish("attack", 41, at_tick=90)]
    assert not pad.connected


def test_refused_command_reaches_the_log_as_text(daemon, caplog):
    with connect(daemon) as pad:
        pad.rebind("attack", "sooth")
        until(lambda: daemon.commands)
        commanded = next(event for event in daemon.events if isinstance(event, Commanded))
        with daemon.lock:
            daemon.end.refuse(commanded, "no control\x1b[2J")
        until(lambda: caplog.messages)
    assert caplog.messages == ["inputd refused rebind: no control\\x1b[2J"]


def test_any_takes_the_lowest_player_that_nobody_owns(daemon):
    with connect(daemon, 2), connect(daemon, "any") as first, connect(daemon, "any") as second:
        assert (first.player, second.player) == (1, 3)


def test_player_may_be_any_kind_of_integer_and_nothing_else(daemon):
    class LikeNumpys:
        def __index__(self):
            return 2

    with connect(daemon, LikeNumpys()) as pad:
        assert pad.player == 2
    for player in (2.0, "2"):
        with pytest.raises(ValueError, match="whole number"):
            connect(daemon, player)


def test_stalled_daemon_reads_neutral_and_then_goes_on(daemon):
    with connect(daemon) as pad:
        daemon.publish(press(1))
        collect(pad, 2)
        with daemon.lock:
            poll_until(pad, lambda: not pad.is_active("attack") and not pad.connected)
        poll_until(pad, lambda: pad.is_active("attack"))
        daemon.publish([edge(2, "end")])
        assert collect(pad, 1) == [edge(2, "end")]


def test_restarted_daemon_is_told_the_lasting_commands_again(daemon):
    with connect(daemon) as pad:
        lines = []
        pad.on_line(lines.append)
        pad.flag("grounded", False)
        pad.capture()
        pad.pause(3)
        pad.rebind("dodge", ["north", "east"])
        pad.context("menu", at_tick=5)
        daemon.kill()
        with BareDaemon(port=int(daemon.address.split(":")[1])) as second:
            poll_until(pad, lambda: "restart" in sketch(lines) and len(second.commands) == 4)
            assert second.commands == [
                Flag("grounded", False),
                Capture(True),
                Rebind("dodge", ("north", "east")),
                Context("menu"),
            ]


def test_name_that_a_new_network_does_not_know_is_not_looked_up_without_pause(daemon, monkeypatch):
    looked_up_ns = []

    def fail(host, port):
        looked_up_ns.append(monotonic_ns())
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    with connect(daemon), daemon.lock:
        start_ns = monotonic_ns()
        monkeypatch.setattr("inputd_client.client.resolve", fail)
        monkeypatch.setattr("inputd_client.base.has_moved", lambda udp: True)
        until(lambda: len(looked_up_ns) >= 4)
    assert looked_up_ns[3] - start_ns >= 3 * limits.SILENCE_NS


def test_name_is_looked_up_until_it_resolves_or_the_time_is_up(daemon, monkeypatch):
    def only_the_third_time(host, port):
        if next(tries) != 3:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return socket.AF_INET, ("127.0.0.1", port)

    tries, address = itertools.count(1), daemon.address.replace("127.0.0.1", "daemon")
    monkeypatch.setattr("inputd_client.client.resolve", only_the_third_time)
    Client(address, timeout=PATIENCE_S).close()
    with pytest.raises(ConnectError, match=r"in 0\.1 s: Name or service not known"):
        Client(address, timeout=0.1)


def test_lines_before_a_goodbye_are_there_after_the_daemon_has_gone(daemon):
    with connect(daemon) as pad:
        lines = []
        pad.on_line(lines.append)
        daemon.publish(tap(1))
        daemon.say_goodbye()
        until(lambda: daemon.end.finished)
        daemon.kill()
        assert pad.wait(PATIENCE_S)
        assert collect(pad, 3) == tap(1)
        poll_until(pad, lambda: Goodbye() in lines)


def test_wait_says_whether_there_is_something_to_poll(daemon):
    with connect(daemon) as pad:
        poll_until(pad, lambda: not pad.wait(0.01))
        daemon.publish(tap(1))
        assert pad.wait(PATIENCE_S)


def test_game_knows_the_round_trip_and_the_age_of_an_edge(daemon):
    with daemon.lock:
        daemon.end.set_clock(monotonic_ns(), 1000 * 10**9)
    with connect(daemon) as pad:
        pad.poll()
        assert pad.round_trip_ns > 0
        assert 990 * 10**9 <= pad.age_ns(edge(600, "begin")) < 1090 * 10**9
        assert 60_000 <= pad.tick < 66_000


def test_step_returns_the_edges_and_axes_of_exactly_its_ticks():
    def lines_of_tick(tick):
        return [*tap(tick, id=tick), axis(tick, tick / 8192, "throttle")]

    with BareDaemon(lines_of_tick=lines_of_tick) as daemon, connect(daemon) as pad:
        pad.flag("grounded")
        assert [edge for edge in pad.step() if not edge.synthetic] == tap(1)
        assert daemon.commands == [Flag("grounded", True)]
        edges = pad.step(2000)  # more than a backlog holds
        assert edges == [edge for tick in range(2, 2002) for edge in tap(tick, id=tick)]
        assert (pad.tick, daemon.tick, pad.axis("throttle")) == (2001, 2001, 2001 / 8192)


def test_step_through_a_silence_gives_the_same_edges():
    def lines_of_tick(tick):
        if tick == 1:
            return press(1)
        until(lambda: not pad.connected)
        return [edge(2, "end")]

    with BareDaemon(lines_of_tick=lines_of_tick) as daemon, connect(daemon) as pad:
        assert (pad.step(), pad.step()) == (press(1), [edge(2, "end")])


def test_stepped_tick_waits_for_every_owner():
    with (
        BareDaemon(lines_of_tick=lambda tick: tap(tick, id=tick, player=2)) as daemon,
        connect(daemon, 1) as one,
        connect(daemon, 2) as two,
    ):
        with pytest.raises(TimeoutError, match="every game"):
            one.step(timeout=0.05)
        assert daemon.tick == 0
        one.step(wait=False)
        assert len(two.step(2)) == 6
        one.step(0)
        assert one.tick == two.tick == 2


def test_step_needs_a_stepped_clock(daemon):
    with connect(daemon) as pad, pytest.raises(RuntimeError, match="--clock stepped"):
        pad.step()


def test_key_comes_from_the_argument_or_the_environment(monkeypatch):
    with BareDaemon(key=parse_key(KEY)) as daemon, connect(daemon, key=KEY) as one:
        monkeypatch.setenv("INPUTD_KEY", KEY.upper() + "\r\n")
        with connect(daemon, 2) as two:
            daemon.publish(tap(1) + tap(1, player=2))
            assert collect(one, 3) + collect(two, 3) == tap(1) + tap(1, player=2)


@pytest.mark.parametrize(
    ("daemons", "clients", "words"),
    [(KEY, generate_key(), "wrong key"), (KEY, None, "needs a key"), (None, KEY, "has none")],
    ids=["wrong", "missing", "unwanted"],
)
def test_refusal_names_the_trouble_with_the_key(daemons, clients, words):
    with BareDaemon(key=daemons and parse_key(daemons)) as daemon:
        error = refusal_of(daemon, key=clients)
    assert error.reason == "key"
    assert words in str(error)


def test_refusal_names_the_player_that_is_owned(daemon):
    with connect(daemon, 3):
        error = refusal_of(daemon, 3)
    assert error.reason == "owned"
    assert "player 3 is already owned" in str(error)


def test_refusal_says_that_the_daemon_is_full(daemon, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CLIENTS", 0)
    assert refusal_of(daemon, watch=True).reason == "full"


@pytest.mark.parametrize("player", [0, -1, 65])
def test_refusal_says_that_there_is_no_such_player(daemon, player):
    error = refusal_of(daemon, player)
    assert error.reason == "player"
    assert f"no such player: {player}" in str(error)


def test_refusal_names_the_version(daemon, monkeypatch):
    def send_as_version_2(self, batch):
        for datagram in batch:
            self._socket.send(datagrams.MAGIC + b"\x02" + datagram[3:])

    monkeypatch.setattr(Client, "_transmit", send_as_version_2)
    assert refusal_of(daemon).reason == "version"


def test_error_says_that_nobody_is_listening():
    with socket.socket(type=socket.SOCK_DGRAM) as mute:
        mute.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectError, match="nobody is listening") as raised:
            Client(f"127.0.0.1:{mute.getsockname()[1]}", timeout=0.1)
    assert raised.value.reason == "unreachable"


def test_tool_gets_replies_longer_than_a_datagram_and_is_no_audience(daemon):
    params = {"text": "x" * 50_000, "list": [1, 2.5, None]}
    with Tool(daemon.address, timeout=PATIENCE_S) as tool:
        assert tool.call("echo", params, PATIENCE_S) == params
        assert daemon.end.audience == 0
        with pytest.raises(CallError, match="no method frob"):
            tool.call("frob", timeout=PATIENCE_S)


def test_notifications_arrive_in_order_before_a_later_call(daemon):
    with Tool(daemon.address, timeout=PATIENCE_S) as tool:
        for number in range(1500):
            tool.notify("echo", {"number": number, "padding": "x" * 100})
        tool.call("echo", {"number": 1500}, PATIENCE_S)
    calls = [event for event in daemon.events if isinstance(event, Called)]
    assert [call.params["number"] for call in calls] == list(range(1501))
