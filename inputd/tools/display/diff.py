"""Which presses fare differently in two runs of the same input."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from inputd.core.controls import ControlKind, kind_of
from inputd.errors import printable
from inputd.tools.display.stories import Story, StoryKey, presses_in
from inputd.tools.display.words import duration, moment, why
from inputd_protocol.lines import Edge, EdgeKind, Line
from inputd_protocol.ticks import MILLISECOND_NS

MAX_SHIFT_NS = 100 * MILLISECOND_NS  # of the moment at which a level crosses its threshold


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
    for each in _paired(*unmatched):
        if each.before and each.after and _are_alike(each.before, each.after, slack_ns):
            alike += 1
        else:
            differences.append(each)
    return Comparison(sorted(differences, key=lambda each: each.key), alike)


def _paired(before: dict[StoryKey, Story], after: dict[StoryKey, Story]) -> Iterator[Difference]:
    """Of presses that one run alone has, two are one if only its threshold's moment has moved."""
    lone = [Difference(key, press, None) for key, press in before.items()]
    lone += (Difference(key, None, press) for key, press in after.items())
    latest: dict[tuple[int, str, int, str], Difference] = {}
    for each in sorted(lone, key=lambda each: each.key):
        press = each.before or each.after
        assert press is not None
        control = press.first.control or ""
        if not control or all(kind_of(c) is ControlKind.BUTTON for c in control.split("+")):
            yield each
            continue
        lane = each.key.player, each.key.action, each.key.renewal, control
        other = latest.pop(lane, None)
        is_near = other and each.key.input_ns - other.key.input_ns <= MAX_SHIFT_NS
        if other and is_near and (other.before is None) != (each.before is None):
            yield Difference(other.key, other.before or each.before, other.after or each.after)
            continue
        if other:
            yield other
        latest[lane] = each
    yield from latest.values()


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
        before, after = _fate(each.before, input_ns), _fate(each.after, input_ns)
        yield printable(f"{start}  {before}  ->  {after}")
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


def _fate(press: Story | None, input_ns: int) -> str:
    if press is None:
        return "nothing"
    last = _setback(press)
    if press.trigger is not None:
        fired = f"triggers after {duration(press.trigger.time_ns - input_ns)}"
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
