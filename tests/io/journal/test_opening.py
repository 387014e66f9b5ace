"""The opening of a journal's part accounts for every attribute that a saved state has.

The two describe one engine: a state exactly and for one version, an opening for ever and only at a
quiet moment. So an attribute that is added to `inputd/core/state/` needs a place in a table here.
"""

import random
import re
from collections import defaultdict

from inputd.core.runner import Runner
from inputd.core.state.forms import Layout, Scope
from inputd.core.state.runner import RUNNER
from inputd_protocol.ticks import SECOND_NS
from tests.support import random_play
from tests.support.bursts import bursts

SEEDS = (2, 54)  # each is quiet with a capture, a listen, key labels, rebinds and a time scale

# The same after the opening: it carries them, or they are empty whenever `is_quiet`.
ALIKE = """
    Pipeline._players Pipeline._pads Pipeline._windows
    _Pad.player _Pad.identity _Pad.flat_zones PadFilter.next_ns PadFilter._sticks
    StickFilter.raw StickFilter.stale StickFilter.bounce Gate.shown Gate.deadline_ns
    TravelFilter.raw TravelFilter._flat_zones Thresholds._pad Thresholds._down Thresholds.strengths
    Player.number Player.next_tick Player._captured Player._dropping_input
    PlayerClock.tick PlayerClock.paused Timer.rate DeferredCommands.waiting
    Scheme._context Scheme._wanted_context Flags._on Flags._wishes
    Axes.is_moving Axes._muted Axes._pads Axes._buttons Axes._values Axes._totals
    Devices.last_used Devices._family Devices._families Devices.labels
    Actions._last_id Actions.engaged Action.may_be_followed Action.repeat_at
    Action.held Action.waiting Action.undecided Action.activation
    Bindings._decides_at Bindings._down Bindings._buttons Bindings._sequences
    Chords._down Chords.held_back Sequences._down
"""
# By the reason that no edge differs for it, which test_parts.py checks.
UNALIKE = {
    "a clock, which starts anew": """
        PlayerClock.now Timer._since_at Timer._since_parts Timer._rate_before PadFilter._now_ns
    """,
    "a reading of one, which `remember` gives as a span": """
        Action.stopped_at Action.stopped_parts Shared.cooled_parts Flags._spent_parts
    """,
    "it is over when `is_quiet`": """
        Actions._changed_at PlayerClock._resume_tick Output._rumbles_until_ns
        Flags.lingers_until Flags._turned_off Gate._peak Gate._shut_ns Gate._still_since Gate._trail
    """,
    "`commands` leaves out what has no effect": "Scheme._choices Scheme.listening",
    "an action is made when it is first needed": "Actions.by_name",
    "a player who has had no step has yet to read axes that are at rest": "Axes._moved",
}
# At a quiet moment there are none, or only those of a motion that can go no further.
OF_PLAY = ("Activation.", "Stroke.", "Gesture.", "Press.")


def attributes(pipeline, monkeypatch):
    """By `Class.attribute`, its value in each object that a state would hold."""
    found = defaultdict(list)

    def note(layout, target):
        if getattr(target, "stopped_at", 0) is not None:  # else an action that has never run
            for name in layout._places.keys() - layout._parts.keys():
                found[f"{type(target).__name__}.{name}"].append(in_words(getattr(target, name)))

    monkeypatch.setattr(Layout, "_audit", note)
    scope = Scope(pipeline.config, {})
    scope.audits = True
    RUNNER._parts["_pipeline"].pack(pipeline, scope)
    return {name: sorted(values) for name, values in found.items() if not name.startswith(OF_PLAY)}


def in_words(value):
    if isinstance(value, dict | set | frozenset):
        value = sorted(map(repr, value.items() if isinstance(value, dict) else value))
    return re.sub(" at 0x[0-9a-fA-F]+", "", repr(value))


def play(seed, before_tick):
    rng = random.Random(seed)
    runner = Runner(random_play.random_config(rng, game=True))
    runner.before_tick = before_tick
    for event in (events := bursts(rng)):
        runner.add(event)
    lines, last_tick = [], events[-1].time_ns * 60 // SECOND_NS
    while (tick := runner.next_tick()) is not None and tick < last_tick:
        lines += runner.run(tick)
    return lines


def test_an_opening_restores_each_attribute_of_a_state_or_is_known_not_to(monkeypatch):
    seen, unalike = set(), set()

    def compare(tick, live):
        if tick >= 2 and live.is_quiet(tick - 1):
            resumed = Runner(live.config)
            for event in live.opening(tick - 1):
                resumed.play(event)
            ours, theirs = (attributes(each, monkeypatch) for each in (live, resumed._pipeline))
            seen.update(ours)
            unalike.update(name for name in ours if ours[name] != theirs.get(name))

    for seed in SEEDS:
        play(seed, compare)
    excused = set(" ".join(UNALIKE.values()).split())
    assert seen == {*ALIKE.split(), *excused}
    assert unalike - excused == set()


def test_to_write_an_opening_changes_nothing_that_the_game_gets():
    """It moves the players' clocks on, and may come in the middle of play."""

    def cut(tick, pipeline):
        if tick >= 2:
            pipeline.is_quiet(tick - 1)
            list(pipeline.opening(tick - 1))

    for seed in SEEDS:
        assert play(seed, cut) == play(seed, None) != []
