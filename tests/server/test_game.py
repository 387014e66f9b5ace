"""What a whole game needs, through the whole daemon, in made-up time."""

from random import Random

import pytest

from inputd import Local
from inputd.core.events import Identity, Order, Plug
from inputd.io.journal.records import write_line
from inputd_protocol.commands import Keys, LoadBindings, Move, Rumble, TimeScale
from inputd_protocol.lines import Gap, Moved, PadChange, Rebound
from inputd_protocol.ticks import MILLISECOND_NS as MS
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import Call, FedRumble
from tests.support.network import CALM, OUTAGE, Weather
from tests.support.simulated_client import SimulatedClient, words
from tests.support.simulated_daemon import SimulatedDaemon

CONFIG = """
contexts = ["play", "menu"]
flags.armed = false
axes.move = "left_stick"
axes.look = {bind = ["mouse"], scale = 0.5}
actions.jump = ["south", "key_space"]
actions.dash = ["east", "key_w"]
actions.heavy = {bind = ["north", "mouse_left"], trigger = "release"}
actions.hit = {bind = "west", rumble = {low = 0.5, high = 1, duration = "120ms"}}
players.2.jump = "key_up"
"""
LOSSY = Weather(loss=0.25, duplication=0.1, jitter_ns=5 * MS)


@pytest.fixture
def network(start):
    return start(CONFIG)


@pytest.fixture
def pad(network):
    return SimulatedClient(network)


def tap(pad, key):
    pad.input(**{key: 1})
    pad.input(**{key: 0})
    return pad.after()


def orders(network, kind):
    commands = (each.command for each in network.daemon.journal if isinstance(each, Order))
    return [command for command in commands if isinstance(command, kind)]


def restart(pad):
    pad.network.daemon = SimulatedDaemon(pad.network, CONFIG)
    pad.after(ms=1500)
    assert pad.given(Gap)[-1] == Gap("restart")


def reconnect(pad):
    weather, pad.game.weather = pad.game.weather, OUTAGE
    for _ in range(6):
        pad.after(ms=1000)
    pad.game.weather = weather
    pad.after(ms=1500)
    assert pad.given(Gap)[-1] == Gap("reconnect")


# Legends


def test_prompts_follow_the_device_for_the_game_and_for_its_watchers(network, pad):
    watcher = SimulatedClient(network, role=Role.WATCH, player=None)
    network.daemon.pads.report(south=0.0)
    pad.after()
    assert (pad.family(), pad.prompt("jump")) == ("generic", "South")
    assert tap(pad, "key_space") == ["jump begin", "jump trigger", "jump end"]
    watcher.poll()
    for each in (pad, watcher, SimulatedClient(network, role=Role.WATCH)):
        assert (each.family(), each.prompt("jump")) == ("keyboard", "Space")
    assert watcher.bindings("jump", player=2) == ("key_up",)
    assert watcher.prompt("jump", player=64) == "Space"


def test_a_game_that_is_given_a_rebound_has_its_legend_already_however_bad_the_link(network):
    pad, seen = SimulatedClient(network, weather=LOSSY), []
    pad.on_line(lambda line: isinstance(line, Rebound) and seen.append(pad.save_bindings()))
    for key in ("key_a", "key_b", "key_c", "key_d", "key_e", "key_f"):
        pad.listen("jump", keep=True)
        tap(pad, key)
        while pad.listening():
            pad.after(ms=1)
        assert key in seen[-1]
        assert pad.bindings("jump") == ("south", key)


def test_a_listen_that_is_refused_ends_for_the_game_as_does_the_one_before(network, pad):
    pad.listen("dash")
    pad.listen("jump", cancel="key_escpae")
    pad.after()
    assert pad.listening() is None
    assert tap(pad, "key_space") == ["jump begin", "jump trigger", "jump end"]


def test_a_listen_that_a_stall_of_the_game_has_ended_takes_no_later_press(network, pad):
    pad.input(key_w=1)
    pad.listen("jump")
    network.run(ms=4000)
    pad.poll()
    assert (pad.given(Gap), pad.listening()) == ([Gap("unpolled")], None)
    assert tap(pad, "key_space") == ["jump begin", "jump trigger", "jump end"]


