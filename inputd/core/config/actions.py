"""Reads `[actions]`."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.config.bindings import (
    MAX_BINDINGS,
    check_not_bare,
    check_not_cut,
    check_references,
    parse_chord,
)
from inputd.core.config.document import Value
from inputd.core.config.model import (
    FACING_FLAG,
    ActionSpec,
    CancelWindow,
    Chord,
    Condition,
    SequenceSpec,
)
from inputd.core.config.references import BadReferenceError, in_order, resolve
from inputd.core.config.sequences import DIRECTIONS, check_not_step, read_motions
from inputd.core.config.triggers import TRIGGER_RULES
from inputd.core.times import parse_seconds, parse_ticks
from inputd.errors import no_such, quote
from inputd_protocol.commands import MAX_RUMBLE_MS, Rumble

MAX_ACTIONS = 256
MAX_FLAGS = 64
MAX_CONTEXTS = 32
MAX_PRIORITY = 1_000_000

ACTION_KEYS = (
    *("extends", "bind", "context"),
    *("sequence", "sequence_window", "sequence_strict", "fall_through", "unless"),
    *("trigger", "buffer", "hold", "tap", "min_charge", "max_charge"),
    *("repeat_delay", "repeat_interval", "resume", "duration", "cooldown", "cooldown_group"),
    *("priority", "group", "consume", "blocked_by", "interrupted_by", "handover"),
    *("after", "after_window", "requires", "sets", "unscaled", "rumble"),
)
RUMBLE_KEYS = ("low", "high", "duration")
WINDOW_KEYS = ("action", "from", "until")

_UNTIMED: tuple[Literal["held", "open"], ...] = ("held", "open")
_KEYS_OF_TRIGGERS = frozenset(key for rule in TRIGGER_RULES.values() for key in rule.keys)
_NEEDS_KEY = {
    ("sequence_window", "sequence"),
    ("sequence_strict", "sequence"),
    ("fall_through", "sequence"),
    ("fall_through", "requires"),
    ("after_window", "after"),
}

# Keys that people write in an action, and for which the nearest spelling would mislead.
_ADVICE_FOR_KEY = {
    key: f'an action has no such key. Write trigger = "{key}"' for key in ("toggle", "repeat")
} | {"strict": 'an action has no such key. Did you mean "sequence_strict"?'}

_T = TypeVar("_T")
Fields = Mapping[str, Value]


class Declared(Struct, frozen=True):
    """What the rest of the config declares."""

    tick_hz: int
    flags: Collection[str]
    contexts: Collection[str]


class ReadActions(Struct, frozen=True):
    specs: list[ActionSpec]  # in the order of the file
    bound: Mapping[str, ActionSpec]
    unused_keys: tuple[str, ...]
    bare_backs: tuple[str, ...]
    inherited_binds: tuple[str, ...]


def read_ticks(value: Value, tick_hz: int) -> int:
    return value.time(lambda text: parse_ticks(text, tick_hz))


def read_contexts(value: Value, known: Collection[str]) -> frozenset[str]:
    items = value.items(MAX_CONTEXTS)
    if value.given and not items:
        value.fail("name a context, or leave the key out to mean all of them")
    if items and not known:
        value.fail('declare the contexts at the top of the file: contexts = ["on_foot", "menu"]')
    return frozenset(value.each(lambda item: item.reference("context", known), MAX_CONTEXTS))


def read_chord(value: Value, actions: Collection[str]) -> Chord:
    def parse(text: str) -> Chord:
        check_not_cut(text, actions)
        check_not_step(text, actions)
        for word in text.split("+"):
            if word.strip().lower() not in DIRECTIONS:
                check_not_bare(word.strip(), actions)
        chord = parse_chord(text)
        check_references([chord], actions)
        return chord

    return value.parsed(parse)


def long_form(
    value: Value, keys: Collection[str], advice: Mapping[str, str] | None = None
) -> Fields:
    """The keys of an action or axis, for which a bare value means `bind`."""
    if value.is_table:
        return value.fields(keys, advice)
    return {key: value.child(key) for key in keys} | {"bind": value}


def read_actions(entries: Mapping[str, Value], declared: Declared) -> ReadActions:
    written, doubtful = {}, set()
    for name, value in entries.items():
        known_before = len(value.mistakes)
        written[name] = long_form(value, ACTION_KEYS, _ADVICE_FOR_KEY)
        if len(value.mistakes) > known_before:
            doubtful.add(name)
    whole = _with_inherited(written, doubtful)
    groups: dict[str, list[str]] = {}
    for name, fields in whole.items():
        if isinstance(group := fields["group"].raw, str):
            groups.setdefault(group, []).append(name)
    readers = (_ActionReader(name, written[name], whole, groups, declared) for name in whole)
    specs = [reader.read(is_doubtful=reader.name in doubtful) for reader in readers]
    _check_cooldown_groups(specs, whole)
    heirs = [name for name in whole if whole[name]["bind"].raw and not written[name]["bind"].given]
    return ReadActions(
        specs,
        _bound(specs, whole, heirs),
        _unused_keys(specs, whole),
        _bare_backs(written),
        tuple(name for name in heirs if written[name]["sequence"].given),
    )


def _with_inherited(written: Mapping[str, Fields], doubtful: set[str]) -> dict[str, Fields]:
    """Adds to `doubtful` the actions that may lack keys through a mistake already reported."""
    parents = {}
    for name, fields in written.items():
        if fields["extends"].given:
            parent = fields["extends"].attempt(lambda it: it.reference("action", written), None)
            parents[name] = [] if parent is None else [parent]
    whole = dict(written)
    for name in _parents_first(parents, written):
        if name in parents and (not parents[name] or parents[name][0] in doubtful):
            doubtful.add(name)
        for parent in parents.get(name, ()):
            inherited = {key: value for key, value in whole[parent].items() if value.given}
            whole[name] = {
                key: own if own.given else inherited.get(key, own)
                for key, own in written[name].items()
            }
    return whole


def _parents_first(parents: dict[str, list[str]], written: Mapping[str, Fields]) -> list[str]:
    while True:
        try:
            return in_order(parents, "extends")
        except BadReferenceError as error:
            written[error.actions[0]]["extends"].note(str(error))
            parents[error.actions[0]] = []


def _bound(
    specs: Iterable[ActionSpec], whole: Mapping[str, Fields], heirs: Collection[str]
) -> dict[str, ActionSpec]:
    """`heirs` get their `bind` through `extends`."""
    sound = {spec.name: spec for spec in specs}
    while True:
        try:
            return resolve(sound.values(), {})
        except BadReferenceError as error:
            cause = str(error)
            heir = next((name for name in error.actions if name in heirs), None)
            if heir is not None and error.is_cycle:
                cause += (
                    f". {quote(heir)} gets that bind through extends, so give it one of its own"
                )
            whole[error.actions[0]][error.key].note(cause)
            del sound[error.actions[0]]
            if error.is_last:
                return sound


def _check_cooldown_groups(specs: Iterable[ActionSpec], whole: Mapping[str, Fields]) -> None:
    firsts: dict[str | None, ActionSpec] = {}
    for spec in specs:
        first = firsts.setdefault(spec.cooldown_group, spec)
        if spec.cooldown_group is not None and first.unscaled != spec.unscaled:
            cause = f"it shares this with {quote(first.name)}, so make both unscaled, or neither"
            whole[spec.name]["cooldown_group"].note(cause)


def _unused_keys(specs: Iterable[ActionSpec], whole: Mapping[str, Fields]) -> tuple[str, ...]:
    """The paths of the keys that make no difference to their action, nor to one that extends it."""
    is_used: dict[str, bool] = {}
    for spec in specs:
        fields = whole[spec.name]
        unused = _KEYS_OF_TRIGGERS.difference(spec.rule.keys).union(
            key for key, needed in _NEEDS_KEY if not fields[needed].given
        )
        for key, value in fields.items():
            if value.given:
                is_used[value.path] = is_used.get(value.path, False) or key not in unused
    return tuple(path for path, used in is_used.items() if not used)


def _bare_backs(written: Mapping[str, Fields]) -> tuple[str, ...]:
    def says_back(raw: object) -> bool:
        if isinstance(raw, list):
            return any(map(says_back, raw))
        return isinstance(raw, str) and "back" in map(str.strip, raw.lower().split("+"))

    return tuple(each["bind"].path for each in written.values() if says_back(each["bind"].raw))


class _ActionReader:
    """A key that is wrong is noted, and read as its default."""

    def __init__(
        self,
        name: str,
        own: Fields,
        actions: Mapping[str, Fields],
        groups: Mapping[str, list[str]],
        declared: Declared,
    ) -> None:
        self.name = name
        self._own = own
        self._fields = actions[name]
        self._actions = actions
        self._groups = groups
        self._declared = declared
        self._failed: set[str] = set()

    def read(self, *, is_doubtful: bool) -> ActionSpec:
        key, ticks, given = self._key, self._ticks, self._given
        after = tuple(dict.fromkeys(self._names("after")))
        action = ActionSpec(
            name=self.name,
            bind=tuple(dict.fromkeys(self._list("bind", self._chord, MAX_BINDINGS))),
            sequence=self._sequence(),
            unless=tuple(dict.fromkeys(self._list("unless", self._unless, MAX_ACTIONS))),
            contexts=key("context", partial(read_contexts, known=self._declared.contexts), None),
            trigger=key("trigger", lambda value: value.choice(tuple(TRIGGER_RULES)), "press"),
            buffer_ticks=ticks("buffer", "150ms"),
            hold_ticks=ticks("hold", "400ms"),
            tap_ticks=ticks("tap", "200ms"),
            min_charge_ticks=ticks("min_charge"),
            max_charge_ticks=given("max_charge", self._time),
            repeat_delay_ticks=ticks("repeat_delay", "300ms"),
            repeat_interval_ticks=ticks("repeat_interval", "100ms"),
            resume=key("resume", Value.boolean, False),
            duration=key("duration", self._duration, "held"),
            cooldown_ticks=ticks("cooldown"),
            cooldown_group=given("cooldown_group", Value.name),
            handover_ticks=ticks("handover"),
            priority=key("priority", lambda value: value.integer(-MAX_PRIORITY, MAX_PRIORITY), 0),
            group=given("group", Value.name),
            consume=key("consume", Value.boolean, bool(after)),
            blocked_by=frozenset(self._names("blocked_by")),
            interrupted_by=self._interrupters(),
            after=after,
            after_window_ticks=ticks("after_window", "200ms"),
            requires=self._requires(),
            sets=self._agreed("sets", self._list("sets", self._flag_state, MAX_FLAGS)),
            unscaled=key("unscaled", Value.boolean, False),
            rumble=given("rumble", self._rumble),
        )
        action = self._without_inherited_self(action)
        for name, cause in _contradictions(action, self._fields, is_doubtful or bool(self._failed)):
            self._own[name].note(cause)
        return action

    # Ways to read a key

    def _given(self, key: str, read: Callable[[Value], _T]) -> _T | None:
        value = self._fields[key]
        result = value.attempt(read, None) if value.given else None
        if value.given and result is None:
            self._failed.add(key)
        return result

    def _key(self, key: str, read: Callable[[Value], _T], default: object) -> _T:
        result = self._given(key, read)
        return read(replace(self._fields[key], raw=default)) if result is None else result

    def _ticks(self, key: str, default: str = "0") -> int:
        return self._key(key, self._time, default)

    def _list(self, key: str, read: Callable[[Value], Iterable[_T]], limit: int) -> list[_T]:
        """Each item may stand for any number of results."""
        lists = self._given(key, lambda value: value.each(read, limit)) or []
        if isinstance(raw := self._fields[key].raw, list | str) and not lists and raw != []:
            self._failed.add(key)
        return [result for results in lists for result in results]

    def _names(self, key: str) -> list[str]:
        return self._list(key, self._action_or_group, MAX_ACTIONS)

    # Values

    def _time(self, value: Value) -> int:
        return read_ticks(value, self._declared.tick_hz)

    def _duration(self, value: Value) -> int | Literal["held", "open"]:
        if isinstance(value.raw, str) and value.raw.strip().isalpha():
            return value.choice(_UNTIMED, also="a time")
        return self._time(value)

    def _chord(self, value: Value) -> list[Chord]:
        return [read_chord(value, self._actions)]

    def _rumble(self, value: Value) -> Rumble:
        if not value.is_table:
            value.expected('a table such as { low = 0.5, high = 1, duration = "120ms" }')
        low, high, duration = value.fields(RUMBLE_KEYS).values()
        seconds = duration.time(lambda text: parse_seconds(text, self._declared.tick_hz))
        if seconds * 1000 > MAX_RUMBLE_MS:
            duration.fail(f"a rumble may last at most {MAX_RUMBLE_MS // 1000}s")
        strengths = low.otherwise(0).number(0, 1), high.otherwise(0).number(0, 1)
        return Rumble(*strengths, math.ceil(seconds * 1000))

    def _sequence(self) -> SequenceSpec | None:
        window_ticks = self._ticks("sequence_window", "250ms")
        strict = self._key("sequence_strict", Value.boolean, False)
        fall_through = self._key("fall_through", Value.boolean, False)
        read = partial(read_motions, tick_hz=self._declared.tick_hz, actions=self._actions)
        if (motions := self._given("sequence", read)) is None:
            return None
        sequence = SequenceSpec(motions, window_ticks, strict, fall_through)
        is_relative = any(each.direction and each.direction.relative for each in sequence.choices())
        if is_relative and FACING_FLAG not in self._declared.flags:
            cause = f"forward and back follow a flag. Add {FACING_FLAG} = true under [flags]"
            self._fields["sequence"].note(cause)
        return sequence

    def _unless(self, value: Value) -> list[str]:
        name = value.reference("action", self._actions)
        if not self._actions[name]["sequence"].given:
            value.fail(f"{quote(name)} has no sequence to wait for")
        return [name]

    def _action_or_group(self, value: Value) -> list[str]:
        name = value.text()
        if name in self._actions:
            return [name]
        if name not in self._groups:
            value.fail(no_such("action", name, (*self._actions, *self._groups)))
        return [member for member in self._groups[name] if member != self.name]

    def _interrupters(self) -> dict[str, tuple[CancelWindow, ...]]:
        windows: dict[str, dict[CancelWindow, None]] = {}
        for name, window in self._list("interrupted_by", self._windows, MAX_ACTIONS):
            windows.setdefault(name, {})[window] = None
        return {name: tuple(each) for name, each in windows.items()}

    def _windows(self, value: Value) -> list[tuple[str, CancelWindow]]:
        window = CancelWindow()
        if value.is_table:
            value, start, until = value.fields(WINDOW_KEYS).values()
            from_tick = start.otherwise(0).attempt(self._time, 0)
            until_tick = until.attempt(self._time, None) if until.given else None
            if until_tick is not None and until_tick <= from_tick:
                until.note(f"must be later than from, which is {from_tick}t")
            window = CancelWindow(from_tick, until_tick)
        return [(name, window) for name in self._action_or_group(value)]

    def _requires(self) -> tuple[Condition, ...]:
        conditions = sorted(set(self._list("requires", self._condition, MAX_FLAGS)))
        self._agreed("requires", (each[0] for each in conditions if len(each) == 1))
        return tuple(conditions)

    def _condition(self, value: Value) -> list[Condition]:
        text = value.text()
        is_one_flag = text.removeprefix("!").strip() in self._declared.flags
        words = [text] if is_one_flag else [word.strip() for word in text.split("|")]
        states = {each for word in words for each in self._flag_state(replace(value, raw=word))}
        return [tuple(sorted(states))]

    def _flag_state(self, value: Value) -> list[tuple[str, bool]]:
        name = value.text().removeprefix("!").strip()
        if name not in self._declared.flags:
            cause = no_such("flag", name, self._declared.flags)
            value.fail(cause if cause.endswith("?") else f"{cause}. Declare it under [flags]")
        return [(name, not value.text().startswith("!"))]

    def _agreed(self, key: str, states: Iterable[tuple[str, bool]]) -> dict[str, bool]:
        agreed: dict[str, bool] = {}
        for name, on in states:
            if agreed.setdefault(name, on) != on:
                self._fields[key].note(f"{name} cannot be both on and off")
        return agreed

    def _without_inherited_self(self, action: ActionSpec) -> ActionSpec:
        """A heavy may extend a light that it interrupts."""
        if not self._own["extends"].given:
            return action

        def keeps(key: str, name: str) -> bool:
            return name != self.name or self._own[key].given

        interrupters = action.interrupted_by.items()
        return replace(
            action,
            unless=tuple(name for name in action.unless if keeps("unless", name)),
            blocked_by=frozenset(name for name in action.blocked_by if keeps("blocked_by", name)),
            interrupted_by={name: w for name, w in interrupters if keeps("interrupted_by", name)},
        )


def _contradictions(
    action: ActionSpec, fields: Fields, is_doubtful: bool
) -> Iterator[tuple[str, str]]:
    """Of an action with other mistakes, only those that these cannot have caused."""
    if action.name in action.blocked_by:
        yield "blocked_by", "an action cannot block itself. It already waits while it is busy"
    if action.name in action.interrupted_by:
        yield "interrupted_by", "an action cannot interrupt itself"
    if action.name in action.unless:
        yield "unless", "an action cannot wait for its own sequence"
    least = max(1, action.min_charge_ticks, action.ready_charge_ticks)
    if action.max_charge_ticks is not None and action.max_charge_ticks < least and not is_doubtful:
        yield "max_charge", f"must be at least {least}t: one tick, min_charge and any hold"
    if action.resume and not action.rule.may_resume:
        yield "resume", f'cannot go with trigger = "{action.trigger}"'
    if action.resume and action.sets:
        yield "resume", "cannot go with sets: two such actions could restart each other for ever"
    if not (fields["bind"].given or fields["sequence"].given or is_doubtful):
        yield "bind", 'an action needs a binding, such as bind = "south", or a sequence'
    if fields["after"].raw and set(action.after) <= {action.name} and not is_doubtful:
        yield "after", "an action that comes only after itself can never begin"
