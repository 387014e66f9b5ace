import pytest

from inputd.core.config import parse_config
from inputd.core.config.document import MistakesError

MANY_MISTAKES = """
[sticks]
left = { deadzone = 0.9, outer = 0.5 }
right = { deadzone = 0.8, outer = 0.4 }

[raw]
pedal = {}
axis_1 = 3
axis_2 = { from = 0, to = 0 }
axis_3 = { threshold = 7 }

[pads]
a = 3
b = { ignore = true, grab = true }
c = { sticks = 3, triggers = { threshold = 9 } }
d = { sticks = { curve = 2 }, mouse = "yes" }
"""


def test_a_mistake_about_hardware_hides_no_later_one_and_is_not_blamed_on_an_heir():
    with pytest.raises(MistakesError) as refusal:
        parse_config(MANY_MISTAKES, "t")
    assert sorted(each.place.removeprefix("t: ") for each in refusal.value.mistakes) == [
        *("pads.a", "pads.b.ignore", "pads.c.sticks", "pads.c.triggers.threshold", "pads.d.mouse"),
        *("raw.axis_1", "raw.axis_2", "raw.axis_3.threshold", "raw.pedal"),
        *("sticks.left", "sticks.right"),
    ]
