"""The actions that inputd has when no config is found, and that `inputd init` writes."""

from inputd.core.config.model import Config
from inputd.core.config.parse import parse_config

BUILTIN_TEXT = """\
#:schema ./inputd.schema.json
# A small action game. `inputd check` shows these actions in ticks.
# Times carry a unit: ms, s, or t for ticks.

tick_hz = 60

[sticks]
deadzone = 0.15
bounce = "auto"                # keeps a released stick from turning the player round

[flags]
grounded = true                # the default; the game sets it from then on

[axes.move]
bind = ["left_stick", "dpad"]  # the strongest binding wins

[actions.jump]
bind = "south"                 # controls go by position: A on Xbox, cross on PlayStation
requires = ["grounded"]        # with no duration, it lasts while the button is held

[actions.dodge]
bind = "east"
duration = "250ms"
cooldown = "500ms"
requires = ["grounded"]

[actions.attack]
bind = "west"
buffer = "150ms"               # a press this much too early still counts
duration = "300ms"
group = "weapon"               # one action of a group at a time
interrupted_by = ["dodge"]

[actions.heavy]
bind = "north"
trigger = "release"            # charges while held, and fires when let go
min_charge = "400ms"
max_charge = "1.5s"            # a full charge fires by itself
duration = "500ms"
group = "weapon"
interrupted_by = ["dodge"]
"""


def builtin_config() -> Config:
    return parse_config(BUILTIN_TEXT, "the built-in config")
