"""One seed of the chaos test: random faults and wishes, then a calm in which presses are judged.

The seed decides the moves. When they land is up to the machine, and no verdict depends on that.
"""

import itertools
import signal
import time
from contextlib import ExitStack, closing
from random import Random

from inputd_client import Client
from inputd_client.tool import Tool
from tests.network.chaos.parts import Daemon, Game, Log, Pad
from tests.releases.versions import TREE
from tests.support.daemon import PATIENCE_S, wait_until
from tests.support.relay import lossy_relay

ACTS = 2
MOVES_AN_ACT = 36

CONTEXTS = ("field", "car", "menu")
FLAGS = ("grounded", "armed", "planned")
BINDINGS = {"jump": "north", "shoot": "west", "duck": "east"}
SPARE_BUTTONS = (*BINDINGS.values(), "dpad_up")
BUTTONS = ("south", "left_shoulder", *SPARE_BUTTONS)


def config_text(serial=0, without=None):
    """What `south` does tells the context and the flags."""
    contexts = [name for name in CONTEXTS if name != without]
    flags = [name for name in FLAGS if name != without]
    lines = [
        f"contexts = {contexts}",
        *(f"flags.{name} = false" for name in flags),
        *(f'actions.in_{name} = {{ bind = "south", context = "{name}" }}' for name in contexts),
        *(f'actions.if_{name} = {{ bind = "south", requires = "{name}" }}' for name in flags),
        *(f'actions.{name} = "{bind}"' for name, bind in BINDINGS.items() if name != without),
        'actions.swing = { bind = "left_shoulder", duration = "open" }',
        'actions.bow = { bind = "left_shoulder", trigger = "release" }',
        'actions.marker = "start"',
        f'actions.serial_{serial} = "back"',
    ]
    return "\n".join(lines)


def effects_of(asked):
    """The actions that each button must trigger."""
    bindings = {name: asked["rebind"].get(name) or bind for name, bind in BINDINGS.items()}
    effects = {each: {n for n in bindings if bindings[n] == each} for each in SPARE_BUTTONS}
    flags = {f"if_{name}" for name, on in asked["flag"].items() if on}
    return effects | {"south": {f"in_{asked['context'].get('', CONTEXTS[0])}", *flags}}


