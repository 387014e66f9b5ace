import random

from benchmarks.fuzz.mutate import mutate_text
from benchmarks.fuzz.web import web, web_seeds


def test_changed_frames_queries_and_headers_are_read_or_refused_cleanly():
    rng, seeds = random.Random(1), web_seeds()
    for _ in range(1500):
        data = bytearray(mutate_text(rng.choice(seeds), rng.choice(seeds), rng))
        if data and rng.random() < 0.2:
            data[rng.randrange(len(data))] = rng.randrange(256)
        web(bytes(data))
