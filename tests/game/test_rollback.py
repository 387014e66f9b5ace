"""`save()` and `restore()` of a stepped `Local`."""

import math
import os
import pickle
import subprocess
import sys
from collections import deque
from pathlib import Path
from random import Random

import pytest
from msgspec import Struct, msgpack

import inputd
from inputd.core.engine import Player
from inputd.core.state import MAX_STATE_BYTES, sealed
from inputd.core.state.forms import Scope
from inputd.rollback import LOCAL
from tests.support.random_sim import RandomGame
from tests.support.stepped import Sim

ROOT = Path(__file__).parents[2]
SEEDS = [*range(3), *(pytest.param(seed, marks=pytest.mark.system) for seed in range(3, 15))]
HEADING_BYTES, CRC_BYTES = 14, 4
SHOT = 'actions.shot = { bind = "south", trigger = "release", duration = "9t", cooldown = "9t" }'


@pytest.mark.parametrize("seed", SEEDS)
def test_a_game_that_rolls_back_on_every_tick_is_the_game_that_never_does(seed):
    game, rng = RandomGame(seed), Random(seed)
    straight, rolling, states, seen = game.sim(), game.sim(), [], []
    for tick in range(game.ticks):
        seen.append(game.play(straight, tick))
        states.append(rolling.save())
        game.play(rolling, tick)
        after, back = rolling.save(), max(0, tick - rng.choice([0, 0, 0, 1, 7]))
        rolling.restore(states[back])
        assert rolling.save() == states[back]
        assert [game.play(rolling, each) for each in range(back, tick + 1)] == seen[back:]
        assert rolling.save() == after
        if tick % 10 == 0:
            assert after == straight.save()
            fresh = game.sim()
            fresh.restore(after)
            rolling.restore(after)
            for restored in (fresh, rolling):
                assert_alike(
                    restored._runner._pipeline._players, straight._runner._pipeline._players
                )
                assert_alike(restored._runner._pipeline._pads, straight._runner._pipeline._pads)


@pytest.mark.parametrize("seed", SEEDS)
def test_states_may_be_visited_in_any_order(seed):
    game, rng = RandomGame(seed), Random(seed)
    sim, states, seen = game.sim(), [], []
    for tick in range(game.ticks):
        states.append(sim.save())
        seen.append(game.play(sim, tick))
    for tick in rng.choices(range(game.ticks - 2), k=40):
        sim.restore(states[tick])
        assert [game.play(sim, tick), game.play(sim, tick + 1)] == seen[tick : tick + 2]
        assert sim.save() == states[tick + 2]


def assert_alike(ours, theirs, path="", met=None):
    """Compares two graphs of objects without the layouts, so it sees what those get wrong."""
    met = {} if met is None else met
    if ours is theirs or callable(ours) or isinstance(ours, str | int | float | frozenset | None):
        assert callable(ours) or ours == theirs, path
    elif isinstance(ours, set):
        assert len(ours) == len(theirs), path
    elif isinstance(ours, list | tuple | deque):
        for place, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_alike(*pair, f"{path}[{place}]", met)
    elif isinstance(ours, dict):
        assert ours.keys() == theirs.keys() or path.endswith("_progress"), path
        for key in list(theirs):
            assert_alike(ours[key], theirs[key], f"{path}[{key}]", met)
    elif type(ours).__module__.startswith("inputd.core.config"):
        assert ours == theirs, path
    elif isinstance(ours, Struct) or id(ours) not in met:
        met[id(ours)] = theirs
        of_config = {"keymap", "_index", "_motions", "_rules", "_bound", "_with_member", "rank"}
        passing = {"_answers", "completions" * hasattr(ours, "binding")}
        is_struct = isinstance(ours, Struct)  # of which a command is restored unparsed
        names = ours.__struct_fields__ if is_struct else getattr(theirs, "__slots__", None)
        names = vars(theirs) if names is None else names
        for name in set(names) - of_config - passing:
            assert_alike(getattr(ours, name), getattr(theirs, name), f"{path}.{name}", met)
    else:
        assert met[id(ours)] is theirs, path


