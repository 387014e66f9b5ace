"""The Python client's driver. README.md gives the contract."""

import json
import os
import sys
import time
from pathlib import Path

from msgspec.structs import asdict

from inputd_client import Client, ConnectError
from inputd_protocol.json_lines import to_json


def say(**fields):
    print(json.dumps(fields), flush=True)


class Driver:
    def __init__(self, client, syncs):
        self.client = client
        self.syncs = syncs
        self.printed = []
        self.totals = {axis.name: (0, 0) for axis in client.table.axes if axis.motion}
        client.on_line(self.print_line)

    def print_line(self, line):
        self.printed.append(to_json(line))
        print(self.printed[-1], flush=True)

    def obey(self, words):
        match words:
            case ["step", ticks]:
                self.client.step(int(ticks))
                self.add_deltas()
            case ["until", word, count]:
                while sum(f'"{word}"' in line for line in self.printed) < int(count):
                    self.run_frame()
            case ["frames", count]:
                for _ in range(int(count)):
                    self.run_frame()
            case ["lead" | "synced" as verb]:
                self.print_synced(must_lead=verb == "lead")
            case _:
                self.call(words)

    def call(self, words):
        try:
            if answer := self.ask(*words) or self.ask_of_the_game(*words):
                say(**answer)
            elif words[-2:-1] == ["at"]:
                self.command(*words[:-2], at_tick=int(words[-1]))
            else:
                self.command(*words)
        except RuntimeError as error:
            if "the feature `game`" not in str(error):
                raise
            say(lacks="game")

    def add_deltas(self):
        for name, (x, y) in self.totals.items():
            dx, dy = self.client.delta(name)
            self.totals[name] = x + dx, y + dy

    def run_frame(self):
        if self.syncs:
            time.sleep(0.016)
        else:
            self.client.wait(0.05)
        self.client.poll()
        self.add_deltas()

    def print_synced(self, must_lead):
        while not (synced := self.client.synced) and must_lead:
            self.run_frame()
        say(synced=synced)

    def ask(self, verb, name=None, *_):
        client = self.client
        if verb == "axis":
            value = client.axis(name)
            return {"state": name, "value": value if isinstance(value, tuple) else [value, 0]}
        return verb == "state" and {
            "state": name,
            "active": client.is_active(name),
            "charging": client.is_charging(name),
            "just_triggered": client.just_triggered(name),
            "just_ended": client.just_ended(name),
            "charge": client.charge(name),
            "strength": client.strength(name),
        }

    def ask_of_the_game(self, verb, name=None, *_):
        client = self.client
        match verb:
            case "family" | "listening":
                return {verb: getattr(client, verb)()}
            case "caption":
                return {
                    verb: name,
                    "prompt": client.prompt(name),
                    "bindings": client.bindings(name),
                }
            case "tuning":
                return {verb: name, **asdict(client.tuning(name))}
            case "delta":
                return {verb: name, "value": client.delta(name)}
            case "total":
                return {verb: name, "value": self.totals[name]}
            case "save_bindings":
                return {"saved": client.save_bindings()}

    def command(self, verb, *words, **at_tick):
        arguments, options = read_options(verb, words) or (read_arguments(verb, words), {})
        getattr(self.client, verb)(*arguments, **options, **at_tick)


def pairs(words):
    return dict(zip(words[::2], words[1::2], strict=True))


def read_options(verb, words):
    match verb, words:
        case "listen", [name, *rest]:
            cancel = rest[rest.index("cancel") + 1 :] if "cancel" in rest else ()
            return [name], {"keep": "keep" in rest, "swap": "swap" in rest, "cancel": cancel}
        case "tune", [axis, *rest]:
            given = pairs(rest).items()
            return [axis], {k: v == "on" if "invert" in k else float(v) for k, v in given}
        case "input", _:
            return [], {key: float(value) for key, value in pairs(words).items()}
        case "key_labels", _:
            return [pairs(words)], {}
        case "load_bindings", [path]:
            return [Path(path).read_text()], {}


def read_arguments(verb, words):
    match verb, words:
        case "flag" | "capture", [*name, switch]:
            return [*name, switch == "on"]
        case "pause" | "seat", _:
            return map(int, words)
        case "rebind", [action, *bind]:
            return [action, bind or None]
        case "listen", []:
            return [None]
        case "time_scale", [scale]:
            return [float(scale)]
        case "rumble", [low, high, ms]:
            return [float(low), float(high), int(ms) / 1000]
        case "move", [control, dx, dy]:
            return [control, float(dx), float(dy)]
    return words


def main(address, role, player, timeout_ms, key=None):
    watch, sync = role == "watch", role == "sync"
    timeout_s = int(timeout_ms) / 1000
    wanted = int(player) or (None if watch else "any")
    address = None if address == "-" else address
    try:
        client = Client(
            address,
            wanted,
            watch=watch,
            key=key,
            timeout=timeout_s,
            sync=sync,
            config=os.environ.get("DRIVER_CONFIG"),
        )
    except (ConnectError, ValueError) as error:
        say(refused=getattr(error, "reason", "setting"), message=str(error))
        return 1
    with client:
        say(connected=0 if wanted is None else client.player)
        driver = Driver(client, sync)
        for line in sys.stdin:
            driver.obey(line.split())
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
