"""What is allowed in a config, but is seldom what was meant."""

from collections.abc import Iterable, Iterator

from inputd.core.config.bindings import references
from inputd.core.config.devices import PadRule
from inputd.core.config.model import FACING_FLAG, ActionSpec, Choice, Chord, Config, Motion
from inputd.core.config.sequences import format_motion
from inputd.core.events import Identity
from inputd.errors import quote

_LONG_BUFFER_S = 5
_MAX_TIES_COMPARED = 8  # for each motion, which keeps a config of look-alikes quick


def hints(config: Config) -> Iterator[str]:
    """Worked out as they are asked for. Only related actions are compared."""
    if not config.actions and not config.axes:
        yield 'nothing is bound. Add an action under [actions], such as jump = "south"'
    for path in config.unused_keys:
        falls = path.lower().endswith(".fall_through")
        advice = "Give it a sequence and requires" if falls else "Check its trigger"
        yield f"{path} makes no difference to this action. {advice}, or remove the key"
    for name in config.inherited_binds:
        yield (
            f"{quote(name)} also gets a bind through extends, and fires on that with no "
            "sequence. Give it bind = []"
        )
    yield from _about_references(config)
    yield from _about_pads(config)
    yield from _about_values(config)
    yield from _about_back(config)
    yield from _about_order(config)
    yield from _about_shared_bindings(config)
    yield from _about_sequences(config)
    every_sticks = filter(None, (config.sticks, *(rule.sticks for rule in config.pads)))
    modes = {stick.bounce for sticks in every_sticks for stick in (sticks.left, sticks.right)}
    if "jump" in modes and config.tick_hz > 60:
        yield 'bounce = "jump" misses bounces above 60 Hz, where each step is small. Use "auto"'


def _about_values(config: Config) -> Iterator[str]:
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


def _about_references(config: Config) -> Iterator[str]:
    for spec in config.actions:
        choices = spec.sequence.choices() if spec.sequence else ()
        uses = [(chord, len(chord) > 1) for chord in spec.bind]
        uses += [(c.controls, len(c.controls) > 1 or c.kind == "release") for c in choices]
        named = ((name, needs_one) for chord, needs_one in uses for name in references([chord]))
        for name, needs_one in dict.fromkeys(named):
            other, start = config.bound[name], f"in {quote(spec.name)}, {quote('@' + name)}"
            if other.sequence and not other.bind:
                yield (
                    f"{start} stands for nothing: that action has a sequence and no bind. "
                    "Write the steps out, or use extends"
                )
            elif needs_one and other.bind and all(len(chord) > 1 for chord in other.bind):
                yield (
                    f"{start} stands for nothing: that action is bound only to chords, and here "
                    "it must be one control. Name the controls"
                )


def _about_pads(config: Config) -> Iterator[str]:
    for index, rule in enumerate(config.pads):
        if first := next((each for each in config.pads[:index] if _shadows(each, rule)), None):
            yield (
                f"the rule {quote(rule.label)} under [pads] is never used: {quote(first.label)} "
                "comes first and matches all of its devices. Move it above that, or merge the two"
            )


def _shadows(first: PadRule, later: PadRule) -> bool:
    """Tries the first rule on a device that has the later one's patterns for its names."""
    name, serial, port = texts = [
        "*" if each is None else each for each in (later.name, later.serial, later.port)
    ]
    pairs = zip((first.name, first.serial, first.port), texts, strict=True)
    if any("?" in (pattern or "") and "*" in text for pattern, text in pairs):
        return False  # it would take the * for one letter
    kinds = (False, False), (True, False), (False, True)
    devices = (Identity(name, serial, port, keyboard, mouse=mouse) for keyboard, mouse in kinds)
    return all(first.matches(each) for each in devices if later.matches(each))


def _about_back(config: Config) -> Iterator[str]:
    choices = (each for spec in config.actions if spec.sequence for each in spec.sequence.choices())
    if config.bare_backs and (FACING_FLAG in config.flags or any(c.direction for c in choices)):
        for path in config.bare_backs:
            yield (
                f'{path}: "back" here is the button beside start. Write "select" if you mean it. '
                'The direction is a step, as in sequence = ["back+west"]'
            )


def _about_order(config: Config) -> Iterator[str]:
    visited: set[str] = set()
    for first in config.actions:
        visited.add(first.name)
        for later in (config.bound[name] for name in first.interrupted_by if name not in visited):
            is_mutual = first.name in later.interrupted_by and first.priority == later.priority
            if not is_mutual and first.name not in later.after:
                yield (
                    f"{quote(first.name)} outranks {quote(later.name)}, which interrupts it: "
                    f"pressed together, it runs for one tick. Give {quote(later.name)} a higher "
                    "priority"
                )


