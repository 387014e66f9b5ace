"""Journals for tests: the committed sample, and ones made from scripts."""

import random
from pathlib import Path

from inputd.config import parse_config
from inputd.journal import Recorder
from inputd.runner import Runner
from inputd.sources.script import parse_script

SAMPLES = Path(__file__).parents[1] / "journal" / "samples"
SAMPLE = SAMPLES / "version-1.journal"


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
            button = rng.choice(("south", "east", "west", "north"))
            lines.append(f"{ms:.1f}ms p{player} tap {button} {rng.randint(20, 55)}ms")
            if rng.random() < 0.3:
                lines.append(f"+0 p{player} set left_x {rng.uniform(-1, 1):.3f}")
    return "\n".join(lines)
