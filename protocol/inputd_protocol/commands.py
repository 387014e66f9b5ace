"""What a game may tell the engine about one player."""

from msgspec import Struct


class _Command(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="command"):
    at_tick: int | None = None  # None, or a tick that has passed, means the next tick


class Flag(_Command, frozen=True, tag="flag"):
    name: str
    on: bool


class _OnActivation(_Command, frozen=True):
    action: str
    id: int | None = None  # None means whichever activation is open


class Trigger(_OnActivation, frozen=True, tag="trigger"):
    """A charging action triggers now, ready or not."""


class Finish(_OnActivation, frozen=True, tag="finish"):
    """An active action ends."""


class Interrupt(_OnActivation, frozen=True, tag="interrupt"):
    """An active action is interrupted, a charging one cancelled."""


class Clear(_Command, frozen=True, tag="clear"):
    """Every waiting stroke is missed."""


class Capture(_Command, frozen=True, tag="capture"):
    """While on, the game's own UI has the input."""

    on: bool


class Context(_Command, frozen=True, tag="context"):
    name: str


class Pause(_Command, frozen=True, tag="pause"):
    """Hit-stop: the player's timers stand still for so many ticks."""

    ticks: int


class Rebind(_Command, frozen=True, tag="rebind"):
    """Replace an action's bindings, each written as in a config. None restores the config's."""

    action: str
    bind: tuple[str, ...] | None = None


class Listen(_Command, frozen=True, tag="listen"):
    """Bind an action to the next control pressed. None stops listening."""

    action: str | None = None


Command = Flag | Trigger | Finish | Interrupt | Clear | Capture | Context | Pause | Rebind | Listen
