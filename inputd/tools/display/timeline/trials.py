"""Which buffer would have saved the lost presses. Only a replay with it can tell, since a press
that is saved goes on to block others."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.commands import ParsedReconfigure
from inputd.core.config import Config
from inputd.core.config.model import ActionSpec
from inputd.core.events import Event, Reconfigure
from inputd.core.runner import replay
from inputd.tools.display.explain.facts import Explanation, StrokeFacts
from inputd.tools.display.stories import StoryKey, presses_in
from inputd_protocol.ticks import tick_taking

MAX_BUFFER_S = 1
MAX_TRIALS = 4  # so that the time follows the presses, however many actions there are

Reread = Callable[[str], Iterable[Event]]  # the run's events anew, given what they are for
_Buffers = Mapping[str, int]
_Firing = tuple[StoryKey, tuple[int, int]]  # with the ticks of the begin and the trigger


class Rescue(Struct, frozen=True):
    buffer_ticks: int
    saved: Mapping[StoryKey, int]  # the missed strokes that then trigger, with the tick
    lost: int  # how many presses that worked then do nothing
    others: int  # how many more actions had their own advised buffers in that replay


def key_of(attempt: StrokeFacts) -> StoryKey:
    first = attempt.first
    return StoryKey(first.input_ns or 0, first.player, first.action, 0)


def is_lost(attempt: StrokeFacts) -> bool:
    """Whether it was missed or cancelled, and nothing else came of its presses."""
    is_own = attempt.trigger is None and not attempt.renewed
    return is_own and any(press.fate == "nothing" for press in attempt.presses)


def find_rescues(run: Explanation, reread: Reread) -> dict[str, Rescue | None]:
    """For each action that an obstacle cost presses. None is that no buffer saves any.

    Those that lost the most are each tried alone, and the last trial has all the rest.
    """
    trials = _Trials(run, reread)
    ranked = sorted(trials.missed, key=lambda name: -len(trials.missed[name]))
    alone, rest = ranked[: MAX_TRIALS - 1], ranked[MAX_TRIALS - 1 :]
    groups = [[name] for name in alone] + ([rest] if rest else [])
    rescues: dict[str, Rescue | None] = dict.fromkeys(ranked)
    for number, group in enumerate(groups, 1):
        rescues |= trials.rescues(group, f"trying buffers, {number} of {len(groups)}")
    return rescues


class _Trials:
    def __init__(self, run: Explanation, reread: Reread) -> None:
        self._configs = run.configs
        self._tick_hz = run.configs[0].tick_hz
        self._reread = reread
        attempts = [each for facts in run.players.values() for each in facts.attempts]
        self._worked = _moments(key_of(each) for each in attempts if each.trigger)
        self.missed: dict[str, list[StoryKey]] = {}
        for attempt in attempts:
            if attempt.is_missed and attempt.waited_for and is_lost(attempt):
                self.missed.setdefault(attempt.action, []).append(key_of(attempt))

    def rescues(self, actions: Sequence[str], doing: str) -> dict[str, Rescue]:
        longest = MAX_BUFFER_S * self._tick_hz
        fired = dict(self._run(dict.fromkeys(actions, longest), doing))
        buffers = {name: 1 for name in actions if any(key in fired for key in self.missed[name])}
        for key, (begin_tick, _) in fired.items():
            if key.action in buffers and not key.renewal:
                wait = begin_tick - tick_taking(key.input_ns, self._tick_hz)
                buffers[key.action] = min(max(buffers[key.action], wait + 1), longest)
        if len(actions) > 1 and buffers:
            fired = dict(self._run(buffers, doing))
        elif buffers:
            ((name, ticks),) = buffers.items()
            buffers[name] = _shortest(ticks, lambda n: _gives(self._run({name: n}, doing), fired))
        lost = len(self._worked - _moments(fired))
        rescues = {}
        for name, ticks in buffers.items():
            saved = {key: fired[key][1] for key in self.missed[name] if key in fired}
            rescues[name] = Rescue(ticks, saved, lost, len(buffers) - 1)
        return rescues

    def _run(self, buffers: _Buffers, doing: str) -> Iterator[_Firing]:
        changed = {config.text: _with_buffers(config, buffers) for config in self._configs}
        events = _reloading(self._reread(doing), changed)
        stories = presses_in(replay(changed[self._configs[0].text], events))
        return ((s.key, (s.first.tick, s.trigger.tick)) for s in stories if s.trigger)


def _shortest(longest_wait: int, does_as_well: Callable[[int], bool]) -> int:
    """The longest wait is the answer, unless the buffer did not age through all of it: it began
    at a release, say, or stood still in hit-stop."""
    if longest_wait == 1 or not does_as_well(longest_wait - 1):
        return longest_wait
    return bisect_left(range(longest_wait - 1), True, lo=1, key=does_as_well)


def _gives(firings: Iterable[_Firing], wanted: Mapping[StoryKey, tuple[int, int]]) -> bool:
    """A replay that goes another way is given up there."""
    count = 0
    for key, ticks in firings:
        if wanted.get(key) != ticks:
            return False
        count += 1
    return count == len(wanted)


def _moments(keys: Iterable[StoryKey]) -> set[tuple[int, int]]:
    return {(key.player, key.input_ns) for key in keys}


def _with_buffers(config: Config, buffers: _Buffers) -> Config:
    def changed(spec: ActionSpec) -> ActionSpec:
        return replace(spec, buffer_ticks=buffers[spec.name]) if spec.name in buffers else spec

    bound = {name: changed(spec) for name, spec in config.bound.items()}
    return replace(config, actions=tuple(map(changed, config.actions)), bound=bound)


def _reloading(events: Iterable[Event], by_text: Mapping[str, Config]) -> Iterator[Event]:
    for event in events:
        if isinstance(event, Reconfigure):
            yield ParsedReconfigure(event.time_ns, event.text, by_text[event.text])
        else:
            yield event
