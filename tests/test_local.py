import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

import inputd
from inputd_client import Edge
from tests.support.play import play

MS = 1_000_000
CONFIG = """
tick_hz = 100
flags.grounded = true
actions.jump = { bind = ["south", "key_space"], requires = "grounded" }
actions.shot = { bind = "north", trigger = "release", duration = "3t" }
"""


class Game:
    """A main loop whose clock the test turns."""

    def __init__(self, **options):
        self.now_ns = 77 * MS
        self.pad = inputd.Local(toml=CONFIG, now_ns=lambda: self.now_ns, **options)
        self.pad.poll()

    def frame(self, length_ms=10):
        self.now_ns += round(length_ms * MS)
        return [f"{edge.tick} {edge.action} {edge.kind}" for edge in self.pad.poll()]


@pytest.fixture
def scripted(tmp_path):
    def start(script):
        (tmp_path / "pad.script").write_text(script)
        return Game(source="none", play=tmp_path / "pad.script")

    return start


@pytest.fixture(params=[False, True], ids=["unsynced", "synced"])
def keyed(monkeypatch, request):
    pytest.importorskip("pygame")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    game = Game(source="events", sync=request.param)
    game.key = lambda scancode, down: game.pad.handle(
        SimpleNamespace(type=0x300 if down else 0x301, scancode=scancode)
    )
    with game.pad:
        yield game


def test_local_gives_the_edges_of_a_replay(scripted):
    script = "20ms tap south\n50ms p2 tap north 120ms"
    game, got = scripted(script), []
    game.pad.on_line(got.append)
    for _ in range(20):
        game.frame(17)
    assert got == play(CONFIG, script)


def test_a_tap_between_two_slow_polls_is_latched(scripted):
    game = scripted("20ms tap south 5ms")
    game.frame(100)
    assert game.pad.just_triggered("jump")
    assert not game.pad.is_active("jump")
    game.frame()
    assert not game.pad.just_triggered("jump")


def test_charge_grows_on_ticks_that_the_engine_skips(scripted):
    game = scripted("10ms p2 press north")
    game.frame(200)
    assert game.pad.charge("shot", player=2) == 19


def test_a_flag_set_after_a_poll_is_seen_by_the_very_next_tick(scripted):
    game = scripted("10ms tap south")
    game.now_ns += 15 * MS  # the tick falls due while the game runs its physics
    game.pad.flag("grounded", False)
    assert game.frame() == []
    game.pad.flag("grounded", True)
    assert game.frame() == ["3 jump begin", "3 jump trigger"]


def test_a_guard_holds_a_stroke_back_until_it_accepts(scripted):
    game, verdicts = scripted("10ms tap south 1s"), [inputd.Verdict.RETRY]
    game.pad.guard("jump", lambda player: verdicts[-1])
    assert game.frame(50) == []
    verdicts.append(inputd.Verdict.ACCEPT)
    assert game.frame() == ["6 jump begin", "6 jump trigger"]


def test_a_poll_after_closing_ends_what_was_open(scripted):
    game = scripted("10ms press south")
    game.frame(50)
    game.pad.close()
    (edge,) = game.pad.poll()
    assert isinstance(edge, Edge)
    assert (edge.kind, edge.reason) == ("interrupt", "shutdown")
    assert game.pad.poll() == []


def test_a_handed_over_event_shows_in_the_poll_of_the_same_frame(keyed):
    keyed.key(44, True)
    assert keyed.frame(14) == ["1 jump begin", "1 jump trigger"]


def test_a_key_gets_through_just_while_the_game_has_it_bound(keyed):
    keyed.pad.rebind("jump", "key_a")
    keyed.frame()
    keyed.key(4, True)
    assert keyed.frame() == ["2 jump begin", "2 jump trigger"]


@pytest.mark.parametrize("loading_ms", [0, 3, 10, 14, 100, 249, 251, 5000])
@pytest.mark.parametrize("polls_while_loading", [False, True])
def test_a_tap_queued_behind_a_captured_loading_screen_does_nothing(
    keyed, loading_ms, polls_while_loading
):
    keyed.pad.capture()
    if polls_while_loading:
        keyed.frame()
    keyed.now_ns += loading_ms * MS
    keyed.pad.capture(False)
    keyed.key(44, True)
    keyed.key(44, False)
    assert keyed.frame(1) + keyed.frame() + keyed.frame() == []
    keyed.key(44, True)
    assert keyed.frame()[-1].endswith("jump trigger")


def test_a_capture_ends_when_the_game_says_so_for_input_that_bears_a_time(scripted):
    game = scripted("50ms tap south 10ms\n120ms tap south 1s")
    game.pad.capture()
    game.now_ns += 100 * MS
    game.pad.capture(False)
    assert game.frame(30) == ["12 jump begin", "12 jump trigger"]


def test_commands_keep_their_order_around_the_end_of_a_capture(scripted):
    game = scripted("200ms tap south")
    game.pad.capture()
    game.now_ns += 100 * MS
    game.pad.capture(False)
    game.pad.capture()
    assert game.frame(150) == []


def test_a_guard_that_returns_a_bool_is_told_what_to_return(scripted):
    game = scripted("10ms tap south")
    game.pad.guard("jump", lambda player: True)
    with pytest.raises(ValueError, match=r"guard of jump returned True. Return inputd\.Verdict"):
        game.frame()


def test_a_forked_child_is_kept_from_its_parents_pads(keyed, monkeypatch):
    with monkeypatch.context() as child:
        child.setattr(os, "getpid", lambda: -1)
        with pytest.raises(RuntimeError, match="after the fork"):
            keyed.frame()
    keyed.key(44, True)
    assert keyed.frame()[-1].endswith("jump trigger")


@pytest.mark.parametrize("length_ms", [9.7, 10.4])
def test_with_sync_every_frame_is_one_tick_and_has_its_events(monkeypatch, length_ms):
    pytest.importorskip("pygame")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    game = Game(source="events", sync=True)
    with game.pad:
        assert game.pad.synced
        for tick in range(1, 200):
            game.pad.handle(SimpleNamespace(type=0x301 - tick % 2, scancode=44))
            assert game.frame(length_ms)[-1] == f"{tick} jump {'trigger' if tick % 2 else 'end'}"


def test_mistakes_of_the_game_raise_with_their_cause(scripted):
    pad = scripted("").pad
    with pytest.raises(ValueError, match='Did you mean "jump"'):
        pad.guard("jmp", lambda player: inputd.Verdict.ACCEPT)
    with pytest.raises(ValueError, match='Did you mean "south"'):
        pad.rebind("jump", "sout")
    with pytest.raises(RuntimeError, match='clock="stepped"'):
        pad.step()
    with pytest.raises(inputd.InputError, match=r"missing\.toml"):
        inputd.Local("missing.toml")


def test_local_needs_no_socket_and_no_event_loop():
    code = "import sys, inputd; inputd.Local(source='none').poll(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "inputd.core.pipeline" in loaded
    assert {"asyncio", "socket", "pygame", "rich"}.isdisjoint(loaded)


def test_a_guard_that_raises_costs_no_edge(scripted):
    game = scripted("10ms p2 press north\n30ms p1 tap south\n30ms p2 release north")
    game.pad.guard("jump", lambda player: 1 / 0)
    game.frame(20)
    with pytest.raises(ZeroDivisionError):
        game.frame()
    game.pad.guard("jump", None)
    assert game.frame() == ["3 shot trigger", "4 jump begin", "4 jump trigger"]
