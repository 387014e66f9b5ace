"""What a player has bound right now: the config's bindings, by context and as rebound."""

from itertools import chain

from msgspec.structs import replace

from inputd.core.commands import parsed
from inputd.core.config.bindings import format_chord, is_bindable, names_of_press
from inputd.core.config.model import ActionSpec, Chord, Config
from inputd.core.engine.actions import Actions
from inputd.core.engine.axes import Axes
from inputd.core.engine.bindings import Bindings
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
        return frozenset().union(*chain.from_iterable(binds))

    def configure(self, config: Config) -> None:
        known = self._actions.by_name
        stayed = {spec.name for spec in self._config.actions}.difference(self._untold)
        self._config = config
        forget_oldest_absent(self._rebinds, known)
        self._untold = [name for name in self._rebinds if name in known and name not in stayed]
        self._wanted_context = self._wanted_context or config.first_context
        kept = (each for each in (self._wanted_context, self._context) if each in config.contexts)
        self._enter(next(kept, config.first_context))

    def tell_returned(self) -> None:
        """Give the bindings of the rebound actions that a reload brought back."""
        while self._untold:
            self._tell(self._actions.by_name[self._untold.pop(0)].spec)

    def reset(self) -> None:
        """Go back to what the config says."""
        self._listening_for = None
        self.switch(self._config.first_context)
        for action in [name for name, bind in self._rebinds.items() if bind is not None]:
            self._replace_bindings(action, None)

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
        action = self._actions.by_name.get(name)
        if action is None:
            wish(self._rebinds, name, bind, self._actions.by_name)
            return
        before = self._as_bound(action.spec).bind
        wish(self._rebinds, name, bind, self._actions.by_name)
        if self._as_bound(action.spec).bind != before:
            self._bindings.flush()
            action.void("rebound")
            self._bind()
        self._tell(action.spec)

    def _tell(self, spec: ActionSpec) -> None:
        self._output.rebound(spec.name, tuple(map(format_chord, self._as_bound(spec).bind)))

    def _bind(self) -> None:
        specs = [self._as_bound(spec) for spec in self._config.actions if spec.is_in(self._context)]
        self._bindings.configure(self._config, specs)

    def _as_bound(self, spec: ActionSpec) -> ActionSpec:
        bind = self._rebinds.get(spec.name)
        return spec if bind is None else replace(spec, bind=bind)
