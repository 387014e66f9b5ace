"""What a player has bound right now: the config's bindings, by context and as rebound."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from inputd.core.commands import parsed, saved_in
from inputd.core.config.axes import TUNING_KEYS
from inputd.core.config.bindings import format_axis_sources, format_chord, names_of_press
from inputd.core.config.model import Config
from inputd.core.config.references import BadReferenceError
from inputd.core.config.saved import MAX_SKIPPED_TOLD, Choices, write_saved
from inputd.core.engine import menu
from inputd.core.engine.actions import Actions
from inputd.core.engine.axes import Axes
from inputd.core.engine.bindings import Bindings
from inputd.core.engine.keymap import Keymap, Slot, passable_of, shared_keymap
from inputd.core.engine.output import Output
from inputd.core.engine.wishes import forget_oldest_absent, wish
from inputd.core.events import Reading
from inputd.errors import quote
from inputd_protocol.commands import (
    MAX_SAVED_BYTES,
    Command,
    Context,
    Listen,
    LoadBindings,
    Rebind,
    Tune,
)
from inputd_protocol.lines import ListenCancelled, Rebound, Warned

MAX_WARNING_CHARS = 300


class Scheme:
    """A request that names something unknown is kept, and holds once a config has the name."""

    def __init__(
        self,
        player: int,
        keymap: Keymap,
        actions: Actions,
        bindings: Bindings,
        axes: Axes,
        output: Output,
    ) -> None:
        self.keymap = keymap
        self.listening: Listen | None = None
        self.untold: list[Slot] = []
        self._player = player
        self._actions = actions
        self._bindings = bindings
        self._axes = axes
        self._output = output
        self._context = self._wanted_context = keymap.config.first_context
        self._choices = Choices()
        self._bind()

    def configure(self, config: Config) -> None:
        old, choices, axes = self.keymap, self._choices, {axis.name: axis for axis in config.axes}
        forget_oldest_absent(choices.actions, config.ranks)
        forget_oldest_absent(choices.axes, axes)
        forget_oldest_absent(choices.tune, axes)
        chosen = [Slot(name) for name in choices.actions if name in config.ranks]
        chosen += [Slot(name, True) for name in choices.axes if name in axes]
        untold = [each for each in chosen if each in self.untold or not old.slot(*each[:2])]
        for name, sources in choices.axes.items():
            if sources and name in axes and axes[name].misfit(sources):
                choices.axes[name] = None
                untold.append(Slot(name, True))
        self.keymap, undone = self._what_fits(config, choices)
        self.untold = list(dict.fromkeys([*untold, *map(Slot, undone)]))
        self._wanted_context = self._wanted_context or config.first_context
        kept = (each for each in (self._wanted_context, self._context) if each in config.contexts)
        self._enter(next(kept, config.first_context))

    def tell_returned(self) -> None:
        """Give the bindings of what was rebound, and a reload has brought back or undone."""
        while self.untold:
            self._tell(self.untold.pop(0))

    def reset(self) -> None:
        """Go back to what the config says."""
        self.listening = None
        self.switch(self.keymap.config.first_context)
        self._replace_all(Choices())

    def imitate(self, other: "Scheme") -> None:
        """Take the rebinds and the listening of one that has the same config."""
        self._replace_all(other._choices)
        self.listening = other.listening

    def commands(self) -> Iterator[Command]:
        """Those that make a new scheme like this one."""
        for context in dict.fromkeys(filter(None, (self._context, self._wanted_context))):
            yield Context(context)
        if self.keymap.wished != Choices():
            text = write_saved(self._choices, order=list)  # a reload may undo the newest
            if len(text.encode(errors="replace")) <= MAX_SAVED_BYTES:
                yield LoadBindings(text, keep=True)
        if self.listening is not None:
            yield replace(self.listening, at_tick=None)

    def switch(self, context: str | None) -> None:
        self._wanted_context = context
        if context != self._context and context in self.keymap.config.contexts:
            self._bindings.flush()
            self._enter(context)

    def rebind(self, command: Rebind) -> None:
        slot = self.keymap.slot(command.action, command.axis)
        try:
            rebind = parsed(command)
            if not command.axis:
                self._change(Choices(actions={command.action: rebind.chords}))
            elif slot is None:
                self._change(Choices(axes={command.action: rebind.sources}))
            else:
                sources = menu.rebound_axis(self.keymap, slot, rebind.sources)
                self._change(Choices(axes={slot.name: sources}))
        except ValueError as error:
            self._refuse(command.action, slot, error)

    def tune(self, command: Tune) -> None:
        given = {key: it for key in TUNING_KEYS if (it := getattr(command, key)) is not None}
        given = {key: it if isinstance(it, bool) else float(it) for key, it in given.items()}
        tweaks = dict(self._choices.tune.get(command.axis) or ()) | given if given else {}
        in_order = tuple((key, tweaks[key]) for key in TUNING_KEYS if key in tweaks)
        self._change(Choices(tune={command.axis: in_order}))

    def load(self, command: LoadBindings) -> None:
        saved = saved_in(command)
        warnings = list(saved.skipped)
        if saved.choices is not None:
            choices, skipped = menu.fitting_part(self.keymap, saved.choices, keep=command.keep)
            _, undone = self._what_fits(self.keymap.config, choices)
            warnings += skipped
            warnings += (
                f"skipped the saved actions.{quote(n)}: {why}" for n, why in undone.items()
            )
            self._replace_all(choices)
        if (more := len(warnings) - MAX_SKIPPED_TOLD) > 1:
            warnings[MAX_SKIPPED_TOLD:] = [f"skipped {more} more of the saved bindings"]
        for text in warnings:
            self._warn(text)

    def listen(self, command: Listen) -> None:
        self.listening = None if command.action is None else command

    def overhear(self, reading: Reading) -> Reading:
        """The game is listening: bind what this reading pressed first. Gives the rest of it."""
        listen = self.listening
        assert listen is not None
        assert listen.action is not None
        slot = self.keymap.slot(listen.action, listen.axis)
        if slot is None or reading.stale or reading.before_listen:
            return reading
        if control := next((each for each in reading.pressed if each in listen.cancel), None):
            self._output.notice(ListenCancelled, listen.action, listen.axis)
        elif control := next(
            (c for c in reading.pressed if menu.can_hear(self.keymap, slot, c)), None
        ):
            self._bindings.catch_up()
            try:
                self._change(menu.heard(self.keymap, slot, listen, control), heard=slot)
            except ValueError as error:
                self._refuse(listen.action, slot, error, heard=True)
        else:
            return reading
        self.listening = None
        names = names_of_press(control)
        return replace(reading, pressed=tuple(c for c in reading.pressed if c not in names))

    def would_hear(self, keys: Sequence[str], bound: frozenset[str]) -> str | None:
        """Which of these keys, pressed together, would end the listening. It changes nothing.

        A key that is not `bound` counts only if it would become so, or if it cancels.
        """
        listen = self.listening
        if listen is None or (slot := self.keymap.slot(listen.action or "", listen.axis)) is None:
            return None
        cancelling = passable_of(frozenset(listen.cancel))
        audible = (key for key in keys if menu.can_hear(self.keymap, slot, key))
        accepted = (key for key in audible if key in bound or self._would_bind(slot, listen, key))
        return next(filter(cancelling.__contains__, keys), None) or next(accepted, None)

    def _would_bind(self, slot: Slot, listen: Listen, control: str) -> bool:
        try:
            self._with(menu.heard(self.keymap, slot, listen, control))
        except ValueError:
            return False
        return True

    def _enter(self, context: str | None) -> None:
        if context != self._context:
            self._bindings.require_fresh_presses()
            self._context = context
            for action in self._actions.with_strokes():
                if not action.spec.is_in(context):
                    action.void("context")
        self._bind()

    def _change(self, changes: Choices, heard: Slot | None = None) -> None:
        """Raises BadReferenceError, and has then changed nothing."""
        old = self.keymap
        self.keymap, self._choices = self._with(changes)
        self._adopt(old, changes, heard)

    def _with(self, changes: Choices) -> tuple[Keymap, Choices]:
        old, choices = self.keymap, self._choices.copy()
        for name, bind in changes.actions.items():
            wish(choices.actions, name, bind, old.bound)
        for name, sources in changes.axes.items():
            wish(choices.axes, name, sources, old.axes)
        for name, tweaks in changes.tune.items():
            wish(choices.tune, name, tweaks, old.axes)
        return shared_keymap(old.config, self._player, choices), choices

    def _adopt(self, old: Keymap, changes: Choices, heard: Slot | None) -> None:
        """Actions that follow the rebound ones with `@` change with them."""
        bound = self.keymap.bound
        changed = [
            n for n, spec in bound.items() if spec is not old.bound[n] and spec != old.bound[n]
        ]
        slots = [
            Slot(name) for name in dict.fromkeys([*changes.actions, *changed]) if name in bound
        ]
        slots += [Slot(name, True) for name in changes.axes if name in old.axes]
        for slot in slots:
            if not slot.is_axis and slot.name in changed:
                self._bindings.flush()
                self._actions.by_name[slot.name].void("rebound")
            if slot.is_axis or slot.name in changes.actions:
                self._tell(slot, heard=heard is not None and slot[:2] == heard[:2])
        if self.keymap.axes != old.axes:
            self._axes.configure(self.keymap.axis_index, self._context)
        steering = old.config.sequence_axis.name
        if changed or (steering in changes.axes and self.keymap.axes != old.axes):
            self._bindings.flush()
            self._bindings.configure(self.keymap.index(self._context))

    def _replace_all(self, new: Choices) -> None:
        old = self._choices
        self._change(
            Choices(
                {n: new.actions.get(n) for n in _differing(old.actions, new.actions)},
                {n: new.axes.get(n) for n in _differing(old.axes, new.axes)},
                {n: new.tune.get(n) for n in _differing(old.tune, new.tune)},
            )
        )

    def _what_fits(self, config: Config, choices: Choices) -> tuple[Keymap, dict[str, str]]:
        """Undo the rebinds that would be refused under this config, the newest first."""
        undone: dict[str, str] = {}  # and why
        while True:
            try:
                return shared_keymap(config, self._player, choices), undone
            except BadReferenceError as error:
                given = [name for name, bind in choices.actions.items() if bind is not None]
                present = [name for name in given if name in config.bound]
                name = ([name for name in present if name in error.actions] or present)[-1]
                choices.actions[name], undone[name] = None, str(error)

    def _refuse(self, name: str, slot: Slot | None, error: ValueError, heard: bool = False) -> None:
        self._warn(f"{quote(name)} was not rebound: {error}")
        if slot is not None:  # the game hears what still holds
            self._tell(slot._replace(side=None), heard=heard)

    def _warn(self, text: str) -> None:
        self._output.notice(Warned, text[:MAX_WARNING_CHARS])

    def _tell(self, slot: Slot, *, heard: bool = False) -> None:
        keymap = self.keymap
        if slot.is_axis:
            words = format_axis_sources(keymap.axes[slot.name].sources)
        else:
            words = tuple(map(format_chord, keymap.written(slot.name)))
        self._output.notice(
            Rebound, slot.name, words, menu.conflicts(keymap, slot), slot.is_axis, heard
        )

    def _bind(self) -> None:
        self._axes.configure(self.keymap.axis_index, self._context)
        self._bindings.configure(self.keymap.index(self._context))


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    """A choice that was taken back has no say in their order."""
    chosen = {name: it for name, it in old.items() if it is not None}
    return [name for name in {**chosen, **new} if old.get(name) != new.get(name)]