def _about_shared_bindings(config: Config) -> Iterator[str]:
    starters = _by_chord(spec for spec in config.bound.values() if not spec.after)
    holds = _by_chord(spec for spec in config.bound.values() if spec.trigger == "hold")
    for spec in config.bound.values():
        for other in _sharing(spec, starters) if spec.after else ():
            if other.priority > spec.priority:
                yield (
                    f"{quote(other.name)} outranks {quote(spec.name)} on the same control, and "
                    f"will take the presses of its combo. Give {quote(spec.name)} a higher priority"
                )
        for other in _sharing(spec, holds) if spec.trigger == "tap" else ():
            if 0 < other.hold_ticks < spec.tap_ticks:
                yield (
                    f"one press can fire both {quote(spec.name)} and {quote(other.name)}. "
                    f"Give tap and hold the same time"
                )


def _by_chord(specs: Iterable[ActionSpec]) -> dict[Chord, dict[str, ActionSpec]]:
    by_chord: dict[Chord, dict[str, ActionSpec]] = {}
    for spec in specs:
        for chord in spec.bind:
            by_chord.setdefault(chord, {})[spec.name] = spec
    return by_chord


def _sharing(
    spec: ActionSpec, by_chord: dict[Chord, dict[str, ActionSpec]]
) -> Iterable[ActionSpec]:
    others: dict[str, ActionSpec] = {}
    for chord in spec.bind:
        others |= by_chord.get(chord, {})
    return others.values()


def _about_sequences(config: Config) -> Iterator[str]:
    # Only motions of one length tie, and then the order of visiting decides.
    earlier: dict[tuple[Motion | int, Choice], list[tuple[ActionSpec, Motion]]] = {}
    for spec in config.bound.values():
        found: dict[str, None] = {}
        for motion in spec.sequence.motions if spec.sequence else ():
            if not all(motion):
                found[f"{quote(spec.name)} can never win: an @ in a step stands for no control"] = (
                    None
                )
            keys: list[Motion | int] = [motion[:-1], len(motion)]  # the same steps first
            ties = [earlier.setdefault((key, choice), []) for key in keys for choice in motion[-1]]
            for first, its_motion in [tie for each in ties for tie in each][:_MAX_TIES_COMPARED]:
                if hint := _about_tie(config, first, its_motion, spec, motion):
                    found[hint] = None
                    break
            for each in ties:
                if len(each) < _MAX_TIES_COMPARED:
                    each.append((spec, motion))
        yield from found


def _may_be_held_up(config: Config, first: ActionSpec, later: ActionSpec, *, blocks: bool) -> bool:
    """Whether something can keep the first from beginning, and leave the later one free."""
    cools = first.cooldown_ticks or first.cooldown_group
    cools_alone = cools and not (
        first.cooldown_group and first.cooldown_group == later.cooldown_group
    )
    outlasts_press = first.duration not in ("held", 0) or first.trigger == "toggle"
    bars_later = blocks and later.name not in first.interrupted_by
    return bool(
        first.after
        or first.unless
        or cools_alone
        or (outlasts_press and not (bars_later and first.buffer_ticks >= later.buffer_ticks))
        or not first.blocked_by <= later.blocked_by
        or not config.rivals[first.name] <= config.rivals[later.name] | {later.name}
    )


def _about_tie(
    config: Config, first: ActionSpec, its_motion: Motion, later: ActionSpec, motion: Motion
) -> str | None:
    assert first.sequence
    assert later.sequence
    is_apart = first.contexts and later.contexts and first.contexts.isdisjoint(later.contexts)
    is_same_start = motion[:-1] == its_motion[:-1]
    is_apart = is_apart or (not is_same_start and (first.sequence.strict or later.sequence.strict))
    if first is later or is_apart or first.trigger != later.trigger:
        return None
    consumes = first.consume or later.consume
    blocks = first.name in later.blocked_by or (first.group and first.group == later.group)
    is_always_first = (
        (consumes or blocks)
        and is_same_start
        and set(motion[-1]) <= set(its_motion[-1])
        and first.sequence.window_ticks >= later.sequence.window_ticks
        and first.sequence.strict <= later.sequence.strict
        and all(map(first.is_in, filter(later.is_in, config.contexts)))
        and set(first.requires) <= set(later.requires)
        and not _may_be_held_up(config, first, later, blocks=bool(blocks))
    )
    if is_always_first:
        return (
            f"{quote(later.name)} can never win with {format_motion(motion)}: {quote(first.name)} "
            f"has the same steps and goes first. Change them, or give {quote(later.name)} a "
            "higher priority and a requires"
        )
    opposed = {((name, not on),) for (name, on), *more in first.requires if not more}
    fell_through = first.sequence.fall_through and later.sequence.fall_through
    is_excluded = blocks or (not opposed.isdisjoint(later.requires) and not fell_through)
    if is_excluded and not consumes and later.buffer_ticks > 1:
        return (
            f"{quote(first.name)} and {quote(later.name)} can complete together, and the loser "
            "stays buffered, so it may fire afterwards. Give one of them consume = true"
        )
    return None
