"""The Python client's driver. README.md gives the contract."""

import json
import sys
import time

from inputd_client import Client, ConnectError
from inputd_protocol.json_lines import to_json


def say(**fields):
    print(json.dumps(fields), flush=True)


class Driver:
    def __init__(self, client, syncs):
        self.client = client
        self.syncs = syncs
        self.printed = []
        client.on_line(self.print_line)

    def print_line(self, line):
        self.printed.append(to_json(line))
        print(self.printed[-1], flush=True)

    def obey(self, words):
        match words:
            case ["step", ticks]:
                self.client.step(int(ticks))
            case ["until", word, count]:
                while sum(f'"{word}"' in line for line in self.printed) < int(count):
                    self.run_frame()
            case ["frames", count]:
                for _ in range(int(count)):
                    self.run_frame()
            case ["lead" | "synced" as verb]:
                self.print_synced(must_lead=verb == "lead")
            case ["state", action]:
                self.print_state(action)
            case ["axis", name]:
                value = self.client.axis(name)
                say(state=name, value=value if isinstance(value, tuple) else [value, 0])
            case [*command, "at", tick]:
                self.command(*command, at_tick=int(tick))
            case _:
                self.command(*words)

    def run_frame(self):
        if self.syncs:
            time.sleep(0.016)
        else:
            self.client.wait(0.05)
        self.client.poll()

    def print_synced(self, must_lead):
        while not (synced := self.client.synced) and must_lead:
            self.run_frame()
        say(synced=synced)

    def print_state(self, action):
        say(
            state=action,
            active=self.client.is_active(action),
            charging=self.client.is_charging(action),
            just_triggered=self.client.just_triggered(action),
            just_ended=self.client.just_ended(action),
            charge=self.client.charge(action),
            strength=self.client.strength(action),
        )

    def command(self, verb, *words, at_tick=None):
        match verb, words:
            case "flag" | "capture", [*name, switch]:
                arguments = [*name, switch == "on"]
            case "pause", [ticks]:
                arguments = [int(ticks)]
            case "rebind", [action, *bind]:
                arguments = [action, bind or None]
            case "listen", []:
                arguments = [None]
            case _:
                arguments = words
        getattr(self.client, verb)(*arguments, at_tick=at_tick)


def main(address, role, player, timeout_ms, key=None):
    watch, sync = role == "watch", role == "sync"
    timeout_s = int(timeout_ms) / 1000
    wanted = int(player) or (None if watch else "any")
    address = None if address == "-" else address
    try:
        client = Client(address, wanted, watch=watch, key=key, timeout=timeout_s, sync=sync)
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
