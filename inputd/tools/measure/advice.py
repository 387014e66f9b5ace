"""Measurements in words, and the settings that follow. The whole text is valid TOML."""

import math
import re
from collections.abc import Iterator, Sequence
from statistics import median

from inputd.core.config.devices import PadRule, Stick, rule_for
from inputd.core.config.document import MAX_NAME_BYTES
from inputd.core.events import Identity
from inputd.core.filters.gate import CEILING
from inputd.core.filters.shape import CENTER, Point, length
from inputd.errors import quote
from inputd.tools.measure.pads import PadMeter, Rate
from inputd.tools.measure.sticks import MAX_REST, StickMeter

_OFF_CENTER = 0.05  # any stick is a little off, and the deadzone covers that
_DEADZONE_MARGIN = 0.05
_FULL_REACH = 0.9
_PEAKS_SEEN_FROM_HZ = 400
_MAX_STEM_CHARS = MAX_NAME_BYTES - 8  # leaves room for a prefix and a number
_DEFAULT = Stick()


def advise(pads: Sequence[PadMeter], rules: Sequence[PadRule]) -> str:
    """`rules` are those of the config into which the text will be pasted."""
    labels = {rule.label for rule in rules}
    blocks = []
    for pad in pads:
        lines = [f"# {line}".rstrip() for line in _findings(pad)]
        others = [other.identity for other in pads if other is not pad]
        if tables := dict(_tables(pad)):
            label, heading = _rule_to_hold(pad.identity, others, rules, labels)
            labels.add(label)
            lines += heading
            for table, settings in tables.items():
                lines += ["", f"[pads.{label}.{table}]", *settings]
        else:
            lines.append("# Nothing measured here calls for a change from the default settings.")
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def _rule_to_hold(
    identity: Identity, others: Sequence[Identity], rules: Sequence[PadRule], taken: set[str]
) -> tuple[str, list[str]]:
    """Its label, and the lines that lead to its tables. A later rule for the pad would be idle."""
    rule, notes = rule_for(identity, rules), []
    if rule:
        yours = f"your rule {quote(rule.label)}"
        if not any(rule_for(other, rules) is rule for other in others):
            return rule.label, [f"# These keys go in {yours}, the first that matches this pad."]
        notes = [f"# Put this above {yours}, and copy that one's keys: only the first applies."]
    label = _new_label(identity.name, taken)
    twins = [other for other in others if other.name == identity.name]
    return label, [*notes, "", f"[pads.{label}]", *_patterns(identity, twins)]


def _findings(pad: PadMeter) -> Iterator[str]:
    rate = pad.rate()
    yield f"{quote(pad.identity.name)}, {_count(pad.reports, 'report')}"
    yield f"  report rate  {_rate_words(rate)}"
    for side, stick in pad.sticks.items():
        if not stick.is_reported:
            yield f"  {side + ' stick':<11}  not measured: the pad reported nothing about it"
            continue
        yield f"  {side} stick"
        yield f"    rest       {_rest_words(stick)}"
        yield f"    reach      {_reach_words(stick.reach(_center(stick)))}"
        yield f"    overshoot  {_overshoot_words(stick.overshoots, rate)}"
        if max(stick.overshoots, default=0) >= CEILING:
            yield f"               a swing of {CEILING:.0%} passes for a thumb and is not hidden"
    for control, axis in sorted(pad.raw_axes.items()):
        if (rest := axis.rest()) is not None:
            floor = axis.floor()
            travel = "not measured: press it fully" if floor is None else f"to {floor:g}"
            yield f"  {control:<11}  rests at {rest:g}, as a pedal does. Travel {travel}"
    yield ""


def _rate_words(rate: Rate | None) -> str:
    if rate is None:
        return "not measured: too few reports in a row. Keep a stick or pedal moving"
    if rate.at_least:
        return f"{rate.hz:.0f} a second or more: the sticks moved too little to be sure"
    return f"{rate.hz:.0f} a second"


