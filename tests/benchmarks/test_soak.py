"""How the soak judges the resident size after each minute."""

import pytest

from benchmarks.soak import is_level

FLAT = [20_000] * 9


@pytest.mark.parametrize(
    ("sizes_kib", "level"),
    [
        (FLAT, True),
        (FLAT[1:], False),
        ([19_000, 19_500, *FLAT], True),
        ([20_000, 19_000, *FLAT[2:]], True),
        ([*FLAT, 20_100], False),
        (list(range(20_000, 20_300, 5)), False),
    ],
    ids=["flat", "too short to tell", "filled a cache", "dipped", "jumped", "creeps"],
)
def test_memory_is_level_only_after_minutes_without_a_rise(sizes_kib, level):
    assert is_level(sizes_kib) == level
