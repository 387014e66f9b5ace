"""Every release that later ones must stay compatible with, and the results corrected since."""

from collections.abc import Callable
from typing import NamedTuple

from inputd.core.pads.device import AxisRange
from tests.releases import causes, device_causes
from tests.support.devices import BYTE, TRIGGER, describe, device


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


def _recording(keys, axes, event):
    return f"{describe(device(keys, axes))}E: 0.100000 {event}\nE: 0.100000 0 0 0\n"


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
    Correction(
        "a raw axis reads 0 in its driver's flat zone",
        wrong_in=("a5b727c",),
        config='axes.raw_0 = "axis_0"',
        script=_recording(range(288, 296), {0: AxisRange(0, 255, 128, flat=15)}, "3 0 135"),
        fits=device_causes.a_raw_axis_was_in_its_flat_zone,
        spares=device_causes.all_but_flat_zones,
    ),
    Correction(
        "a joystick with no mapping line has a left stick",
        wrong_in=("a5b727c",),
        config='axes.placed_left = "left_stick"',
        script=_recording(range(288, 296), {0: BYTE, 1: BYTE}, "3 0 255"),
        fits=device_causes.a_joystick_moved_the_left_stick,
        spares=device_causes.all_but_the_left_stick,
    ),
    Correction(
        "buttons that a driver only counts are not placed by their codes",
        wrong_in=("a5b727c",),
        config='actions.placed_south = "south"',
        script=_recording(range(304, 316), {0: BYTE, 1: BYTE}, "1 131 1"),
        fits=device_causes.a_counted_button_was_pressed,
        spares=device_causes.all_but_placed_buttons,
    ),
    Correction(
        "a counted pad's sticks and triggers are guessed, and checked by where they rest",
        wrong_in=("a5b727c",),
        config='axes.placed_right = "right_stick"',
        script=_recording(range(304, 316), {0: BYTE, 1: BYTE, 2: TRIGGER, 5: TRIGGER}, "3 0 130"),
        fits=device_causes.a_counted_pads_stick_or_trigger_moved,
        spares=device_causes.all_but_sticks_and_triggers,
    ),
]
