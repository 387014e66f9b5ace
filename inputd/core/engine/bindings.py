"""Turns a player's presses into gestures, and hands those to the actions bound to them."""

from collections.abc import Iterable, Sequence

from inputd.core.config.model import ActionSpec, Chord, Config
from inputd.core.engine.actions import Actions
from inputd.core.engine.chords import Chords, Group
from inputd.core.engine.clock import PlayerClock
from inputd.core.engine.flags import Flags
from inputd.core.engine.gestures import Gesture, Press
from inputd.core.engine.sequences import Sequences
from inputd.core.events import Reading


class Bindings:
    def __init__(self, config: Config, actions: Actions, flags: Flags, clock: PlayerClock) -> None:
        self._config = config
        self._actions = actions
        self._flags = flags
        self._clock = clock
        self._down: dict[tuple[str, str], Press] = {}  # by pad and control
        self._chords = Chords()
        self._specs: Sequence[ActionSpec] = ()
        self._bound: dict[Chord, list[str]] = {}
        self._sequences: Sequences | None = None

    def configure(self, config: Config, specs: Sequence[ActionSpec]) -> None:
        """Bind just these actions from now on. Gestures that are down stay with their own."""
        self._config, self._specs = config, specs
        self._bound = {}
        for spec in specs:
            for chord in spec.bind:
                self._bound.setdefault(chord, []).append(spec.name)
        self._chords.configure(self._bound)
        self._restart_sequences()

    def apply(self, reading: Reading) -> None:
        self._note_peaks(reading)
        if not reading.pressed and not reading.released:
            return
        lifted = self._lift(reading.pad, reading.released) if reading.released else ()
        presses = [Press(reading, control, self._clock.now) for control in reading.pressed]
        for press in presses:
            self._down[press.pad, press.control] = press
        if self._sequences is not None:
            self._follow_sequences(self._sequences, reading, presses)
        for press in presses:
            self._pass_on(self._chords.press(press))
        # Last, so that a report that goes from one binding of an action to another is one stroke.
        self._release(lifted)

    def close_chord_windows(self) -> None:
        while (timer_at := self.timer_at()) is not None and timer_at <= self._clock.now:
            self._pass_on(self._chords.decide(self._chords.held_back[0]))

    def timer_at(self) -> int | None:
        held_back = self._chords.held_back
        return held_back[0].at + self._config.chord_window_ticks if held_back else None

    def flush(self) -> None:
        """Pass on whatever is held back, so that no press vanishes without an edge."""
        while self._chords.held_back:
            self._pass_on(self._chords.decide(self._chords.held_back[0]))

    def note_charges(self) -> None:
        """A held control can start or stop charging with no input, as when the player turns."""
        if self._sequences is not None:
            self._sequences.charge(self._controls_down(), self._clock.now)

    def require_fresh_presses(self) -> None:
        """Let no control that is now down be part of a new chord."""
        self._chords.forget()

    def forget(self) -> None:
        """Take every control to be up, with no word to the actions."""
        self._down.clear()
        self._chords.forget()
        self._restart_sequences()

    def unplug(self, pad: str) -> None:
        lifted = self._lift(pad, [press.control for press in self._down.values()])
        self._actions.void_pad(pad)
        self._release(lifted)
        self._restart_sequences()

    def _note_peaks(self, reading: Reading) -> None:
        for control, strength in reading.values.items():
            press = self._down.get((reading.pad, control))
            if press is not None and strength > press.peak:
                press.peak = strength

    def _lift(self, pad: str, controls: Iterable[str]) -> list[Press]:
        lifted = [press for control in controls if (press := self._down.pop((pad, control), None))]
        for press in lifted:
            self._pass_on(self._chords.release(press))
        return lifted

    def _pass_on(self, group: Group) -> None:
        if not group:
            return
        last = group[-1]
        if len(group) == 1 and last.completes:
            self._hold_down(Gesture(last.completes, group, last))
        elif actions := self._bound.get(frozenset([press.control for press in group])):
            self._hold_down(Gesture(actions, group, last))

    def _hold_down(self, gesture: Gesture) -> None:
        for press in gesture.presses:
            press.gestures.append(gesture)
        self._actions.press(gesture)

    def _release(self, lifted: Iterable[Press]) -> None:
        for press in lifted:
            for gesture in tuple(press.gestures):
                for member in gesture.presses:
                    member.gestures.remove(gesture)
                self._actions.release(gesture)

    def _follow_sequences(self, sequences: Sequences, reading: Reading, new: list[Press]) -> None:
        if reading.stale:
            self._restart_sequences()
            return
        if completed := sequences.turn(self._controls_down(), self._clock.now):
            pointing = [each for each in self._down.values() if each.control in sequences.controls]
            self._hold_down(Gesture(completed, pointing, reading))
        for press in new:
            press.completes = sequences.press(press.control, self._clock.now)

    def _restart_sequences(self) -> None:
        self._sequences = None
        if any(spec.sequence for spec in self._specs):
            axis = self._config.sequence_axis
            self._sequences = Sequences(self._specs, axis, self._flags, self._controls_down())
            self.note_charges()

    def _controls_down(self) -> list[str]:
        return [press.control for press in self._down.values()]