class Chaos:
    """Of four seeds in a row, two have a lossy link and two a game that syncs, in each pairing."""

    def __init__(self, seed, folder, version=TREE):
        self._seed = seed
        self._random = Random(seed)
        self._version = version
        self._config = folder / "inputd.toml"
        self._log = Log(folder / "log")
        self._serials = itertools.count(1)
        self._marks = itertools.cycle(f"button_{number}" for number in range(32))
        self._address = "127.0.0.1:0"
        self._daemon = None
        self._is_half_written = self._is_log_blocked = False

    def run(self):
        with closing(self._log), ExitStack() as stack:
            stack.callback(self._report)
            stack.callback(self.kill_daemon)
            self.write_whole_config()
            self.start_daemon()
            self._join(stack)
            for _ in range(ACTS):
                for move in self._random.choices(*self._moves(), k=MOVES_AN_ACT):
                    self._make(move)
                self._judge()
            self.stop_daemon()
        assert "Traceback" not in self._log.text

    def _join(self, stack):
        is_lossy, sync = self._seed % 2 == 1, self._seed % 4 >= 2 and self._version is TREE
        address = self._address
        if is_lossy:
            address = stack.enter_context(lossy_relay(address, seed=self._seed)).address
        self._game = Game(self._version, address, sync)
        stack.callback(self._game.kill)
        self._game.ask()
        self._pad = Pad(stack.enter_context(Tool(self._address, timeout=PATIENCE_S)))

    def _moves(self):
        weights = {
            self.set_flag: 5,
            self.set_context: 4,
            self.rebind: 6,
            self.plan_for_never: 2,
            self.press: 6,
            self.kill_daemon: 0.5,
            self.stop_daemon: 0.5,
            self.freeze_daemon: 1,
            self.start_daemon: 5,
            self.freeze_game: 1,
            self.write_whole_config: 1,
            self.write_empty_config: 1,
            self.write_half_config: 1,
            self.write_config_without_a_name: 2,
            self.block_or_read_log: 1,
        }
        return list(weights), list(weights.values())

    def _make(self, move):
        print(move.__name__)
        move()
        if not self._is_log_blocked:
            self._log.read()
        time.sleep(self._random.choice([0, 0, 0.02, 0.15]))

    def _report(self):
        self._log.read()
        print(self._log.text)

    # What the game and the player do.

    def set_flag(self):
        self._wish("flag", self._random.choice(FLAGS[:-1]), self._random.random() < 0.7)

    def set_context(self):
        self._wish("context", "", self._random.choice(CONTEXTS))

    def rebind(self):
        action = self._random.choice(list(BINDINGS))
        for _ in range(self._random.choice([1, 2])):
            self._wish("rebind", action, self._random.choice([*SPARE_BUTTONS, None]))

    def plan_for_never(self):
        self._game.ask("plan_for_never")

    def press(self):
        self._pad.report({each: self._random.choice([0.0, 1.0]) for each in BUTTONS})

    def _wish(self, *wish):
        ahead_ticks = self._random.choice([None, None, None, 1, 20])
        print(" ", *wish, ahead_ticks)
        self._game.ask("wish", *wish, ahead_ticks)

    # What goes wrong.

    def kill_daemon(self):
        if self._daemon:
            self._daemon.kill()
        self._daemon = None

    def stop_daemon(self):
        if self._daemon:
            self._daemon.stop()
        self._daemon = None

    def freeze_daemon(self):
        self._signal_daemon(signal.SIGSTOP)
        time.sleep(self._random.choice([0, 0.7]))

    def start_daemon(self):
        """Or let it go on."""
        self._signal_daemon(signal.SIGCONT)
        if not self._daemon:
            if self._is_half_written:  # with which it might rightly not start
                self.write_whole_config()
            self._daemon = Daemon(self._version, self._config, self._log, self._address)
            self._address = self._daemon.read_line().split()[-1]

    def freeze_game(self):
        """For a hitch, or for so long that it gives its connection up."""
        self._game.signal(signal.SIGSTOP)
        self.press()
        time.sleep(self._random.choice([0.1, 0.7, 3.2]))
        self._game.signal(signal.SIGCONT)

    def write_whole_config(self):
        serial = next(self._serials)
        self._write(config_text(serial))
        return f"serial_{serial}"

    def write_empty_config(self):
        self._write("")

    def write_half_config(self):
        text = config_text()
        cut = self._random.randrange(len(text))
        self._write(self._random.choice([text[:cut], text[:cut].rpartition("\n")[0]]))
        self._is_half_written = True

    def write_config_without_a_name(self):
        self._write(config_text(without=self._random.choice([*CONTEXTS, *FLAGS, *BINDINGS])))

    def block_or_read_log(self):
        self._is_log_blocked = not self._is_log_blocked
        if self._is_log_blocked:
            self._log.fill()

    def _write(self, text):
        self._config.write_text(text)
        self._is_half_written = False
        if self._random.random() < 0.7:
            self._signal_daemon(signal.SIGHUP)

    def _signal_daemon(self, number):
        if self._daemon:
            self._daemon.signal(number)

    # The calm. The link stays lossy, and a blocked log stays blocked.

    def _judge(self):
        newest_action = self.write_whole_config()
        self.start_daemon()
        wait_until(lambda: newest_action in self._game.ask()["actions"])
        with Client(self._address, 1, watch=True, timeout=PATIENCE_S) as watcher:
            asked, effects = wait_until(lambda: self._observe(watcher))
            assert effects == effects_of(asked), f"asked for {asked}, but presses do {effects}"
        wait_until(lambda: not self._game.ask()["open"])
        wait_until(lambda: not self._open_at_the_daemon())

    def _observe(self, watcher):
        """None if a slow machine cost the game its connection meanwhile, or made a press stale."""
        before = self._settle()
        effects = {each: self._tap(each, watcher) for each in ("south", *SPARE_BUTTONS)}
        if None in effects.values() or self._settle()["gaps"] != before["gaps"]:
            return None
        return before["asked"], effects

    def _settle(self):
        wait_until(lambda: self._game.ask()["is_settled"])
        mark = next(self._marks)
        self._game.ask("mark", mark)
        return wait_until(lambda: (now := self._game.ask())["marker"] == mark and now)

    def _tap(self, button, watcher):
        """What triggers on the same tick as the marker, which is pressed with it."""
        at_rest = dict.fromkeys([*BUTTONS, "start"], 0.0)
        self._pad.report(at_rest)
        time.sleep(0.05)
        watcher.poll()
        self._pad.report({button: 1.0, "start": 1.0})
        self._pad.report(at_rest)
        triggers, deadline_s = [], time.monotonic() + 2
        while time.monotonic() < deadline_s:
            watcher.wait(0.1)
            for edge in watcher.poll():
                triggers += [edge] * (edge.kind == "trigger" and not edge.synthetic)
                if (edge.action, edge.kind) == ("marker", "end"):
                    ticks = {each.tick for each in triggers if each.action == "marker"}
                    return {each.action for each in triggers if each.tick in ticks} - {"marker"}
        return None

    def _open_at_the_daemon(self):
        """By a newcomer's snapshot."""
        with Client(self._address, 1, watch=True, timeout=PATIENCE_S) as newcomer:
            return newcomer.poll()
