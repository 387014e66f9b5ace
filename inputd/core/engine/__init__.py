"""The action rules of docs/rules.md. Start reading at `Player.step`.

    readings -> bindings -> gestures -> strokes -> activations -> edges

What each trigger does is in config/triggers.py, and what each kind of step does in steps.py.

A name ending in `_tick` is a tick's number. One ending in `_at` is a moment of the player's own
time, which counts ticks too but stands still during a pause. One ending in `_parts` is a reading
of a `Timer`, which the time scale slows down or speeds up.

What is derived from the config, and never changes, is in keymap.py, index.py and motions.py.
"""

from inputd.core.engine.guards import Guard, Verdict
from inputd.core.engine.player import Player
from inputd.core.engine.privacy import Privacy
from inputd.core.engine.witness import Scene, Summon, Witness

__all__ = ["Guard", "Player", "Privacy", "Scene", "Summon", "Verdict", "Witness"]
