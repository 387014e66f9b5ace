"""Journals for tests: the committed sample, and ones made from scripts."""

import math
import random
from pathlib import Path

from inputd.core.config import builtin_config, parse_config
from inputd.core.events import Barrier, Identity, Plug, Reconfigure, Report, Shutdown
from inputd.core.runner import Runner
from inputd.io.journal import Recorder
from inputd.io.journal.records import HEADER, write_line
from inputd.io.sources.script.parse import parse_script
from inputd_protocol.ticks import tick_time_ns

SAMPLES = Path(__file__).parents[1] / "io" / "journal" / "samples"
SAMPLE = SAMPLES / "version-1.journal"
FACE_BUTTONS = ("south", "east", "west", "north")


def record(path, config, events):
    """Record a run as `serve` would, and give the lines that its clients got."""
    recorder = Recorder(path, overwrite=True)
    runner = Runner(config, events, close_when_done=True, record=recorder.write)
    lines = []
    while (tick := runner.next_tick()) is not None:
        lines += runner.run(tick)
    recorder.close()
    return lines


def record_script(path, config_text, script_text):
    config = parse_config(config_text, "test.toml")
    return record(path, config, parse_script(script_text, "test.script", config))


def mashing(seed, players, seconds, gaps_ms=(60, 140)):
    """A script of taps on the face buttons, with a stick that wanders."""
    rng, lines = random.Random(seed), []
    for player in range(1, players + 1):
        ms = 0.0
        while (ms := ms + rng.uniform(*gaps_ms)) < seconds * 1000:
            button = rng.choice(FACE_BUTTONS)
            lines.append(f"{ms:.1f}ms p{player} tap {button} {rng.randint(20, 55)}ms")
            if rng.random() < 0.3:
                lines.append(f"+0 p{player} set left_x {rng.uniform(-1, 1):.3f}")
    return "\n".join(lines)


def write_four_pads(path, seconds):
    """A journal in which each pad circles its stick, reports on every tick and taps often."""
    with path.open("wb") as file:
        file.write(HEADER)
        file.writelines(map(write_line, _four_pads(seconds)))


def _four_pads(seconds):
    rng, down = random.Random(1), {}
    yield Reconfigure(0, builtin_config().text)
    yield from (Plug(0, f"event{seat}", Identity("Pad"), seat) for seat in range(1, 5))
    for tick in range(1, seconds * 60):
        time_ns = tick_time_ns(tick, 60)
        for seat in range(1, 5):
            values = {"left_x": math.cos(tick / 20 + seat), "left_y": math.sin(tick / 20 + seat)}
            if seat in down and rng.random() < 0.3:
                values[down.pop(seat)] = 0.0
            elif seat not in down and rng.random() < 0.1:
                values[down.setdefault(seat, rng.choice(FACE_BUTTONS))] = 1.0
            yield Report(time_ns - rng.randrange(10**7), f"event{seat}", values)
        yield Barrier(time_ns)
    yield Shutdown(tick_time_ns(seconds * 60, 60))
