"""Reads and writes the steps of sequences.

step    =  choice | choice ...
choice  =  direction  [time]
           [direction +] button [+ button ...]  [time]
           release button
button  =  control, or @action
"""

import re
from collections.abc import Collection
from functools import partial

from msgspec.structs import replace

from inputd.core.config.bindings import (
    check_not_bare,
    check_not_cut,
    check_references,
    format_chord,
    is_bare_action,
    parse_chord,
    parse_member,
)
from inputd.core.config.document import Value
from inputd.core.config.model import REFERENCE, Choice, Direction, Motion, MotionStep
from inputd.core.controls import BUTTONS
from inputd.core.times import parse_ticks
from inputd.errors import no_such, quote

MAX_MOTIONS = 16
MAX_STEPS = 16
MAX_CHOICES = 16

_VERTICAL = {"": 0, "up": -1, "down": 1}
_HORIZONTAL = {"": 0, "left": -1, "right": 1, "back": -1, "forward": 1}
DIRECTIONS = {
    f"{vertical}_{horizontal}".strip("_"): Direction(x, y, horizontal in ("back", "forward"))
    for vertical, y in _VERTICAL.items()
    for horizontal, x in _HORIZONTAL.items()
    if x or y
}
_DIRECTION_NAMES = {direction: name for name, direction in DIRECTIONS.items()}

_RELEASE = re.compile(r"release\s+(.*)", re.IGNORECASE | re.DOTALL)
_BEFORE_TIME = re.compile(r"\s(?=[0-9.])")


def read_motions(value: Value, tick_hz: int, actions: Collection[str]) -> tuple[Motion, ...]:
    """One list of steps, or a list of such lists."""
    is_nested = isinstance(value.raw, list) and any(isinstance(each, list) for each in value.raw)
    read = partial(_read_motion, tick_hz=tick_hz, actions=actions)
    return tuple(dict.fromkeys(value.each(read, MAX_MOTIONS) if is_nested else [read(value)]))


def _read_motion(value: Value, tick_hz: int, actions: Collection[str]) -> Motion:
    parse = partial(_parse_step, tick_hz=tick_hz, actions=actions)
    steps = value.each(lambda item: item.parsed(parse), MAX_STEPS)
    if len(steps) < len(value.items(MAX_STEPS)):
        return ()  # a step has been reported, and more could only mislead
    if len(steps) < 2 and not (steps and all(c.direction and c.controls for c in steps[0])):
        value.fail(
            'a sequence is a list of two steps or more, such as ["down", "right", "west"], '
            'or one direction with a button, such as ["down+west"]'
        )
    if any(choice.kind == "hold" for choice in steps[-1]):
        value.fail('the last step cannot have a time. To fire on a hold, write trigger = "hold"')
    return tuple(steps)


def _parse_step(text: str, tick_hz: int, actions: Collection[str]) -> MotionStep:
    check_not_cut(text, actions)
    words = text.split("|")
    if len(words) > MAX_CHOICES:
        raise ValueError(f"a step may have at most {MAX_CHOICES} choices")
    choices = [_parse_choice(word.strip(), tick_hz, actions) for word in words]
    if (last := choices[-1]).kind == "hold":
        timed = partial(replace, kind="hold", hold_ticks=last.hold_ticks)
        choices = [each if each.kind in ("hold", "release") else timed(each) for each in choices]
    return tuple(dict.fromkeys(choices))


def _parse_choice(text: str, tick_hz: int, actions: Collection[str]) -> Choice:
    released = _RELEASE.fullmatch(text)
    *words, last = (word.strip() for word in (released[1] if released else text).split("+"))
    last, time = _split_time(last, actions)
    directions = [DIRECTIONS[word.lower()] for word in (*words, last) if word.lower() in DIRECTIONS]
    buttons = [_button(word, actions) for word in (*words, last) if word.lower() not in DIRECTIONS]
    if len(directions) > 1:
        raise ValueError(f"{quote(text)} has two directions. A diagonal is one word: down_forward")
    controls = parse_chord("+".join(buttons)) if buttons else frozenset()
    check_references([controls], actions)
    direction = directions[0] if directions else None
    if released and (direction or time or words):
        raise ValueError('release takes one button and no time, as in "release west"')
    if time:
        return Choice("hold", controls, direction, parse_ticks(time, tick_hz))
    return Choice("release" if released else "press" if controls else "point", controls, direction)


def _split_time(text: str, actions: Collection[str]) -> tuple[str, str]:
    if not text.startswith(REFERENCE):
        word, _, time = " ".join(text.split()).partition(" ")
        if time[:1].isalpha():
            raise ValueError(f"{quote(text)} is more than one step. Put each in its own quotes")
        return word, time
    # The name of an action may itself hold spaces and digits.
    cuts = [space.start() for space in _BEFORE_TIME.finditer(text)]
    if text[1:] in actions or not cuts:
        return text, ""
    return text[: cuts[-1]].strip(), text[cuts[-1] :]


def check_not_step(binding: str, actions: Collection[str]) -> None:
    """Says where it belongs, if a binding names a direction. "back" is also a button."""
    words = [word.strip() for word in binding.split("+")]
    way = next((word for word in words if word.lower() in DIRECTIONS.keys() - BUTTONS), None)
    if way is None or (len(words) == 1 and f"dpad_{way.lower()}" in BUTTONS):
        return
    buttons = (REFERENCE * is_bare_action(word, actions) + word for word in words if word != way)
    step = f"{way}+{'+'.join(buttons) or 'west'}"
    cause = f"{quote(way)} is a direction, which only a sequence can use"
    raise ValueError(f"{cause}. Write sequence = [{quote(step)}]")


def _button(word: str, actions: Collection[str]) -> str:
    check_not_bare(word, actions)
    try:
        return parse_member(word)
    except ValueError:
        raise ValueError(no_such("direction or button", word, (*DIRECTIONS, *BUTTONS))) from None


def format_motion(motion: Motion) -> str:
    return " > ".join(map(format_step, motion))


def format_step(step: MotionStep) -> str:
    """Write a step as a config would, with its time in ticks."""
    return "|".join(map(_format_choice, step))


def _format_choice(choice: Choice) -> str:
    direction = _DIRECTION_NAMES[choice.direction] if choice.direction else ""
    # In a step, "back" is the direction.
    buttons = frozenset("select" if each == "back" else each for each in choice.controls)
    words = "+".join(filter(None, (direction, format_chord(buttons))))
    forms = {"release": f"release {words}", "hold": f"{words} {choice.hold_ticks}t"}
    return forms.get(choice.kind, words)