def test_another_process_saves_the_same_bytes():
    code = "from tests.support.random_sim import RandomGame; print(RandomGame(1).digest())"
    env = os.environ | {"PYTHONHASHSEED": "7"}
    there = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=env, text=True)
    assert there.strip() == RandomGame(1).digest()


def test_a_restore_brings_back_the_view_and_the_pads_and_runs_no_callback():
    sim, charges = Sim(SHOT), []
    pad = sim.pad()
    sim.on("shot", charge=lambda progress: charges.append(progress.charge))
    pad.press("south")
    sim.step(3)
    state = sim.save()
    pad.release("south")
    assert sim.words(20) == ["shot trigger", "shot end"]
    told = len(sim.lines)
    sim.restore(state)
    assert (sim.tick, sim.charge("shot"), len(sim.lines), charges) == (3, 2, told, [0, 1, 2])
    sim.step()
    pad.release("south")
    assert ([edge.charge for edge in sim.step()], charges) == ([4], [0, 1, 2, 3])


@pytest.mark.parametrize("bind", ["axis_3", "left_trigger", "right_y", "key_ctrl", "button_999"])
def test_whatever_may_be_bound_may_be_restored(bind):
    sim = Sim(f'{SHOT}\naxes.gas = "left_x"')
    sim.rebind("gas", bind)
    sim.rebind("shot", f"{bind}+east")
    sim.pad().press(bind)
    sim.step()
    sim.score = 0  # a game's own attributes are no concern of a state
    sim.clear(at_tick=10**30)
    sim.restore(state := sim.save())
    assert (sim.save(), sim.axis("gas")) == (state, 1)


def test_a_guard_is_asked_anew_on_a_tick_that_runs_again():
    sim = Sim(SHOT)
    sim.pad().plug()
    sim.step()
    sim.pad().press("south")
    state, kinds = sim.save(), []
    for verdict in [inputd.Verdict.ACCEPT] * 2 + [inputd.Verdict.REJECT] * 2:
        sim.guard("shot", lambda _, verdict=verdict: verdict)
        sim.restore(state)
        kinds += [edge.kind for edge in sim.step()]
    assert kinds == ["begin", "begin", "missed", "missed"]


def test_asking_changes_no_byte(sim):
    state = sim.save()
    assert (sim.is_active("jump", player=5), sim.prompt("jump", player=7)) == (False, "South")
    assert sim.save() == state


def test_edges_that_a_callbacks_error_held_up_are_part_of_the_state():
    sim, other = Sim(SHOT), Sim(SHOT)
    sim.on("shot", begin=lambda _: 1 / 0)
    sim.pad().tap("south", length="2t")
    with pytest.raises(ZeroDivisionError):
        sim.step(5)
    other.restore(sim.save())
    assert [edge.kind for edge in other.poll()] == ["begin", "trigger"]


def test_mashing_does_not_make_the_state_grow():
    sim, sizes = Sim('actions.a.sequence = ["a", "a"]\nactions.b.sequence = ["a", "a", "a"]'), []
    for _ in range(200):
        sim.pad().tap("south", length="1t")
        sim.step(2)
        sizes.append(len(sim.save()))
    assert max(sizes[100:]) < 1.3 * max(sizes[:20])


def audit(sim):
    scope, lines = Scope(sim._runner.config, {}), vars(sim).pop("lines")
    scope.audits = True
    LOCAL.pack(sim, scope)
    sim.lines = lines


@pytest.mark.parametrize("seed", range(3))
def test_every_attribute_of_the_engine_is_accounted_for_in_a_state(seed):
    game = RandomGame(seed)
    sim = game.sim()
    for tick in range(game.ticks):
        game.play(sim, tick)
        audit(sim)