def test_legends_larger_than_a_frame_reach_a_watcher_of_all_who_is_not_forgotten(start):
    def config(key):
        names = [f"an_action_with_a_long_name_{number:03}" for number in range(256)]
        chords = [f"key_left_ctrl+key_right_shift+{key}+key_f{n}" for n in range(1, 11)]
        own = "".join(f'players.{n}.{names[0]} = "key_numpad_{n % 10}"\n' for n in range(1, 9))
        return "".join(f"actions.{name} = {chords}\n" for name in names) + own

    network = start(config("key_a"))
    watcher = SimulatedClient(network, role=Role.WATCH, player=None)
    network.daemon.reload(config("key_b"))
    watcher.after(ms=1000)
    assert watcher.given(Gap) == []
    for player in (1, 8, 64):
        assert "key_b" in watcher.bindings("an_action_with_a_long_name_255", player=player)[0]


def test_a_client_that_is_behind_is_owed_only_the_latest_legend(network, pad):
    watcher = SimulatedClient(network, role=Role.WATCH)
    watcher.game.weather = OUTAGE
    for number in range(100):
        pad.tune("look", scale=1 + number)
        pad.after(ms=20)
    watcher.game.weather = CALM
    watcher.after(ms=500)
    assert watcher.tuning("look").scale == pad.tuning("look").scale == 100


# Keys


def test_a_key_that_nothing_binds_does_not_leave_the_game(network, pad):
    sent_bytes = pad.game.end._link.wanted_bytes
    assert tap(pad, "key_p") == []
    assert pad.game.end._link.wanted_bytes == sent_bytes


def test_a_key_that_a_client_should_not_have_sent_is_neither_journalled_nor_shown(network, pad):
    watcher = SimulatedClient(network, role=Role.WATCH, player=None)
    pad.game.command(Keys({"key_semicolon": 1.0, "key_space": 1.0}))
    pad.game.command(Keys({"key_semicolon": 0.0}))
    assert watcher.after() == ["jump begin", "jump trigger"]
    journal = b"".join(map(write_line, network.daemon.journal)).decode()
    assert "semicolon" not in journal + repr(watcher.lines) + repr(watcher.view.legends)


def test_a_clients_keys_go_to_its_own_player_by_that_players_bindings(network, pad):
    second = SimulatedClient(network, player=2)
    assert [tap(pad, "key_up"), tap(second, "key_space")] == [[], []]
    assert tap(second, "key_up") == ["jump begin", "jump trigger", "jump end"]
    assert pad.after() == []


def test_what_keys_hold_is_void_when_the_game_is_lost(network, pad):
    watcher = SimulatedClient(network, role=Role.WATCH)
    pad.input(mouse_left=1)
    assert watcher.after() == ["heavy begin"]
    pad.leave()
    assert [each.split()[:2] for each in watcher.after()] == [["heavy", "cancel"]]


@pytest.mark.parametrize(
    "command",
    [
        Move("mouse", float("nan"), 0),
        Move("mouse", 0, 1e300),
        TimeScale(float("inf")),
        Rumble(2, 0, 100),
        Rumble(1, 1, 2**62),
        Keys({"south": 1.0}),
        LoadBindings("#" * 300_000),
    ],
    ids=lambda command: repr(command)[:40],
)
def test_an_unsound_command_is_refused_and_the_next_is_obeyed(network, pad, command):
    pad.game.end._outbox.queue(command)
    assert tap(pad, "key_space") == ["jump begin", "jump trigger", "jump end"]
    (warning,) = pad.game.end.warnings
    assert warning.startswith(command.__struct_config__.tag)


# Motion


def moved(pad, moves, gap_ms, polls_every=130):
    """The sum of what the polls gave."""
    deltas = []
    for number, (dx, dy) in enumerate(moves):
        pad.move("mouse", dx, dy)
        pad.network.run(gap_ms)
        if number % polls_every == 0:
            deltas += [(pad.poll(), pad.delta("look"))[1]]
    deltas += [(pad.after(ms=2000), pad.delta("look"))[1]]
    return tuple(map(sum, zip(*deltas, strict=True)))


def halved(moves):
    return tuple(sum(each) / 2 for each in zip(*moves, strict=True))


