"""What a player has bound right now: the config's bindings, by context and as rebound."""

from itertools import chain

from msgspec.structs import replace

from inputd.core.commands import parsed
from inputd.core.config.bindings import format_chord, is_bindable
from inputd.core.config.model import ActionSpec, Chord, Config
from inputd.core.engine.actions import Actions
from inputd.core.engine.axes import Axes
from inputd.core.engine.bindings import Bindings
from inputd.core.engine.output import Output
from inputd.core.events import Reading
from inputd_protocol.commands import Rebind


class Scheme:
    """A request that names something unknown does nothing."""

    def __init__(
        self, config: Config, actions: Actions, bindings: Bindings, axes: Axes, output: Output
    ) -> None:
        self._actions = actions
        self._bindings = bindings
        self._axes = axes
        self._output = output
        self._context: str | None = None
        self._rebinds: dict[str, tuple[Chord, ...]] = {}
        self._listening_for: str | None = None
        self.configure(config)

    @property
    def rebound_controls(self) -> frozenset[str]:
        return frozenset().union(*chain.from_iterable(self._rebinds.values()))

    def configure(self, config: Config) -> None:
        self._config = config
        known = self._actions.by_name
        self._rebinds = {name: bind for name, bind in self._rebinds.items() if name in known}
        if self._listening_for not in known:
            self._listening_for = None
        self._enter(self._context if self._context in config.contexts else config.first_context)

    def reset(self) -> None:
        """Go back to what the config says."""
        self._listening_for = None
        self.switch(self._config.first_context)
        for action in list(self._rebinds):
            self._replace_bindings(action, None)

    def switch(self, context: str | None) -> None:
        if context != self._context and context in self._config.contexts:
            self._bindings.flush()
            self._enter(context)

    def rebind(self, command: Rebind) -> None:
        try:
            bind = parsed(command).chords
        except ValueError:  # which only an edited journal can bring this far
            return
        if command.action in self._actions.by_name:
            self._replace_bindings(command.action, bind)

    def listen(self, action: str | None) -> None:
        if action is None or action in self._actions.by_name:
            self._listening_for = action

    def overhear(self, reading: Reading) -> Reading:
        """If the game is listening, bind what this reading pressed. Gives the rest of it."""
        if self._listening_for is None or reading.stale:
            return reading
        heard = next(filter(is_bindable, reading.pressed), None)
        if heard is None:
            return reading
        self._replace_bindings(self._listening_for, (frozenset([heard]),))
        self._listening_for = None
        return replace(reading, pressed=())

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
        action = self._actions.by_name[name]
        before = self._rebinds.pop(name, action.spec.bind)
        if bind is not None:
            self._rebinds[name] = bind
        after = self._rebinds.get(name, action.spec.bind)
        if after != before:
            self._bindings.flush()
            action.void("rebound")
            self._bind()
        self._output.rebound(name, tuple(map(format_chord, after)))

    def _bind(self) -> None:
        specs = [self._as_bound(spec) for spec in self._config.actions if spec.is_in(self._context)]
        self._bindings.configure(self._config, specs)

    def _as_bound(self, spec: ActionSpec) -> ActionSpec:
        return replace(spec, bind=self._rebinds[spec.name]) if spec.name in self._rebinds else spec