def test_an_attribute_that_the_engine_gains_fails_the_audit():
    sim = Sim(SHOT)
    sim.clear()
    sim.step()
    sim._runner._pipeline.player(1)._flags.streak = 0
    with pytest.raises(TypeError, match=r"Flags\.streak"):
        audit(sim)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda state: b"", "no state"),
        (lambda state: pickle.dumps(Player), "no state"),
        (lambda state: state.hex(), "not str"),
        (lambda state: None, "not NoneType"),
        (lambda state: state[:9], "cut short"),
        (lambda state: state[:-1], "cut short"),
        (lambda state: state + b"\0", "damaged"),
        (lambda state: state + bytes(MAX_STATE_BYTES), "at most 4 MiB"),
        (lambda state: Sim(SHOT.replace("9t", "8t")).save(), "another config"),
        (lambda state: sealed(state[:HEADING_BYTES], b"\x91" * 100_000), "damaged: Expected"),
        (lambda state: sealed(state[:HEADING_BYTES], b"\xdd\xff\xff\xff\xff"), "damaged"),
    ],
)
def test_other_bytes_are_refused(spoil, message):
    sim = Sim(SHOT)
    state = sim.save()
    with pytest.raises(ValueError, match=message):
        sim.restore(spoil(state))
    sim.restore(memoryview(bytearray(state)))


def test_no_changed_bit_goes_unseen():
    sim = Sim(SHOT)
    state = sim.save()
    for place in range(len(state)):
        with pytest.raises(ValueError, match="state"):
            sim.restore(state[:place] + bytes([state[place] ^ 1 << place % 8]) + state[place + 1 :])


def places_in(tree):
    for key in list(tree) if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], list | dict):
            yield from places_in(tree[key])


def forged(state, rng):
    """With a field or two changed, as a rule to something of the same type, and a good checksum."""
    tree = msgpack.decode(state[HEADING_BYTES + CRC_BYTES :])
    places = list(places_in(tree))
    for parent, key in rng.sample(places, rng.choice([1, 1, 2])):
        old = parent[key]
        alike = [it[at] for it, at in rng.sample(places, 60) if type(it[at]) is type(old)]
        new = [*alike[:4], None]
        if isinstance(old, bool):
            new = [not old]
        elif isinstance(old, int | None):
            new += [0, 1, -1, 2, (old or 0) + 1, (old or 0) - 1, rng.randrange(300), 2**41, 2**62]
        elif isinstance(old, float):
            new += [0.0, -1.0, 1.0, 1e29, math.nan, math.inf]
        elif isinstance(old, list):
            new += [[], old[1:], old + old[:1], old[::-1], [0], [1]]
        elif isinstance(old, dict):
            new += [{}, dict(list(old.items())[1:]), dict(zip(old, reversed(old.values())))]  # noqa: B905
        parent[key] = msgpack.decode(msgpack.encode(rng.choice(new)))
    return sealed(state[:HEADING_BYTES], msgpack.encode(tree))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_forged_state_is_refused_with_nothing_changed_or_else_plays_on(seed):
    game, rng, refused = RandomGame(seed), Random(seed), []
    sim = game.sim()
    for tick in range(game.ticks - 12):
        game.play(sim, tick)
        state = sim.save()
        for _ in range(tick % 2):
            try:
                sim.restore(forged(state, rng))
            except ValueError:
                refused.append(True)
                assert sim.save() == state
                continue
            refused.append(False)
            for later in range(tick + 1, tick + 12):
                game.play(sim, later)
            sim.save()
            sim.restore(state)
    assert 0.1 < sum(refused) / len(refused) < 0.9


def test_only_a_simulation_can_be_saved_and_only_between_steps(tmp_path):
    (script := tmp_path / "play.script").write_text("1t tap south")
    for sim in (Sim(SHOT, clock="real"), Sim(SHOT, play=script)):
        with pytest.raises(RuntimeError, match="cannot be wound back"):
            sim.save()
    sim = Sim(SHOT)
    state = sim.save()
    sim.on_line(lambda _: sim.restore(state))
    sim.pad().press("south")
    with pytest.raises(RuntimeError, match="between steps"):
        sim.step()
    sim.close()
    with pytest.raises(RuntimeError, match="after close"):
        sim.restore(state)
