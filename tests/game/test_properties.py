"""What holds for random games, from the calls that they make to the journal and the view."""

import re
from random import Random

import pytest

from inputd.core.commands import checked
from inputd.core.events import Order
from inputd.core.runner import Runner, replay
from inputd.io.journal.records import read_line, write_line
from inputd_protocol.lines import Edge, Gap, Moved, Rebound, Warned
from inputd_protocol.view import View
from tests.support.lines import Shapes
from tests.support.random_play import TICKS, UNBOUND_KEYS, random_config, random_events
from tests.support.stepped import Sim

SEEDS = range(25)


class Game:
    def __init__(self, seed):
        rng = Random(seed)
        self.seed, self.config, self.journal = seed, random_config(rng, game=True), []
        self.runner = Runner(
            self.config, record=lambda event: self.journal.append(write_line(event))
        )
        for event in random_events(rng):
            is_order = isinstance(event, Order)
            self.runner.add(
                Order(event.time_ns, event.player, checked(event.command)) if is_order else event
            )
        self.view, self.lines, self.disagreements, self.saved = (
            View(self.config.table),
            [],
            [],
            set(),
        )
        for tick in range(TICKS + 1):
            self._run(tick)
        self.lines += self.runner.close(TICKS + 1)

    def _run(self, tick):
        lines = self.runner.run(tick)
        self.lines += lines
        self.view.advance(tick)
        for line in lines:
            self.view.apply(line)
        self.saved.add(self.runner.legend(1).saved)
        player = self.runner._pipeline.player(1)
        if player._clock.tick == tick:
            newcomer = View(self.config.table)
            for line in self.view.snapshot([1]):
                newcomer.apply(line)
            for name, action in player._actions.by_name.items():
                self._compare(tick, name, action, newcomer)

    def _compare(self, tick, name, action, newcomer):
        left_parts = max(0, action._cooled_parts() - action.timer.parts())
        pairs = [(self.view.cooldown_left(1, name), -(-left_parts // 256))]
        if (
            action.activation
            and action.activation.stroke.released_at is None
            and self.view.is_charging(1, name)
        ):
            pairs.append((self.view.charge(1, name), action.activation.charge()))
            pairs += [
                (newcomer.charge(1, name, at), self.view.charge(1, name, at))
                for at in range(tick, tick + 4)
            ]
        self.disagreements += [(tick, name, pair) for pair in pairs if pair[0] != pair[1]]


@pytest.fixture(scope="module")
def games():
    return [Game(seed) for seed in SEEDS]


def test_random_games_reach_every_new_line_and_reason(games):
    lines = [line for game in games for line in game.lines]
    assert {type(line).__name__ for line in lines} >= {
        *("Moved", "DeviceChange", "ScaleChange", "RumbleChange", "Warned", "ListenCancelled")
    }
    assert {line.reason for line in lines if isinstance(line, Edge)} >= {"focus", "paused"}
    assert any(line.axis and line.heard for line in lines if isinstance(line, Rebound))


def test_every_activation_has_its_shape_and_is_closed(games):
    for game in games:
        shapes, view = Shapes(), View(game.config.table)
        for line in game.lines:
            shapes.check(line)
            view.apply(line)
        assert not any(player.open for player in view.players.values()), game.seed


def test_the_journal_replays_to_the_same_lines(games):
    for game in games:
        events = [read_line(line.decode()) for line in game.journal]
        assert list(replay(game.config, events)) == game.lines, game.seed


def test_the_view_counts_charges_and_cooldowns_as_the_engine_does(games):
    for game in games:
        assert game.disagreements == [], game.seed


def test_a_key_is_journalled_only_once_it_is_bound(games):
    hidden = 0
    for game in games:
        bound = " ".join(
            word for line in game.lines if isinstance(line, Rebound) for word in line.bind
        )
        journal = b"".join(game.journal).decode()
        for key in UNBOUND_KEYS:
            assert f'"{key}"' not in journal or re.search(rf"{key}\b", bound), (game.seed, key)
            hidden += key not in journal
    assert hidden > len(SEEDS)


def test_whatever_was_saved_loads_whole(games):
    for game in games:
        sim = Sim(game.config.text)
        for text in sorted(game.saved):
            sim.load_bindings(text)
            assert (sim.told(Warned), sim.save_bindings()) == ([], text), game.seed


def test_a_view_that_misses_lines_misses_no_motion(games):
    for game in games:
        rng, whole, lossy = Random(game.seed), View(game.config.table), View(game.config.table)
        moves = [line for line in game.lines if isinstance(line, Moved) and line.player == 1]
        for line in moves:
            whole.apply(line)
            if rng.random() < 0.5:
                lossy.apply(line)
        for line in (Gap("reconnect"), *whole.snapshot([1])):
            lossy.apply(line)
        summed = [sum(line.delta[each] for line in moves) for each in (0, 1)]
        assert lossy.player(1).deltas.get("look", (0, 0)) == pytest.approx(summed), game.seed


def test_a_newcomer_is_told_of_no_old_motion_and_a_restart_begins_anew(games):
    table, line = games[0].config.table, Moved(1, 0, 1, "look", (0, 0), (50, 50), 0, synthetic=True)
    view = View(table)
    for each in (line, Gap("restart"), Moved(1, 0, 1, "look", (1, 2), (1, 2), 0)):
        view.apply(each)
    assert view.player(1).deltas == {"look": (1, 2)}
