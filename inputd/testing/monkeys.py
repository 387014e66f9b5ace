"""A Hypothesis strategy for scripts that mash whatever a config binds."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from inputd.core.config import Config, parse_config
from inputd.core.config.model import AxisSpec, Chord, Direction, Motion
from inputd.core.controls import ANY_BUTTON, MOTIONS, ControlKind, kind_of, parse_control
from inputd.io.files import load_config
from inputd_protocol.table import MAX_PLAYERS

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_STEP_TICKS = 2  # of a sequence
_LONG_TICKS = (10, 15, 30, 60, 120, 240)
_RHYTHMS = [(repeats, gap) for repeats in (1, 2, 3, 4) for gap in (0, 1, 2, 4, 8)]
_HALFWAY = 0.6  # past the default deadzone and threshold, and well short of the end
_MOVES = ("20 0", "-20 0", "0 20", "0 -20")
_MAX_LISTS = 8  # of players' mashes. Further players share them, or examples would grow too large


class _Step(NamedTuple):
    """A line of a gesture, which is held for a length that is drawn."""

    words: str  # `{length}` stands for that
    delay_ticks: int = 0
    follows_length: bool = False


_Gesture = tuple[_Step, ...]
_Move = tuple[int, _Gesture]  # with its player


class _Mash(NamedTuple):
    move: _Move
    tick: int
    length_ticks: int
    rhythm: tuple[int, int]  # how often, and with how many ticks between


class _Script(str):
    """Hypothesis prints it as it would be written in a test."""

    __slots__ = ()

    def __repr__(self) -> str:
        return '"""\n' + "".join(f"    {line}\n" for line in self.splitlines()) + '"""'

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        for number, line in enumerate(repr(self).splitlines()):
            if number:
                printer.break_()
            printer.text(line)


def monkey(
    config: str | os.PathLike[str] | None = None,
    *,
    toml: str | None = None,
    players: int = 1,
    ticks: int = 60,
    without: Iterable[str] = (),
) -> "SearchStrategy[str]":
    """Scripts in which players 1 to `players` mash on ticks 1 to `ticks`. Needs Hypothesis.

    It uses every control that the config binds, but for those in `without`.
    """
    try:
        from hypothesis import strategies
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("monkey() needs Hypothesis: pip install hypothesis") from error
    if toml is not None and config is not None:
        raise ValueError("give the config as a file or as toml=, not both")
    if players not in range(1, MAX_PLAYERS + 1):
        raise ValueError(f"players is a number from 1 to {MAX_PLAYERS}, not {players!r}")
    if not isinstance(ticks, int) or ticks < 1:
        raise ValueError(f"ticks is a whole number from 1, not {ticks!r}")
    path = None if config is None else Path(config)
    parsed = load_config(path) if toml is None else parse_config(toml, "the config")
    avoided = _controls([without] if isinstance(without, str) else without)
    # Each player has a list of its own, so that four are each as busy as one. All steering has
    # another, or the dozen gestures of an axis would crowd out the buttons.
    moves: dict[int | None, list[_Move]] = {}
    for player in range(1, players + 1):
        for gesture, steers in dict(_gestures(parsed, player, avoided)).items():
            moves.setdefault(None if steers else player % _MAX_LISTS, []).append((player, gesture))
    if not moves:
        raise ValueError(f"{parsed.origin} binds nothing that a monkey could press")
    # Each has a tick of its own, so that taking one away leaves the timing of the rest. Repeats
    # make a short list busy, and a long one would take a daemon for each step of its shrinking.
    lengths = [*range(1, 7), *(each for each in _LONG_TICKS if each <= ticks)]
    mashes = (
        strategies.builds(
            _Mash,
            strategies.sampled_from(each),
            strategies.integers(1, ticks),
            strategies.sampled_from(lengths),
            # As one draw, since Hypothesis fails to shrink away an item that takes more than four.
            strategies.sampled_from(_RHYTHMS),
        )
        for each in moves.values()
    )
    return strategies.tuples(*map(strategies.lists, mashes)).map(partial(_script, ticks))


def _script(last_tick: int, lists: Iterable[list[_Mash]]) -> str:
    lines = []
    for (player, gesture), first_tick, length, (repeats, gap) in chain(*lists):
        period = gesture[-1].delay_ticks + length + gap
        for tick in range(first_tick, last_tick + 1, period)[:repeats]:
            for words, delay, follows_length in gesture:
                text = f"p{player} {words.format(length=f'{length}t')}"
                lines.append((tick + delay + length * follows_length, text))
    lines.sort(key=lambda line: line[0])
    return _Script("".join(f"{tick}t {words}\n" for tick, words in lines))


def _controls(words: Iterable[str]) -> set[str]:
    """A stick or the d-pad stands for its directions."""
    names = set(map(parse_control, words))
    return names | {f"{name}_{way}" for name in names for way in ("up", "down", "left", "right")}


def _gestures(config: Config, player: int, avoided: set[str]) -> Iterator[tuple[_Gesture, bool]]:
    """The simplest first, since that is what a failure shrinks to, each with whether it steers."""
    own = config.players.get(player)
    actions = (own.bound if own else config.bound).values()
    axes = (own.axes.get(axis.name, axis.sources) if own else axis.sources for axis in config.axes)
    chords = [chord for action in actions for chord in action.bind]
    chords = [frozenset({"south"}) if chord == {ANY_BUTTON} else chord for chord in chords]
    motions = [m for action in actions if action.sequence for m in action.sequence.motions]
    sequences = [
        list(_taps(motion, config.sequence_axis, facing))
        for motion in filter(all, motions)  # a step may name only an action that is unbound
        for facing in (1, -1)
    ]
    sequences = [taps for taps in sequences if all(avoided.isdisjoint(tap[0]) for tap in taps)]
    controls = [control for chord in chords for control in sorted(chord)]
    of_axes = [control for sources in axes for control in sorted(sources.controls)]
    steering = set(of_axes).difference(controls)
    controls += of_axes
    controls += [control for taps in sequences for tap in taps for control in sorted(tap[0])]
    controls = [each for each in controls if each not in avoided and each != ANY_BUTTON]
    for chord in *(frozenset({each}) for each in controls if each not in MOTIONS), *chords:
        if avoided.isdisjoint(chord):
            yield (_Step(f"tap {' '.join(sorted(chord))} {{length}}"),), chord <= steering
    for control in controls:
        if control in MOTIONS:
            yield from (((_Step(f"move {control} {move}"),), True) for move in _MOVES)
        elif kind_of(control) is not ControlKind.BUTTON:
            halfway = _Step(f"set {control} {_HALFWAY}"), _Step(f"release {control}", 0, True)
            yield halfway, control in steering
    for taps in filter(None, sequences):
        steps = (
            _Step(f"tap {' '.join(sorted(chord))} {length}t", delay)
            for chord, delay, length in taps
        )
        yield tuple(steps), False


def _taps(motion: Motion, axis: AxisSpec, facing: int) -> Iterator[tuple[Chord, int, int]]:
    """A sequence done properly, as chance never would: each step's controls, delay and length."""
    delay, last = 0, frozenset[str]()
    for choice, *_ in motion:
        chord = choice.controls | _pointing(choice.direction, axis, facing)
        delay += chord == last  # a tap of the same controls must be seen to end
        length = max(_STEP_TICKS, choice.hold_ticks + 1)
        if chord:
            yield chord, delay, length
        delay, last = delay + length, chord


def _pointing(direction: Direction | None, axis: AxisSpec, facing: int) -> Chord:
    if direction is None or not axis.bind:
        return frozenset()
    # Buttons if there are any, as a stick's filter takes a quick turn for a bounce.
    binding = min(axis.bind, key=lambda each: "stick" in str(each))
    signs = direction.x * (facing if direction.relative else 1), direction.y
    pushed = (ends[sign > 0] for ends, sign in zip(binding, signs, strict=False) if sign)
    return frozenset(filter(None, pushed))
