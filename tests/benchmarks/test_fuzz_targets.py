"""Keeps the targets working, with no atheris: their seeds, and a few seeded changes of them."""

import random

import pytest

from benchmarks.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_finds_no_fault_near_its_seeds(name):
    check, make_seeds, mutate = TARGETS[name]
    rng, seeds = random.Random(1), make_seeds()
    for seed in seeds:
        check(seed)
    for _ in range(20):
        check(mutate(rng.choice(seeds), rng.choice(seeds), rng))
