"""Lays an explanation out as lanes, bars and sentences, in the form that run.js describes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from inputd.core.config.model import Direction
from inputd.core.config.sequences import DIRECTIONS
from inputd.errors import printable
from inputd.tools.display import words
from inputd.tools.display.explain import telling
from inputd.tools.display.explain.facts import (
    Explanation,
    PhysicalPress,
    PlayerFacts,
    StrokeFacts,
    WhyNot,
)
from inputd.tools.display.timeline.trials import (
    MAX_BUFFER_S,
    Reread,
    Rescue,
    find_rescues,
    is_lost,
    key_of,
)
from inputd_protocol.lines import Gap, Goodbye, PlayerLine
from inputd_protocol.ticks import tick_taking

_WAYS = {way: name for name, way in DIRECTIONS.items() if not way.relative}
_KINDS = ("player", "direction", "control", "flag", "action")  # from the top

_Rescues = Mapping[str, Rescue | None]


class _LaneKey(NamedTuple):
    player: int
    kind: str
    name: str = ""


class _Bar(NamedTuple):
    from_tick: int
    until_tick: int
    style: str
    label: str = ""
    presses: Sequence[int] = ()


def timeline_data(
    run: Explanation, title: str, reread: Reread, start_ns: int = 0
) -> dict[str, Any]:
    """A later part of a journal starts late, and sets its scene on the tick after."""
    rescues = find_rescues(run, reread)
    presses = run.presses()
    tick_hz = run.configs[0].tick_hz
    scene_tick = tick_taking(start_ns, tick_hz) + 1 if start_ns else 0
    start_tick = min([scene_tick, *(press.tick for press in presses[:1])])
    last_ticks = (press.released_tick or press.tick for press in presses)
    end_tick = max([start_tick, run.last_tick, *last_ticks]) + 1
    lanes = _Lanes(run, presses, start_tick, end_tick)
    return {
        "title": printable(title),
        "tickHz": tick_hz,
        "startTick": start_tick,
        "endTick": end_tick,
        "lanes": [
            key._asdict() | {"name": printable(key.name), "bars": sorted(lanes.bars[key])}
            for key in lanes.numbers
        ],
        "presses": [
            _press(number, press, lanes.about(press), rescues, tick_hz)
            for number, press in enumerate(presses)
        ],
        "actions": list(_actions(run, rescues)),
    }


class _Lanes:
    def __init__(
        self, run: Explanation, presses: Sequence[PhysicalPress], start_tick: int, end_tick: int
    ) -> None:
        self.bars: defaultdict[_LaneKey, list[_Bar]] = defaultdict(list)
        self._ids = {press: number for number, press in enumerate(presses)}
        self._start_tick, self._end_tick = start_tick, end_tick
        for press in presses:
            self._add_press(press)
        for player, facts in run.players.items():
            self._add_player(player, facts)
        for notice in run.notices:
            assert not isinstance(notice, Gap | Goodbye), "only a connection has these"
            bar = _Bar(notice.tick, notice.tick, "notice", printable(words.notice(notice)))
            for player in [notice.player] if isinstance(notice, PlayerLine) else run.players:
                self.bars[_LaneKey(player, "player")].append(bar)
        ranks = {name: rank for rank, name in enumerate(_buffers(run))}

        def place(key: _LaneKey) -> tuple[int, int, int, str]:
            rank = ranks[key.name] if key.kind == "action" else 0
            return key.player, _KINDS.index(key.kind), rank, key.name

        self.numbers = {key: number for number, key in enumerate(sorted(self.bars, key=place))}

    def about(self, press: PhysicalPress) -> list[int]:
        """The lanes that tell its story, the most telling first."""
        failures = [(why.action, why.by, why.unmet) for why in press.why_not]
        waits = [
            (each.action, *(each.waited_for or ("", None, None))[1:]) for each in press.attempts
        ]
        causes = [*waits, *failures] if press.fate == "worked" else [*failures, *waits]
        keys = [("control", press.control)]
        for action, by, unmet in causes:
            keys += [("action", action), ("action", by or "")]
            keys += [("flag", name) for name, _ in unmet or ()]
        keys += [("action", name) for name in (*press.toggled_off, *press.already_down)]
        keys += [("direction", ""), ("player", "")]
        numbers = (self.numbers.get(_LaneKey(press.player, *key)) for key in keys)
        return [number for number in dict.fromkeys(numbers) if number is not None]

    def _add_press(self, press: PhysicalPress) -> None:
        own = [self._ids[press]]
        bar = _Bar(press.tick, self._released_tick(press), press.fate, "", own)
        self.bars[_LaneKey(press.player, "control", press.control)].append(bar)
        for why in press.near:
            bar = _Bar(why.tick - (why.late_ticks or 0), why.tick, "late", _label(why), own)
            self.bars[_LaneKey(press.player, "action", why.action)].append(bar)

    def _released_tick(self, press: PhysicalPress) -> int:
        return self._end_tick if press.released_tick is None else press.released_tick

    def _add_player(self, player: int, facts: PlayerFacts) -> None:
        self.bars.setdefault(_LaneKey(player, "player"), [])
        for press in facts.presses:
            # Steering gets no lane, but a lane that left it out would misstate the input.
            key = _LaneKey(player, "control", press.control)
            if press not in self._ids and key in self.bars:
                self.bars[key].append(_Bar(press.tick, self._released_tick(press), "steering"))
        for attempt in facts.attempts:
            self.bars[_LaneKey(player, "action", attempt.action)] += self._bars_of(attempt)
        ways = [*facts.ways, (self._end_tick, Direction(0, 0))]
        for (tick, way), (until_tick, _) in pairwise(ways):
            if way in _WAYS:
                bar = _Bar(tick, max(tick, until_tick), "way", _WAYS[way])
                self.bars[_LaneKey(player, "direction")].append(bar)
        reasons = (why for press in facts.presses for why in press.why_not)
        failed = {name for why in reasons for name, _ in why.unmet or ()}
        for name, changes in facts.flags.items():
            if len(changes) > 1 or name in failed:
                known = [(max(tick, self._start_tick), state) for tick, state in changes]
                spells = pairwise([*known, (self._end_tick, "off")])
                self.bars[_LaneKey(player, "flag", name)] = [
                    _Bar(tick, until, state, state)
                    for (tick, state), (until, _) in spells
                    if tick < until
                ]

    def _bars_of(self, attempt: StrokeFacts) -> Iterator[_Bar]:
        ids = [self._ids[press] for press in attempt.presses]
        first_tick, trigger, why = attempt.first.tick, attempt.trigger, attempt.why_not
        last_tick = attempt.last.tick if attempt.last else self._end_tick
        if why is not None:
            style = "missed" if is_lost(attempt) else "passed"
            yield _Bar(attempt.made_tick, last_tick, style, _label(why), ids)
        if attempt.is_missed:
            return
        if attempt.waited_from_tick is not None:
            yield _Bar(attempt.waited_from_tick, first_tick, "buffered", "", ids)
        if first_tick < (charged_tick := trigger.tick if trigger else last_tick):
            yield _Bar(first_tick, charged_tick, "charging", "", ids)
        if trigger is not None:
            yield _Bar(trigger.tick, last_tick, "active", "", ids)
        if attempt.cooled_tick is not None and attempt.cooled_tick > last_tick:
            yield _Bar(last_tick, attempt.cooled_tick, "cooldown", "", ids)


def _press(
    number: int, press: PhysicalPress, lanes: list[int], rescues: _Rescues, tick_hz: int
) -> dict[str, Any]:
    did, did_not = list(telling.triggers(press)), telling.reasons(press)
    story = [*did, *did_not] if press.fate == "worked" else [*did_not, *did]
    for attempt in press.attempts:
        rescue = rescues.get(attempt.action) if attempt.is_missed and not attempt.renewed else None
        if rescue and (tick := rescue.saved.get(key_of(attempt))) is not None:
            buffer = _as_buffer(rescue.buffer_ticks, tick_hz) + _in_company(rescue)
            story.append(f"with a buffer of {buffer}, {attempt.action} triggers at {tick}t")
    return {
        "id": number,
        "tick": press.tick,
        "player": press.player,
        "control": press.control,
        "fate": press.fate,
        "unbound": press.aside == "unbound",
        "outcome": printable(telling.outcome(press)),
        "story": list(map(printable, story)),
        "lanes": lanes,
    }


def _actions(run: Explanation, rescues: _Rescues) -> Iterator[dict[str, Any]]:
    tick_hz = run.configs[0].tick_hz
    by_action = defaultdict(list)
    for attempt in (each for facts in run.players.values() for each in facts.attempts):
        if not attempt.renewed:
            by_action[attempt.action].append(attempt)
    for name, buffers in _buffers(run).items():
        fired = [each for each in by_action[name] if each.trigger]
        lost = [why for each in by_action[name] if is_lost(each) and (why := each.why_not)]
        yield {
            "name": printable(name),
            "buffer": ", then ".join(_as_buffer(ticks, tick_hz) for ticks in buffers),
            "triggered": len(fired),
            "buffered": sum(each.waited_for is not None for each in fired),
            "lost": Counter(map(_label, lost)).most_common(),
            "advice": _advice(rescues[name], tick_hz) if name in rescues else "",
        }


def _advice(rescue: Rescue | None, tick_hz: int) -> str:
    if rescue is None or not rescue.saved:
        return f"No buffer up to {MAX_BUFFER_S} s saves any."
    buffer = _as_buffer(rescue.buffer_ticks, tick_hz) + _in_company(rescue)
    cost = f", and loses {rescue.lost:,} that worked" if rescue.lost else ""
    return f"A buffer of {buffer} saves {len(rescue.saved):,}{cost}."


def _in_company(rescue: Rescue) -> str:
    others = f"{rescue.others} more actions" if rescue.others > 1 else "1 more action"
    return f" (tried with the advice for {others})" if rescue.others else ""


def _as_buffer(ticks: int, tick_hz: int) -> str:
    """Rounded down, since a config rounds up: written there, it gives the same ticks."""
    return f"{ticks}t ({ticks * 1000 // tick_hz} ms)"


def _buffers(run: Explanation) -> dict[str, dict[int, None]]:
    """Each action of the run, with each buffer that it had."""
    buffers: dict[str, dict[int, None]] = {}
    for spec in (spec for config in run.configs for spec in config.actions):
        buffers.setdefault(spec.name, {})[spec.buffer_ticks] = None
    return buffers


def _label(why: WhyNot) -> str:
    return printable(telling.label(why))
