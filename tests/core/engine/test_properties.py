"""What holds for every config and every input."""

import re
from collections import Counter, defaultdict
from itertools import count
from random import Random

import pytest

from inputd.core.config import parse_config
from inputd.core.engine import Player, Verdict
from inputd.core.events import GameLost, Reading, Unplug
from inputd_protocol.commands import Capture, Context, Rebind
from inputd_protocol.lines import Edge
from tests.support.random_play import (
    BUTTONS,
    CHORDS,
    TICKS,
    random_commands,
    random_config,
    random_input,
)

SEEDS = range(150)
LAST_TICK = TICKS + 40


class Run:
    """One player's whole life, which can be lived again."""

    def __init__(self, config, commands, inputs, reloads=None, guarded=()):
        self.config, self.commands, self.inputs = config, commands, inputs
        self.reloads = reloads or {}
        self.guards = dict.fromkeys(guarded, self._moody_guard)
        self.tick = 0

    @classmethod
    def of_everything(cls, seed):
        rng = Random(seed)
        config = random_config(rng, game=True)
        edited = config.text.rpartition("\n")[0]
        edited += '\nactions.e = { bind = "west", sequence = ["east", "west"], group = "body" }'
        choices = [config, parse_config(edited, "edited.toml"), random_config(rng, game=True)]
        reloads = {rng.randrange(TICKS): rng.choice(choices) for _ in range(rng.randrange(3))}
        guarded = "ab"[: rng.randrange(3)]
        return cls(config, random_commands(rng, game=True), random_input(rng), reloads, guarded)

    def _moody_guard(self, _player):
        moods = [Verdict.ACCEPT] * 4 + [Verdict.RETRY] * 2 + [Verdict.REJECT]
        return moods[self.tick // 3 % len(moods)]

    def lines(self, skip_idle=True):
        player, lines = Player(1, self.config, self.guards), []
        for self.tick in range(LAST_TICK):
            if self.tick in self.reloads:
                lines += player.reconfigure(self.tick, self.reloads[self.tick])
            if not skip_idle or self._has_news() or self.tick == player.next_tick:
                lines += self.step(player)
        return lines + player.shutdown(LAST_TICK)

    def step(self, player):
        tick = self.tick
        lines = player.step(tick, self.commands.get(tick, ()), self.inputs.get(tick, ()))
        assert player.next_tick is None or player.next_tick > tick
        return lines

    def edges(self):
        return [line for line in self.lines() if isinstance(line, Edge)]

    def _has_news(self):
        return any(self.tick in each for each in (self.commands, self.inputs, self.reloads))


@pytest.fixture(scope="module")
def runs():
    return [(seed, run, run.lines()) for seed in SEEDS for run in [Run.of_everything(seed)]]


def test_random_runs_reach_every_reason(runs):
    reasons = {line.reason for _, _, lines in runs for line in lines if isinstance(line, Edge)}
    assert reasons == {
        *(None, "busy", "cooldown", "blocked", "after", "requires", "guard", "rejected"),
        *("replaced", "released", "held", "consumed", "interrupted", "toggled", "stale", "game"),
        *("cleared", "unplugged", "captured", "context", "rebound", "abandoned", "reloaded"),
        *("shutdown", "paused"),
    }


def test_every_activation_has_one_of_the_three_shapes(runs):
    for seed, _, lines in runs:
        lives = defaultdict(str)
        for edge in lines:
            if isinstance(edge, Edge) and edge.kind != "missed":
                lives[edge.action] += f"{edge.kind}:{edge.id} "
        shapes = r"(begin(:\d+ )(cancel\2|trigger\2end\2|trigger\2interrupt\2))*"
        assert all(re.fullmatch(shapes, life) for life in lives.values()), seed


def test_activations_are_numbered_from_one(runs):
    for seed, _, lines in runs:
        ids = [line.id for line in lines if isinstance(line, Edge) and line.kind == "begin"]
        assert ids == list(range(1, len(ids) + 1)), seed


def test_the_same_input_gives_the_same_lines(runs):
    for seed, _, lines in runs[:50]:
        assert Run.of_everything(seed).lines() == lines, seed


def test_skipping_idle_ticks_changes_no_line(runs):
    for seed, run, lines in runs:
        assert run.lines(skip_idle=False) == lines, seed


def test_one_action_of_a_group_is_busy_at_a_time(runs):
    for seed, run, lines in (each for each in runs if not each[1].reloads):
        group, busy = {spec.name for spec in run.config.actions if spec.group}, 0
        for edge in (line for line in lines if isinstance(line, Edge) and line.action in group):
            busy += {"begin": 1, "trigger": 0, "missed": 0}.get(edge.kind, -1)
            assert busy <= 1, seed


def test_a_player_settles_whatever_is_left_held(runs):
    for seed, run, _ in runs[:50]:
        player = Player(1, run.config, run.guards)
        for run.tick in count():
            run.step(player)
            if run.tick >= TICKS and player.settled:
                break
            assert run.tick < 2 * TICKS, seed


class StrokeCounter:
    """Finds the strokes in the input by the manual's definition, knowing nothing of the engine."""

    def __init__(self, config):
        self.specs = {spec.name: spec for spec in config.actions}
        self.bind = {name: spec.bind for name, spec in self.specs.items()}
        self.down = {name: set() for name in self.specs}
        self.context, self.captured = config.contexts[0], False
        self.strokes = Counter()

    def tick(self, commands, inputs):
        dropped = self.captured
        for command in commands:
            self.obey(command)
            dropped |= self.captured
        for event in inputs:
            for name, down in self.down.items():
                if isinstance(event, Unplug):
                    down -= {key for key in down if key[0] == event.pad}
                elif not dropped:
                    self.read(name, down, event)

    def read(self, name, down, reading):
        down -= {(reading.pad, control) for control in reading.released}
        if frozenset(reading.pressed) in self.bind[name] and self.specs[name].is_in(self.context):
            if not down:
                self.strokes[name, reading.time_ns] += 1
            down.add((reading.pad, *reading.pressed))

    def obey(self, command):
        before = dict(self.bind)
        match command:
            case Capture(on):
                self.captured = on
            case Context(name):
                self.context = name
            case Rebind(name, words):
                self.bind[name] = (frozenset(words),) if words else self.specs[name].bind
            case GameLost():
                self.bind = {name: spec.bind for name, spec in self.specs.items()}
                self.context, self.captured = "foot", False
        for name, spec in self.specs.items():
            if self.captured or self.bind[name] != before[name] or not spec.is_in(self.context):
                self.down[name].clear()


def test_strokes_equal_begins_and_misses():
    for seed in SEEDS:
        rng = Random(seed)
        config = random_config(rng, gestures=False, game=True)
        run = Run(
            config, random_commands(rng, plain=True, game=True), random_input(rng), guarded="a"
        )
        counter = StrokeCounter(config)
        for tick in range(TICKS):
            counter.tick(run.commands.get(tick, ()), run.inputs.get(tick, ()))
        edges = run.edges()
        fates = Counter((e.action, e.input_ns) for e in edges if e.kind in ("begin", "missed"))
        # The strokes of `repeat` and `resume` carry the time of the press that they go on from.
        renewing = {spec.name for spec in config.actions if spec.resume or spec.trigger == "repeat"}
        fates = Counter({key: 1 if key[0] in renewing else n for key, n in fates.items()})
        turned_off = Counter(edge.action for edge in edges if edge.reason == "toggled")
        assert not fates - counter.strokes, seed
        assert Counter(name for name, _ in counter.strokes - fates) == turned_off, seed


def test_a_press_goes_to_its_own_action_or_a_longer_binding_and_never_to_both():
    rows = [f'actions."{bind}" = "{bind}"' for bind in BUTTONS + CHORDS]
    rows += ['actions."down,west".sequence = ["down", "west"]']
    config = parse_config("\n".join(rows), "chords.toml")
    for seed in SEEDS[:100]:
        events = random_input(Random(seed)).items()
        inputs = {tick: [each for each in taken if each.pad == "one"] for tick, taken in events}
        made = [
            edge for edge in Run(config, {}, inputs).edges() if edge.kind in ("begin", "missed")
        ]
        for control, down_ns, up_ns in _presses(inputs):
            takers = [
                edge.action
                for edge in made
                if control in re.split("[+,]", edge.action) and down_ns <= edge.input_ns < up_ns
            ]
            is_chord = takers and all("+" in action for action in takers)
            assert takers in ([control], ["down,west"]) or is_chord, (seed, control, down_ns)


def _presses(inputs):
    """Each press of a button: its control, and when it went down and up."""
    down = {}
    for event in (each for taken in inputs.values() for each in taken):
        is_reading = isinstance(event, Reading)
        for control in down.keys() & (event.released if is_reading else BUTTONS):
            yield control, down.pop(control), event.time_ns
        down |= {each: event.time_ns for each in BUTTONS if is_reading and each in event.pressed}
    yield from ((control, down_ns, float("inf")) for control, down_ns in down.items())