@pytest.mark.parametrize("weather", [CALM, LOSSY], ids=["calm", "25% loss"])
def test_a_mouse_at_8000_hz_costs_few_requests_and_loses_nothing(network, weather):
    pad, rng = SimulatedClient(network, weather=weather), Random(1)
    moves = [(rng.randint(-9, 12), rng.randint(-5, 3)) for _ in range(8000)]
    assert moved(pad, moves, gap_ms=0.125) == halved(moves)
    assert len(orders(network, Move)) <= 250 + 62 + 1
    assert "over the rate" not in network.daemon.server._end.dropped


def test_motion_too_large_for_one_request_is_sent_in_several(pad):
    moves = [(900_000, -700_000)] * 5
    assert moved(pad, moves, gap_ms=0) == halved(moves)


def test_motion_keeps_its_order_with_keys(network, pad):
    pad.move("mouse", 1, 0)
    pad.move("mouse", 2, 0)
    pad.input(mouse_left=1)
    pad.after()
    assert [type(each).__name__ for each in orders(network, Move | Keys)] == ["Move"] * 2 + ["Keys"]


@pytest.mark.parametrize("seconds", [2.5, 7], ids=["behind", "forgotten"])
def test_a_watcher_that_was_cut_off_gets_all_the_motion(network, pad, seconds):
    pad.move("mouse", 1000, 1000)
    pad.after()
    watcher, total = SimulatedClient(network, role=Role.WATCH), 0
    watcher.game.weather = OUTAGE
    for number in range(frames := round(seconds * 60)):
        pad.move("mouse", 2, 0)
        pad.after(ms=1000 / 60)
        total += (watcher.poll(), watcher.delta("look"))[1][0] if number % 30 == 0 else 0
    watcher.game.weather = CALM
    watcher.after(ms=1000)
    assert total + watcher.delta("look")[0] == frames
    assert len(watcher.given(Moved)) < 100


@pytest.mark.parametrize("own", ["", CONFIG], ids=["the total starts anew", "it goes on"])
@pytest.mark.parametrize("stepped", [False, True], ids=["real", "stepped"])
def test_a_game_that_brings_its_config_again_sees_no_jump_in_its_motion(start, own, stepped):
    pad, deltas = SimulatedClient(start(own, stepped=stepped), config=CONFIG), []
    for _ in range(2):
        pad.rebind("look", ["right_stick", "mouse"])
        pad.move("mouse", 1000, 0)
        pad.step() if stepped else pad.after()
        deltas.append(pad.delta("look"))
        reconnect(pad)
        deltas.append(pad.delta("look"))
    assert deltas == [(500, 0), (0, 0)] * 2


def test_a_watcher_that_missed_an_axis_go_and_return_gets_just_what_moved_since(network, pad):
    watcher = SimulatedClient(network, role=Role.WATCH)
    for config in (CONFIG, CONFIG.replace("axes.look", "axes.aim"), CONFIG):
        network.daemon.reload(config)
        pad.after()
        pad.move("mouse", 2 if watcher.lines else 1000, 0)
        pad.input(key_space=not watcher.lines)
        watcher.lines or watcher.after()
        pad.after()
    watcher.after(ms=4000)
    assert (watcher.given(Gap), watcher.delta("look")) == ([Gap("unpolled")], (1, 0))


def test_motion_from_before_a_game_is_not_its_own_even_if_it_is_slow_to_poll(network, pad):
    pad.move("mouse", 1000, 0)
    pad.after()
    watcher = SimulatedClient(network, role=Role.WATCH)
    pad.move("mouse", 2, 0)
    tap(pad, "key_space")
    watcher.after(ms=4000)
    assert (watcher.given(Gap), watcher.delta("look")) == ([Gap("unpolled")], (1, 0))


def test_a_restart_that_a_slow_game_never_hears_of_is_no_jump_back(network, pad):
    pad.move("mouse", 1000, 0)
    pad.after()
    network.daemon = SimulatedDaemon(network, CONFIG)
    network.run(ms=1500)
    pad.move("mouse", 2, 0)
    pad.input(key_space=1)
    pad.after(ms=4000)
    assert (pad.given(Gap), pad.delta("look")) == ([Gap("unpolled")], (1, 0))


