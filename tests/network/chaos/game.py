"""The game of the chaos test: `game.py ADDRESS [sync]`. It uses only what releases have too.

Each line of its input is a wish, as JSON, and is answered with how the game then stands.
"""

import json
import select
import sys

from inputd_client import Client, Gap, Rebound

FRAME_S = 1 / 60
NEVER_TICKS = 3600 * 60
# A client's tick runs on for half a second past that of a daemon that has stopped.
SURELY_PAST_TICKS = 60


class Game:
    def __init__(self, pad):
        self.pad = pad
        self.asked = {"flag": {}, "context": {}, "rebind": {}}
        self.gaps = 0
        self.marker = None
        self._at_ticks = {}
        pad.on_line(self._note)

    def play_a_frame(self):
        self.pad.poll()
        if "swing" in self._actions() and self.pad.is_active("swing"):
            self.pad.finish("swing")

    def wish(self, verb, name, value, ahead_ticks):
        arguments = (value,) if verb == "context" else (name, value)
        try:
            getattr(self.pad, verb)(*arguments, at_tick=self._at_tick((verb, name), ahead_ticks))
        except ValueError:
            return  # the config has no such name just now
        self.asked[verb][name] = value

    def plan_for_never(self):
        """Only a restart, which voids its tick, may raise this flag."""
        self.wish("flag", "planned", False, None)
        if self.asked["flag"].get("planned") is False:
            self.pad.flag("planned", True, at_tick=self.pad.tick + NEVER_TICKS)

    def mark(self, control):
        """Its echo shows that the daemon has every command before it."""
        self.marker = None
        self.pad.rebind("marker", ["start", control])

    def standing(self):
        pad, actions = self.pad, self._actions()
        return {
            "asked": self.asked,
            "gaps": self.gaps,
            "marker": self.marker,
            "actions": actions,
            "open": [each for each in actions if pad.is_active(each) or pad.is_charging(each)],
            "is_settled": pad.connected and not self._waiting(),
        }

    def _at_tick(self, subject, ahead_ticks):
        """None overtakes an earlier wish, so that the last is the one that must hold."""
        earlier = self._waiting().get(subject)
        if ahead_ticks is None and earlier is None:
            return None
        self._at_ticks[subject] = max(earlier or 0, self.pad.tick + (ahead_ticks or 0))
        return self._at_ticks[subject]

    def _waiting(self):
        past = self.pad.tick - SURELY_PAST_TICKS
        return {subject: tick for subject, tick in self._at_ticks.items() if tick > past}

    def _actions(self):
        return [action.name for action in self.pad.table.actions]

    def _note(self, line):
        if isinstance(line, Rebound) and line.action == "marker":
            self.marker = line.bind[-1]
        elif isinstance(line, Gap):
            self.gaps += 1
            if line.reason == "restart":
                self._at_ticks.clear()
                if "planned" in self.asked["flag"]:
                    self.asked["flag"]["planned"] = True


def main(address, *options):
    with Client(address, timeout=120, **dict.fromkeys(options, True)) as pad:
        game = Game(pad)
        while True:
            game.play_a_frame()
            if select.select([sys.stdin], [], [], FRAME_S)[0]:
                if not (line := sys.stdin.readline()):
                    return
                method, *arguments = json.loads(line)
                getattr(game, method)(*arguments)
                print(json.dumps(game.standing()), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
