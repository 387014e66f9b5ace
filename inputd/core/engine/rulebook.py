"""What the engine asks of a config's actions as a whole. It is worked out once, for all players."""

from weakref import WeakValueDictionary

from inputd.core.config.model import Config


class Rulebook:
    def __init__(self, config: Config) -> None:
        actions = config.actions
        self.config = config  # kept alive, so that its id stays its own
        self.specs = {spec.name: spec for spec in actions}
        self.any_consumes = any(spec.consume for spec in actions)
        self.any_unless = any(spec.unless for spec in actions)
        self.any_after = any(spec.after for spec in actions)
        self.cooldown_groups = {(spec.cooldown_group, spec.unscaled) for spec in actions}
        self._changes: tuple[Config, frozenset[str]] | None = None

    def changed_since(self, old: "Rulebook") -> frozenset[str]:
        """The actions of the old one that are gone, or are not as they were."""
        if self._changes is None or self._changes[0] is not old.config:
            changed = (name for name, spec in old.specs.items() if self.specs.get(name) != spec)
            self._changes = old.config, frozenset(changed)
        return self._changes[1]


_IN_USE: WeakValueDictionary[int, Rulebook] = WeakValueDictionary()


def shared_rulebook(config: Config) -> Rulebook:
    rulebook = _IN_USE.get(id(config))
    if rulebook is None:
        rulebook = _IN_USE[id(config)] = Rulebook(config)
    return rulebook
