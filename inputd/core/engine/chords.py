"""Holds a press back until it is known which chord, if any, it is part of."""

from collections.abc import Callable, Collection, Mapping, Sequence

from inputd.core.config.model import Chord
from inputd.core.engine.gestures import Completion, Press
from inputd.core.engine.index import BindingIndex

# Presses that act as one, in the order in which they were made.
Group = Sequence[Press]


class Chords:
    def __init__(self, counts: Callable[[Completion], bool]) -> None:
        self._counts = counts
        self.held_back: list[Press] = []  # oldest first
        self._down: list[Press] = []
        self._bound: Collection[Chord] = ()
        self._with_member: Mapping[str, Sequence[Chord]] = {}

    def configure(self, index: BindingIndex) -> None:
        """A sequence's last step is waited for too, but is a chord only if it completes that."""
        self._bound, self._with_member = index.actions, index.chords_with

    def forget(self) -> None:
        """Let no control that is now down join a chord."""
        self._down.clear()

    def press(self, press: Press) -> Group:
        """The presses to pass on now: none, if a chord or a longer chord may yet be made."""
        chords = self._with_member.get(press.control)
        if chords is None:
            return (press,)
        self._down.append(press)
        self.held_back.append(press)
        group = self._longest_chord(press)
        controls = {member.control for member in group}
        return () if not group or any(controls < chord for chord in chords) else self._pass(group)

    def release(self, press: Press) -> Group:
        """The presses that can wait no longer because this one is going up."""
        if press not in self._down:
            return ()
        group = self.decide(press)
        self._down.remove(press)
        return group

    def decide(self, press: Press) -> Group:
        """Stop waiting: give the longest chord that this press is in, or else the press alone."""
        alone = (press,) if press in self.held_back else ()
        return self._pass(self._longest_chord(press) or alone)

    def _pass(self, group: Group) -> Group:
        self.held_back = [press for press in self.held_back if press not in group]
        return group

    def _longest_chord(self, press: Press) -> Group:
        newest = {each.control: each for each in self._down} | {press.control: press}
        for chord in self._with_member.get(press.control, ()):
            if chord <= newest.keys():
                group = sorted((newest[control] for control in chord), key=self._down.index)
                is_open = any(each in self.held_back for each in group) and not _partly_fired(group)
                if is_open and (chord in self._bound or self.ended_by(group)):
                    return group
        return ()

    def ended_by(self, group: Group) -> list[Completion]:
        """The sequences that count as things stand now, and whose last step is just these."""
        ended = (each for each in group[-1].completions if each.mark.presses == tuple(group))
        return list(filter(self._counts, ended))


def _partly_fired(group: Group) -> bool:
    """Whether a shorter binding, made of these very presses, is down."""
    return any(
        all(member in group for member in gesture.presses)
        for press in group
        for gesture in press.gestures
    )
