"""Every release that later ones must stay compatible with, and the results corrected since."""

from collections.abc import Callable
from typing import NamedTuple


class Release(NamedTuple):
    commit: str
    formats: int  # its version of the config, script and journal, as `stored.py` writes them
    clients: tuple[str, ...]  # those that have a driver in tests/conformance


class Correction(NamedTuple):
    """A result that some releases got wrong. Runs are compared only up to the tick that it fits."""

    name: str
    wrong_in: tuple[str, ...]  # commits
    config: str  # with the script, the smallest run that shows it
    script: str
    fits: Callable  # given a `Difference`, whether this is its cause


RELEASES = [
    Release("a5b727c", formats=1, clients=("python", "c", "csharp")),
]

CORRECTIONS: list[Correction] = []
