import json
import signal
import socket
from pathlib import Path

import pytest

from inputd_client import Client, ConnectError
from tests.support.daemon import Seen, inputd, serve, wait_until
from tests.support.relay import lossy_relay
from tests.support.scripts import as_printed, mashing, replayed


def status(daemon):
    return json.loads(inputd("status", daemon.address, "--json", "--timeout", 60).stdout)


def test_a_client_behind_a_bad_link_gets_exactly_the_edges_of_a_replay(write):
    script = write("mash.script", mashing(seed=1, players=2))
    with (
        serve("--play", script, "--exit-when-done") as daemon,
        lossy_relay(daemon.address) as relay,
    ):
        with Client(relay.address, watch=True, timeout=60) as client:
            edges = Seen(client).until_goodbye().edges
        assert daemon.process.wait(60) == 0
    assert min(relay.lost, relay.doubled, relay.reordered) > 0
    assert len(edges) > 100
    assert as_printed(edges) == replayed(script)


def test_impair_loses_datagrams_but_no_edge(write):
    script = write("mash.script", mashing(seed=2, length_ms=600))
    expected = replayed(script)
    impair = "loss=25%,delay=10ms,jitter=10ms,duplicate=20%,seed=1"
    with serve("--play", script, "--impair", impair) as daemon:
        with Client(daemon.address, timeout=60) as client:
            seen = Seen(client).until(lambda seen: len(as_printed(seen.edges)) >= len(expected))
            report = status(daemon)
        assert as_printed(seen.edges) == expected
        assert report["clients"][0]["loss"] > 0
        assert report["dropped"]["replayed"] > 0


def test_tick_0_waits_for_as_many_clients_as_asked(write):
    script = write("two.script", "0 p1 tap south\n0 p2 tap south")
    with serve("--play", script, "--wait-clients", 2) as daemon, Client(daemon.address, 1) as one:
        assert status(daemon)["tick"] == -1
        with Client(daemon.address, 2) as two:
            for client in (one, two):
                first = Seen(client).until_edge("jump end").edges[0]
                assert (first.tick, first.player) == (0, client.player)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_closes_every_activation_and_says_goodbye(write, number):
    write(
        "inputd.toml",
        'actions = { jump = "south", shot = { bind = "north", trigger = "release" } }',
    )
    script = write("hold.script", "1t press south north")
    with serve("--play", script) as daemon, Client(daemon.address) as client:
        seen = Seen(client).until_edge("shot begin")
        daemon.process.send_signal(number)
        closing = as_printed(seen.until_goodbye().edges)[-2:]
        assert daemon.process.wait(60) == 0
        assert daemon.process.stdout.read() == ""
    assert [(line["edge"], line["reason"]) for line in closing] == [
        ("interrupt", "shutdown"),
        ("cancel", "shutdown"),
    ]


def test_commands_reach_the_engine_and_a_lost_game_takes_them_back(write):
    write(
        "inputd.toml",
        'flags.armed = false\nactions.roll = { bind = "east", trigger = "hold", hold = 0, '
        'duration = "open", requires = "armed" }',
    )
    script = write("hold.script", "1t press east")
    with serve("--play", script) as daemon, Client(daemon.address, watch=True) as watcher:
        watched = Seen(watcher)
        with Client(daemon.address) as game:
            game.flag("armed")
            Seen(game).until_edge("roll trigger")
        watched.until_edge("roll interrupt abandoned")


def test_with_no_pads_it_starts_and_says_so(write):
    write("inputd.toml", "pads.all.ignore = true")
    with serve("--source", "auto") as daemon:
        assert status(daemon)["pads"] == []
        assert ("no pad yet" if Path("/dev/input").exists() else "no /dev/input") in daemon.log
        assert daemon.stop() == 0


def test_malformed_datagrams_are_counted_and_logged_once():
    with serve() as daemon, socket.socket(type=socket.SOCK_DGRAM) as stranger:
        host, port = daemon.address.split(":")
        for size in range(20):
            stranger.sendto(b"\xc1" * size, (host, int(port)))
        wait_until(lambda: status(daemon)["dropped"].get("malformed") == 20)
        assert 1 <= daemon.log.count("dropped datagrams") < 5


def test_a_port_in_use_is_named():
    with serve() as first:
        second = inputd("serve", "--source", "none", "--listen", first.address)
    assert second.returncode == 1
    assert first.address in second.stderr
    assert "in use" in second.stderr


