"""What is allowed in a config, but is seldom what was meant."""

from collections.abc import Iterator
from itertools import combinations

from inputd.core.config.model import ActionSpec, Config
from inputd.core.controls import KEYS
from inputd.errors import quote

_LONG_BUFFER_S = 5


def hints(config: Config) -> Iterator[str]:
    if not config.actions and not config.axes:
        yield 'nothing is bound. Add an action under [actions], such as jump = "south"'
    for path in config.unused_keys:
        yield f"{path} makes no difference to this action. Check its trigger, or remove the key"
    yield from _about_values(config)
    for first, later in combinations(config.actions, 2):
        yield from _about_order(first, later)
        if not set(first.bind).isdisjoint(later.bind):
            yield from _about_shared_binding(first, later)
    every_sticks = filter(None, (config.sticks, *(rule.sticks for rule in config.pads)))
    modes = {stick.bounce for sticks in every_sticks for stick in (sticks.left, sticks.right)}
    if "jump" in modes and config.tick_hz > 60:
        yield 'bounce = "jump" misses bounces above 60 Hz, where each step is small. Use "auto"'


def _about_values(config: Config) -> Iterator[str]:
    if not config.controls.isdisjoint(KEYS) and not any(rule.keyboard for rule in config.pads):
        yield "keys are bound, but the daemon opens no keyboard. Add [pads.keys] keyboard = true"
    for axis in config.axes:
        if len(axis.bind) in (2, 4) and all(ends[0][0] is None for ends in axis.bind):
            yield (
                f"the axis {quote(axis.name)} is the strongest of its controls, from 0 to 1. "
                "To steer with them, bind a table such as { left = ..., right = ... }"
            )
    for action in config.actions:
        if action.buffer_ticks > _LONG_BUFFER_S * config.tick_hz:
            yield f"{quote(action.name)} buffers for over {_LONG_BUFFER_S} s. Did you mean ms?"
    for key, value in config.serve.items():
        if not str(value).isprintable():
            yield f"serve.{key} holds an escape such as \\t. Put a Windows path in single quotes"


def _about_order(first: ActionSpec, later: ActionSpec) -> Iterator[str]:
    is_mutual = first.name in later.interrupted_by and first.priority == later.priority
    if later.name in first.interrupted_by and not is_mutual and first.name not in later.after:
        yield (
            f"{quote(first.name)} outranks {quote(later.name)}, which interrupts it: pressed "
            f"together, it runs for one tick. Give {quote(later.name)} a higher priority"
        )


def _about_shared_binding(first: ActionSpec, later: ActionSpec) -> Iterator[str]:
    if later.after and not first.after and first.priority > later.priority:
        yield (
            f"{quote(first.name)} outranks {quote(later.name)} on the same control, and will take "
            f"the presses of its combo. Give {quote(later.name)} a higher priority"
        )
    for tap, hold in (first, later), (later, first):
        if (tap.trigger, hold.trigger) == ("tap", "hold") and 0 < hold.hold_ticks < tap.tap_ticks:
            yield (
                f"one press can fire both {quote(tap.name)} and {quote(hold.name)}. "
                f"Give tap and hold the same time"
            )
