"""The bindings in force in one context, laid out for looking up by input. Nothing here changes."""

from collections.abc import Mapping

from inputd.core.config.model import ActionSpec, AxisSpec, Chord
from inputd.core.config.parse import bound_controls
from inputd.core.controls import ANY_BUTTON
from inputd.core.engine.motions import Motions


class BindingIndex:
    def __init__(
        self, bound: Mapping[str, ActionSpec], context: str | None, axis: AxisSpec, chord_ticks: int
    ) -> None:
        specs = [spec for spec in bound.values() if not spec.contexts or context in spec.contexts]
        self.actions: dict[Chord, list[str]] = {}
        for spec in specs:
            for chord in spec.bind:
                self.actions.setdefault(chord, []).append(spec.name)
        self.motions = Motions(specs, axis, chord_ticks)
        steps = bound_controls((entry.action for entry in self.motions.entries), (), axis)
        self.has_any_button = ANY_BUTTON in frozenset(steps).union(*self.actions)
        self.chords_with: dict[str, list[Chord]] = {}  # for each control, the longest first
        last_steps = (each for each in self.motions.last_chords if each not in self.actions)
        chords = (each for each in dict.fromkeys([*last_steps, *self.actions]) if len(each) > 1)
        for chord in sorted(chords, key=len, reverse=True):
            for control in chord:
                self.chords_with.setdefault(control, []).append(chord)
