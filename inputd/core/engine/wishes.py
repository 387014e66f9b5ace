"""What a game has set by name, kept for names that the config lacks for now."""

from collections.abc import Container
from typing import TypeVar

from inputd.core.config.document import MAX_NAME_BYTES

_T = TypeVar("_T")

MAX_ABSENT_NAMES = 256  # of each kind, for each player: as many as a config has actions


def wish(wishes: dict[str, _T], name: str, value: _T, declared: Container[str]) -> None:
    """Keep the game's last word on a name. The oldest come first."""
    if len(name) > MAX_NAME_BYTES:  # which no config will ever have
        return
    wishes.pop(name, None)
    wishes[name] = value
    if name not in declared:
        forget_oldest_absent(wishes, declared)


def forget_oldest_absent(wishes: dict[str, _T], declared: Container[str]) -> None:
    for name in [name for name in wishes if name not in declared][:-MAX_ABSENT_NAMES]:
        del wishes[name]
