"""A seeded game of two, played on a stepped `Local` through its public calls."""

from collections import defaultdict
from functools import partial
from hashlib import sha256
from operator import methodcaller
from random import Random

from inputd import Verdict
from inputd.core.events import GameLost
from inputd_protocol.commands import Listen
from tests.support import random_play
from tests.support.random_play import ACTIONS, CONTROLS, UNBOUND_KEYS, WINDOW_CONTROLS
from tests.support.stepped import Sim


class RandomGame:
    ticks = 120

    def __init__(self, seed):
        rng = Random(seed)
        text = random_play.random_config(rng, game=True).text
        self._toml = text.replace('["dpad"', '["left_stick", "dpad"', 1) + (
            f'\nsticks.bounce = "{("auto", "jump", "off")[seed % 3]}"'
        )
        self._deeds = defaultdict(list)
        for player in (1, 2):
            for tick, commands in random_play.random_commands(rng, game=True).items():
                given = (each for each in commands if not isinstance(each, GameLost))
                self._deeds[tick % self.ticks] += (partial(_give, player, each) for each in given)
            for tick in range(self.ticks):
                while rng.random() < 0.4:
                    self._deeds[tick].append(partial(_on_pad, player, _of_a_pad(rng)))
                if rng.random() < 0.2:
                    self._deeds[tick].append(_of_a_window(rng))

    def sim(self):
        sim = Sim(self._toml)
        sim.guard("e", lambda player: list(Verdict)[(sim.tick // 5 + player) % 3])
        for action in ACTIONS:
            sim.on(action, charge=sim.lines.append, update=sim.lines.append)
        return sim

    def play(self, sim, tick):
        """Gives all that the game can see. Its input for the next tick is then already given."""
        sim.lines.clear()
        sim.step()
        for deed in self._deeds[tick]:
            deed(sim)
        return [*sim.lines], sim.tick, [_readings(sim, player) for player in (1, 2)]

    def digest(self):
        sim, digest = self.sim(), sha256()
        for tick in range(self.ticks):
            self.play(sim, tick)
            digest.update(sim.save())
        return digest.hexdigest()


def _readings(sim, player):
    asks = sim.charge, sim.just_triggered, sim.just_ended, sim.prompt
    return (
        [ask(action, player=player) for ask in asks for action in ACTIONS[:3]],
        [sim.view.cooldown_left(player, action) for action in ACTIONS],
        (sim.axis("move", player=player), sim.delta("look", player=player)),
        (sim.listening(player=player), sim.save_bindings(player=player)),
    )


def _give(player, command, sim):
    if isinstance(command, Listen):
        options = {key: getattr(command, key) for key in command.__struct_fields__}
        sim.listen(**options, player=player)
    else:
        sim._give(player, command)


def _on_pad(player, call, sim):
    call(sim.pad(player))


def _of_a_pad(rng):
    control = rng.choice(CONTROLS)
    calls = {
        methodcaller("press", control): 8,
        methodcaller("release", control): 12,
        methodcaller("tap", control, length=f"{rng.randrange(1, 90)}ms"): 10,
        methodcaller("set", left_x=rng.choice([1, -0.5, 0, 0.3]), left_y=rng.choice([0, 0, 1])): 10,
        methodcaller("set", right_trigger=round(rng.random(), 2)): 1,
        methodcaller("plug", rng.choice(["xbox", "nintendo"])): 0.4,
        methodcaller("unplug"): 0.4,
    }
    return rng.choices(list(calls), calls.values())[0]


def _of_a_window(rng):
    key, player = rng.choice(WINDOW_CONTROLS + UNBOUND_KEYS), rng.choice([None, None, 2])
    calls = [
        methodcaller("input", player=player, **{key: rng.randrange(2)}),
        methodcaller("move", "mouse", rng.randrange(-20, 20), rng.random()),
        methodcaller("focus_lost"),
        methodcaller("seat", rng.randint(1, 3), rng.randint(1, 3)),
        methodcaller("key_labels", {"key_x": "Y"}),
    ]
    return rng.choices(calls, (30, 8, 2, 1, 1))[0]
