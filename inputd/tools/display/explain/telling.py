"""A physical press in words, and as JSON."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from inputd.core.config.model import Condition
from inputd.errors import printable
from inputd.tools.display import words
from inputd.tools.display.explain.facts import PhysicalPress, StrokeFacts, WhyNot

_ASIDES = {
    "unbound": "nothing is bound to it here",
    "incomplete": "it is part of a chord or sequence that was not completed",
    "listening": "the game was listening for a new binding, and took it",
}


def to_object(press: PhysicalPress) -> dict[str, Any]:
    toggles = [WhyNot(name, "toggled", press.tick) for name in press.toggled_off]
    return {
        "tick": press.tick,
        "player": press.player,
        "control": press.control,
        "triggered": press.triggered,
        "why_not": [_why_not_object(each) for each in (*press.why_not, *toggles)],
    }


def _why_not_object(why: WhyNot) -> dict[str, Any]:
    fields = {
        "action": why.action,
        "reason": why.reason,
        "by": why.by,
        "flag": why.unmet and as_written(why.unmet),
        "step": why.step,
        "late_ticks": why.late_ticks,
        "short_ticks": why.short_ticks,
    }
    return {key: value for key, value in fields.items() if value is not None}


def to_rows(presses: Sequence[PhysicalPress]) -> Iterator[str]:
    width = max((len(press.control) for press in presses), default=0)
    for press in presses:
        start = f"{words.moment(press.time_ns):>9} {press.tick:6}t  p{press.player:<2} "
        yield printable(f"{start}{press.control:{width}}  {outcome(press)}")
        waits = (_wait(each) for each in press.attempts if each.trigger and not each.renewed)
        for row in (*filter(None, waits), *reasons(press)):
            yield printable(" " * (len(start) + width + 4) + row)
    nothing = sum(press.fate == "nothing" for press in presses)
    yield f"Presses that did nothing: {nothing:,} of {len(presses):,}."


def outcome(press: PhysicalPress) -> str:
    did = [*press.triggered, *(f"{name} off" for name in press.toggled_off)]
    return ", ".join(did) or "did nothing"


def reasons(press: PhysicalPress) -> list[str]:
    """A sentence for each cause that kept it from an action, the most telling first."""
    triggered = press.triggered
    actions: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for why in press.why_not:
        actions["no more" if why.action in triggered else "not", _because(why)].append(why.action)
    for name in (name for name in press.already_down if name not in triggered):
        actions["not", "another of its bindings was down"].append(name)
    rows = [f"{no} {', '.join(names)}: {cause}" for (no, cause), names in actions.items()]
    if not rows and press.fate == "nothing":
        rows.append(_ASIDES.get(press.aside) or words.reason(press.aside))
    return rows


def triggers(press: PhysicalPress) -> Iterator[str]:
    """A sentence for each action that it triggered."""
    for name in press.triggered:
        first, *renewals = (a for a in press.attempts if a.action == name and a.trigger)
        again = ""
        if renewals and (latest := renewals[-1].trigger):
            times = f" {len(renewals):,} times, last" if len(renewals) > 1 else ""
            again = f"; again{times} at {latest.tick}t"
        yield f"{name}: {', '.join(_life(first))}{again}"


def label(why: WhyNot) -> str:
    """A few words, for beside a bar."""
    if why.reason == "late":
        return f"{why.step} {why.late_ticks}t late"
    if why.reason == "short":
        return f"charge {why.short_ticks}t short"
    if why.unmet:
        return f"needs {as_written(why.unmet)}"
    return " by ".join(filter(None, (why.reason, why.by)))


def as_written(condition: Condition) -> str:
    return "|".join(name if on else f"!{name}" for name, on in condition)


def _because(why: WhyNot) -> str:
    if why.reason == "late":
        return f'the step "{why.step}" came {why.late_ticks}t late, at {why.tick}t'
    if why.reason == "short":
        return f'the charge "{why.step}" was {why.short_ticks}t short, at {why.tick}t'
    return f"{_cause(why.reason, why.by, why.unmet)} (at {why.tick}t)"


def _cause(reason: str, by: str | None, unmet: Condition | None) -> str:
    if unmet:
        states = (f"{name} was {'off' if on else 'on'}" for name, on in unmet)
        return f"the flag {' and '.join(states)}"
    return words.reason(reason, by)


def _wait(attempt: StrokeFacts) -> str | None:
    buffering = _buffering(attempt)
    return buffering and f"{attempt.action} was {buffering}"


def _buffering(attempt: StrokeFacts) -> str | None:
    if attempt.waited_from_tick is None or attempt.waited_for is None:
        return None
    ticks = attempt.first.tick - attempt.waited_from_tick
    return f"buffered for {ticks}t, as {_cause(*attempt.waited_for)}"


def _life(attempt: StrokeFacts) -> Iterator[str]:
    trigger, last = attempt.trigger, attempt.last
    assert trigger is not None
    if buffering := _buffering(attempt):
        yield buffering
    if trigger.charge:
        yield f"charged for {trigger.charge}t"
    yield f"triggered at {trigger.tick}t"
    if last is not None:
        cause = f" ({_cause(last.reason, last.by, attempt.unmet)})" if last.reason else ""
        yield f"{last.kind}ed at {last.tick}t{cause}"
