"""A config in words, with every time in ticks."""

from collections.abc import Iterable, Iterator

from inputd.core.config.bindings import format_axis_sources, format_chord
from inputd.core.config.model import ActionSpec, AxisSpec, CancelWindow, Config, FlagSpec
from inputd.core.config.sequences import format_motion

_HEADINGS = ("action", "bound to", "trigger", "buffer", "duration", "cooldown")


def summary(config: Config) -> Iterator[str]:
    """The actions in visiting order, and then the axes, flags and contexts."""
    rows = [_row(action) for action in config.actions]
    widths = [max(map(len, column)) for column in zip(_HEADINGS, *rows, strict=True)]

    def aligned(row: Iterable[str]) -> str:
        return "  ".join(map(str.ljust, row, widths)).rstrip()

    if rows:
        yield aligned(_HEADINGS)
    for action, row in zip(config.actions, rows, strict=True):
        yield aligned(row)
        if rules := "; ".join(_rules(action)):
            yield aligned(("", rules))
    if rows and (config.axes or config.flags or config.contexts):
        yield ""
    yield from _listed("axes:", map(_axis, config.axes))
    yield from _listed("flags:", map(_flag, config.flags, config.flags.values()))
    yield from _listed("contexts:", config.contexts)
    if config.seating == "press":
        yield "seating: a pad joins with its first press"
    for number, own in sorted(config.players.items()):
        binds = {name: map(format_chord, bind) for name, bind in own.actions.items()}
        words = [
            *binds.items(),
            *zip(own.axes, map(format_axis_sources, own.axes.values()), strict=True),
        ]
        rows_of_own = (f"{name} on {' or '.join(each) or 'nothing'}" for name, each in words)
        yield from _listed(f"player {number}:", rows_of_own)


def _row(action: ActionSpec) -> tuple[str, ...]:
    duration = f"{action.duration}t" if isinstance(action.duration, int) else action.duration
    return (
        action.name,
        ", ".join(_bindings(action)) or "nothing",
        _trigger(action),
        f"{action.buffer_ticks}t" if action.rule.buffer_from else "-",
        duration,
        f"{action.cooldown_ticks}t",
    )


def _bindings(action: ActionSpec) -> Iterator[str]:
    yield from map(format_chord, action.bind)
    yield from map(format_motion, action.sequence.motions if action.sequence else ())


def _trigger(action: ActionSpec) -> str:
    most = "" if action.max_charge_ticks is None else f" to {action.max_charge_ticks}t"
    times = {
        "hold": f" {action.hold_ticks}t{most}",
        "release": f" {action.min_charge_ticks}t{most}",
        "tap": f" {action.tap_ticks}t",
        "repeat": f" {action.repeat_delay_ticks}t, {action.repeat_interval_ticks}t",
    }
    return action.trigger + times.get(action.trigger, "")


def _rules(action: ActionSpec) -> Iterator[str]:
    settings = {
        f"priority {action.priority}": action.priority,
        f"group {action.group}": action.group,
        f"handover {action.handover_ticks}t": action.handover_ticks,
        f"steps within {action.sequence and action.sequence.window_ticks}t": action.sequence,
        "strict": action.sequence and action.sequence.strict,
        "falls through": action.sequence and action.sequence.fall_through,
        f"cooldown group {action.cooldown_group}": action.cooldown_group,
        f"within {action.after_window_ticks}t after {', '.join(action.after)}": action.after,
        "consumes": action.consume,
        "resumes": action.resume,
        "unscaled": action.unscaled,
        f"rumbles for {action.rumble and action.rumble.duration_ms}ms": action.rumble,
    }
    yield from (words for words, applies in settings.items() if applies)
    interrupters = action.interrupted_by.items()
    yield from _listed("interrupted by", (n + _window(w) for n, each in interrupters for w in each))
    yield from _listed("blocked by", sorted(action.blocked_by))
    yield from _listed("unless", action.unless)
    yield from _listed("requires", (" or ".join(_states(each)) for each in action.requires))
    yield from _listed("sets", _states(action.sets.items()))
    yield from _listed("only in", sorted(action.contexts))


def _window(window: CancelWindow) -> str:
    start = f" from {window.from_tick}t" if window.from_tick else ""
    return start + ("" if window.until_tick is None else f" until {window.until_tick}t")


def _states(states: Iterable[tuple[str, bool]]) -> Iterator[str]:
    return (name if on else f"!{name}" for name, on in states)


def _axis(axis: AxisSpec) -> str:
    return f"{axis.name} ({'motion' if axis.is_motion else f'{axis.dimensions}-D'})"


def _flag(name: str, flag: FlagSpec) -> str:
    linger = f", lingers {flag.linger_ticks}t" if flag.linger_ticks else ""
    return f"{name} ({'on' if flag.default else 'off'}{linger})"


def _listed(label: str, words: Iterable[str]) -> Iterator[str]:
    if joined := ", ".join(words):
        yield f"{label} {joined}"
