"""Turns a player's presses into gestures, and hands those to the actions bound to them."""

import math
from collections.abc import Iterable, Sequence
from itertools import filterfalse

from msgspec.structs import replace

from inputd.core.config.model import FACING_FLAG
from inputd.core.controls import ANY_BUTTON, is_pressable_button
from inputd.core.engine.actions import Actions
from inputd.core.engine.chords import Chords, Group
from inputd.core.engine.clock import PlayerClock, earlier
from inputd.core.engine.flags import Flags
from inputd.core.engine.gestures import Arrival, Completion, Gesture, Press
from inputd.core.engine.index import BindingIndex
from inputd.core.engine.sequences import Found, Sequences
from inputd.core.engine.steps import Cue
from inputd.core.engine.witness import Witness
from inputd.core.events import Reading


class Bindings:
    def __init__(
        self,
        index: BindingIndex,
        actions: Actions,
        flags: Flags,
        clock: PlayerClock,
        witness: Witness | None,
    ) -> None:
        self._witness = witness
        self._actions = actions
        self._flags = flags
        self._clock = clock
        self._down: dict[tuple[str, str], Press] = {}  # by pad and control
        self._unread: list[Arrival] = []  # empty between ticks
        self._chords = Chords(self._counts)
        self._decides_at: int | None = None  # when the first stroke that `unless` holds is free
        self._buttons: dict[str, set[str]] = {}  # those that hold `any_button` down, by pad
        self.configure(index)

    def configure(self, index: BindingIndex) -> None:
        """Bind just these actions from now on. Gestures that are down stay with their own."""
        self._index = index
        self._forget_completions()
        self._chords.configure(index)
        self._sequences = (
            Sequences(index.motions, self._faces_right) if index.motions.entries else None
        )
        if self._witness is not None:
            self._witness.on_bindings(index, self._faces_right)
        self._restart_sequences()

    def add(self, reading: Reading) -> None:
        """It waits for `catch_up`, since the inputs of one tick count together."""
        if self._index.has_any_button or self._buttons or ANY_BUTTON in reading.values:
            reading = self._with_any_button(reading)
        if reading.pressed or reading.released or self._unread:
            self._unread.append(Arrival(reading, self._clock.now))
        elif self._down:
            self._note_peaks(reading)

    def catch_up(self) -> None:
        if not self._unread:
            return
        arrivals, self._unread = self._unread, []
        found: Found = {}
        if self._sequences is not None or self._witness is not None:
            found = self._follow([a for a in arrivals if a.pressed or a.reading.released])
        for arrival in arrivals:
            if self._down:
                self._note_peaks(arrival.reading)
            if arrival.pressed or arrival.reading.released:
                self._apply(arrival, found)

    def close_windows(self) -> None:
        """End the waits for a chord or a sequence that can no longer come."""
        while self._chords.held_back and self._chord_closes_at() <= self._clock.now:
            self._pass_on(self._chords.decide(self._chords.held_back[0]))
        self._decides_at = (
            self._actions.decide_unless(self._could_use) if self._actions.engaged else None
        )

    def timer_at(self) -> int | None:
        if not self._chords.held_back:
            return self._decides_at
        return earlier(self._chord_closes_at(), self._decides_at)

    def is_quiet(self) -> bool:
        sequences = self._sequences
        return not (self._down or (sequences and sequences.is_under_way(self._clock.now)))

    def flush(self) -> None:
        """Pass on whatever is held back, so that no press vanishes without an edge."""
        while self._chords.held_back:
            self._pass_on(self._chords.decide(self._chords.held_back[0]))

    def note_charges(self) -> None:
        """A held control can start or stop charging with no input, as when the player turns."""
        if self._sequences is not None:
            self._sequences.note_charges(self._clock.now)
        if self._witness is not None:
            self._witness.on_turned_round()

    def require_fresh_presses(self) -> None:
        """Let no control that is now down be part of a new chord."""
        self._chords.forget()

    def forget(self) -> None:
        """Take every control to be up, with no word to the actions."""
        self._forget_completions()
        self._down.clear()
        self._buttons.clear()
        self._chords.forget()
        self._restart_sequences()

    def unplug(self, pad: str, reason: str) -> None:
        self.catch_up()
        self._buttons.pop(pad, None)
        keys = [(pad, control) for _, control in self._down]
        lifted = [press for key in keys if (press := self._down.pop(key, None))]
        self._stop_waiting(lifted)
        self._actions.void(reason, pad)
        self._release(lifted)
        self._restart_sequences()

    def _forget_completions(self) -> None:
        for press in self._down.values():
            press.completions = ()

    def _with_any_button(self, reading: Reading) -> Reading:
        """As a reading has it, it is a key with no name. From here on it is the pad's own."""
        before = self._buttons.pop(reading.pad, set())
        held = before.difference(reading.released)
        if self._index.has_any_button:
            held.update(filter(is_pressable_button, reading.pressed))
        if held:
            self._buttons[reading.pad] = held
        pressed, released = (
            tuple(each for each in controls if each != ANY_BUTTON)
            for controls in (reading.pressed, reading.released)
        )
        return replace(
            reading,
            values={**reading.values, ANY_BUTTON: float(bool(held))},
            pressed=(*pressed, ANY_BUTTON) if held and not before else pressed,
            released=(*released, ANY_BUTTON) if before and not held else released,
        )

    def _note_peaks(self, reading: Reading) -> None:
        for control, strength in reading.values.items():
            press = self._down.get((reading.pad, control))
            if press is not None and strength > press.peak:
                press.peak = strength

    def _follow(self, moves: Sequence[Arrival]) -> Found:
        found = self._sequences.follow(moves, self._clock.now) if self._sequences and moves else {}
        if self._witness is not None and moves:
            self._witness.on_arrivals(moves, found)
        return found

    def _apply(self, arrival: Arrival, found: Found) -> None:
        lifted = arrival.move(self._down)
        if lifted:
            self._stop_waiting(lifted)
        if found and (turned := self._kept(found.get(Cue("turn", arrival), ()))):
            self._hold_down(self._winning(turned, arrival.reading))
        for press in arrival.pressed:
            if found:
                press.completions = found.get(Cue("press", arrival, press), ())
            self._pass_on(self._chords.press(press))
        # After the presses, so that going from one binding of an action to another is one stroke.
        if lifted:
            self._release(lifted)
        for press in lifted if found else ():
            # The recogniser ran ahead, and could not know of a press that has won since.
            ended = () if press.has_completed else found.get(Cue("release", arrival, press), ())
            if let_go := self._kept(ended):
                tap = self._winning(let_go, arrival.reading)
                self._hand_over(tap)
                self._actions.release(tap)

    def _kept(self, completions: Sequence[Completion]) -> list[Completion]:
        self._tell_fallen(completions)
        return list(filter(self._counts, completions))

    def _tell_fallen(self, completions: Iterable[Completion]) -> None:
        if self._witness is not None:
            for completion in filterfalse(self._counts, completions):
                self._witness.on_fell_through(completion)

    def _stop_waiting(self, lifted: Iterable[Press]) -> None:
        for press in lifted:
            if group := self._chords.release(press):
                self._pass_on(group)

    def _pass_on(self, group: Group) -> None:
        if not group:
            return
        if self._witness is not None:
            self._tell_fallen(each for press in group for each in press.completions)
        if group[-1].completions and (completions := self._chords.ended_by(group)):
            for press in group:
                press.has_completed = True
            self._hold_down(self._winning(completions, group[-1]))
        elif actions := self._index.actions.get(frozenset([press.control for press in group])):
            self._hold_down(Gesture(actions, group, group[-1]))

    def _winning(self, completions: Sequence[Completion], cause: Press | Reading) -> Gesture:
        """Of sequences that end in the same input, those with the most steps win."""
        most = max(len(each.steps) for each in completions)
        winners = {each.action.name: each for each in completions if len(each.steps) == most}
        for name, winner in winners.items():
            for press in (press for mark in winner.mark.trail() for press in mark.presses):
                press.part_of += () if name in press.part_of else (name,)
        self._actions.drop_excluded()
        return Gesture(list(winners), completions[0].mark.presses, cause, list(winners.values()))

    def _hold_down(self, gesture: Gesture) -> None:
        for press in gesture.presses:
            press.gestures.append(gesture)
        self._hand_over(gesture)

    def _hand_over(self, gesture: Gesture) -> None:
        if self._witness is not None:
            self._witness.on_gesture(gesture)
        self._actions.press(gesture)

    def _release(self, lifted: Iterable[Press]) -> None:
        for press in lifted:
            press.completions = ()  # or mashing would chain each press to all before it
            for gesture in tuple(press.gestures):
                for member in gesture.presses:
                    member.gestures.remove(gesture)
                self._actions.release(gesture)

    def _counts(self, completion: Completion) -> bool:
        """Whether it does not fall through. That is asked only as its press is passed on."""
        action = completion.action
        assert action.sequence is not None
        return not action.sequence.fall_through or self._flags.hold(action.requires)

    def _could_use(self, action: str, presses: Sequence[Press]) -> float:
        """Up to which moment one of these presses could become part of that action's sequence."""
        for held_back in self._chords.held_back:
            for each in held_back.completions:
                used = (press for mark in each.mark.trail() for press in mark.presses)
                if each.action.name == action and any(press in presses for press in used):
                    return math.inf  # until the chord's own timer has decided
        return self._sequences.could_use(action, presses) if self._sequences else -math.inf

    def _chord_closes_at(self) -> int:
        return self._chords.held_back[0].at + self._index.motions.chord_ticks

    def _faces_right(self) -> bool:
        return self._flags.is_on(FACING_FLAG)

    def _restart_sequences(self) -> None:
        if self._sequences is not None:
            self._sequences.restart(self._down.values(), self._clock.now)
        if self._witness is not None:
            self._witness.on_restart(list(self._down.values()))
