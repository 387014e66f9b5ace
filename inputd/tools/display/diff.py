"""Which presses fare differently in two runs of the same input."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from inputd.errors import printable
from inputd.tools.display.stories import Story, StoryKey, presses_in
from inputd.tools.display.words import duration, moment, why
from inputd_protocol.lines import Edge, EdgeKind, Line


class Difference(Struct, frozen=True):
    """One press. None means that under that config it was no press of this action."""

    key: StoryKey
    before: Story | None
    after: Story | None


class Comparison(Struct, frozen=True):
    differences: list[Difference]  # in order of time
    alike: int


def compare(before: Iterable[Line], after: Iterable[Line], slack_ns: int) -> Comparison:
    """Triggers within `slack_ns` of each other count as alike.

    The runs advance together, so only the differences are held, however long they are.
    """
    unmatched: tuple[dict[StoryKey, Story], ...] = ({}, {})
    differences, alike = [], 0
    for _, side, press in heapq.merge(_by_end(before, 0), _by_end(after, 1)):
        other = unmatched[1 - side].pop(press.key, None)
        if other is None:
            unmatched[side][press.key] = press
        elif _are_alike(press, other, slack_ns):
            alike += 1
        else:
            differences.append(Difference(press.key, *((other, press) if side else (press, other))))
    differences += (Difference(key, press, None) for key, press in unmatched[0].items())
    differences += (Difference(key, None, press) for key, press in unmatched[1].items())
    return Comparison(sorted(differences, key=lambda each: each.key), alike)


def _by_end(lines: Iterable[Line], side: int) -> Iterator[tuple[int, int, Story]]:
    return (((press.last or press.first).time_ns, side, press) for press in presses_in(lines))


def _are_alike(one: Story, other: Story, slack_ns: int) -> bool:
    if (
        one.trigger
        and other.trigger
        and abs(one.trigger.time_ns - other.trigger.time_ns) > slack_ns
    ):
        return False
    return _outcome(one) == _outcome(other)


def _outcome(press: Story) -> tuple[str, str | None, str | None]:
    last = _setback(press)
    return ("trigger", None, None) if last is None else (last.kind.value, last.reason, last.by)


def _setback(press: Story) -> Edge | None:
    """The edge that kept a press from running its course. The end of the run is not one."""
    last = press.last or press.first
    ran = last.kind is EdgeKind.END or (press.trigger and last.reason == "shutdown")
    return None if ran else last


def to_rows(comparison: Comparison) -> Iterator[str]:
    differences = comparison.differences
    width = max((len(each.key.action) for each in differences), default=0)
    for each in differences:
        input_ns, player, action, renewal = each.key
        start = f"{moment(input_ns):>9}  p{player:<2} {action:{width}}"
        if renewal:
            start += f"  (stroke {renewal + 1})"
        yield printable(f"{start}  {_fate(each.before)}  ->  {_fate(each.after)}")
    total = len(differences) + comparison.alike
    fired = Counter(_fires(each.after) - _fires(each.before) for each in differences)
    if differences:
        yield (
            f"Presses that fare differently: {len(differences)} of {total} "
            f"({fired[1]} gained, {fired[-1]} lost)."
        )
    else:
        yield f"No press fares differently, of {total}."


def _fires(press: Story | None) -> bool:
    return press is not None and press.trigger is not None


def _fate(press: Story | None) -> str:
    if press is None:
        return "nothing"
    last = _setback(press)
    if press.trigger is not None:
        fired = f"triggers after {duration(press.trigger.time_ns - press.key.input_ns)}"
        return fired if last is None else f"{fired}, is interrupted ({why(last)})"
    return f"{'missed' if press.is_missed else 'cancelled'} ({why(last or press.first)})"


def to_object(difference: Difference) -> dict[str, Any]:
    input_ns, player, action, renewal = difference.key
    press = {"input_ns": input_ns, "player": player, "action": action, "stroke": renewal + 1}
    before, after = _fate_object(difference.before), _fate_object(difference.after)
    return {**press, "before": before, "after": after}


def _fate_object(press: Story | None) -> dict[str, Any] | None:
    if press is None:
        return None
    fields: dict[str, Any] = dict(zip(("outcome", "reason", "by"), _outcome(press), strict=True))
    fields["trigger_ns"] = press.trigger and press.trigger.time_ns
    return {name: value for name, value in fields.items() if value is not None}