def test_an_address_beyond_loopback_needs_a_key():
    done = inputd("serve", "--source", "none", "--listen", "0.0.0.0:0")
    assert (done.returncode, done.stdout) == (2, "")
    assert "--insecure" in done.stderr


def test_a_key_from_keygen_lets_in_only_those_who_have_it():
    assert inputd("keygen", "key").returncode == 0
    assert inputd("keygen", "key").returncode == 2
    assert Path("key").stat().st_mode & 0o077 == 0
    with serve("--key-file", "key") as daemon:
        with pytest.raises(ConnectError, match="wrong key"):
            Client(daemon.address, key=inputd("keygen").stdout)
        assert inputd("status", daemon.address).returncode == 1
        assert inputd("status", daemon.address, "--key-file", "key").returncode == 0
        with_variable = inputd(
            "status", daemon.address, env={"INPUTD_KEY": Path("key").read_text()}
        )
        assert with_variable.returncode == 0


@pytest.mark.parametrize(
    ("arguments", "env", "config", "message"),
    [
        (["--listen", "nowhere:99999"], {}, "", "--listen: there is no port"),
        ([], {"INPUTD_IMPAIR": "los=1%"}, "", "INPUTD_IMPAIR: no impairment"),
        ([], {}, 'serve.impair = "loss=1"', "inputd.toml: serve.impair: loss"),
        ([], {"INPUTD_KEY": "hunter2"}, "", "INPUTD_KEY: a key is"),
        (["--exit-when-done"], {}, "", "Add --play"),
        (["--play", "nothing"], {}, "", "nothing: no file"),
        (["--record", "inputd.toml"], {}, "", "--overwrite"),
        *(
            ([], {}, f'serve.{key} = "a\\u0000"', f"inputd.toml: serve.{key}: ")
            for key in ("key_file", "record", "play", "impair")
        ),
    ],
)
def test_a_bad_option_is_named_with_where_it_was_written(write, arguments, env, config, message):
    write("inputd.toml", config)
    done = inputd("serve", "--source", "none", "--listen", "127.0.0.1:0", *arguments, env=env)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_a_flag_beats_the_environment_which_beats_the_config(write):
    Path("etc").mkdir()
    write("etc/pad.script", "1t tap south")
    write(
        "etc/game.toml",
        '[serve]\nplay = "pad.script"\nclock = "stepped"\nlog_format = "text"\nlog_level = "error"',
    )
    env = {"INPUTD_CONFIG": "etc/game.toml", "INPUTD_LOG_FORMAT": "json"}
    with serve("--log-level", "debug", env=env | {"INPUTD_LOG_LEVEL": "warning"}) as daemon:
        report = status(daemon)
        assert (report["clock"], report["tick"]) == ("stepped", -1)
        entry = json.loads(daemon.log.splitlines()[-1])
    assert (entry["level"], [*entry][:4]) == ("debug", ["time", "level", "event", "message"])


def test_tools_find_the_daemon_and_its_key_in_the_config(write):
    inputd("keygen", "key")
    with serve("--key-file", "key") as daemon:
        write("inputd.toml", f'[serve]\nlisten = "{daemon.address}"\nkey_file = "key"')
        assert daemon.address in inputd("status", "--timeout", 60).stdout


def test_every_option_has_a_variable_and_a_key_in_the_config():
    from inputd.cli.serve import command
    from inputd.core.config.parse import SERVE_KEYS

    variables = {option.name: option.envvar for option in command.params if not option.hidden}
    assert variables.pop("detach") is None
    named = ["config", "exit_with", *SERVE_KEYS]
    assert variables == {name: f"INPUTD_{name.upper()}" for name in named}


def test_status_shows_pads_and_clients_and_fails_for_a_hung_or_absent_daemon(write):
    script = write("pad.script", "1t p2 tap south")
    with serve("--play", script) as daemon, Client(daemon.address, 2) as client:
        Seen(client).until_edge("jump end")
        shown = inputd("status", daemon.address, "--timeout", 60).stdout
        assert "seat 2: Scripted pad" in shown
        assert "owns player 2, round trip" in shown
        assert status(daemon)["lateness"]["ticks"] >= 2
        daemon.process.send_signal(signal.SIGSTOP)
        hung = inputd("status", daemon.address, "--timeout", 1)
        daemon.process.send_signal(signal.SIGCONT)
    absent = inputd("status", daemon.address, "--timeout", 1)
    assert (hung.returncode, absent.returncode) == (1, 1)
    assert daemon.address in absent.stderr
