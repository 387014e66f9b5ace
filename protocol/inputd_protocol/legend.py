"""What a game shows of one player's controls. The engine works it out, and a client looks it up."""

from collections.abc import Mapping

from msgspec import Struct

FAMILIES = ("xbox", "playstation", "nintendo", "generic", "keyboard")
SIDES = {1: ("negative", "positive"), 2: ("left", "right", "up", "down")}  # by dimensions


class Caption(Struct, frozen=True):
    """Of an action, an axis or one side of an axis."""

    prompt: str = ""
    bindings: tuple[str, ...] = ()


class Tuning(Struct, frozen=True):
    """How an axis responds, for one player."""

    scale: float = 1.0
    invert_x: bool = False
    invert_y: bool = False
    deadzone: float = 0.0


class Legend(Struct, frozen=True):
    family: str = "generic"
    actions: Mapping[str, Caption] = {}
    axes: Mapping[str, Caption] = {}  # sides too, as "move.left", where no axis has that name
    tunings: Mapping[str, Tuning] = {}  # by axis
    passed: frozenset[str] = frozenset()  # the keys, mouse buttons and motions that are bound
    saved: str = ""  # what `save_bindings()` gives
    wished: str = ""  # the same with the names that the config lacks, if there are any
