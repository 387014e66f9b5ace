"""The bindings in force in one context, laid out for looking up by input. Nothing here changes."""

from collections.abc import Mapping
from weakref import WeakValueDictionary

from inputd.core.config.model import ActionSpec, Chord, Config
from inputd.core.engine.motions import Motions


class BindingIndex:
    def __init__(
        self, config: Config, bound: Mapping[str, ActionSpec], context: str | None
    ) -> None:
        self._source = bound  # kept alive, so that its id stays its own
        specs = [spec for spec in bound.values() if spec.is_in(context)]
        self.actions: dict[Chord, list[str]] = {}
        for spec in specs:
            for chord in spec.bind:
                self.actions.setdefault(chord, []).append(spec.name)
        self.motions = Motions(specs, config.sequence_axis, config.chord_window_ticks)
        self.chords_with: dict[str, list[Chord]] = {}  # for each control, the longest first
        last_steps = (each for each in self.motions.last_chords if each not in self.actions)
        chords = (each for each in dict.fromkeys([*last_steps, *self.actions]) if len(each) > 1)
        for chord in sorted(chords, key=len, reverse=True):
            for control in chord:
                self.chords_with.setdefault(control, []).append(chord)


_IN_USE: WeakValueDictionary[tuple[int, str | None], BindingIndex] = WeakValueDictionary()


def shared_index(
    config: Config, bound: Mapping[str, ActionSpec], context: str | None
) -> BindingIndex:
    """Players who have rebound nothing share one, so that a reload works it out once."""
    key = id(bound), context
    index = _IN_USE.get(key)
    if index is None:
        index = _IN_USE[key] = BindingIndex(config, bound, context)
    return index