@pytest.mark.parametrize("fps", [30, 59.94, 62.5])
@pytest.mark.parametrize("order", [1, -1], ids=["the leader first", "the leader last"])
def test_with_sync_what_is_given_before_a_poll_is_in_its_tick_for_both_players(network, fps, order):
    pads, rng = [SimulatedClient(network, player=each, sync=True) for each in (1, 2)], Random(2)
    pads[0].poll()
    start_ns, late = network.now_ns, []
    for frame in range(1, 200):
        network.run(ms=(start_ns - network.now_ns) / MS + frame * 1000 / fps + rng.uniform(0, 1))
        for pad, key in zip(pads, ("key_space", "key_up"), strict=True):
            pad.input(**{key: frame % 2})
            for _ in range(10):
                pad.move("mouse", 2, frame)
        for pad in pads[::order]:
            edges = words(pad.poll())
            wanted = ["jump begin", "jump trigger"] if frame % 2 else ["jump end"]
            if (edges, pad.delta("look")) != (wanted, (10, 5 * frame)):
                late.append(frame)
    assert pads[0].synced
    assert max(late, default=0) <= 4  # until the daemon has learnt the game's pace


def test_with_sync_a_key_is_in_the_poll_that_ends_a_hitch(network):
    pad, rng = SimulatedClient(network, sync=True), Random(3)
    for frame in range(1, 200):
        network.run(ms=16.4 + (rng.uniform(10, 60) if frame % 20 == 0 else 0))
        pad.input(key_space=frame % 2)
        pad.poll()
        assert frame < 5 or pad.is_active("jump") == frame % 2


# Seats and rumble


def plug(network, *players):
    for player in players:
        network.daemon.pads.report(player, south=0.0)
    network.run(ms=50)
    return network.daemon.pads.rumbles


def test_a_game_swaps_the_pads_of_two_seats(network, pad):
    plug(network, 1, 2)
    pad.seat(1, 2)
    pad.after()
    changes = [(line.name, line.plugged) for line in pad.given(PadChange)]
    assert changes == [("pad 1", True), ("pad 1", False), ("pad 2", True)]


def test_a_rumble_reaches_the_pads_of_that_seat_alone(network, pad):
    rumbles = plug(network, 1, 2)
    pad.rumble(0.25, 1, 2)
    pad.after()
    network.daemon.pads.report(2, west=1.0)
    network.run(ms=50)
    assert rumbles == [("pad 1", 0.25, 1, 2000 * MS), ("pad 2", 0.5, 1, 120 * MS)]


@pytest.mark.parametrize("end", ["the game leaves", "the daemon stops", "the pad moves"])
def test_a_rumble_stops(network, pad, end):
    rumbles = plug(network, 1)
    pad.rumble(1, 1, 20)
    pad.after()
    {
        "the game leaves": pad.leave,
        "the daemon stops": network.daemon.server.stop,
        "the pad moves": lambda: pad.seat(1, 2),
    }[end]()
    network.run(ms=50)
    assert [rumble[:3] for rumble in rumbles] == [("pad 1", 1, 1), ("pad 1", 0, 0)]


def test_a_feeder_is_told_of_its_own_pads_rumble(network, pad):
    feeders = [network.join(role=Role.TOOL) for _ in range(2)]
    for player, feeder in enumerate(feeders, 1):
        record = write_line(Plug(0, "event:5", Identity("fed"), player)).decode()
        feeder.request(Call("feed", {"records": [record]}))
    pad.after()
    pad.rumble(0.5, 0, 0.1)
    pad.after()
    assert [list(each.end.fed_rumbles) for each in feeders] == [
        [FedRumble("event:5", 0.5, 0, 100)],
        [],
    ]


# What lasts


def state_of(pad):
    pad.after(ms=1000)
    captions = [(pad.bindings(name), pad.prompt(name)) for name in ("jump", "dash", "move")]
    return captions, pad.tuning("look"), pad.view.player(1).time_scale, pad.save_bindings()


@pytest.mark.parametrize("mishap", [restart, reconnect])
def test_after_a_new_connection_the_player_is_as_the_game_last_asked(network, mishap):
    pad = SimulatedClient(network, weather=LOSSY)
    pad.key_labels({"key_w": "Z", "key_q": "A"})
    pad.rebind("move", ["right_stick"])
    pad.rebind("dash", ["east", "nowhere"])
    pad.tune("look", scale=2, invert_y=True)
    pad.time_scale(0.5)
    pad.listen("jump", keep=True, swap=True)
    tap(pad, "key_w")
    before = state_of(pad)
    assert before[0][:2] == [(("south", "key_w"), "Z"), (("east", "key_space"), "Space")]
    for _ in range(2):
        mishap(pad)
        tap(pad, "key_space")
        assert state_of(pad) == before


