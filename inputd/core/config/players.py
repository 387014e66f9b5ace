"""Reads `[players.N]`: the bindings that are one player's own."""

from collections.abc import Mapping, Sequence
from functools import partial

from inputd.core.config.actions import MAX_ACTIONS, read_chord
from inputd.core.config.axes import MAX_AXES
from inputd.core.config.bindings import MAX_BINDINGS, read_axis_sources
from inputd.core.config.document import Value
from inputd.core.config.model import ActionSpec, AxisSources, AxisSpec, Chord, OwnBindings
from inputd.core.config.references import BadReferenceError, resolve
from inputd.errors import no_such
from inputd_protocol.table import MAX_PLAYERS

MAX_OWN_CHORDS = 131_072  # of all the players' actions together, which bounds the time to read them

_NUMBERS = {str(number): number for number in range(1, MAX_PLAYERS + 1)}


def read_players(
    value: Value, actions: Sequence[ActionSpec], axes: Sequence[AxisSpec]
) -> dict[int, OwnBindings]:
    players, chords = {}, 0
    read = partial(_read_player, actions=actions, axes={axis.name: axis for axis in axes})
    for key, table in value.entries(MAX_PLAYERS).items():
        if key not in _NUMBERS:
            table.note(f"name a player by a number from 1 to {MAX_PLAYERS}, as in [players.2]")
        elif own := table.attempt(read, None):
            players[_NUMBERS[key]] = own
            chords += sum(map(_count_chords, own.bound.values()))
            if chords > MAX_OWN_CHORDS:
                table.fail(f"the players have more than {MAX_OWN_CHORDS:,} bindings in all")
    return players


def _read_player(
    value: Value, actions: Sequence[ActionSpec], axes: Mapping[str, AxisSpec]
) -> OwnBindings:
    names = dict.fromkeys(action.name for action in actions)
    binds: dict[str, tuple[Chord, ...]] = {}
    sources: dict[str, AxisSources] = {}
    for name, entry in value.entries(MAX_ACTIONS + MAX_AXES).items():
        if name in names:
            chords = entry.each(partial(read_chord, actions=names), MAX_BINDINGS)
            binds[name] = tuple(dict.fromkeys(chords))
        elif name in axes:
            sources[name] = entry.attempt(read_axis_sources, AxisSources())
            if cause := axes[name].misfit(sources[name]):
                entry.note(cause)
        else:
            entry.note(no_such("action or axis", name, (*names, *axes)))
    try:
        return OwnBindings(binds, sources, resolve(actions, binds))
    except BadReferenceError as error:
        at_fault = [name for name in error.actions if name in binds]
        if not at_fault and value.mistakes:  # it is the actions' own, and has been told
            return OwnBindings({}, sources, {})
        (value.child(at_fault[0]) if at_fault else value).fail(str(error))


def _count_chords(action: ActionSpec) -> int:
    return len(action.bind) + sum(1 for _ in (action.sequence.choices() if action.sequence else ()))
