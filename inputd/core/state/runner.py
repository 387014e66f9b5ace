"""The state of a `Runner` that plays no file and is never reloaded, and of its stepped clock."""

from collections import defaultdict
from itertools import count
from typing import Any

from inputd.core.clocks import SteppedClock
from inputd.core.engine.clock import NEVER
from inputd.core.events import Order, Plug, Report, Unplug
from inputd.core.pipeline import Pipeline
from inputd.core.queue import EventQueue, Origin
from inputd.core.runner import Runner
from inputd.core.state.forms import (
    Form,
    Layout,
    Scope,
    Spares,
    keyed,
    many,
    one_of,
    pair,
    require,
    struct,
    unordered,
)
from inputd.core.state.pads import IDENTITY, PAD, SEATING, WINDOW, FlatZones
from inputd.core.state.player import PLAYER
from inputd.core.state.values import COMMAND, Key, Levels, Nanoseconds, Number, Tick
from inputd_protocol.keyboard import KeyScreen
from inputd_protocol.ticks import tick_time_ns

ORDER = struct(Order, time_ns=Nanoseconds, player=Number, command=COMMAND)

_EVENT = one_of(
    {
        Report: struct(Report, time_ns=Nanoseconds, values=Levels),
        Order: ORDER,
        Plug: struct(
            Plug,
            time_ns=Nanoseconds,
            identity=IDENTITY,
            player=Number,
            values=Levels,
            flat_zones=FlatZones,
        ),
        Unplug: struct(Unplug, time_ns=Nanoseconds),
    }
)
_WAITING = many(pair(Origin, _EVENT))


def _pack_heap(heap: Any, scope: Scope) -> Any:
    return _WAITING.pack([(origin, event) for _, origin, _, event in sorted(heap)], scope)


def _queue_again(queue: EventQueue[Any], _: Scope) -> None:
    waiting: Any = queue._heap
    queue._heap, queue._arrivals = [], count()
    for origin, event in waiting:
        queue.add(event, origin)


def _finish_pipeline(pipeline: Pipeline, _: Scope) -> None:
    players = pipeline._players
    numbers = [player.number for player in players.values()]
    require([*players] == numbers == sorted(numbers), "the players are mixed up")
    require(all(pad.player in players for pad in pipeline._pads.values()), "a pad has no player")
    require(pipeline._windows.keys() <= players.keys(), "a keyboard has no player")
    pipeline.timer_tick = pipeline._first_timer_tick()
    pipeline.rebound_controls = pipeline._find_rebound_controls()


def _check_clock(clock: SteppedClock, _: Scope) -> None:
    """A timer that was overdue would run a tick for each that it had missed."""
    runner, tick = clock._runner, clock._tick
    clock.allowed_tick = tick
    require(tick >= 0 and tick_time_ns(tick, runner.tick_hz) < NEVER // 2, "there is no such tick")
    due = runner.next_tick()
    require(runner._tick <= tick and (due is None or tick < due), "a tick is overdue")
    for player in runner._pipeline._players.values():
        own = player._clock
        is_past = 0 <= own.scaled._since_at <= own.now <= own.tick <= runner._tick
        require(is_past and own.paused == (own.tick < own._resume_tick), "a player's time is wrong")


def spares_in(runner: Runner) -> Spares:
    pipeline = runner._pipeline
    pads = ((pad.identity, pad) for pad in pipeline._pads.values())
    return dict([*pipeline._players.items(), *pads])


_SCREEN = Layout({"_told_any": bool, "named": unordered(Key), "_hidden": unordered(Key)})

RUNNER = Layout(
    {
        "_tick": Tick,
        "_pipeline": Layout(
            {
                "_players": keyed(Number, PLAYER),
                "_pads": keyed(str, PAD),
                "_windows": keyed(Number, WINDOW),
            },
            given="config timer_tick rebound_controls _guards _summon _stand_ins _told_config",
            idle="closed _resumes _told_legends",
            then=_finish_pipeline,
        ),
        "_privacy": Layout(
            {
                "_screens": keyed(
                    Number,
                    _SCREEN.made_by(lambda *_: KeyScreen()),
                    lambda screens: defaultdict(KeyScreen, screens),
                )
            },
            given="_player",
            idle="_hearers _deaf_until _binding",
        ),
        "_seating": SEATING,
        "_queue": Layout(
            {"_heap": Form(_WAITING.wire, _pack_heap, _WAITING.unpack)},
            given="_arrivals",
            then=_queue_again,
        ),
    },
    given="tick_hz on_lines before_tick _playback",
    idle="_upcoming _close_when_done _record",
)
CLOCK = Layout({"_tick": Tick}, given="started allowed_tick _runner _tick_hz", check=_check_clock)