def _rest_words(stick: StickMeter) -> str:
    if (rest := stick.rest()) is None:
        return f"not measured: it never stayed within {MAX_REST:.0%} of the centre for 0.5 s"
    x, y = rest
    verdict = "off centre" if _is_off_center(rest) else "centred"
    across = f"{abs(x):.0%} {'left' if x < 0 else 'right'}"
    along = f"{abs(y):.0%} {'up' if y < 0 else 'down'}"
    return f"{verdict}: {across}, {along}, drifting by {stick.drift(rest):.1%}"


def _reach_words(reach: float | None) -> str:
    if reach is None:
        return "not measured: roll it round its rim"
    return "full" if reach >= _FULL_REACH else f"short: {reach:.0%} of its range, where it is least"


def _overshoot_words(overshoots: Sequence[float], rate: Rate | None) -> str:
    if not overshoots:
        return "not measured: no release. Push it to the rim and let it snap back"
    words = f"worst {max(overshoots):.0%}, median {median(overshoots):.0%}"
    words += f", in {_count(len(overshoots), 'release')}"
    if rate is None or rate.hz < _PEAKS_SEEN_FROM_HZ:
        words += "; a peak between two reports is not seen"
    return words


def _tables(pad: PadMeter) -> Iterator[tuple[str, list[str]]]:
    for side, stick in pad.sticks.items():
        if settings := list(_settings(stick)):
            yield f"sticks.{side}", settings
    for control, axis in sorted(pad.raw_axes.items()):
        if (floor := axis.floor()) is not None:
            yield f"raw.{control}", [f"from = {axis.rest():g}", f"to = {floor:g}"]


def _settings(stick: StickMeter) -> Iterator[str]:
    center, deadzone = _center(stick), _DEFAULT.deadzone
    if center != CENTER:
        yield f"center = [{center[0]}, {center[1]}]"
    if stick.rest() is not None:
        # Moving the centre stretches the shorter half of each axis, and its drift with it.
        drift = stick.drift(center) / (1 - max(map(abs, center)))
        deadzone = min(math.ceil((drift + _DEADZONE_MARGIN) * 100) / 100, 0.9)
        if deadzone > _DEFAULT.deadzone:
            yield f"deadzone = {deadzone}"
    if (reach := stick.reach(center)) is not None and reach < _FULL_REACH:
        outer = math.floor(reach * _DEFAULT.outer * 100) / 100  # as far inside its rim as ever
        if outer > max(deadzone, _DEFAULT.deadzone):
            yield f"outer = {outer}"
    if max(stick.overshoots, default=0) > _DEFAULT.deadzone:
        yield 'bounce = "auto"'


def _center(stick: StickMeter) -> Point:
    rest = stick.rest()
    if rest is None or not _is_off_center(rest):
        return CENTER
    return round(rest[0], 2) + 0.0, round(rest[1], 2) + 0.0


def _is_off_center(rest: Point) -> bool:
    return length(rest) > _OFF_CENTER


def _patterns(identity: Identity, twins: Sequence[Identity]) -> Iterator[str]:
    """Wear belongs to one pad and not to its model, so say which as well as can be."""
    yield f"name = {_pattern(identity.name)}"
    if identity.serial:
        yield f"serial = {_pattern(identity.serial)}"
    elif twins and identity.port:
        is_shared = identity.sysfs_path and any(twin.port == identity.port for twin in twins)
        yield f"port = {_pattern(identity.sysfs_path if is_shared else identity.port)}"


def _pattern(text: str) -> str:
    """A TOML string that matches the text, with a wildcard for what cannot be printed."""
    visible = "".join(char if char.isprintable() else "?" for char in text) or "*"
    return '"' + visible.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _new_label(name: str, taken: set[str]) -> str:
    stem = "_".join(re.findall("[a-z0-9]+", name.lower()))[:_MAX_STEM_CHARS].strip("_")
    label = stem = stem if stem[:1].isalpha() else f"pad_{stem}".strip("_")
    number = 1
    while label in taken:
        number += 1
        label = f"{stem}_{number}"
    return label


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