def test_bindings_that_were_given_but_not_yet_settled_follow_the_saved_ones(network, pad):
    pad.rebind("jump", "key_j")
    pad.rebind("move", "dpad", at_tick=100_000)
    pad.after()
    pad.game.weather = OUTAGE
    pad.rebind("dash", "key_k")
    pad.after()
    pad.game.weather = CALM
    restart(pad)
    bound = [pad.bindings(name) for name in ("jump", "dash", "move")]
    assert bound == [("key_j",), ("key_k",), ("dpad",)]


def test_what_is_sent_again_does_not_grow_with_the_changes(network, pad):
    for number in range(300):
        pad.tune("look", scale=1 + number)
        pad.rebind("jump", f"key_{number % 10}")
        pad.after(ms=5)
    pad.after()
    restart(pad)
    [load] = orders(network, object)
    assert isinstance(load, LoadBindings)
    assert (pad.tuning("look").scale, pad.bindings("jump")) == (300, ("key_9",))


def test_commands_and_a_step_wait_behind_saved_bindings_that_are_being_read(start):
    network = start(CONFIG, stepped=True)
    pad = SimulatedClient(network)
    pad.rebind("jump", "key_j")
    pad.rebind("dash", "key_k")
    pad.step()
    saved = pad.save_bindings()
    pad.load_bindings("")
    pad.step()
    network.daemon.parses = False
    network.at(network.now_ns + 300 * MS, setattr, network.daemon, "parses", True)
    pad.load_bindings(saved + "\n" * 100_000)
    pad.rebind("dash", "key_l")
    pad.step()
    assert (pad.tick, pad.bindings("jump"), pad.bindings("dash")) == (3, ("key_j",), ("key_l",))


def some_change(rng, tick):
    name, key = rng.choice(["jump", "dash", "move.left"]), f"key_{rng.choice('abcdef')}"
    return rng.choice(
        [
            lambda pad: pad.rebind(name, key),
            lambda pad: pad.rebind(name.partition(".")[0], None),
            lambda pad: pad.rebind("jump", "@dash"),
            lambda pad: pad.rebind("dash", "@jump"),
            lambda pad: pad.tune("look", scale=tick),
            lambda pad: pad.tune("move", invert_x=tick % 2),
            lambda pad: pad.load_bindings(
                f'version = 1\nactions.dash = ["{key}"]\ncomplete = true'
            ),
        ]
    )


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(each, marks=pytest.mark.system) for each in range(1, 12))]
)
def test_random_changes_through_random_mishaps_end_as_with_none(network, seed):
    rng, pad = Random(seed), SimulatedClient(network)
    with Local(toml=CONFIG, source="none", clock="stepped") as calm:
        for number in range(1, 150):
            change = some_change(rng, number)
            change(pad), change(calm), calm.step()
            if rng.random() < 0.2:
                pad.game.weather = rng.choice([CALM, LOSSY, LOSSY, OUTAGE, Weather(loss=0.6)])
            if rng.random() < 0.1:
                network.daemon = SimulatedDaemon(network, CONFIG)
            pad.after(ms=rng.choice([0, 1, 10, 30, 700]))
            if number % 15 == 0:
                pad.game.weather = CALM
                pad.after(ms=1500)
                assert pad.save_bindings() == calm.save_bindings()


def test_bindings_outlast_a_daemon_whose_config_lacks_their_names(network, pad):
    pad.rebind("jump", "key_j")
    pad.rebind("move", "dpad")
    pad.tune("look", scale=3)
    pad.after()
    network.daemon = SimulatedDaemon(network, '[actions.other]\nbind = "south"\n')
    pad.after(ms=1500)
    assert pad.bindings("other") == ("south",)
    assert "key_j" not in pad.save_bindings()
    restart(pad)
    kept = pad.bindings("jump"), pad.bindings("move"), pad.tuning("look").scale
    assert kept == (("key_j",), ("dpad",), 3)
