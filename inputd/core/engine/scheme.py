"""What a player has bound right now: the config's bindings, by context and as rebound."""

from collections.abc import Mapping, Sequence
from itertools import chain

from msgspec.structs import replace

from inputd.core.commands import parsed
from inputd.core.config.bindings import format_chord, is_bindable, names_of_press
from inputd.core.config.model import REFERENCE, ActionSpec, Chord, Config
from inputd.core.config.references import BadReferenceError, resolve
from inputd.core.engine.actions import Actions
from inputd.core.engine.axes import Axes
from inputd.core.engine.bindings import Bindings
from inputd.core.engine.index import shared_index
from inputd.core.engine.output import Output
from inputd.core.engine.wishes import forget_oldest_absent, wish
from inputd.core.events import Reading
from inputd_protocol.commands import Rebind


class Scheme:
    """A request that names something unknown is kept, and holds once a config has the name."""

    def __init__(
        self, config: Config, actions: Actions, bindings: Bindings, axes: Axes, output: Output
    ) -> None:
        self._actions = actions
        self._bindings = bindings
        self._axes = axes
        self._output = output
        self._context: str | None = None
        self._wanted_context: str | None = None
        # None stands for the config's own, where views have been told of a rebind before.
        self._rebinds: dict[str, tuple[Chord, ...] | None] = {}
        self._untold: list[str] = []
        self._config = config
        self._listening_for: str | None = None
        self.configure(config)

    @property
    def rebound_controls(self) -> frozenset[str]:
        binds = (self._rebinds.get(name) or () for name in self._actions.by_name)
        members = chain.from_iterable(chain.from_iterable(binds))
        return frozenset(each for each in members if not each.startswith(REFERENCE))

    def configure(self, config: Config) -> None:
        known = self._actions.by_name
        stayed = {spec.name for spec in self._config.actions}.difference(self._untold)
        self._config = config
        forget_oldest_absent(self._rebinds, known)
        self._untold = [name for name in self._rebinds if name in known and name not in stayed]
        self._bound = self._resolve_what_fits()
        self._wanted_context = self._wanted_context or config.first_context
        kept = (each for each in (self._wanted_context, self._context) if each in config.contexts)
        self._enter(next(kept, config.first_context))

    def tell_returned(self) -> None:
        """Give the bindings of the rebound actions that a reload brought back, or undid."""
        while self._untold:
            self._tell(self._untold.pop(0))

    def reset(self) -> None:
        """Go back to what the config says."""
        self._listening_for = None
        self.switch(self._config.first_context)
        rebound = [name for name, bind in self._rebinds.items() if bind is not None]
        self._rebinds = dict.fromkeys(self._rebinds)
        self._adopt(self._config.bound, [name for name in rebound if name in self._bound])

    def switch(self, context: str | None) -> None:
        self._wanted_context = context
        if context != self._context and context in self._config.contexts:
            self._bindings.flush()
            self._enter(context)

    def rebind(self, command: Rebind) -> None:
        try:
            bind = parsed(command).chords
        except ValueError:  # which only an edited journal can bring this far
            return
        self._replace_bindings(command.action, bind)

    def listen(self, action: str | None) -> None:
        self._listening_for = action

    def overhear(self, reading: Reading) -> Reading:
        """If the game is listening, bind what this reading pressed first. Gives the rest of it."""
        action = self._listening_for
        if action is None or reading.stale or action not in self._actions.by_name:
            return reading
        heard = next(filter(is_bindable, reading.pressed), None)
        if heard is None:
            return reading
        self._bindings.catch_up()
        self._replace_bindings(action, (frozenset([heard]),))
        self._listening_for = None
        names = names_of_press(heard)
        return replace(reading, pressed=tuple(c for c in reading.pressed if c not in names))

    def _enter(self, context: str | None) -> None:
        if context != self._context:
            self._bindings.require_fresh_presses()
        self._context = context
        for action in self._actions.by_name.values():
            if not action.spec.is_in(context):
                action.void("context")
        self._axes.configure(self._config.axes, context)
        self._bind()

    def _replace_bindings(self, name: str, bind: tuple[Chord, ...] | None) -> None:
        if name not in self._bound:
            wish(self._rebinds, name, bind, self._bound)
            return
        try:
            bound = self._resolve(self._rebinds | {name: bind})
        except BadReferenceError:
            self._tell(name)  # refused, so the game hears what still holds
            return
        wish(self._rebinds, name, bind, self._bound)
        self._adopt(bound, [name])

    def _adopt(self, bound: Mapping[str, ActionSpec], rebound: Sequence[str]) -> None:
        """Go by these bindings. Actions that follow the rebound ones with `@` change with them."""
        changed = [name for name, spec in bound.items() if spec != self._bound[name]]
        for name in dict.fromkeys([*rebound, *changed]):
            if name in changed:
                self._bindings.flush()
                self._actions.by_name[name].void("rebound")
            if name in rebound:
                self._tell(name)
        self._bound = bound
        if changed:
            self._bind()

    def _resolve(self, rebinds: Mapping[str, tuple[Chord, ...] | None]) -> Mapping[str, ActionSpec]:
        given = {name: bind for name, bind in rebinds.items() if bind is not None}
        return resolve(self._config.actions, given) if given else self._config.bound

    def _resolve_what_fits(self) -> Mapping[str, ActionSpec]:
        """Undo the rebinds that would be refused under this config, the newest first."""
        while True:
            try:
                return self._resolve(self._rebinds)
            except BadReferenceError as error:
                given = [name for name, bind in self._rebinds.items() if bind is not None]
                present = [name for name in given if name in self._config.bound]
                name = ([name for name in present if name in error.actions] or present)[-1]
                self._rebinds[name] = None
                self._untold += [] if name in self._untold else [name]

    def _tell(self, name: str) -> None:
        bind = self._rebinds.get(name)
        written = self._actions.by_name[name].spec.bind if bind is None else bind
        self._output.rebound(name, tuple(map(format_chord, written)))

    def _bind(self) -> None:
        self._bindings.configure(shared_index(self._config, self._bound, self._context))
