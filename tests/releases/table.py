"""Every release that later ones must stay compatible with, and the results corrected since."""

from collections.abc import Callable
from typing import NamedTuple

from tests.releases import causes


class Release(NamedTuple):
    commit: str
    formats: int  # its version of the config, script and journal, as `stored.py` writes them
    clients: tuple[str, ...]  # those that have a driver in tests/conformance


class Correction(NamedTuple):
    """A result that some releases got wrong. Runs are compared only up to the tick that it fits."""

    name: str
    wrong_in: tuple[str, ...]  # commits
    config: str  # with the script, the smallest run that shows it
    script: str
    fits: Callable  # given a `Difference`, whether this is its cause
    spares: Callable | None = None  # given a run's lines, the part of them that is compared beyond


RELEASES = [
    Release("a5b727c", formats=1, clients=("python", "c", "csharp")),
]

CORRECTIONS: list[Correction] = [
    Correction(
        "a press that listen hears takes no other with it",
        wrong_in=("a5b727c",),
        config='actions = { jump = "south", attack = "west" }',
        script="1t listen jump\n2t press north west",
        fits=causes.a_heard_press_had_company,
    ),
    Correction(
        "what the game set outlives the absence of its name",
        wrong_in=("a5b727c",),
        config='actions.jump = "south"',
        script="""\
{"journal": "inputd", "version": 1}
{"type": "config", "ns": 0, "text": "actions.jump = 'south'"}
{"type": "command", "ns": 0, "player": 1, "verb": "rebind", "name": "jump", "bind": ["north"]}
{"type": "config", "ns": 100000000, "text": "actions.duck = 'south'"}
{"type": "config", "ns": 200000000, "text": "actions.jump = 'south'"}
{"type": "barrier", "ns": 300000000}
""",
        fits=causes.a_name_that_the_game_set_was_absent,
    ),
    Correction(
        "the inputs of one tick count together",
        wrong_in=("a5b727c",),
        config='actions = { punch = "west", slam.sequence = ["down", "west"] }',
        script="1t press west\n1t press dpad_down",
        fits=causes.a_button_came_just_before_its_direction,
    ),
    Correction(
        "opposites are resolved across all the keys and buttons of an axis",
        wrong_in=("a5b727c",),
        config="""\
[axes.move]
bind = ["dpad", { left = "key_a", right = "key_d", up = "key_w", down = "key_s" }]
opposites = "last"
""",
        script="1t press dpad_left\n2t press key_d",
        fits=causes.opposite_buttons_were_in_two_bindings,
        spares=causes.all_but_axes,
    ),
]
